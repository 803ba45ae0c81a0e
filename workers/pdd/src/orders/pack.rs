//! The order list and an order's page.

use std::collections::BTreeMap;

use browser::Pattern;
use serde::Deserialize;

use crate::lists::pack::StatusTabs;
use crate::page::Label;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderList {
    pub views: StatusTabs,
    pub heading: Pattern,
    pub time: Pattern,
    pub badges: Pattern,
    pub hold: Pattern,
    pub held_badge: String,
    pub goods_id: Pattern,
    pub goods: Pattern,
    pub message: Pattern,
    pub actions: Pattern,
    pub parcel: Pattern,
    pub columns: OrderColumns,
    pub stages: BTreeMap<String, Pattern>,
    pub meanings: Meanings,
}

/// What the figures and searches take a row's words to say.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Meanings {
    pub sale: Pattern,
    pub no_sale: Pattern,
    refunded: Pattern,
    no_refund: Pattern,
    pub noted: Pattern,
    pub delivered: Pattern,
    /// The label of the tracking number's filter.
    pub tracking: String,
}

impl Meanings {
    /// `None` for unknown words, which may be another way to say that it is.
    pub fn is_refunded(&self, status: &str) -> Option<bool> {
        let is_refunded = self.refunded.is_match(status);
        (is_refunded || self.no_refund.is_match(status)).then_some(is_refunded)
    }

    pub fn has_note(&self, badges: &[String]) -> bool {
        badges.iter().any(|badge| self.noted.is_match(badge))
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderColumns {
    pub goods: Pattern,
    pub status: Pattern,
    pub quantity: Pattern,
    pub goods_total: Pattern,
    pub received: Pattern,
    pub buyer: Pattern,
    pub actions: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderPage {
    pub number: Pattern,
    pub not_found: Pattern,
    pub steps: Pattern,
    pub shipped: Pattern,
    pub received: Pattern,
    pub no_note: Pattern,
    pub status: Label,
    pub message: Label,
    pub parcel: Label,
    pub tracking: Label,
    pub other_sections: Vec<Label>,
    pub sections: OrderSections,
    pub columns: GoodsColumns,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderSections {
    pub receiver: Label,
    pub note: Label,
    pub parcels: Label,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoodsColumns {
    pub goods: Pattern,
    pub price: Pattern,
    pub total: Pattern,
    pub shop_discount: Pattern,
    pub platform_discount: Pattern,
    pub payment_discount: Pattern,
}
