//! Read-only tools for a merchant's Pinduoduo shops.
//!
//! `tools` holds the wire types, `read` turns snapshots into facts and `flows` drives a page.

mod calibration;
pub mod codes;
mod cursor;
mod dates;
mod flows;
mod inspect;
mod pack;
mod position;
mod read;
mod settings;
mod source;
mod tools;
mod typed;

pub use crate::dates::{Days, parse_day, today};
pub use crate::inspect::{InspectKind, inspect};
pub use crate::tools::commands::{CALIBRATE_COMMAND, REBIND_COMMAND};
pub use crate::tools::toolset;

use tool::Context;

const SITE: domain::Site = domain::Site::Pdd;
