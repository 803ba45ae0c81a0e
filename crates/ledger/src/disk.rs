//! The ledger's files in a home.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use domain::{Failure, Result, Timestamp};
use platform::stored::{Stored, is_newer_format};
use platform::{Home, files};
use redb::StorageBackend;
use redb::backends::FileBackend;

use crate::error::{self, LedgerFailure};
use crate::storage::{Storage, Witness};

/// What else in a home remembers its ledger, so that deleting the witness too makes no new home.
pub trait Traces: Send + 'static {
    fn exist(&self) -> Result<bool>;

    fn leave(&self) -> Result<()>;
}

pub struct Disk {
    ledger: PathBuf,
    draft: PathBuf,
    witness: PathBuf,
    last_seen: Option<(u64, SystemTime)>,
    traces: Option<Box<dyn Traces>>,
}

impl Disk {
    pub fn new(home: &Home) -> Self {
        let file = |name| home.state_dir().join(name);
        Self {
            ledger: file("ledger.redb"),
            draft: file("ledger.draft"),
            witness: file("witness.json"),
            last_seen: None,
            traces: None,
        }
    }

    pub fn with_traces(self, traces: impl Traces) -> Self {
        Self { traces: Some(Box::new(traces)), ..self }
    }

    fn length_and_age(&self) -> Option<(u64, SystemTime)> {
        let found = fs::metadata(&self.ledger).ok()?;
        Some((found.len(), found.modified().ok()?))
    }
}

impl Storage for Disk {
    fn exists(&self) -> bool {
        self.ledger.symlink_metadata().is_ok()
    }

    fn open(&mut self) -> Result<Box<dyn StorageBackend>> {
        self.traces.iter().try_for_each(|traces| traces.leave()).map_err(unwritable)?;
        match fs::OpenOptions::new().read(true).write(true).open(&self.ledger) {
            Ok(file) => Ok(Box::new(FileBackend::new(file))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(error::damaged("its file is missing"))
            }
            Err(error) => Err(error::unavailable(error)),
        }
    }

    fn draft(&mut self, source: Option<&Path>) -> Result<Box<dyn StorageBackend>> {
        let mut options = files::private_options();
        let mut draft = options
            .write(true)
            .create(true)
            .truncate(true)
            .open(&self.draft)
            .map_err(error::unavailable)?;
        if let Some(source) = source {
            fs::File::open(source)
                .and_then(|mut backup| io::copy(&mut backup, &mut draft))
                .map_err(|error| files::failure("copy", source, &error))?;
        }
        Ok(Box::new(FileBackend::new(draft)))
    }

    fn install_draft(&mut self) -> Result<()> {
        if self.exists() {
            let suffix = format!("replaced-{}", Timestamp::now().as_nanosecond());
            let kept = self.ledger.with_extension(suffix);
            // A link needs neither free space nor a file that can still be read.
            fs::hard_link(&self.ledger, &kept)
                .or_else(|_| fs::copy(&self.ledger, &kept).map(drop))
                .map_err(error::unavailable)?;
        }
        self.overwrite_with_draft()
    }

    fn overwrite_with_draft(&mut self) -> Result<()> {
        files::replace(&self.draft, &self.ledger).map_err(error::unavailable)
    }

    fn has_left_traces(&self) -> Result<bool> {
        let are_in_home = self.traces.as_ref().map_or(Ok(false), |traces| traces.exist())?;
        Ok(are_in_home || self.last_seen.is_some())
    }

    fn witness(&self) -> Result<Option<Witness>> {
        Witness::load(&self.witness).map_err(|failure| {
            if is_newer_format(&failure) {
                failure
            } else {
                error::damaged(format!("{} cannot be read", self.witness.display()))
            }
        })
    }

    fn record(&mut self, witness: &Witness) -> Result<()> {
        self.last_seen = self.length_and_age();
        witness.save(&self.witness).map_err(unwritable)
    }

    fn was_changed_from_outside(&self) -> bool {
        self.last_seen.is_none() || self.last_seen != self.length_and_age()
    }
}

fn unwritable(Failure { message, .. }: Failure) -> Failure {
    LedgerFailure::Unwritable(message).into()
}
