//! Whether the goods were ordered between prepare and confirm: by hand, or in the checkout that
//! prepare left open.

use browser::Snapshot;
use domain::Result;
use gate::driver::Unread;
use gate::{Facts, Finish, codes};
use serde::{Deserialize, Serialize};

use super::{CHECKOUT_TAB, Ready};
use crate::flows::{Visit, orders, reconcile};
use crate::link;
use crate::read::Document;
use crate::read::checkout::{Checkout, outcome};

/// How prepare left things.
#[derive(Default, Serialize, Deserialize)]
pub struct Before {
    /// The newest current orders. `None` when their list was not recognised.
    orders: Option<Vec<String>>,
    tab: String,
    /// Where that tab was.
    path: String,
}

impl Before {
    pub async fn of(visit: &Visit, ready: &Ready) -> Result<Self> {
        Ok(Self {
            orders: orders::at_first(visit).await?.map(orders::numbers),
            tab: ready.page.tab_id().to_owned(),
            path: ready.snapshot.url.path().to_owned(),
        })
    }

    pub async fn check_not_ordered(&self, visit: &Visit, facts: &Facts) -> Result<(), Unread> {
        let stop = |what: String| {
            let message = format!(
                "{what} Nothing was pressed, and this plan has ended. Ask the owner before preparing \
                 it again: that would be a second order."
            );
            Err(Unread::Changed(
                codes::ORDERED_MEANWHILE.because(message).requiring("check_orders"),
            ))
        };
        let mut made = match self.orders.as_ref().zip(orders::at_first(visit).await?) {
            Some((before, now)) => reconcile::made_since(visit, before, now).await?,
            None if facts.finish() == Finish::Owner => Vec::new(),
            None => return Err(Unread::changed("the order list, which cannot be read")),
        };
        let is_any_new = !made.is_empty();
        made.retain(|(_, it)| {
            it.as_ref().is_none_or(|order| reconcile::shares_goods(order, facts))
        });
        if let Some((number, details)) = made.first() {
            let goods = if details.is_some() {
                "with the same goods"
            } else {
                "whose goods cannot be read"
            };
            return stop(format!(
                "Order {number}, {goods}, was made since this plan was prepared."
            ));
        }
        // The list may lag. The tab of a later prepare may have had the same goods.
        let page = visit.browser.existing_page(CHECKOUT_TAB).await;
        if let Some(page) = page.filter(|page| page.tab_id() == self.tab || !is_any_new)
            && page.snapshot().await.is_ok_and(|now| self.has_gone_on_to_pay(visit, &now))
        {
            return stop(
                "The checkout that was left open has gone on to a payment or an order.".into(),
            );
        }
        Ok(())
    }

    fn has_gone_on_to_pay(&self, visit: &Visit, now: &Snapshot) -> bool {
        if !now.url.scheme().starts_with("http") {
            return false;
        }
        let document = Document::new(now, &visit.pack);
        let is_checkout = Checkout::is_drawn(&document);
        // On a product's page, a seller's answer can thank for an order.
        let has_left = now.url.path() != self.path;
        !link::is_on_site(&now.url, visit.origin())
            || ((is_checkout || has_left) && outcome::asks_for_passcode(&document))
            || (!is_checkout && has_left && outcome::says_order_is_placed(&document))
    }
}
