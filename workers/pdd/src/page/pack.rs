//! The pack's landmarks for what surrounds every page, and for what both detail pages show.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

use super::Label;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shell {
    pub header: Selector,
    pub content: Selector,
    pub shop_name: Selector,
    pub account: Selector,
    pub shop_id: Pattern,
    pub storage_key: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barriers {
    pub captcha: Selector,
    pub captcha_picture: Selector,
    pub puzzle: Selector,
    pub alerts: Selector,
    pub inbox: Selector,
    pub verification: Pattern,
    pub prompt: Pattern,
    pub harmless_prompt: Pattern,
    pub identity: Pattern,
    pub expired: Pattern,
    pub risk: Pattern,
    pub login_form: Selector,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Popups {
    pub dialog: Selector,
    pub widget: Selector,
    pub field: Selector,
    pub record: Pattern,
    pub notice: Pattern,
    pub not_a_notice: Pattern,
    pub waiting: Pattern,
    pub close_icon: Control,
    pub acknowledge: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiverLabels {
    pub name: Label,
    pub phone: Label,
    pub address: Label,
}
