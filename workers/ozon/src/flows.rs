//! Flows, which drive a profile's tabs and hand snapshots to the readers.

pub mod acts;
pub mod auth;
pub mod cart;
pub mod checkout;
mod click;
pub mod confirm;
pub mod feed;
mod given;
mod guard;
pub mod lists;
pub mod older_files;
pub mod orders;
pub mod pictures;
pub mod product;
pub mod profile;
pub mod reconcile;
pub mod repair;
pub mod report;
pub mod screen;
pub mod search;
mod stop;
pub mod unfold;
mod visit;

pub use self::given::product_link;
pub use self::stop::{Choice, Shortfall, Stop};
pub use self::visit::{MAIN_TAB, Visit};
