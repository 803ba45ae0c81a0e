//! The repairs that passed, kept for each kind of page. They are verified again on every read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use domain::{Code, Result, Timestamp};
use platform::stored::Stored;
use platform::{Home, files};
use serde::{Deserialize, Serialize};

use crate::read::repair::{Answer, Field, Places, Survey};

/// One layout can draw a field in a few ways, as with one price or two.
const PLACES_PER_FIELD: usize = 6;
/// How long a declined field that matters is left alone.
const REST: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PageKind {
    Product,
    Search,
    Cart,
    Checkout,
    OrderList,
    Order,
}

/// Who is asked to point.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    Model,
    Agent,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub places: Places,
    /// The fields that were not found when they were last asked for.
    declined: BTreeSet<Field>,
    /// When that was.
    #[serde(default)]
    declined_at: BTreeMap<Field, Timestamp>,
}

impl Stored for Memory {
    const VERSION: u32 = 1;
}

impl Memory {
    /// A damaged file is only a miss. A newer one is refused, since nothing could be kept in it.
    pub fn of(kind: PageKind, home: &Home) -> Result<Self> {
        match Self::load(&file(kind, home)) {
            Err(failure) if failure.is(&Code::NEWER_FORMAT) => Err(failure),
            loaded => Ok(loaded.ok().flatten().unwrap_or_default()),
        }
    }

    pub fn keep(&self, kind: PageKind, home: &Home) -> Result<()> {
        let folder = folder(home);
        files::create_private_dir(&folder)
            .map_err(|error| files::failure("create", &folder, &error))?;
        self.save(&file(kind, home))
    }

    /// A page that simply lacks a fact, such as a card price, says nothing against its places.
    pub fn drop_stale(&mut self, survey: &Survey<'_>) {
        for &field in &survey.lacking {
            let is_expected = field.is_essential() || survey.claims_on(field).next().is_some();
            if is_expected
                && survey.confirmed(field, &self.places).next().is_none()
                && let Some(places) = self.places.get_mut(&field)
            {
                places.retain(|place| !survey.outline.contradicts(place));
            }
        }
        self.places.retain(|_, places| !places.is_empty());
    }

    /// The fields that the page seems to have, at no remembered place.
    pub fn unplaced(&self, survey: &Survey<'_>) -> BTreeSet<Field> {
        let claimed: BTreeSet<_> = survey.claims.iter().map(|(field, _)| *field).collect();
        claimed
            .into_iter()
            .filter(|it| survey.confirmed(*it, &self.places).next().is_none())
            .collect()
    }

    /// A lesser field that was declined is not asked for again. One that matters is, or one page
    /// that talks its reader out of answering would spoil all the others: at once if a seller wrote
    /// the page and a model reads it, and otherwise after a rest.
    pub fn is_worth_asking(&self, field: Field, pointer: Pointer) -> bool {
        let is_key = field.is_essential() || field == Field::CardPrice;
        let has_rested = self
            .declined_at
            .get(&field)
            .is_none_or(|at| Timestamp::now().duration_since(*at).unsigned_abs() > REST);
        !self.declined.contains(&field)
            || (is_key && pointer == Pointer::Model)
            || ((is_key || field.is_on_account_page()) && has_rested)
    }

    pub fn learn(&mut self, asked: &BTreeSet<Field>, answer: Answer) {
        self.declined.extend(asked);
        self.declined_at.extend(asked.iter().map(|field| (*field, Timestamp::now())));
        for (field, pointed) in answer {
            self.declined.remove(&field);
            self.declined_at.remove(&field);
            let places = self.places.entry(field).or_default();
            places.retain(|place| *place != pointed.place && !pointed.rivals.contains(place));
            places.insert(0, pointed.place);
            places.truncate(PLACES_PER_FIELD);
        }
    }
}

fn folder(home: &Home) -> PathBuf {
    home.state_dir().join("repairs")
}

fn file(kind: PageKind, home: &Home) -> PathBuf {
    folder(home).join(match kind {
        PageKind::Product => "ozon-product.json",
        PageKind::Search => "ozon-search.json",
        PageKind::Cart => "ozon-cart.json",
        PageKind::Checkout => "ozon-checkout.json",
        PageKind::OrderList => "ozon-order-list.json",
        PageKind::Order => "ozon-order.json",
    })
}
