//! Our own check of each result, since the site's filters and matches are approximate. What a tile
//! leaves in doubt is read on the result's own page, in a tab beside the results.

use std::time::Duration;

use browser::PageFailure;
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
use crate::page::read::date::Window;
use crate::product::flow::Needs;
use crate::product::read::{PriceArea, Product};
use crate::search::read::Tile;
use crate::settings::OzonSettings;
use crate::{product, repair};

const CHECK_TAB: &str = "check";
/// Pages that fail one after another will go on failing, each after a long wait.
const MOST_FAILURES_IN_A_ROW: u8 = 2;

/// A result that passed the limits.
pub struct Found {
    pub tile: Tile,
    /// With a page, the tile's prices are that page's.
    pub page: Option<OwnPage>,
    pub is_deadline_by_filter: bool,
}

impl From<Tile> for Found {
    fn from(tile: Tile) -> Self {
        Self { tile, page: None, is_deadline_by_filter: false }
    }
}

pub struct OwnPage {
    pub price_area: Option<PriceArea>,
    pub questions_count: Option<u32>,
    pub seller_name: Option<String>,
    pub gave_delivery: bool,
    /// Of goods that cost the same however they are paid for.
    only_price: Option<Money>,
}

pub struct Checker<'a> {
    visit: &'a Visit,
    pub limits: &'a Limits,
    checks_left: u16,
    until: Instant,
    failures_in_a_row: u8,
}

impl<'a> Checker<'a> {
    pub fn new(visit: &'a Visit, limits: &'a Limits, until: Instant) -> Self {
        let checks_left = OzonSettings::of(&visit.context.settings).price_checks;
        Self { visit, limits, checks_left, until, failures_in_a_row: 0 }
    }

    /// A doubt rejects a result only where a limit depends on it. Otherwise it stays a null.
    pub async fn judge(&mut self, mut found: Found) -> Result<Result<Found, Rejection>> {
        let limits = self.limits;
        if let Err(reason) = limits.rule_out(&found.tile) {
            return Ok(Err(reason));
        }
        let needs_date = limits.lacks_date(&found.tile) && !found.is_deadline_by_filter;
        let mut doubt = Rejection::OzonCardBudgetUnverified;
        if found.tile.card.is_none() || found.tile.mentions_coupon || needs_date {
            match self.open(&found.tile, needs_date).await? {
                Ok(product) => found.page = Some(take_over(&mut found.tile, product, needs_date)),
                Err(Rejection::SoldOut) => return Ok(Err(Rejection::SoldOut)),
                Err(reason) => doubt = reason,
            }
        }
        let card_price = found.tile.card.as_ref().map(|card| card.amount);
        let price = card_price.or(found.page.as_ref().and_then(|page| page.only_price));
        let verdict = limits.rule_out(&found.tile).and_then(|()| match price {
            None if limits.has_prices() => Err(doubt),
            _ if needs_date && limits.lacks_date(&found.tile) => {
                Err(Rejection::DeliveryDeadlineUnverified)
            }
            price => price.map_or(Ok(()), |price| limits.check_price(price)),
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
            Ok(Err(failure))
                if matches!(
                    failure.cause(),
                    Some(SiteFailure::ErrorPage | SiteFailure::UnknownSku)
                ) || matches!(failure.cause(), Some(Barrier::AgeCheck)) =>
            {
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
}

/// The page is newer than the tile and labels its prices, so its word stands.
fn take_over(tile: &mut Tile, product: Product, needs_date: bool) -> OwnPage {
    let prices = product.prices;
    let only_price = prices.regular.filter(|regular| prices.displayed == Some(*regular));
    if prices.displayed.is_some() || prices.card.is_some() {
        (tile.displayed, tile.card, tile.old) = (prices.displayed, prices.card, prices.old);
        tile.gaps.missing.retain(|field| !field.starts_with("priceOzonCard"));
        tile.gaps.conflicts.retain(|field| !field.starts_with("priceOzonCard"));
        tile.gaps.expect("priceOzonCard", tile.card.as_ref());
    }
    let delivery = product.delivery.filter(|delivery| needs_date && delivery.main.window.is_some());
    let gave_delivery = delivery.is_some();
    if let Some(delivery) = delivery {
        tile.delivery = Some((delivery.main.label, delivery.main.window));
        tile.gaps.missing.retain(|field| !field.starts_with("delivery"));
    }
    OwnPage {
        price_area: product.price_area,
        questions_count: product.questions_count,
        seller_name: product.seller.map(|seller| seller.name),
        gave_delivery,
        only_price,
    }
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

/// The caller's limits, which each result must pass.
pub struct Limits {
    prices: PriceRange,
    names: Names,
    deadline: Option<Date>,
}

impl Limits {
    pub fn new(search: &Search, today: Date) -> Self {
        Self {
            prices: search.prices,
            names: Names::new(&search.query, &search.brands),
            deadline: search.delivery_days.map(|days| today.saturating_add(i32::from(days).days())),
        }
    }

    /// What the tile alone rules out.
    pub fn rule_out(&self, tile: &Tile) -> Result<(), Rejection> {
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

    pub fn has_prices(&self) -> bool {
        self.prices != PriceRange::default()
    }

    /// Whether there is a deadline, and the tile has no last day to hold against it.
    pub fn lacks_date(&self, tile: &Tile) -> bool {
        self.deadline.is_some() && window(tile).latest.is_none()
    }

    pub fn check_price(&self, price: Money) -> Result<(), Rejection> {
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

fn window(tile: &Tile) -> Window {
    let window = tile.delivery.as_ref().and_then(|(_, window)| *window);
    window.unwrap_or(Window { earliest: None, latest: None })
}

/// The page did not load or was not recognised, and the next result's still may be.
fn is_only_this_page(failure: &Failure) -> bool {
    PageChanged::caused(failure)
        || matches!(failure.cause(), Some(SiteFailure::NoPage(_)))
        || matches!(
            failure.cause(),
            Some(PageFailure::Unreachable { .. } | PageFailure::KeepsLoading)
        )
}
