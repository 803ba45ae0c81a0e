//! Favourites, selections and wishlists.
//!
//! `flow` finds, creates and edits a list, and judges each change by a fresh read. `read` reads the
//! index, a list, its form and its product picker.

pub mod flow;
pub mod pack;
mod read;
pub mod tools;
