//! The checkout page.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkout {
    pub route: String,
    pub buy_now: Control,
    pub may_buy: Pattern,
    pub from_cart: Control,
    pub handlers_ms: u32,
    pub notice: Selector,
    /// Holds no part of the checkout.
    pub outside: Selector,
    pub final_button: Selector,
    pub final_caption: Pattern,
    pub outcome: CheckoutOutcome,
    pub coupon: CouponActivation,
    pub total: Total,
    pub payment: Payment,
    pub address: Address,
    pub address_book: AddressBook,
    pub parcel: Parcel,
}

/// What a page can show once an order has been sent.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckoutOutcome {
    pub heading: Selector,
    pub placed: Pattern,
    pub passcode_field: Selector,
    pub passcode_prompt: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CouponActivation {
    pub open: Control,
    /// Matches the path of a coupon's own page.
    pub route: Pattern,
    pub prompt: Pattern,
    pub apply: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(clippy::struct_field_names, reason = "the names are the pack's keys")]
pub struct Total {
    pub widget: String,
    pub heading: Pattern,
    pub state_total: String,
    pub state_total_key: Pattern,
    pub whole_order_label: Pattern,
    pub footer_label: Pattern,
    pub today_mark: Pattern,
    pub goods_label: Pattern,
    pub goods_row: Pattern,
    pub discount_row: Pattern,
    pub fee_row: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Payment {
    pub widget: String,
    pub heading: Pattern,
    pub option: Selector,
    pub chosen_label: Pattern,
    pub choose: Control,
    pub state_options: String,
    pub state_title: String,
    pub state_is_chosen: String,
    pub state_is_chosen_key: Pattern,
    /// Any payment's name, as a page shows it.
    pub name: Pattern,
    pub signs: Vec<PaymentSign>,
    pub ozon_bank: Pattern,
    pub ozon_installment: Pattern,
    /// Any payment that is a loan.
    pub credit: Pattern,
    pub terms: Pattern,
    pub on_delivery: Pattern,
    pub extra_option: Selector,
    pub points_widget: String,
    pub points_option: Pattern,
    pub points_chosen: Selector,
    pub points_spent: Pattern,
    pub points_row: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PaymentSign {
    pub pattern: Pattern,
    pub name: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(clippy::struct_field_names, reason = "the names are the pack's keys")]
pub struct Address {
    pub widget: String,
    pub heading: Pattern,
    pub street: Pattern,
    /// A further line of an address, such as the flat.
    pub detail: Pattern,
    pub lead: Pattern,
    pub pickup: Pattern,
    pub courier: Pattern,
    pub storage: Pattern,
    pub not_address: Pattern,
    pub lettered_building: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddressBook {
    pub widget: String,
    pub open_pickup: Control,
    pub open_courier: Control,
    pub open_any: Control,
    pub entry: Selector,
    pub point_number: Pattern,
    pub choose: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parcel {
    pub widget: String,
    pub open: Control,
    pub count: Pattern,
    pub arrival: Pattern,
    pub details_widget: String,
    pub close: Control,
    pub quantity: Pattern,
    pub quantity_field: Control,
}
