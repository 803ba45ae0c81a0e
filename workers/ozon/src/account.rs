//! Signing in, and what the pages of a signed-in account share.
//!
//! `tools` signs in, and `profile` chooses whose Chrome a call uses. The cart and the lists
//! make their reversible changes on a `screen` and reply through `change`. `read` sees the cart, the
//! lists and the orders as a person does, whatever their widgets are called.

pub mod change;
pub mod pack;
pub mod profile;
pub mod read;
pub mod screen;
pub mod tools;
