//! The results of a search so far, page by page.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Found, Rejection, Sort};
use crate::link::Sku;
use crate::pack;
use crate::read::search::{ActiveFilters, Content, Listing, Sidebar, Tile};

#[derive(Default)]
pub struct Findings {
    seen: BTreeSet<Sku>,
    pub found: Vec<Found>,
    pub rejected: Vec<(Sku, Rejection)>,
    /// The first Latin name that a result lacked.
    pub lacking_name: Option<String>,
    pub end: End,
    pub unavailable: Option<Unavailable>,
    /// These are as the first page showed them.
    pub query: Option<String>,
    pub sort_label: Option<String>,
    pub sidebar: Sidebar,
    pub filters: Option<ActiveFilters>,
    pub is_signed_in: Option<bool>,
}

/// What is known of the results beyond those read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    MoreLikely,
    /// The last page read was a short one.
    #[default]
    MoreUnlikely,
    Reached,
    /// A page showed neither results nor their end.
    Unreadable,
}

/// A filter that the site does not offer, or did not confirm.
pub struct Unavailable {
    pub note: String,
    /// The names of those that it did confirm.
    pub applied: Vec<String>,
}

impl Findings {
    /// Every result of one page, unchecked.
    pub fn of_page(page: Listing, pack: &pack::Search) -> Self {
        let mut findings = Self::default();
        let tiles = findings.turn_to(page, pack);
        Self { found: tiles.into_iter().map(Found::from).collect(), ..findings }
    }

    /// Notes what the page says of the search, and gives the results that no earlier page had.
    pub(super) fn turn_to(&mut self, page: Listing, pack: &pack::Search) -> Vec<Tile> {
        let is_first = self.seen.is_empty();
        if is_first {
            self.sidebar = page.sidebar;
            (self.query, self.sort_label) = (page.query, page.sort_label);
            (self.filters, self.is_signed_in) = (page.filters, page.is_signed_in);
        }
        let mut new = Vec::new();
        self.end = match page.content {
            Content::Results(tiles) => {
                let is_short = tiles.len() < pack.full_page;
                new.extend(tiles.into_iter().filter(|it| self.seen.insert(it.link.sku().clone())));
                match (new.is_empty(), is_short) {
                    (true, _) => End::Reached,
                    (false, true) => End::MoreUnlikely,
                    (false, false) => End::MoreLikely,
                }
            }
            Content::NothingFound => End::Reached,
            Content::OnlyShelves if !is_first => End::Reached,
            Content::OnlyShelves | Content::Unknown => End::Unreadable,
        };
        new
    }

    /// The site's order by price is approximate. A result without a price comes last.
    pub(super) fn put_in_order(&mut self, sort: Sort) {
        let price = |Found { tile, .. }: &Found| {
            tile.card.as_ref().map(|card| card.amount).or(tile.displayed).map(|price| price.minor)
        };
        match sort {
            Sort::Cheaper => self.found.sort_by_key(|found| price(found).unwrap_or(u64::MAX)),
            Sort::Expensive => self.found.sort_by_key(|found| Reverse(price(found))),
            _ => {}
        }
    }
}
