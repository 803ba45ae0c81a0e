//! What the plans of [`crate::checkout`] and [`crate::after_purchase`] share.
//!
//! `prepare` wraps each prepare tool, and says why one stopped. `tools` confirms a plan of any
//! kind and gives its status. `older_files` moves format 1's safety state into the ledger.

pub mod older_files;
pub mod prepare;
pub mod tools;
