//! Buying.
//!
//! `tools` makes a plan from an `OrderRequest`. `flow` takes the request to a checkout that is
//! ready for its final click, `flow::confirm` makes that click, and `flow::reconcile` looks for the
//! order. `read` reads the checkout page.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
