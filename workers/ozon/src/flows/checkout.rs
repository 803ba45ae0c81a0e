//! From a product's page, or from the cart, to a checkout that is ready for its final click.
//!
//! Prepare and confirm both take this path. Prepare chooses the ticks, the address and the payment,
//! and puts them back when it ends; confirm chooses them again. No control is clicked twice, since a
//! second click could land on the page that the first one opened, where the final button is.
//!
//! What the page shows to be wrong stops the flow. What it leaves unknown becomes a step for the owner.

mod address_words;
mod choosing;
mod coupon;
mod destination;
mod entry;
mod goods;
pub(super) mod halt;
mod journal;
mod meanwhile;
mod offer;
mod parcels;
mod payment;
pub mod put_back;
mod quantity;
mod steps;
mod ticks;
mod wish;

use std::collections::BTreeSet;

use browser::{Node, Page, Snapshot};
use domain::AccountId;
use gate::{Facts, Mark, OwnerStep, Picture, Plan};
use serde::{Deserialize, Serialize};

pub use self::goods::Article;
use self::journal::{Choices, Journal};
pub use self::meanwhile::Before;
pub use self::offer::{Line, Offer, Parcel};
pub use self::parcels::Packed;
use self::steps::Flow;
pub use self::wish::{Destination, Goods, Wish};
use super::click::was_made;
use super::repair::{self, PageKind};
use super::{Stop, Visit, pictures};
use crate::read::Document;
use crate::read::checkout::{self, Checkout, Layout};
use crate::read::repair::Field;

pub const CHECKOUT_TAB: &str = "checkout";

#[derive(Clone, Copy)]
pub enum Stage<'a> {
    Prepare,
    Confirm(&'a Footprint, &'a Plan),
    /// For calibration: as prepare, but not even a coupon is activated.
    Look,
}

/// How prepare found and left the checkout, by which confirm tells that someone has changed it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Footprint {
    /// Every entry has a new tab, so while this one is ours no other entry has been made.
    tab: String,
    /// The product's title, after Buy now.
    title: Option<String>,
    /// How many goods the checkout began with.
    first_count: Option<u32>,
    /// What prepare could not do. Confirm does not try it again.
    #[serde(default)]
    undone: BTreeSet<OwnerStep>,
    /// The account's choices before prepare, and those of the plan.
    #[serde(default)]
    found: Choices,
    #[serde(default)]
    chosen: Choices,
}

/// What is left to the owner so far, and why.
#[derive(Default)]
struct Left {
    /// Our own steps that failed, so that the page may not show the order that was asked for.
    undone: BTreeSet<OwnerStep>,
    /// Facts that the page did not give.
    unsure: BTreeSet<OwnerStep>,
    reasons: Vec<String>,
}

