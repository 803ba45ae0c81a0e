//! The after-sales list and an after-sale's page.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

use crate::lists::pack::StatusTabs;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSaleList {
    pub views: StatusTabs,
    pub detour: String,
    pub way_back: Control,
    pub open: Control,
    pub overlay: Selector,
    pub shown_id: Pattern,
    pub takes_ids: Pattern,
    pub closed: Pattern,
    pub header: Selector,
    pub record: Selector,
    pub heading: Selector,
    pub cell: Selector,
    pub title: Selector,
    pub spec: Selector,
    pub received: Pattern,
    pub refund: Pattern,
    pub columns: AfterSaleColumns,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSaleColumns {
    pub amounts: Pattern,
    pub shipping: Pattern,
    pub kind: Pattern,
    pub status: Pattern,
    pub negotiation: Pattern,
    pub reason: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSalePage {
    pub kinds: Pattern,
    pub received: Pattern,
    pub goods_summary: Pattern,
    pub status_noise: Pattern,
    pub other_sections: Vec<String>,
    pub sections: AfterSaleSections,
    pub labels: AfterSaleLabels,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSaleSections {
    pub form: String,
    pub receiver: String,
    pub tracking: String,
    pub status: String,
    pub negotiation: String,
    pub chat: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSaleLabels {
    pub id: String,
    pub kind: String,
    pub shipping: String,
    pub refund: String,
    pub reason: String,
    pub description: String,
    pub carrier: String,
    pub tracking_no: String,
    pub return_tracking_no: String,
    pub order_no: String,
    pub ordered_at: String,
    pub before_goods: String,
}
