//! Opening a result's own page, in a tab beside the results, for what its tile leaves in doubt.

use std::time::Duration;

use browser::codes::SITE_UNREACHABLE;
use domain::{Money, Result};
use tokio::time::Instant;

use super::limits::{Limits, Rejection};
use crate::codes::{AGE_CONFIRMATION_REQUIRED, PAGE_CHANGED, PRODUCT_NOT_FOUND};
use crate::flows::product::{self, Needs};
use crate::flows::{Visit, repair};
use crate::read::product::{PriceArea, Product};
use crate::read::search::Tile;
use crate::settings::OzonSettings;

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
        let opening = product::open(self.visit, CHECK_TAB, &tile.link, needs);
        let patience = Duration::from_millis(self.visit.pack.search.check_ms.into());
        let product = match tokio::time::timeout(patience, opening).await {
            Ok(Ok(mut opened)) => {
                repair::product_of_result(self.visit, &mut opened).await;
                Some(opened.product)
            }
            Ok(Err(failure))
                if failure.is(&PRODUCT_NOT_FOUND) || failure.is(&AGE_CONFIRMATION_REQUIRED) =>
            {
                return Ok(Err(Rejection::PriceVerificationIncomplete));
            }
            Ok(Err(failure)) if !failure.is(&SITE_UNREACHABLE) && !failure.is(&PAGE_CHANGED) => {
                return Err(failure);
            }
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
