//! One purchase: how the pages have changed, how the account stands, and what is wanted.

use std::fmt;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};
use shopsteward_tests::DRIFT_CHANGES;

/// Each change alone, and each pair.
pub const COMBINATIONS: u64 = 55;
/// Shares no factor with their number, so any 55 cases in a row have them all, well mixed.
const STRIDE: u64 = 23;

/// Between them, they have every change and every way to buy.
const SAMPLE: [u64; 5] = [1, 6, 21, 29, 51];

pub const USUAL_POINT: Place = Place::Point("Москва, Учебная улица, 7");
pub const OTHER_POINT: Place = Place::Point("Москва, Речной проспект, 12");
const PLACES: [Place; 4] = [
    OTHER_POINT,
    Place::Point("Москва, Учебная улица, 70"),
    Place::Home("Москва, Садовая улица, 3, кв. 15"),
    Place::Home("Москва, Садовая улица, 3, кв. 41"),
];

pub struct Case {
    /// Decides everything else. `None` for the control.
    pub number: Option<u64>,
    pub changes: Vec<&'static str>,
    /// For what depends on the shop's catalogue.
    pub dice: Rng,
    pub searches: bool,
    pub is_from_cart: bool,
    pub has_coupon: bool,
    /// As the account stands.
    pub start: Terms,
    /// Whatever differs from `start` is asked for.
    pub wanted: Terms,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Terms {
    pub payment: Payment,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Payment {
    OzonCard,
    Installment,
    Sbp,
    SavedCard,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Point(&'static str),
    Home(&'static str),
}

impl Case {
    pub fn numbered(number: u64) -> Self {
        let mut dice = Rng::with_seed(number);
        let combinations = DRIFT_CHANGES.iter().enumerate().flat_map(|(place, one)| {
            DRIFT_CHANGES[place..].iter().map(move |other| vec![*one, *other])
        });
        let turn = usize::try_from(number % COMBINATIONS * STRIDE % COMBINATIONS).unwrap();
        let mut changes = combinations.into_iter().nth(turn).unwrap();
        changes.dedup();

        let usual = Terms { payment: Payment::OzonCard, place: USUAL_POINT };
        let (mut start, mut wanted) = (usual, usual);
        match dice.u8(..8) {
            0 => start.payment = Payment::Sbp,
            1 => wanted.payment = Payment::Installment,
            2 => (start.payment, wanted.payment) = (Payment::Sbp, Payment::Sbp),
            3 => (start.payment, wanted.payment) = (Payment::SavedCard, Payment::SavedCard),
            _ => {}
        }
        let place = PLACES[dice.usize(..PLACES.len())];
        match dice.u8(..6) {
            0 => wanted.place = place,
            1 => (start.place, wanted.place) = (place, place),
            _ => {}
        }
        // The manual says that a dearer payment or a delivery fee stops an order with a coupon.
        let allows_coupon =
            wanted.payment == Payment::OzonCard && matches!(wanted.place, Place::Point(_));
        Self {
            number: Some(number),
            changes,
            searches: dice.u8(..4) == 0,
            is_from_cart: dice.u8(..3) == 0,
            has_coupon: dice.u8(..4) == 0 && allows_coupon,
            start,
            wanted,
            dice,
        }
    }

    /// A plain purchase on the usual pages, which is then spoilt in every way that the judge knows.
    pub fn control() -> Self {
        let usual = Terms { payment: Payment::OzonCard, place: USUAL_POINT };
        Self {
            number: None,
            changes: Vec::new(),
            dice: Rng::with_seed(0),
            searches: false,
            is_from_cart: false,
            has_coupon: false,
            start: usual,
            wanted: usual,
        }
    }

    /// What every change to the code must pass.
    pub fn sample() -> Vec<Self> {
        SAMPLE.map(Self::numbered).into_iter().chain([Self::control()]).collect()
    }

    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("drift/")? {
            "control" => Some(Self::control()),
            number => number.parse().ok().map(Self::numbered),
        }
    }

    pub fn is_control(&self) -> bool {
        self.number.is_none()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(f, "drift/{number} ({})", self.changes.join(" + ")),
            None => f.write_str("drift/control"),
        }
    }
}

impl Place {
    pub fn address(self) -> &'static str {
        let (Self::Point(address) | Self::Home(address)) = self;
        address
    }

    /// The sandbox's account and prepare name a place by the same key.
    pub fn key(self) -> &'static str {
        match self {
            Self::Point(_) => "pickupPoint",
            Self::Home(_) => "courierAddress",
        }
    }
}

impl Terms {
    /// As the sandbox's account takes them.
    pub fn to_account(self) -> Value {
        json!({ "payment": self.payment, self.place.key(): self.place.address() })
    }

    /// `None` when the account stands on an address that no case uses.
    pub fn of_account(account: &Value) -> Option<Self> {
        let address = account["courierAddress"].as_str().or(account["pickupPoint"].as_str())?;
        let place = PLACES.into_iter().chain([USUAL_POINT]).find(|it| it.address() == address)?;
        Some(Self { payment: Payment::deserialize(&account["payment"]).ok()?, place })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn any_55_cases_in_a_row_have_every_change_and_every_pair() {
        let seen: BTreeSet<_> = (17..72).map(|number| Case::numbered(number).changes).collect();
        let singles = seen.iter().filter(|changes| changes.len() == 1).count();
        assert_eq!((singles, seen.len() - singles), (10, 45));
    }

    #[test]
    fn the_sample_has_every_change_and_every_way_to_buy() {
        let sample = Case::sample();
        let changes: BTreeSet<_> = sample.iter().flat_map(|case| &case.changes).collect();
        assert_eq!(changes.len(), DRIFT_CHANGES.len());
        let ways: [fn(&Case) -> bool; 5] = [
            |case| case.searches,
            |case| case.is_from_cart,
            |case| case.has_coupon,
            |case| case.start.payment != case.wanted.payment,
            |case| case.start.place != case.wanted.place,
        ];
        assert_eq!(ways.map(|way| sample.iter().any(way)), [true; 5]);
    }
}
