//! Chrome, page actors and page snapshots.
//!
//! It knows no site. A click needs either a [`Control`] from a site pack or the gate's permit.

mod bounds;
mod cdp;
mod chrome;
pub mod codes;
mod control;
mod cookies;
mod folder;
pub mod keeper;
mod launch;
mod link;
mod login_backup;
mod pace;
mod page;
mod private_window;
mod saved;
mod settings;
mod snapshot;
mod tabs;
mod writes;

pub use crate::bounds::Bounds;
pub use crate::chrome::{Chrome, Launch};
pub use crate::control::{Control, FileField, FileInput, Pattern, Reversible};
pub use crate::cookies::Cookie;
pub use crate::folder::check_folder_length;
pub use crate::link::Link;
pub use crate::login_backup::LoginBackup;
pub use crate::pace::{Limiter, Pacer, Rate};
pub use crate::page::{Page, Waited};
pub use crate::private_window::PrivateWindow;
pub use crate::saved::{Offline, read_saved_page};
pub use crate::settings::{Connection, Settings};
pub use crate::snapshot::{Node, Selector, Snapshot};
pub use crate::tabs::Browser;
pub use crate::writes::Writes;
