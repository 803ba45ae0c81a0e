//! Which shop needs the merchant now: the home pages' counters and the nearest deadlines.

pub mod flow;
pub mod read;
pub mod tools;
