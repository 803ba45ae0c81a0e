//! Refunds and returns: their list, and an after-sale's own page.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;

pub use self::flow::AfterSaleKey;
pub use self::read::{AfterSale, AfterSaleRow};
