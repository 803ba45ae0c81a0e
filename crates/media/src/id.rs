//! The name of one picture or video.

use std::str::FromStr;

use domain::{Digest, Failure};
use schemars::JsonSchema;
use serde::Serialize;

use crate::codes::UNKNOWN_MEDIA;

const PREFIX: &str = "media_";
const DIGITS: usize = 24;

/// `media_` and 24 hexadecimal digits, so it is safe as a file name.
#[derive(Clone, Debug, derive_more::Display, PartialEq, Eq, Serialize, JsonSchema)]
pub struct MediaId(String);

impl MediaId {
    /// For what a page showed at this address.
    pub fn of_address(url: &str) -> Self {
        Self::of(&Digest::of(url.as_bytes()))
    }

    /// An import is named by its content, so its id also proves that the file is unchanged.
    pub(crate) fn of(digest: &Digest) -> Self {
        Self(format!("{PREFIX}{}", &digest.as_str()[..DIGITS]))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for MediaId {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let text = text.trim();
        let is_valid = text.strip_prefix(PREFIX).is_some_and(|digits| {
            digits.len() == DIGITS && digits.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'))
        });
        is_valid.then(|| Self(text.to_owned())).ok_or_else(|| {
            UNKNOWN_MEDIA.because(
                "This is not a mediaId. Pass one from a reply unchanged; a link or a path will not do.",
            )
        })
    }
}
