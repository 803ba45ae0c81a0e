//! The shape of the files in `packs/ozon`.

mod acts;
mod cart;
mod checkout;
mod feeds;
mod lists;
mod orders;
mod page;
mod product;
mod repair;
mod search;

use std::sync::Arc;

use config::{PackSource, Settings};
use domain::Result;
use serde::Deserialize;

pub use self::acts::*;
pub use self::cart::*;
pub use self::checkout::*;
pub use self::feeds::*;
pub use self::lists::*;
pub use self::orders::*;
pub use self::page::*;
pub use self::product::*;
pub use self::repair::*;
pub use self::search::*;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub routes: Routes,
    pub page: Page,
    pub session: Session,
    pub blocks: Blocks,
    pub prices: Prices,
    pub repair: Repair,
    pub product: Product,
    pub search: Search,
    pub changes: Changes,
    pub account: Account,
    pub cart: Cart,
    pub feeds: Feeds,
    pub lists: Lists,
    pub checkout: Checkout,
    pub acts: Acts,
    pub orders: Orders,
}

impl Pack {
    /// The built-in pack, with the owner's `packs/ozon.toml` laid over it.
    pub fn load(settings: &Settings) -> Result<Arc<Self>> {
        static SOURCE: PackSource<Pack> = PackSource::new("ozon.toml", config::packs::OZON);
        SOURCE.load(settings)
    }

    #[cfg(test)]
    pub fn built_in() -> Arc<Self> {
        Self::load(&Settings::default()).unwrap()
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routes {
    pub home: String,
    pub search: String,
    pub search_in_category: String,
}
