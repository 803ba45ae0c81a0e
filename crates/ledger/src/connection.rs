//! One open database, from its integrity check to its close.

use std::panic::{AssertUnwindSafe, catch_unwind};

use domain::Result;
use redb::{Builder, Database, StorageBackend, StorageError};

use crate::error::{damaged, from_redb, is_storage_failure};
use crate::guarded_file::GuardedFile;
use crate::storage::Witness;
use crate::transaction::Transaction;

const CACHE_BYTES: usize = 4 << 20;

/// Writes nothing before [`Connection::accept`]. Dropped without [`Connection::close`], it leaves
/// the file as a crash would.
pub(crate) struct Connection {
    // Declared first, so that the file is given up before the database is dropped.
    file: GiveUpOnDrop,
    database: Database,
}

struct GiveUpOnDrop(GuardedFile);

impl Drop for GiveUpOnDrop {
    fn drop(&mut self) {
        self.0.give_up();
    }
}

impl Connection {
    /// Checks every page in use: redb does that only when asked.
    pub fn inspect(file: Box<dyn StorageBackend>) -> Result<Self> {
        let file = GuardedFile::holding_writes(file);
        let mut redb = Builder::new();
        redb.set_check_integrity_on_open(true).set_cache_size(CACHE_BYTES);
        let database =
            catching_panics(|| redb.create_with_backend(file.clone()).map_err(from_redb))?;
        Ok(Self { file: GiveUpOnDrop(file), database })
    }

    pub fn accept(&self) -> Result<()> {
        self.file.0.allow_writes().map_err(|error| from_redb(StorageError::from(error)))
    }

    /// Also gives the new witness, if anything was written.
    pub fn run<T>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<(T, Option<Witness>)> {
        catching_panics(|| {
            let mut transaction = Transaction::begin(&self.database)?;
            match work(&mut transaction) {
                Ok(value) => Ok((value, transaction.commit()?)),
                Err(failure) if is_storage_failure(&failure) => Err(failure),
                // Merely dropped, it would hide a failed write, and the next call would fail for it.
                Err(refusal) => transaction.abort().and(Err(refusal)),
            }
        })
    }

    pub fn witness(&self) -> Result<Witness> {
        self.run(|transaction| transaction.witness()).map(|(witness, _)| witness)
    }

    pub fn close(self) -> Result<()> {
        let Self { file: _open_until_closed, database } = self;
        catching_panics(|| database.close().map_err(from_redb))
    }
}

/// redb may panic on a page whose bytes were changed.
fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("it cannot be read")))
}
