//! The home page, the ticket list, and which views of the lists hold deadlines.

use std::collections::BTreeMap;

use browser::Pattern;
use serde::Deserialize;

use crate::lists::pack::StatusTabs;

/// Labels. The counters' are by their names in replies.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HomePage {
    pub counters: BTreeMap<String, String>,
    pub paid_amount: String,
    pub paid_orders: String,
    pub updated_at: Pattern,
}

/// Each table in a list is one query: the values of filters, by their labels.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToDoViews {
    pub urgent_shipments: Vec<BTreeMap<String, String>>,
    pub open_tickets: Vec<BTreeMap<String, String>>,
    pub open_refund: Pattern,
    pub queue_words: BTreeMap<String, Pattern>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TicketList {
    pub views: StatusTabs,
    pub landmark: Pattern,
    pub heading: Pattern,
    pub problem: Pattern,
    pub countdown: Pattern,
    pub pending: Pattern,
    pub in_hand: Pattern,
    pub closed: Pattern,
}
