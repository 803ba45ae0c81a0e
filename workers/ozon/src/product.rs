//! One product and its variants.
//!
//! `flow` turns a tool's argument into a link and opens it. `read` gives the page's facts, which search,
//! the cart and the checkout rely on too.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
