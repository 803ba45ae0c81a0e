//! Which reviews a page really lists, and in which order, whatever its address asked for.

use std::collections::{BTreeMap, BTreeSet};

use browser::Node;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::review::Review;
use crate::link::Sku;
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::{count_at, is_set_at, list_at, outwards, text_at, words};
use crate::reviews::pack::ReviewOption;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Current,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Useful,
    New,
    RatingAsc,
    RatingDesc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub scope: Scope,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// With the reason.
    Scope(&'static str),
    Sort,
}

#[derive(Clone, Debug, Default)]
pub struct View {
    /// The product that the state says it is about.
    pub sku: Option<Sku>,
    pub scopes: Vec<Offer<Scope>>,
    pub sorts: Vec<Offer<Sort>>,
    /// How many reviews gave each number of stars.
    pub rating_counts: BTreeMap<u32, u32>,
    /// The number on the chip of this variant.
    current_count: Option<usize>,
    /// The variant of each review.
    skus: Vec<Option<Sku>>,
    has_variants: bool,
    /// Whether the state counts fewer reviews than the whole line has.
    is_narrowed: bool,
    /// Of the drawn reviews that have a text. Those without are listed apart.
    drawn_stars: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Offer<T> {
    /// `None` for a label that the pack does not know.
    pub meaning: Option<T>,
    pub label: String,
    /// What asks for it in an address, where the page says.
    pub value: Option<String>,
    pub is_chosen: bool,
}

impl Scope {
    pub fn option(self, pack: &Pack) -> &ReviewOption {
        match self {
            Self::Current => &pack.feeds.reviews.scope.current,
            Self::All => &pack.feeds.reviews.scope.all,
        }
    }

    fn labelled(label: &str, pack: &Pack) -> Option<Self> {
        [Self::Current, Self::All].into_iter().find(|it| it.option(pack).label.matches_whole(label))
    }
}

impl Sort {
    pub fn option(self, pack: &Pack) -> &ReviewOption {
        let sorts = &pack.feeds.reviews.sort;
        match self {
            Self::Useful => &sorts.useful,
            Self::New => &sorts.new,
            Self::RatingAsc => &sorts.rating_asc,
            Self::RatingDesc => &sorts.rating_desc,
        }
    }

    pub fn labelled(label: &str, pack: &Pack) -> Option<Self> {
        let all = [Self::Useful, Self::New, Self::RatingAsc, Self::RatingDesc];
        all.into_iter().find(|it| it.option(pack).label.matches_whole(label))
    }

    pub fn is_by_rating(self) -> bool {
        matches!(self, Self::RatingAsc | Self::RatingDesc)
    }
}

impl View {
    pub(super) fn read(document: &Document<'_>, state: Option<&Value>, items: &[Review]) -> Self {
        let pack = document.pack;
        let (reviews, at) = (&pack.feeds.reviews, &pack.feeds.reviews.state);
        let scopes = drawn(document, &reviews.scope.within, Scope::labelled);
        let counted = |it: &Offer<Scope>| words::count_in(&reviews.scope.current.label, &it.label);
        let mut view = Self {
            current_count: scopes.iter().find_map(counted).map(|count| count as usize),
            scopes,
            rating_counts: rating_counts(document).unwrap_or_default(),
            skus: items.iter().map(|review| review.sku.clone()).collect(),
            has_variants: document.widget(&pack.product.variants.widget).is_some(),
            ..Self::default()
        };
        let Some(state) = state else {
            let written =
                items.iter().filter(|it| it.body.text.as_ref().is_some_and(|it| !it.is_empty()));
            view.drawn_stars = written.filter_map(|review| review.stars.count()).collect();
            view.sorts = drawn(document, &reviews.place.widgets, Sort::labelled);
            return view;
        };
        let offer = |sort: &Value| {
            let label = text_at(sort, &at.sort_label)?;
            let is_chosen = is_set_at(sort, &at.sort_is_chosen);
            let (meaning, value) = (Sort::labelled(&label, pack), text_at(sort, &at.sort_value));
            Some(Offer { meaning, label, value, is_chosen })
        };
        let count = |pointer| count_at(state, pointer);
        let products = state.pointer(&at.products).and_then(Value::as_object);
        view.sku = text_at(state, &at.sku).and_then(|sku| Sku::parse(&sku));
        view.sorts = list_at(state, &at.sorts).iter().filter_map(offer).collect();
        view.has_variants |= products.is_some_and(|products| products.len() > 1);
        view.is_narrowed =
            count(&at.total).zip(count(&at.line_total)).is_some_and(|(total, line)| total < line);
        view
    }

    pub fn chosen_scope(&self) -> Option<&Offer<Scope>> {
        self.scopes.iter().find(|offer| offer.is_chosen)
    }

    pub fn chosen_sort(&self) -> Option<&Offer<Sort>> {
        self.sorts.iter().find(|offer| offer.is_chosen)
    }

