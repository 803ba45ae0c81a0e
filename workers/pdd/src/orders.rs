//! Orders: their list, an order's own page, and finding which shop has one.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;

pub use self::read::{Order, OrderRow};
