//! The one attempt at an approved checkout.
//!
//! It stops if the goods were ordered since prepare: by hand, or in the checkout that prepare left open.
//! What the clicked tab shows afterwards never decides the outcome; the order list does.

use browser::{Node, Snapshot};
use domain::{Failure, Result};
use gate::driver::{Act, Ending, Observer, Reading, Sign, Unread};
use gate::{Facts, Finish, Permit, Plan, Way, codes};
use serde::{Deserialize, Serialize};

use super::reconcile::{self, OrderFinder};
use super::{CHECKOUT_TAB, OrderRequest, PreparedCheckout, Ready, Stage, halt};
use crate::checkout::read::{self, Checkout, Layout, final_button};
use crate::page::Visit;
use crate::page::read::notice;
use crate::{link, orders};

/// A checkout as the gate's driver takes it through.
pub struct CheckoutAttempt<'a> {
    pub visit: &'a Visit,
    pub record: Record,
}

/// What the worker keeps with a plan.
#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(rename = "wish")]
    pub request: OrderRequest,
    #[serde(rename = "footprint")]
    pub prepared: PreparedCheckout,
    #[serde(default)]
    pub before: OrdersAtPrepare,
}

impl Act for CheckoutAttempt<'_> {
    type Ready = Ready;

    async fn read(&self, plan: &Plan) -> Result<Reading<Ready>, Unread> {
        let listed = OrderFinder(self.visit).listed(&plan.facts.account).await?;
        let Record { request, prepared, before } = &self.record;
        before.check_not_ordered(self.visit, &plan.facts).await?;
        let ready = super::enter(self.visit, request, Stage::Confirm(prepared, plan)).await?;
        let unread = || Unread::changed("the total, which cannot be read");
        let facts = ready.facts.clone().ok_or_else(unread)?;
        if facts.finish() == Finish::Shopsteward {
            ready.page.check_clickable(button_in(self.visit, &ready.snapshot)?).await?;
        }
        // From the commit on, an order of these goods is the attempt's to account for.
        halt::forget(self.visit).await?;
        Ok(Reading { facts, way: Way::click(ready.page.tab_id(), listed), ready })
    }

    fn set_aside(&self, _: &Ready) -> Result<()> {
        self.visit.browser.hand_over(CHECKOUT_TAB)
    }

    async fn discard(&self, ready: Ready) {
        drop(self.visit.browser.close_tab(ready.page.tab_id()).await);
    }

    async fn carry_out(&self, _: &Plan, ready: &mut Ready, permit: Permit) -> Result<Ending> {
        click(self.visit, ready, permit).await?;
        waypoint::reach("confirm.after_click").await;
        self.visit.context.report("The order was sent; waiting for Ozon's answer");
        Ok(wait_for_ending(self.visit, ready).await.unwrap_or_default())
    }

    async fn leave_to_owner(&self, ready: &Ready) {
        // The reply sends the owner to the window, even if it cannot be raised.
        drop(ready.page.show().await);
    }

    async fn conclude(&self, plan: &Plan, ready: &Ready, first: Ending) -> Ending {
        OrderFinder(self.visit).tidy_up(plan).await;
        // Ozon can show a page of its own on the way to the bank.
        let now = ready.page.snapshot().await;
        match now.map(|now| read_ending(self.visit, &ready.snapshot, &now)) {
            Ok(later) if later.needs_owner || first.needs_owner => raising(ready, later).await,
            // A paid order's tab is closed by now.
            _ => Ending { needs_owner: false, ..first },
        }
    }
}

impl Observer for CheckoutAttempt<'_> {
    async fn observe(&self, plan: &Plan) -> Result<Vec<Sign>> {
        OrderFinder(self.visit).observe(plan).await
    }
}

/// The commit can take a while, so the page is compared once more right before the press.
async fn click(visit: &Visit, ready: &Ready, permit: Permit) -> Result<()> {
    ready.page.close_idle_connections().await;
    let snapshot = ready.page.snapshot().await?;
    if Some(Checkout::read(&visit.document(&snapshot))) != ready.offer.checkout {
        return Err(codes::PREVIEW_CHANGED
            .because("The checkout changed just before the click, which was not made."));
    }
    ready.page.click_final(button_in(visit, &snapshot)?, permit).await
}

fn button_in<'a>(visit: &'a Visit, snapshot: &'a Snapshot) -> Result<Node<'a>> {
    let document = visit.document(snapshot);
    let button = final_button(&document, &Layout::of(&document), &Checkout::read(&document).total);
    button.ok_or_else(|| Failure::internal("A ready checkout has no final button."))
}

/// The order list and the checkout's tab as prepare left them.
#[derive(Default, Serialize, Deserialize)]
pub struct OrdersAtPrepare {
    /// The newest current orders. `None` when their list was not recognised.
    orders: Option<Vec<String>>,
    tab: String,
    /// Where that tab was.
    path: String,
}

