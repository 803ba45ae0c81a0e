//! The pack's landmarks for what surrounds every page, and for what both detail pages show.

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

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiverLabels {
    pub name: String,
    pub phone: String,
    pub address: String,
}
