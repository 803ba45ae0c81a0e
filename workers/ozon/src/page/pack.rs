//! Landmarks that every Ozon page shares.

use std::collections::BTreeMap;
use std::time::Duration;

use browser::{Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(clippy::struct_field_names, reason = "the names are the pack's keys")]
pub struct Page {
    pub widget_attribute: String,
    pub state_attribute: String,
    /// Its first group is the widget's whole name.
    pub state_id: Pattern,
    pub error_widget: String,
    pub no_such_page: Pattern,
    /// For a widget's name, the keys by which its state is known under another.
    pub state_keys: BTreeMap<String, Vec<String>>,
    pub quiet_ms: u32,
    pub lazy_ms: u32,
}

impl Page {
    /// How long a page must stay the same before a late block is given up.
    pub fn quiet_time(&self) -> Duration {
        Duration::from_millis(self.quiet_ms.into())
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Session {
    pub user_cookie: String,
    pub signed_in_widget: String,
    pub signed_out_widget: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blocks {
    pub challenge_title: Pattern,
    pub challenge_ms: u32,
    pub refusal_title: Pattern,
    pub incident: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub card_label: Pattern,
    pub regular_label: Pattern,
    pub before_label: Pattern,
    pub advert: Pattern,
    pub part_label: Pattern,
    pub coupon: Pattern,
}

/// One place where a page states a fact. A `pattern` picks the fact out with its first group.
#[derive(Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Source {
    /// The visible text of a widget, or of its `part`.
    Shown { widget: String, part: Option<Selector>, pattern: Option<Pattern> },
    /// The value at a JSON pointer in a widget's embedded state.
    State { state: String, at: String, pattern: Option<Pattern> },
    /// The value at a JSON pointer in the page's JSON-LD product.
    LinkedData { json_ld: String },
}
