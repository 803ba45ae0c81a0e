//! Searching the catalogue.
//!
//! `flow` reaches the results with the filters that were asked for, pages through them and checks each
//! one. `read` reads a page of results, its tiles and its filters.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
