//! A product's reviews and questions.
//!
//! Both are feeds: `flow` reads a stretch of either across the site's pages, and `read` reads one page.
//! Writing a review is in [`crate::after_purchase`].

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
