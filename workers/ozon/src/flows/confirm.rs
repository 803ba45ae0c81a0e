//! The one attempt at an approved checkout.

mod aftermath;

use browser::{Node, Snapshot};
use domain::{Failure, Result};
use gate::driver::{Act, Ending, Observer, Reading, Sign, Unread};
use gate::{Finish, Permit, Plan, Way, codes};

use super::Visit;
use super::checkout::{self, Before, CHECKOUT_TAB, Footprint, Ready, Stage, Wish, halt};
use super::reconcile::OrderFinder;
use crate::read::Document;
use crate::read::checkout::{Checkout, Layout, final_button};

/// A checkout as the gate's driver takes it through.
pub struct Buying<'a> {
    pub visit: &'a Visit,
    pub wish: &'a Wish,
    pub footprint: &'a Footprint,
    pub before: &'a Before,
}

impl Act for Buying<'_> {
    type Ready = Ready;

    async fn read(&self, plan: &Plan) -> Result<Reading<Ready>, Unread> {
        let listed = OrderFinder(self.visit).listed(&plan.facts.account).await?;
        self.before.check_not_ordered(self.visit, &plan.facts).await?;
        let ready =
            checkout::enter(self.visit, self.wish, Stage::Confirm(self.footprint, plan)).await?;
        let facts = ready
            .facts(self.wish)
            .ok_or_else(|| Unread::changed("the total, which cannot be read"))?;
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
        waypoint::reach!("confirm.after_click");
        self.visit.context.report("The order was sent; waiting for Ozon's answer");
        Ok(aftermath::watch(self.visit, &ready.page, &ready.snapshot).await.unwrap_or_default())
    }

    async fn leave_to_owner(&self, ready: &Ready) {
        // The reply sends the owner to the window, even if it cannot be raised.
        drop(ready.page.show().await);
    }

    async fn conclude(&self, plan: &Plan, ready: &Ready, first: Ending) -> Ending {
        OrderFinder(self.visit).tidy_up(plan).await;
        aftermath::update(first, self.visit, &ready.page, &ready.snapshot).await
    }
}

impl Observer for Buying<'_> {
    async fn observe(&self, plan: &Plan) -> Result<Vec<Sign>> {
        OrderFinder(self.visit).observe(plan).await
    }
}

/// The commit can take a while, so the page is compared once more right before the press.
async fn click(visit: &Visit, ready: &Ready, permit: Permit) -> Result<()> {
    ready.page.close_idle_connections().await;
    let snapshot = ready.page.snapshot().await?;
    if Some(Checkout::read(&Document::new(&snapshot, &visit.pack))) != ready.offer.checkout {
        return Err(codes::PREVIEW_CHANGED
            .because("The checkout changed just before the click, which was not made."));
    }
    ready.page.click_final(button_in(visit, &snapshot)?, permit).await
}

fn button_in<'a>(visit: &'a Visit, snapshot: &'a Snapshot) -> Result<Node<'a>> {
    let document = Document::new(snapshot, &visit.pack);
    let button = final_button(&document, &Layout::of(&document), &Checkout::read(&document).total);
    button.ok_or_else(|| Failure::internal("A ready checkout has no final button."))
}
