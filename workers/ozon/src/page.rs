//! What all of Ozon's pages share.
//!
//! A [`Visit`] opens pages for one operation, and `guard` vets each click before the gate. `read` turns
//! a snapshot into a [`Document`] and parses prices, dates and words. `reply` has the ids, times and
//! prices that every tool gives.

pub mod guard;
pub mod pack;
pub mod read;
pub mod reply;
pub mod visit;

pub use self::read::{Document, Gaps, Picture};
pub use self::visit::{MAIN_TAB, Visit};
