//! Our own check of each result, since the site's filters and matches are approximate. What a tile
//! leaves in doubt is read on the result's own page, in a tab beside the results.

use std::time::Duration;

use browser::PageFailure::{KeepsLoading, Unreachable};
use domain::{Currency, Failure, Money, Result};
use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::Instant;

use super::query::Names;
use super::{PriceRange, Search};
use crate::failure::{Barrier, PageChanged, SiteFailure};
use crate::page::Visit;
use crate::page::read::date::{self, Window};
use crate::page::read::words;
use crate::product::flow::Needs;
use crate::product::read::Product;
use crate::search::read::Tile;
use crate::settings::OzonSettings;
use crate::{product, repair};

const CHECK_TAB: &str = "check";
/// Pages that fail one after another will go on failing, each after a long wait.
const MOST_FAILURES_IN_A_ROW: u8 = 2;

/// A result that passed the limits.
pub struct Found {
    pub tile: Tile,
    /// The tile's prices are then this page's. It has a delivery only if the tile took that too.
    pub page: Option<Product>,
    pub is_deadline_by_filter: bool,
}

/// Holds each result against the caller's limits.
pub struct Checker<'a> {
    visit: &'a Visit,
    prices: PriceRange,
    names: Names,
    deadline: Option<Date>,
    checks_left: u16,
    until: Instant,
    failures_in_a_row: u8,
}

impl<'a> Checker<'a> {
    pub fn new(visit: &'a Visit, search: &Search, until: Instant) -> Self {
        let day_in = |days: u16| date::today().saturating_add(i32::from(days).days());
        let (prices, deadline) = (search.prices, search.delivery_days.map(day_in));
        let names = Names::new(&search.query, &search.brands);
        let checks_left = OzonSettings::of(&visit.context.settings).price_checks;
        Self { visit, prices, names, deadline, checks_left, until, failures_in_a_row: 0 }
    }

    /// A doubt rejects a result only where a limit depends on it. Otherwise it stays a null.
    pub async fn judge(&mut self, mut found: Found) -> Result<Result<Found, Rejection>> {
        if let Err(reason) = self.rule_out(&found.tile) {
            return Ok(Err(reason));
        }
        let needs_date = self.lacks_date(&found.tile) && !found.is_deadline_by_filter;
        let mut doubt = Rejection::OzonCardBudgetUnverified;
        if found.tile.card.is_none() || found.tile.mentions_coupon || needs_date {
            match self.open(&found.tile, needs_date).await? {
                Ok(product) => found.page = Some(take_over(&mut found.tile, product, needs_date)),
                Err(Rejection::SoldOut) => return Ok(Err(Rejection::SoldOut)),
                Err(reason) => doubt = reason,
            }
        }
        let card_price = found.tile.card.as_ref().map(|card| card.amount);
        // Goods with one price cost the same however they are paid for.
        let only_price = |it: &Product| words::agreed([it.prices.regular, it.prices.displayed])?;
        let price = card_price.or(found.page.as_ref().and_then(only_price));
        let verdict = self.rule_out(&found.tile).and_then(|()| match price {
            None if self.has_prices() => Err(doubt),
            _ if needs_date && self.lacks_date(&found.tile) => {
                Err(Rejection::DeliveryDeadlineUnverified)
            }
            price => price.map_or(Ok(()), |price| self.check_price(price)),
        });
        Ok(verdict.map(|()| found))
    }

    pub async fn close(self) -> Result<()> {
        self.visit.browser.close_page(CHECK_TAB).await
    }

    async fn open(&mut self, tile: &Tile, delivery: bool) -> Result<Result<Product, Rejection>> {
        if self.failures_in_a_row >= MOST_FAILURES_IN_A_ROW {
            return Ok(Err(Rejection::PriceVerificationIncomplete));
        }
        if self.checks_left == 0 || Instant::now() >= self.until {
            return Ok(Err(Rejection::OperationBudget));
        }
        self.checks_left -= 1;
        self.visit.context.report("Checking a result on its own page");
        let needs = Needs { delivery, ..Needs::default() };
        let opening = product::flow::open(self.visit, CHECK_TAB, &tile.link, needs);
        let patience = Duration::from_millis(self.visit.pack.search.check_ms.into());
        let product = match tokio::time::timeout(patience, opening).await {
            Ok(Ok(mut opened)) => {
                repair::flow::product_of_result(self.visit, &mut opened).await;
                Some(opened.product)
            }
            Ok(Err(failure)) if is_only_this_product(&failure) => {
                return Ok(Err(Rejection::PriceVerificationIncomplete));
            }
            Ok(Err(failure)) if !is_only_this_page(&failure) => return Err(failure),
            Ok(Err(_)) | Err(_) => None,
        };
        let product = product.filter(|product| product.sku.as_ref() == Some(tile.link.sku()));
        self.failures_in_a_row = if product.is_some() { 0 } else { self.failures_in_a_row + 1 };
        Ok(match product {
            Some(product) if product.prices.is_available == Some(false) => Err(Rejection::SoldOut),
            product => product.ok_or(Rejection::PriceVerificationIncomplete),
        })
    }

