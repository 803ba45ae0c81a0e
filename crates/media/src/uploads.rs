//! The one folder from which an agent may have a local file read.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path};

use domain::{Failure, Result};
use platform::files;

use crate::MAX_BYTES;
use crate::codes::{MEDIA_FILE_MISSING, MEDIA_IMPORT_FORBIDDEN};

/// `given` is a name within `folder`, or a full path into it. Nothing outside is even looked at, so
/// a refusal does not tell whether a file exists there.
pub(crate) fn read(folder: &Path, given: &str) -> Result<Vec<u8>> {
    let forbid = |cause: &str| -> Failure {
        MEDIA_IMPORT_FORBIDDEN.because(format!(
            "{cause} Ask the owner to copy the picture into {}, then give its name.",
            folder.display()
        ))
    };
    let unreadable = |error: io::Error| match error.kind() {
        ErrorKind::NotFound
        | ErrorKind::NotADirectory
        | ErrorKind::InvalidInput
        | ErrorKind::InvalidFilename => MEDIA_FILE_MISSING.because(format!(
            "There is no such file in {}. Ask the owner to put it there.",
            folder.display()
        )),
        _ => files::failure("read a file in", folder, &error),
    };
    if folder.is_symlink() {
        return Err(forbid("The uploads folder is a link, and must be a real folder."));
    }
    files::create_folder(folder)?;
    let real_folder = files::real_path(folder).map_err(unreadable)?;

    let given = files::expand_tilde(Path::new(given));
    let inner = given.strip_prefix(folder).or(given.strip_prefix(&real_folder)).unwrap_or(&given);
    if !inner.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(forbid("Only files in the uploads folder are read."));
    }
    let mut path = real_folder;
    for part in inner.components() {
        path.push(part);
        if fs::symlink_metadata(&path).map_err(unreadable)?.is_symlink() {
            return Err(forbid("Links are not followed."));
        }
    }
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return Err(forbid("This is not a plain file."));
    }
    read_bounded(&path).map_err(unreadable)
}

/// One byte past the limit is enough to refuse a file.
pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