    /// The scope that a page of unknown origin shows.
    pub fn scope(&self) -> Scope {
        let unlabelled = if self.is_narrowed { Scope::Current } else { Scope::All };
        self.chosen_scope().and_then(|offer| offer.meaning).unwrap_or(unlabelled)
    }

    /// The chosen order, unless the drawn stars contradict it, as while old rows linger.
    pub fn sort(&self) -> Option<Sort> {
        self.chosen_sort()?.meaning.filter(|sort| match sort {
            Sort::RatingAsc => self.drawn_stars.is_sorted(),
            Sort::RatingDesc => self.drawn_stars.iter().rev().is_sorted(),
            Sort::Useful | Sort::New => true,
        })
    }

    pub fn check(&self, choice: Choice, sku: &Sku) -> Result<(), Refusal> {
        if self.skus.is_empty() {
            return Ok(());
        }
        let chosen = self.chosen_scope().and_then(|offer| offer.meaning);
        let refuse = |reason| Err(Refusal::Scope(reason));
        if choice.scope == Scope::Current && self.skus.iter().flatten().any(|other| other != sku) {
            return refuse("The page lists reviews of other variants.");
        }
        if chosen.is_some_and(|chosen| chosen != choice.scope) {
            return refuse("The page's switch between variants did not move.");
        }
        let could_differ = self.has_variants || !self.scopes.is_empty();
        let is_unproved = chosen.is_none() && could_differ && self.skus.contains(&None);
        if choice.scope == Scope::Current && is_unproved {
            return refuse("The page does not say which variant its reviews are about.");
        }
        // The site's default needs no proof, and the reply then names no order.
        let is_sorted = self.sort().map_or(choice.sort == Sort::Useful, |it| it == choice.sort);
        if is_sorted { Ok(()) } else { Err(Refusal::Sort) }
    }

    /// How many reviews the scope has, given the page's own total, which can be the whole line's.
    pub fn count(&self, scope: Scope, total: Option<usize>) -> Option<usize> {
        let is_of_line = !self.is_narrowed && (self.has_variants || !self.scopes.is_empty());
        match scope {
            Scope::All => total,
            Scope::Current if total == Some(0) => total,
            Scope::Current => self.current_count.or(total.filter(|_| !is_of_line)),
        }
    }

    pub(super) fn says_empty(&self) -> bool {
        self.scope() == Scope::Current && self.current_count == Some(0)
    }
}

fn rating_counts(document: &Document<'_>) -> Option<BTreeMap<u32, u32>> {
    let at = &document.pack.feeds.reviews.split;
    let state = document.state(&at.state)?;
    let row = |row: &Value| {
        Some((words::count_in(&at.stars, &text_at(row, &at.label)?)?, count_at(row, &at.count)?))
    };
    list_at(&state, &at.rows).iter().map(row).collect()
}

/// The options that the first of these widgets to have any draws above its reviews.
fn drawn<T>(
    document: &Document<'_>,
    widgets: &[String],
    meaning: fn(&str, &Pack) -> Option<T>,
) -> Vec<Offer<T>> {
    let feeds = &document.pack.feeds;
    for widget in document.widgets_among(widgets) {
        let first_review = super::keyed(widget, &feeds.reviews.place.row_ids).next();
        let above = widget
            .text_runs()
            .take_while(|(holder, _)| first_review.is_none_or(|(_, review)| *holder < review));
        let labels: Vec<_> =
            above.filter(|(_, run)| meaning(run, document.pack).is_some()).collect();
        let holders: Vec<_> = labels.iter().map(|(holder, _)| *holder).collect();
        let chosen = chosen(&holders, &feeds.chosen);
        let offers = labels.into_iter().map(|(holder, label)| Offer {
            meaning: meaning(&label, document.pack),
            label,
            value: None,
            is_chosen: chosen == Some(holder),
        });
        if !holders.is_empty() {
            return offers.collect();
        }
    }
    Vec::new()
}

/// The option that ARIA marks, or else the one that has its neighbours' classes and one more.
/// Which classes those are does not matter.
fn chosen<'a>(labels: &[Node<'a>], mark: &browser::Selector) -> Option<Node<'a>> {
    let path = |label: Node<'a>| {
        let is_own =
            move |node: &Node<'a>| labels.iter().filter(|it| node.contains(**it)).count() == 1;
        outwards(label).take_while(is_own)
    };
    let classes = |label| -> BTreeSet<_> {
        path(label).filter_map(|node| node.attr("class")).flat_map(str::split_whitespace).collect()
    };
    if labels.len() < 2 {
        return None;
    }
    let is_marked = |label: &Node<'a>| path(*label).any(|node| node.matches(mark));
    let stands_out = |label: &Node<'a>| {
        let own = classes(*label);
        let mut others = labels.iter().filter(|other| *other != label).map(|it| classes(*it));
        others.all(|other| other.is_subset(&own) && other != own)
    };
    labels.iter().copied().find(is_marked).or_else(|| labels.iter().copied().find(stands_out))
}
