//! The shape of the site pack, whose parts are in `config/packs/pdd/`.

use std::sync::Arc;

use browser::Pattern;
use config::{PackSource, Settings};
use domain::Result;
use serde::Deserialize;

use crate::after_sales::pack::{AfterSaleList, AfterSalePage};
use crate::lists::pack::ListParts;
use crate::orders::pack::{OrderList, OrderPage};
use crate::overview::pack::{HomePage, TicketList, ToDoViews};
use crate::page::pack::{Barriers, Popups, ReceiverLabels, Shell};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub routes: Routes,
    pub shell: Shell,
    pub formats: Formats,
    pub barriers: Barriers,
    pub popups: Popups,
    pub home: HomePage,
    pub to_do: ToDoViews,
    pub tickets: TicketList,
    pub list: ListParts,
    pub orders: OrderList,
    pub order: OrderPage,
    pub receiver: ReceiverLabels,
    pub after_sales: AfterSaleList,
    pub after_sale: AfterSalePage,
}

impl Pack {
    /// The built-in pack, with the owner's `packs/pdd.toml` laid over it.
    pub fn load(settings: &Settings) -> Result<Arc<Self>> {
        static SOURCE: PackSource<Pack> = PackSource::new("pdd.toml", config::packs::PDD);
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
    pub login: String,
    pub home: String,
    pub order: String,
    pub after_sale: String,
}

impl Routes {
    pub fn is_home(&self, url: &url::Url) -> bool {
        let route = self.home.split('?').next().unwrap_or_default();
        url.path().trim_end_matches('/') == route.trim_end_matches('/')
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formats {
    pub order_no: Pattern,
    pub captions: Pattern,
    pub hints: Pattern,
    pub remark: Pattern,
}
