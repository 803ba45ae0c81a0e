//! The shape of the files in `packs/ozon`.

use std::sync::Arc;

use config::{PackSource, Settings};
use domain::Result;
use serde::Deserialize;

use crate::{
    account, after_purchase, cart, checkout, lists, orders, page, product, repair, reviews, search,
};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub routes: Routes,
    pub page: page::pack::Page,
    pub session: page::pack::Session,
    pub blocks: page::pack::Blocks,
    pub prices: page::pack::Prices,
    pub repair: repair::pack::Repair,
    pub product: product::pack::Product,
    pub search: search::pack::Search,
    pub changes: account::pack::Changes,
    pub account: account::pack::Account,
    pub cart: cart::pack::Cart,
    pub feeds: reviews::pack::Feeds,
    pub lists: lists::pack::Lists,
    pub checkout: checkout::pack::Checkout,
    #[serde(rename = "acts")]
    pub after_purchase: after_purchase::pack::AfterPurchase,
    pub orders: orders::pack::Orders,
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
