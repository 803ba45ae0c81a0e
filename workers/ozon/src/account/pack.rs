//! Landmarks that the account's pages and every reversible change share.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    pub handlers_ms: u32,
    pub shown_ms: u32,
    pub notice: Selector,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Account {
    pub aside: Selector,
    pub control: Selector,
    pub heading: Selector,
    pub title: Selector,
    pub not_title: Pattern,
    pub arrival: Pattern,
    pub struck: Selector,
    pub qualifier: Pattern,
    pub goods_row: Pattern,
    pub adjustment_row: Pattern,
    pub more: Pattern,
    pub part_query: Pattern,
    pub shelf_query: Pattern,
    pub command: Pattern,
    pub phrase: Control,
}
