//! Notices to the owner's chat groups and desktop.
//!
//! The owner makes a [`Channel`] from a pasted [`Draft`], and the vault seals its address.
//! [`Notifier::send`] takes a [`Message`] there within the [`Service`]'s limits, or says why it is
//! [`Undelivered`] and when to try again. Nothing is queued or repeated here. [`desktop::show`] puts
//! a message on the screen.
//!
//! Every message is treated as a page's text: no part of it can become a mention, markup or a link.

pub mod desktop;
mod draft;
mod history;
mod message;
mod notifier;
mod plain;
mod receipt;
mod service;
mod undelivered;

pub use vault::ChannelId;

pub use crate::draft::{BadDraft, Draft};
pub use crate::history::LastFailure;
pub use crate::message::{Language, Message};
pub use crate::notifier::{Channel, Notifier};
pub use crate::service::Service;
pub use crate::undelivered::Undelivered;

#[cfg(test)]
mod tests;
