//! Pictures, judged by their content: those that the owner imported and those that were downloaded.
//!
//! A [`Picture`] is bytes that passed the checks, and [`Fitted`] is one that any client or model
//! takes. The [`Library`] holds each [`Kept`] picture under its [`MediaId`]. Only an import can
//! become an [`Upload`], the file that a page is given.
//!
//! Everything here blocks, and decoding a large picture takes a while.

mod bare;
pub mod codes;
mod failure;
mod id;
mod library;
mod picture;
mod uploads;

pub use crate::failure::MediaFailure;
pub use crate::id::MediaId;
pub use crate::library::{Kept, Library, Upload};
pub use crate::picture::{Fitted, MAX_BYTES, Picture};

#[cfg(test)]
mod tests;