    /// What the tile alone rules out.
    fn rule_out(&self, tile: &Tile) -> Result<(), Rejection> {
        if tile.title.is_none() && !self.names.is_empty() {
            return Err(Rejection::TitleNotObserved);
        }
        if self.lacking_name(tile).is_some() {
            return Err(Rejection::QueryModelMismatch);
        }
        tile.displayed.map_or(Ok(()), |price| self.check_price(price))?;
        let Window { earliest, latest } = window(tile);
        let is_late = self.deadline.is_some_and(|deadline| latest.or(earliest) > Some(deadline));
        if is_late { Err(Rejection::DeliveryAfterDeadline) } else { Ok(()) }
    }

    /// A brand can stand on a label of its own, above the title.
    pub fn lacking_name(&self, tile: &Tile) -> Option<&str> {
        self.names.lacking(&format!("{} {}", tile.badges.join(" "), tile.title.as_ref()?))
    }

    fn has_prices(&self) -> bool {
        self.prices != PriceRange::default()
    }

    /// Whether there is a deadline, and the tile has no last day to hold against it.
    fn lacks_date(&self, tile: &Tile) -> bool {
        self.deadline.is_some() && window(tile).latest.is_none()
    }

    fn check_price(&self, price: Money) -> Result<(), Rejection> {
        let PriceRange { min, max } = self.prices;
        if self.has_prices() && price.currency != Currency::RUB {
            Err(Rejection::OzonCardBudgetUnverified)
        } else if min.is_some_and(|min| price.minor < min.minor) {
            Err(Rejection::BelowMinPrice)
        } else if max.is_some_and(|max| price.minor > max.minor) {
            Err(Rejection::AboveMaxPrice)
        } else {
            Ok(())
        }
    }
}

/// The page is newer than the tile and labels its prices, so its word stands.
fn take_over(tile: &mut Tile, mut product: Product, needs_date: bool) -> Product {
    let prices = product.prices.clone();
    if prices.displayed.is_some() || prices.card.is_some() {
        (tile.displayed, tile.card, tile.old) = (prices.displayed, prices.card, prices.old);
        tile.gaps.missing.retain(|field| !field.starts_with("priceOzonCard"));
        tile.gaps.conflicts.retain(|field| !field.starts_with("priceOzonCard"));
        tile.gaps.expect("priceOzonCard", tile.card.as_ref());
    }
    product.delivery.take_if(|it| !needs_date || it.main.window == Window::default());
    if let Some(delivery) = &product.delivery {
        tile.delivery = Some((delivery.main.label.clone(), delivery.main.window));
        tile.gaps.missing.retain(|field| !field.starts_with("delivery"));
    }
    product
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    AboveMaxPrice,
    BelowMinPrice,
    DeliveryAfterDeadline,
    QueryModelMismatch,
    SoldOut,
    DeliveryDeadlineUnverified,
    /// No time or checks were left to open its page.
    OperationBudget,
    /// It has no price in roubles that is known to hold with the Ozon Card.
    OzonCardBudgetUnverified,
    /// Its page did not open, or showed another product.
    PriceVerificationIncomplete,
    TitleNotObserved,
}

impl Rejection {
    /// Whether the result may yet have met the limits.
    pub fn is_doubt(self) -> bool {
        !matches!(
            self,
            Self::AboveMaxPrice
                | Self::BelowMinPrice
                | Self::DeliveryAfterDeadline
                | Self::QueryModelMismatch
                | Self::SoldOut
        )
    }
}

fn window(tile: &Tile) -> Window {
    tile.delivery.as_ref().map(|(_, window)| *window).unwrap_or_default()
}

/// The site works, and will not show these goods.
fn is_only_this_product(failure: &Failure) -> bool {
    matches!(failure.cause(), Some(SiteFailure::ErrorPage | SiteFailure::UnknownSku))
        || matches!(failure.cause(), Some(Barrier::AgeCheck))
}

/// The page did not load or was not recognised, and the next result's still may be.
fn is_only_this_page(failure: &Failure) -> bool {
    PageChanged::caused(failure)
        || matches!(failure.cause(), Some(SiteFailure::NoPage(_)))
        || matches!(failure.cause(), Some(Unreachable { .. } | KeepsLoading))
}
