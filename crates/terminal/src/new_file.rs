//! A file that a command writes for the owner: private, whole or absent, and never over another.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use domain::{Code, Failure, Result};
use platform::files;
use tempfile::NamedTempFile;

const FILE_EXISTS: Code = Code::new("file_exists");

pub struct NewFile(PathBuf);

impl NewFile {
    /// Fails now, before any long work, if the file could not be written.
    pub fn at(path: &Path) -> Result<Self> {
        let absolute = std::path::absolute(files::expand_tilde(path));
        let file = Self(absolute.map_err(|error| files::failure("write", path, &error))?);
        if file.0.symlink_metadata().is_ok() {
            return Err(file.failure(&io::ErrorKind::AlreadyExists.into()));
        }
        file.draft().map_err(|error| file.failure(&error.kind().into()))?;
        Ok(file)
    }

    pub fn write(self, content: &[u8]) -> Result<PathBuf> {
        let write = || {
            let mut draft = self.draft()?;
            draft.write_all(content)?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(&self.0).map_err(|refused| refused.error)
        };
        write().map_err(|error| self.failure(&error))?;
        Ok(self.0)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(self.0.parent().unwrap_or(&self.0))
    }

    fn failure(&self, error: &io::Error) -> Failure {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return files::failure("write", &self.0, error);
        }
        let path = self.0.display();
        FILE_EXISTS.because(format!("{path} already exists. Move it, or name another with --out."))
    }
}
