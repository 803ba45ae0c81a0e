//! Sales and refunds over some days, added up as the lists' rows go by.

mod tally;
pub mod tools;
mod top;
