//! What driving and reading any of the site's pages takes.
//!
//! `visit`, `tab` and `guard` drive a page. The others are pure.

pub mod barrier;
pub mod guard;
pub mod lines;
pub mod notes;
pub mod pack;
pub mod tab;
pub mod table;
pub mod values;
pub mod visit;

pub use self::barrier::Barrier;
pub use self::lines::{Lines, Receiver};
pub use self::notes::{FieldNotes, REPLY_BUDGET_BYTES, SourceText};
pub use self::tab::{REACTION, Tab};
pub use self::visit::Visit;
