//! Money, identifiers, failures and untrusted text, with no I/O.
//!
//! - [`Money`] is whole minor units of a [`Currency`].
//! - [`ProfileId`], [`AccountId`], [`Token`] and [`JobId`] name a browser profile, a buyer's account,
//!   a plan and a long call. A [`Digest`] stands for a plan's facts.
//! - [`Failure`] is the error that crosses every boundary: a stable [`Code`] and a message for the
//!   agent. One that code branches on, or that the owner meets, is made from an enum that implements
//!   [`Cause`], which also gives the owner's [`Words`].
//! - [`Coverage`] says what a reply could not read.
//! - [`text`] and [`vendor`] clean what sellers, buyers and stores wrote.

mod choices;
mod coverage;
mod failure;
mod ids;
mod money;
pub mod text;
pub mod vendor;
mod words;

pub use choices::StoreChoices;
pub use coverage::Coverage;
pub use failure::{ActionRequired, Cause, Code, Failure, Result};
pub use ids::{AccountId, Digest, JobId, ProfileId, RetailerId, Site, Token};
pub use jiff::Timestamp;
pub use money::{Currency, Major, Money};
pub use words::Words;
