//! Finding orders in all shops: one by its number, or many by what their rows say.

pub mod tools;
mod wanted;
