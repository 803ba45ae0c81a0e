//! What driving and reading any of the site's pages takes.
//!
//! `visit`, `tab`, `pace` and `guard` drive a page. The others are pure.

pub mod barrier;
pub mod dialog;
pub mod guard;
pub mod lines;
#[cfg(test)]
pub mod markup;
pub mod notes;
pub mod pace;
pub mod pack;
pub mod tab;
pub mod table;
pub mod values;
pub mod visit;
pub mod wording;

pub use self::barrier::Barrier;
pub use self::lines::{Label, Lines, Receiver};
pub use self::notes::{FieldNotes, REPLY_BUDGET_BYTES, SourceText};
pub use self::tab::{REACTION, Shown, Tab};
pub use self::visit::Visit;
