//! What the address of a feed, or of one of its parts, asks for.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    #[serde(rename = "reviewsVariantMode")]
    pub mode: u8,
    pub sort: String,
    pub page: u32,
    pub page_key: String,
    pub ruuid: Option<String>,
    /// Of a part: which entry, and from which of its rows on.
    pub number: u32,
    pub from: u32,
}
