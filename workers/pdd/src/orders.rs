//! Orders: their list, and an order's own page.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;

pub use self::read::{Order, OrderRow};