impl OrdersAtPrepare {
    pub async fn of(visit: &Visit, ready: &Ready) -> Result<Self> {
        Ok(Self {
            orders: orders::flow::at_first(visit).await?.map(orders::flow::numbers),
            tab: ready.page.tab_id().to_owned(),
            path: ready.snapshot.url.path().to_owned(),
        })
    }

    pub async fn check_not_ordered(&self, visit: &Visit, facts: &Facts) -> Result<(), Unread> {
        let stop = |what: &str| {
            let message = format!(
                "{what} Nothing was pressed, and this plan has ended. Ask the owner before preparing \
                 it again: that would be a second order."
            );
            let failure = codes::ORDERED_MEANWHILE.because(message).requiring("check_orders");
            Err(Unread::Changed(failure))
        };
        let mut made = match self.orders.as_ref().zip(orders::flow::at_first(visit).await?) {
            Some((before, now)) => reconcile::made_since(visit, before, now).await?,
            None if facts.finish() == Finish::Owner => Vec::new(),
            None => return Err(Unread::changed("the order list, which cannot be read")),
        };
        let is_any_new = !made.is_empty();
        made.retain(|(_, it)| it.as_ref().is_none_or(|it| reconcile::shares_goods(it, facts)));
        if let Some((number, details)) = made.first() {
            let goods =
                details.as_ref().map_or("whose goods cannot be read", |_| "with the same goods");
            return stop(&format!(
                "Order {number}, {goods}, was made since this plan was prepared."
            ));
        }
        // The list may lag. The tab of a later prepare may have had the same goods.
        let page = visit.browser.existing_page(CHECKOUT_TAB).await;
        if let Some(page) = page.filter(|page| page.tab_id() == self.tab || !is_any_new)
            && page.snapshot().await.is_ok_and(|now| self.has_gone_on_to_pay(visit, &now))
        {
            return stop("The checkout that was left open has gone on to a payment or an order.");
        }
        Ok(())
    }

    fn has_gone_on_to_pay(&self, visit: &Visit, now: &Snapshot) -> bool {
        if !now.url.scheme().starts_with("http") {
            return false;
        }
        let document = visit.document(now);
        let is_checkout = Checkout::is_drawn(&document);
        // On a product's page, a seller's answer can thank for an order.
        let has_left = now.url.path() != self.path;
        !link::is_on_site(&now.url, visit.origin())
            || ((is_checkout || has_left) && read::asks_for_passcode(&document))
            || (!is_checkout && has_left && read::says_order_is_placed(&document))
    }
}

/// Waits for Ozon's answer to the click.
async fn wait_for_ending(visit: &Visit, ready: &Ready) -> Result<Ending> {
    let Ready { page, snapshot: before, .. } = ready;
    let has_answered = |snapshot: &Snapshot| {
        let has_left = snapshot.is_parsed && !Checkout::is_drawn(&visit.document(snapshot));
        let has_asked = || asks_for_passcode(visit, before, snapshot);
        let has_notice = || notice::since(before, snapshot, &visit.pack.checkout.notice).is_some();
        (has_left || has_notice() || has_asked()).then_some(())
    };
    let (_, snapshot) = page.wait_for(visit.patience(), has_answered).await?.into_parts();
    Ok(raising(ready, read_ending(visit, before, &snapshot)).await)
}

/// Raises the window if the ending needs the owner. Nothing is ever typed or pressed there.
async fn raising(ready: &Ready, ending: Ending) -> Ending {
    if ending.needs_owner {
        // The reply sends the owner to the window, even if it cannot be raised.
        drop(ready.page.show().await);
    }
    ending
}

fn read_ending(visit: &Visit, before: &Snapshot, now: &Snapshot) -> Ending {
    if now.url.scheme().starts_with("http") && !link::is_on_site(&now.url, visit.origin()) {
        // A bank's address can carry a payment secret, and its page the card's number.
        let page_url = Some(now.url.origin().ascii_serialization());
        let text = Some("The payment went on to a page outside Ozon's shop.".to_owned());
        return Ending { page_url, text, needs_owner: true };
    }
    let needs_owner = asks_for_passcode(visit, before, now);
    let text = if needs_owner {
        "The payment asks for a passcode.".to_owned()
    } else {
        notice::since(before, now, &visit.pack.checkout.notice).unwrap_or_else(|| now.title.clone())
    };
    let page_url = Some(now.url[..url::Position::AfterPath].to_owned());
    Ending { page_url, text: Some(text), needs_owner }
}

fn asks_for_passcode(visit: &Visit, before: &Snapshot, now: &Snapshot) -> bool {
    let asks = |page: &Snapshot| read::asks_for_passcode(&visit.document(page));
    asks(now) && !asks(before)
}
