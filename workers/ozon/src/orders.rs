//! The account's orders, which are only read here.
//!
//! `flow` pages through the list and opens an order, for `tools`, for reconciliation and for
//! [`crate::after_purchase`]. `read` reads the list, and `read::detail` one order's page.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
