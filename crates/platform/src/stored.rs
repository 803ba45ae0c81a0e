//! Small JSON files that carry their format version.

use std::io::ErrorKind;
use std::path::Path;

use domain::{Failure, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, FileFailure};

/// A value that is kept in a file of its own.
pub trait Stored: Serialize + DeserializeOwned {
    /// It rises with each change that an older release must not misread.
    const VERSION: u32 = 1;

    /// `None` when there is no file. A file from a newer release is refused.
    fn load(path: &Path) -> Result<Option<Self>> {
        let bytes = match std::fs::read(path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(files::failure("read", path, &error)),
        };
        let unreadable = |error: serde_json::Error| files::failure("read", path, &error.into());
        let header: Header = serde_json::from_slice(&bytes).map_err(unreadable)?;
        if header.version > Self::VERSION {
            return Err(newer_format(path, header.version));
        }
        serde_json::from_slice(&bytes).map(Some).map_err(unreadable)
    }

    /// As [`Stored::load`], but a file that cannot be read counts as none.
    fn load_if_sound(path: &Path) -> Result<Option<Self>> {
        Self::load(path).or_else(|why| if is_newer_format(&why) { Err(why) } else { Ok(None) })
    }

    fn save(&self, path: &Path) -> Result<()> {
        let versioned = Versioned { version: Self::VERSION, value: self };
        let bytes = serde_json::to_vec_pretty(&versioned).map_err(Failure::internal)?;
        files::write_private(path, &bytes).map_err(|error| files::failure("write", path, &error))
    }
}

pub fn newer_format(path: &Path, version: u32) -> Failure {
    FileFailure::NewerFormat { path: path.display().to_string(), version }.into()
}

pub fn is_newer_format(failure: &Failure) -> bool {
    matches!(failure.cause(), Some(FileFailure::NewerFormat { .. }))
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    value: &'a T,
}
