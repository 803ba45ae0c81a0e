//! The after-sales list and an after-sale's page.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

use crate::lists::pack::StatusTabs;
use crate::page::Label;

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
    pub not_found: Pattern,
    pub kinds: Pattern,
    pub statuses: Pattern,
    pub actions: Pattern,
    pub received: Pattern,
    pub goods_summary: Pattern,
    pub status_noise: Pattern,
    pub other_sections: Vec<Label>,
    pub sections: AfterSaleSections,
    pub labels: AfterSaleLabels,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSaleSections {
    pub form: Label,
    pub receiver: Label,
    pub note: Label,
    pub tracking: Label,
    pub status: Label,
    pub negotiation: Label,
    pub chat: Label,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterSaleLabels {
    pub id: Label,
    pub kind: Label,
    pub shipping: Label,
    pub refund: Label,
    pub reason: Label,
    pub description: Label,
    pub carrier: Label,
    pub tracking_no: Label,
    pub return_tracking_no: Label,
    pub order_no: Label,
    pub ordered_at: Label,
    pub confirmed_at: Label,
    pub before_goods: Label,
}
