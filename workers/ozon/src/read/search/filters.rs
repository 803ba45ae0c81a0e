//! The filters that a page of results says are on.

use domain::{Currency, Money};
use schemars::JsonSchema;
use serde::Serialize;

use crate::pack;
use crate::read::document::{list_at, text_at};
use crate::read::{Document, words};

#[derive(Clone, Debug, Default)]
pub struct ActiveFilters {
    pub min_price: Option<Money>,
    pub max_price: Option<Money>,
    pub others: Vec<Chip>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Chip {
    pub name: String,
    pub values: Vec<String>,
    /// These two come only from the state.
    #[serde(skip)]
    pub key: Option<String>,
    #[serde(skip)]
    pub removal_link: Option<String>,
}

impl ActiveFilters {
    /// `None` when the page has no place for chips, which is not the same as having none on.
    pub(super) fn read(document: &Document<'_>) -> Option<Self> {
        let pack = &document.pack.search.filters;
        let mut filters = Self::default();
        for chip in stated(document, pack).or_else(|| drawn(document, pack))? {
            let text = chip.values.join(" ");
            let limit = |pattern| Money::parse(words::first_group(pattern, &text)?, Currency::RUB);
            let (min, max) = (limit(&pack.price_from), limit(&pack.price_to));
            if pack.price_name.matches_whole(&chip.name) && min.or(max).is_some() {
                (filters.min_price, filters.max_price) = (min, max);
            } else {
                filters.others.push(chip);
            }
        }
        Some(filters)
    }
}

fn stated(document: &Document<'_>, pack: &pack::Filters) -> Option<Vec<Chip>> {
    let state = document.state(&pack.widget)?;
    let chips = state.pointer(&pack.state_chips)?.as_array()?.iter().map(|chip| {
        let values = list_at(chip, &pack.state_values);
        Some(Chip {
            name: text_at(chip, &pack.state_name)?,
            values: values.iter().filter_map(|value| text_at(value, &pack.state_value)).collect(),
            key: text_at(chip, &pack.state_key),
            removal_link: values.iter().find_map(|value| text_at(value, &pack.state_removal_link)),
        })
    });
    chips.collect()
}

/// «Бренд: Centek», in one run of text or two. A switch has only a name.
fn drawn(document: &Document<'_>, pack: &pack::Filters) -> Option<Vec<Chip>> {
    let runs = words::runs(document.widget(&pack.widget)?).into_iter().map(|(_, run)| run);
    let mut runs = runs.filter(|run| !pack.clear_all.matches_whole(run));
    let mut chips = Vec::new();
    while let Some(run) = runs.next() {
        let (name, value) = match run.split_once(':') {
            Some((name, "")) => (name, runs.next()),
            Some((name, value)) => (name, Some(value.trim().to_owned())),
            None => (run.as_str(), None),
        };
        let values = value.into_iter().collect();
        chips.push(Chip { name: name.to_owned(), values, key: None, removal_link: None });
    }
    Some(chips)
}
