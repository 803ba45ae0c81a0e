//! The cart.
//!
//! `flow` reads all of it, ticks its lines and changes quantities. `read` reads one load of its page.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
