//! Profiles, their logins, and the one shop that each is bound to.

pub mod flow;
pub mod read;
pub mod tools;

pub use self::read::{Header, IdSource, Shop};
