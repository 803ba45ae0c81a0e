//! Ids, times and prices as arguments and replies give them.

use domain::{Code, Currency, Digest, Failure, Major, Money, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use tool::catalogue::Listing;

use super::read::price::CardPrice;

/// `amount` is null unless the page itself ties the price to the Ozon Card.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PriceOzonCard {
    pub amount: Option<Major>,
    currency: Currency,
    basis: &'static str,
    verified: bool,
    evidence_type: Evidence,
    displayed_amount: Option<Major>,
    #[serde(skip_serializing_if = "Option::is_none")]
    basis_label: Option<String>,
    #[serde(flatten)]
    source: Option<Source>,
}

/// Given only with `evidence`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub source_text: Option<String>,
    /// A widget's name, a result's `evidenceId`, or the page on which a result was checked.
    pub source_ref: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Evidence {
    Text,
    State,
    Unconfirmed,
}

impl PriceOzonCard {
    /// With only the price: the card's, or else the one that is shown.
    pub fn listing(&self) -> Listing {
        let price = self.amount.or(self.displayed_amount).map(Money::from);
        Listing { price, price_note: self.amount.map(|_| "with Ozon Card"), ..Listing::default() }
    }

    pub fn new(card: Option<CardPrice>, displayed: Option<Money>, source: Option<Source>) -> Self {
        let amount = card.as_ref().map(|card| card.amount);
        let evidence_type = match &card {
            Some(CardPrice { label: Some(_), .. }) => Evidence::Text,
            Some(_) => Evidence::State,
            None => Evidence::Unconfirmed,
        };
        Self {
            amount: amount.map(Money::major),
            currency: amount.or(displayed).map_or(Currency::RUB, |price| price.currency),
            basis: "ozon_card",
            verified: amount.is_some(),
            evidence_type,
            displayed_amount: displayed.map(Money::major),
            basis_label: card.and_then(|card| card.label),
            source,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Price {
    amount: Major,
    currency: Currency,
}

impl From<Money> for Price {
    fn from(money: Money) -> Self {
        Self { amount: money.major(), currency: money.currency }
    }
}

pub fn invalid(argument: &str, problem: &str) -> Failure {
    Code::INVALID_REQUEST.because(format!("Invalid argument `{argument}`: {problem}."))
}

pub fn given_roubles(argument: &str, amount: Option<f64>) -> Result<Option<Money>> {
    let too_large = || invalid(argument, "it is too large");
    amount.map(|amount| Money::from_major(amount, Currency::RUB).ok_or_else(too_large)).transpose()
}

/// The same for the same subject, across calls and restarts.
pub fn stable_id(kind: &str, subject: &str, digits: usize) -> String {
    format!("{kind}_{}", &Digest::of(subject.as_bytes()).as_str()[..digits])
}

/// The time to the second: finer digits would only cost tokens.
pub fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(jiff::Unit::Second).unwrap_or(now)
}
