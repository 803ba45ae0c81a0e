//! The tools that span stores. `tools` declares them, `directory` says which stores a call sees,
//! `shop` reaches one through its adapter, and `purchase` takes a cart through the gate.

mod codes;
mod directory;
mod id;
mod list;
mod ozon;
mod product;
mod purchase;
mod quote;
mod ranking;
mod shelf;
mod shop;
mod store;
mod tesco;
mod tools;
mod ucp;
mod unit_price;
mod wire;

use config::Settings;
use tool::Toolset;

pub use crate::list::{add_unchecked, file as list_file};
pub use crate::purchase::mode_of;
pub use crate::store::Mode;
pub use crate::tools::commands::{ADD_COMMAND, RECORD_COMMAND, REMOVE_COMMAND};
pub use crate::tools::stores::LIST_TOOL;

use tool::Context;

/// Where the owner's account at this store is. `None` for a store that is used as a guest.
pub fn account_origin(settings: &Settings, store: &str) -> Option<url::Url> {
    (store == tesco::ID).then(|| settings.connections.api(vault::Store::Tesco))
}

pub fn toolset() -> Toolset {
    let tools = vec![
        tools::stores::tool(),
        tools::search::tool(),
        tools::detail::tool(),
        tools::report::tool(),
        tools::prepare::tool(),
        tools::confirm::tool(),
        tools::orders::list_tool(),
        tools::orders::status_tool(),
        tools::compare::tool(),
    ];
    Toolset { commands: tools::commands::all(), ..Toolset::new("stores", tools) }
}
