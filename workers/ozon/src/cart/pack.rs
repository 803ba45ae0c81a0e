//! Landmarks of the cart.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cart {
    pub route: String,
    pub group_widget: String,
    pub empty_widget: String,
    pub total_widget: String,
    pub sum_label: Pattern,
    pub total_label: Pattern,
    pub heading: Pattern,
    pub count: Pattern,
    pub empty: Pattern,
    pub select_all: Pattern,
    pub sold_out: Pattern,
    pub variant: Pattern,
    pub old_route: String,
    pub old_title: Pattern,
    pub max_parts: usize,
    pub checkbox: Selector,
    pub quantity: Selector,
    pub state_lines: String,
    pub state_sku: String,
    /// Where an entry of a state of another shape may have its SKU.
    pub state_ids: Vec<String>,
    pub state_title: String,
    pub state_title_mark: String,
    pub state_variant_mark: String,
    pub state_prices: String,
    pub state_card_mark: String,
    pub state_count: String,
    pub state_total: String,
    pub state_old_pictures: String,
    pub state_quantity: String,
    pub state_max_quantity: String,
    pub state_is_selected: String,
    pub add: Control,
    pub tick: Control,
    pub quantity_field: Control,
    pub stepper: Control,
    pub confirm_removal: Control,
}
