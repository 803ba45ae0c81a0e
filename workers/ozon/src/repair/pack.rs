//! What a page in an unknown layout is still judged by.

use browser::{Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repair {
    /// The attributes by which a place is remembered.
    pub naming_attributes: Vec<String>,
    pub private_blocks: Selector,
    pub private_text: Pattern,
    /// These three are all that is shown of a page of the account.
    pub harmless_word: Pattern,
    pub harmless_number: Pattern,
    pub harmless_day: Pattern,
    pub main_heading: Selector,
    pub heading: Selector,
    pub control: Selector,
    pub struck: Selector,
    pub tab_title: Pattern,
    pub sku: Pattern,
    pub rating: Pattern,
    pub reviews_count: Pattern,
    pub questions_count: Pattern,
    pub action: Pattern,
    pub other_terms: Pattern,
    pub other_offers: Pattern,
    pub results_heading: Pattern,
    pub report: Privacy,
}

/// How `shopsteward report` knows personal data.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Privacy {
    pub goods: Selector,
    pub header: Selector,
    pub blocks: Selector,
    pub state: Pattern,
    pub key: Pattern,
    pub label: Pattern,
    pub street: Pattern,
    pub secret: Pattern,
    pub kept: Pattern,
    pub not_a_name: Pattern,
}
