//! What surrounds every page, and the home page.

use std::collections::BTreeMap;

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shell {
    pub header: Selector,
    pub content: Selector,
    pub shop_name: Selector,
    pub shop_id: Pattern,
    pub storage_key: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formats {
    pub order_no: Pattern,
    pub captions: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barriers {
    pub captcha: Selector,
    pub captcha_picture: Selector,
    pub alerts: Selector,
    pub inbox: Selector,
    pub verification: Pattern,
    pub risk: Pattern,
    pub login_form: Selector,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Popups {
    pub close_icon: Control,
    pub acknowledge: Control,
}

/// The label of each counter, by its name in replies.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HomePage {
    pub counters: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiverLabels {
    pub name: String,
    pub phone: String,
    pub address: String,
}