impl Left {
    /// `None` when the page was not one that we know, which leaves `step` to the owner.
    fn unless_unknown<T>(
        &mut self,
        step: OwnerStep,
        outcome: Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        match outcome {
            Err(Stop::Incomplete(shortfall)) if shortfall.is_unrecognised => {
                self.undone.insert(step);
                self.reasons.push(shortfall.reason);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn doubt(&mut self, step: OwnerStep, reason: impl Into<String>) {
        self.unsure.insert(step);
        self.reasons.push(reason.into());
    }

    fn has(&self, step: OwnerStep) -> bool {
        self.undone.contains(&step)
    }
}

/// An offer and the page that shows it. The final button is in `snapshot`.
pub struct Ready {
    pub offer: Offer,
    pub account: AccountId,
    pub footprint: Footprint,
    pub page: Page,
    pub snapshot: Snapshot,
}

impl Ready {
    /// `None` when the total is unread and the wish sets no most.
    pub fn facts(&self, wish: &Wish) -> Option<Facts> {
        self.offer.facts(self.account.clone(), wish)
    }

    /// The page, with each part outlined that was found.
    pub async fn picture(&self, visit: &Visit) -> Option<Picture> {
        let marks = self.marks(&Document::new(&self.snapshot, &visit.pack));
        pictures::of_page(&self.page, &marks).await
    }

    fn marks<'a>(&self, document: &Document<'a>) -> Vec<(Mark, Node<'a>)> {
        let Some(checkout) = &self.offer.checkout else { return Vec::new() };
        let layout = Layout::of(document);
        let first_button = || layout.summary?.visible(&document.pack.checkout.final_button).next();
        let button =
            checkout::final_button(document, &layout, &checkout.total).or_else(first_button);
        let parts = [
            (Mark::Total, Vec::from_iter(layout.total_row(checkout.total.amount))),
            (Mark::Button, Vec::from_iter(button)),
            (Mark::Payment, Vec::from_iter(layout.payment)),
            (Mark::Address, layout.addresses),
            (Mark::Goods, layout.parcels),
        ];
        parts
            .into_iter()
            .flat_map(|(mark, nodes)| nodes.into_iter().map(move |it| (mark, it)))
            .collect()
    }
}

pub async fn enter(visit: &Visit, wish: &Wish, stage: Stage<'_>) -> Result<Ready, Stop> {
    halt::check(visit).await?;
    let mut left = Left::default();
    if let Stage::Confirm(footprint, _) = stage {
        left.undone.clone_from(&footprint.undone);
    }
    if matches!(stage, Stage::Prepare) && super::orders::at_first(visit).await?.is_none() {
        left.undone.insert(OwnerStep::PressButton);
        left.reasons.push(
            "The order list is not recognised, so an order made meanwhile would not show.".into(),
        );
    }
    let mut journal = Journal::open(visit, stage).await?;
    let (lines, mut flow, footprint) =
        entry::open(visit, &wish.goods, stage, &mut left, &mut journal).await?;
    let mut offer = Offer { lines, ..Offer::default() };
    if !left.has(OwnerStep::OpenCheckout) {
        let mut chosen = None;
        match stage {
            Stage::Prepare => {
                chosen = choosing::as_wished(&mut flow, wish, &mut left, &mut journal).await?;
            }
            Stage::Confirm(footprint, _) => {
                choosing::as_approved(&mut flow, &footprint.chosen, &mut journal).await?;
            }
            Stage::Look => {}
        }
        read_offer(&mut flow, &mut offer, (wish, stage), &mut left).await?;
        let address = offer.checkout.as_ref().and_then(|checkout| checkout.address.as_ref());
        if let Some((chosen, address)) = chosen.zip(address) {
            chosen.check(address)?;
        }
        let has_coupon = offer.lines.iter().any(|line| line.article.coupon.is_some());
        if let Some(total) = offer.total.filter(|_| has_coupon) {
            let prices = offer.lines.iter().map(|line| (line.article.price, line.quantity));
            coupon::check_total(total, prices)?;
        }
        if !matches!(stage, Stage::Confirm(..)) && !flow.can_press_final().await? {
            left.undone.insert(OwnerStep::PressButton);
            left.reasons.push("Something covers the final button.".into());
        }
    }
    let account = visit.account_on(&flow.snapshot).await?;
    let chosen = choosing::outcome(&flow, &left, &journal);
    let footprint =
        Footprint { undone: left.undone.clone(), found: journal.found, chosen, ..footprint };
    offer.leave_to_owner(left);
    Ok(Ready { offer, account, footprint, page: flow.page, snapshot: flow.snapshot })
}

async fn read_offer(
    flow: &mut Flow<'_>,
    offer: &mut Offer,
    (wish, stage): (&Wish, Stage<'_>),
    left: &mut Left,
) -> Result<(), Stop> {
    let visit = flow.visit;
    let before = flow.settled().await?;
    let check_payment = |flow: &Flow<'_>, checkout: &Checkout, left: &Left| {
        let is_ours = !left.has(OwnerStep::CheckPayment) && !matches!(stage, Stage::Look);
        if is_ours { flow.check_payment(checkout, wish.payment) } else { Ok(()) }
    };
    if before.payment.as_ref().is_none_or(|payment| !payment.is_by_look) {
        check_payment(flow, &before, left)?;
    }
    let titles: Vec<_> = offer.lines.iter().map(|line| line.article.title.as_str()).collect();
    let contents =
        if left.has(OwnerStep::CheckGoods) { None } else { flow.parcels(&titles).await? };

    // Waiting comes first, so that what is read last is as fresh as can be at the click.
    flow.page.take_turn().await;
    if let Some(button) = flow.final_button() {
        flow.wait_for_handlers(button).await?;
    }
    let is_unchanged = |now: &Checkout| now.clone().offers_the_same_as(&before);
    flow.glance_at(is_unchanged).await?;
    if !is_unchanged(flow.checkout()) {
        return Err(Stop::incomplete("checkout", "The checkout changed while it was being read."));
    }
    let read = |document: &Document<'_>| (Checkout::read(document), document.repaired());
    let (mut checkout, repaired) =
        repair::read(visit, PageKind::Checkout, &flow.snapshot, read).await;

    // Until the owner has made these choices, the page's total is that of another order.
    let choices = [OwnerStep::CheckGoods, OwnerStep::CheckDelivery, OwnerStep::CheckPayment];
    offer.total = checkout.total.amount.filter(|_| !choices.into_iter().any(|step| left.has(step)));
    if !left.has(OwnerStep::CheckGoods) {
        parcels::unpack(offer, contents.as_deref(), &checkout, left)?;
    }
    if left.has(OwnerStep::CheckDelivery) {
        checkout.address = None;
    }
    if left.has(OwnerStep::CheckPayment)
        || !payment::is_borne_out(&checkout, &offer.lines, &visit.pack)
    {
        checkout.payment = None;
    }
    check_payment(flow, &checkout, left)?;
    for (field, is_unread, step, what) in [
        (Field::Total, offer.total.is_none(), OwnerStep::CheckTotal, "The total"),
        (Field::Payment, checkout.payment.is_none(), OwnerStep::CheckPayment, "The payment"),
        (Field::Address, checkout.address.is_none(), OwnerStep::CheckDelivery, "The address"),
        (
            Field::Arrival,
            checkout.gaps.missing.contains(&"deliveryDate"),
            OwnerStep::CheckDelivery,
            "The day of delivery",
        ),
    ] {
        if is_unread {
            left.doubt(step, format!("{what} could not be read."));
        } else if repaired.contains(&field) {
            left.doubt(step, format!("{what} rests on a repair."));
        }
    }
    if checkout.final_caption.is_none() {
        left.doubt(OwnerStep::PressButton, "The final button is not one that we know.");
    }
    let address = checkout.address.as_ref().filter(|_| !repaired.contains(&Field::Address));
    offer.address = address.map(|it| it.place.clone());
    offer.checkout = Some(checkout);
    Ok(())
}

impl Flow<'_> {
    /// True also when no button is known, since there is then none to press.
    async fn can_press_final(&self) -> Result<bool, Stop> {
        let Some(button) = self.final_button() else { return Ok(true) };
        Ok(was_made(self.page.check_clickable(button).await)?)
    }
}
