//! Returns, reviews and cancellations, and the discount request, which takes the same path.
//!
//! Each is a [`flow::Act`]. `tools` makes its plan, `flow::entry` opens its page, `flow::confirm` goes
//! through its steps as `flow::script` decides, and `flow::read_back` sees what became of it.

pub mod flow;
pub mod pack;
mod read;
pub mod tools;
