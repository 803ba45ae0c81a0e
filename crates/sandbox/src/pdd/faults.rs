//! The faults of one shop's session, which `POST /pdd/shops/{id}/faults` switches on.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ShopFaults {
    pub signed_out: bool,
    pub hang: bool,
    pub challenge: Challenge,
    /// A slider comes in place of this page of any list.
    pub slider_at_page: Option<u32>,
    pub act_as_shop: Option<String>,
    pub show_shop_id: bool,
    pub storage: Storage,
    pub spider_font: bool,
    pub after_sales_redirect: bool,
    /// The same detour, but only after the list's page has been drawn.
    pub late_redirect: bool,
    /// Where an after-sale's 查看详情 leads.
    pub detail_opens: DetailOpens,
    /// The home page counts nothing to do.
    pub stale_counters: bool,
    pub redesigned: bool,
    pub popups: bool,
    /// How many adverts lie over each page, one on another.
    pub adverts: u8,
    /// An after-sale's page has 售后编号, a coarse countdown, no status headline and no 退货包运费.
    pub terse_detail: bool,
    pub leftover_filter: bool,
    pub long_text: bool,
    pub linger_ms: u32,
    pub startup_reset_ms: u32,
    /// How late the shop name, the rows and the pop-ups come.
    pub render_delay_ms: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Challenge {
    None,
    Slider,
    /// 请点击…, in a dialog with a close button.
    Picture,
    Frame,
    /// In another site's frame, inside the page.
    ForeignFrame,
    ShadowRoot,
    IdentityCheck,
    UnknownDialog,
    /// 当前页面停留时间过长, until the tab is loaded again.
    Expired,
    Sms,
    RateLimit,
    #[serde(rename = "http_403")]
    Http403,
    #[serde(rename = "http_429")]
    Http429,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    Normal,
    Absent,
    Stale,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DetailOpens {
    NewTab,
    SameTab,
    Overlay,
}

impl Default for ShopFaults {
    fn default() -> Self {
        Self {
            signed_out: false,
            hang: false,
            challenge: Challenge::None,
            slider_at_page: None,
            act_as_shop: None,
            show_shop_id: false,
            storage: Storage::Normal,
            spider_font: false,
            after_sales_redirect: false,
            late_redirect: false,
            detail_opens: DetailOpens::NewTab,
            stale_counters: false,
            redesigned: false,
            popups: true,
            adverts: 0,
            terse_detail: false,
            leftover_filter: false,
            long_text: false,
            linger_ms: 300,
            startup_reset_ms: 400,
            render_delay_ms: 150,
        }
    }
}

impl ShopFaults {
    /// These faults with the named ones changed.
    pub fn merged(&self, changes: Map<String, Value>) -> serde_json::Result<Self> {
        let mut merged: Map<String, Value> = serde_json::from_value(serde_json::to_value(self)?)?;
        merged.extend(changes);
        serde_json::from_value(merged.into())
    }
}
