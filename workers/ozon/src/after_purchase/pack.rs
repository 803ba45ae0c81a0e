//! Discount requests, returns, reviews and cancellations.
//!
//! There is no `Control` here: nothing on these pages is pressed before the gate.

use browser::{Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterPurchase {
    pub button: Selector,
    pub dialog: Selector,
    /// Where a button's state has its action.
    pub state_action: String,
    /// The behaviour of an action that only opens an address.
    pub redirect: String,
    pub discount: DiscountRequest,
    pub cancel: Cancellation,
    pub form: ActForm,
    pub returns: Returns,
    pub own_reviews: OwnReviews,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DiscountRequest {
    pub widget: String,
    pub caption: Pattern,
    pub status: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cancellation {
    pub caption: Pattern,
    pub cancelled: Pattern,
    /// The caption of the button that leads on from a step, or ends the last.
    pub step_caption: Pattern,
    pub question: Pattern,
    pub reasons: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActForm {
    pub container: Selector,
    /// The caption of the button that leads on from a step, or ends the last.
    pub caption: Pattern,
    pub next: Pattern,
    /// Text that changes as a form is filled in and says nothing, such as a count of letters.
    pub counter: Pattern,
    /// Its first group is the number of stars that an option gives.
    pub star: Pattern,
    pub labels: FieldLabels,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldLabels {
    pub reason: Pattern,
    pub quantity: Pattern,
    pub comment: Pattern,
    pub stars: Pattern,
    pub text: Pattern,
    pub pros: Pattern,
    pub cons: Pattern,
    pub method: Pattern,
    pub all: Pattern,
    pub parcel: Pattern,
    pub harmless: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Returns {
    /// The caption of the link or button that leads from an order to the form.
    pub link: Pattern,
    pub route: String,
    pub widget: String,
    pub number_in_link: Pattern,
    pub state_rows: String,
    pub empty: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnReviews {
    /// The caption of the link or button that leads from an order to the form.
    pub link: Pattern,
    pub route: String,
    pub widget: String,
    pub id_attribute: String,
    /// Seconds since 1970.
    pub time_attribute: String,
    pub empty: Pattern,
}
