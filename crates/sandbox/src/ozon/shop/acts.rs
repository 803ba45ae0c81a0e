//! The discount requests, returns, reviews and cancellations that were sent, and their forms' style.

use std::collections::BTreeMap;
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::ozon::catalogue::Sku;
use crate::ozon::session::UserId;

#[derive(Default)]
pub struct Acts {
    /// Oldest first.
    pub submissions: Vec<Submission>,
    /// The size of each file that a form has uploaded, sent or not.
    pub uploads: Vec<usize>,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Discount,
    Return,
    Review,
    Cancel,
}

/// What a final click sends.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Sent {
    pub kind: Kind,
    pub sku: Option<String>,
    pub order_number: Option<String>,
    #[serde(default)]
    pub fields: BTreeMap<String, String>,
    /// The size of each attached file.
    #[serde(default)]
    pub files: Vec<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Submission {
    #[serde(flatten)]
    pub sent: Sent,
    /// A return's number or a review's id.
    pub record_id: Option<String>,
    pub user: UserId,
    pub by_hand: bool,
    #[serde(skip)]
    pub at: Timestamp,
    #[serde(skip)]
    pub listed_from: Instant,
}

/// How the pages are drawn from their next load.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Style {
    pub twist: Twist,
    pub openers: Openers,
    /// The review form's tick is on from the start.
    pub anonymous: bool,
    /// The return form has the other way of refunding chosen.
    pub refund_to_balance: bool,
}

/// What an order's page has for a return, a review and a cancellation.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Openers {
    /// Buttons with a server action, each the first of several steps.
    #[default]
    Actions,
    /// The same, but the state of «Вернуть товары» has a plain redirect.
    Redirect,
    /// Links to the forms, and a cancellation in one click.
    Links,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Twist {
    #[default]
    None,
    /// A form's button says «Далее», and sends.
    NextIsFinal,
    /// A form's button says «Далее», and only opens a pop-up whose button sends. So do
    /// «Хочу скидку» and «Отменить заказ».
    SecondStep,
    /// A star or a reason sends the form at once, and nothing on the page changes.
    ChoiceSends,
    /// The order's buttons send at once.
    OpenerSends,
    /// Choosing a reason or a star brings up a fee.
    LateFee,
    UnknownForm,
    /// A return asks for its method last, and a cancellation's offer comes before its confirmation.
    LongWay,
    /// The reasons are plain blocks, of which the chosen one differs only in its colour.
    PlainOptions,
    /// The first buttons have captions that no pack knows.
    UnknownOpeners,
}

impl Acts {
    /// Those that a visitor's pages show by now, newest first.
    pub fn listed(&self, user: Option<UserId>, kind: Kind) -> impl Iterator<Item = &Submission> {
        self.submissions.iter().rev().filter(move |it| {
            Some(it.user) == user && it.sent.kind == kind && it.listed_from <= Instant::now()
        })
    }
}

impl Sent {
    /// What a control that sends holds in its `value`.
    pub fn subject(kind: Kind, sku: Option<Sku>, order: Option<&str>) -> String {
        json!({ "kind": kind, "sku": sku.map(|sku| sku.to_string()), "orderNumber": order })
            .to_string()
    }

    pub fn sku(&self) -> Option<Sku> {
        self.sku.as_ref()?.parse().ok()
    }
}
