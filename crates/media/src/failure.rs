//! Why a picture was not taken, or is not given to a page.

use std::path::PathBuf;

use domain::{Cause, Code, Words, words};

use crate::picture::{MAX_DECODED_BYTES, MAX_PIXELS};
use crate::{MAX_BYTES, MediaId, codes};

#[derive(Debug, thiserror::Error)]
pub enum MediaFailure {
    #[error("By its content, the file is not a PNG, JPEG or WebP picture.")]
    UnknownFormat,
    #[error("A GIF or an animation is not imported. Use a still PNG, JPEG or WebP.")]
    NotStill,
    #[error("The picture is damaged or cut short.")]
    Damaged,
    #[error("The file is over {} MiB.", MAX_BYTES >> 20)]
    TooManyBytes,
    #[error(
        "The picture unpacks to more than {} megapixels or {} MiB.",
        MAX_PIXELS / 1_000_000,
        MAX_DECODED_BYTES >> 20
    )]
    TooManyPixels,
    #[error("The picture was not downloaded: {0}. Call again later, or read its gallery again.")]
    NotDownloaded(String),
    #[error(
        "{id} is not a picture that the owner imported, or its copy has changed or expired. \
         Ask the owner to put the file in {}, then import it.",
        uploads.display()
    )]
    NotImported { id: MediaId, uploads: PathBuf },
}

impl Cause for MediaFailure {
    fn code(&self) -> Code {
        match self {
            Self::UnknownFormat | Self::NotStill | Self::Damaged => codes::UNSUPPORTED_MEDIA,
            Self::TooManyBytes | Self::TooManyPixels => codes::MEDIA_TOO_LARGE,
            Self::NotDownloaded(_) => codes::MEDIA_UNAVAILABLE,
            Self::NotImported { .. } => codes::UPLOAD_FORBIDDEN,
        }
    }

    /// Only an agent's call meets these.
    fn owner_words(&self) -> Words {
        words!("{self}", "{self}", "{self}")
    }
}
