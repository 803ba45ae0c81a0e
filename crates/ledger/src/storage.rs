//! What the ledger needs from the place where it lives.

use std::path::Path;

use domain::Result;
use platform::stored::Stored;
use redb::StorageBackend;
use serde::{Deserialize, Serialize};

use crate::FORMAT_VERSION;

/// A database and, apart from it, its witness. [`crate::Disk`] is the real one.
pub trait Storage: Send + 'static {
    fn exists(&self) -> bool;

    fn open(&mut self) -> Result<Box<dyn StorageBackend>>;

    /// A database beside the real one: a copy of `source`, or empty.
    fn draft(&mut self, source: Option<&Path>) -> Result<Box<dyn StorageBackend>>;

    /// Atomically makes the closed draft the real database.
    fn install_draft(&mut self) -> Result<()>;

    /// As [`Storage::install_draft`], and keeps nothing of the database that it replaces.
    fn overwrite_with_draft(&mut self) -> Result<()> {
        self.install_draft()
    }

    /// Whether anything but the witness shows that there has been a database.
    fn has_left_traces(&self) -> Result<bool> {
        Ok(false)
    }

    fn witness(&self) -> Result<Option<Witness>>;

    /// Durably replaces the witness.
    fn record(&mut self, witness: &Witness) -> Result<()>;

    /// Whether the database changed since the last [`Storage::record`].
    fn was_changed_from_outside(&self) -> bool;
}

/// Proof that a ledger existed and how far it had got, so that a missing or older one is noticed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Witness {
    pub ledger_id: String,
    pub commits: u64,
}

impl Stored for Witness {
    // Shared with the ledger, so that a newer ledger is refused before it is even opened.
    const VERSION: u32 = FORMAT_VERSION;
}
