//! The address and the payment: prepare chooses what was asked for, and confirm what was approved.

use gate::OwnerStep;

use super::destination::{Aim, Chosen};
use super::journal::{Choices, Journal};
use super::payment::Wanted;
use super::steps::Flow;
use super::{Left, Stop, Wish};

/// The payment comes last, since those on offer depend on the rest.
pub(super) async fn as_wished(
    flow: &mut Flow<'_>,
    wish: &Wish,
    left: &mut Left,
    journal: &mut Journal<'_>,
) -> Result<Option<Chosen>, Stop> {
    if wish.destination.is_none() && wish.payment.is_none() {
        return Ok(None);
    }
    let needs_address = wish.destination.is_some();
    flow.glance_at(|it| it.payment.is_some() && (it.address.is_some() || !needs_address)).await?;
    let shown = Choices::of(flow.checkout());
    (journal.found.payment, journal.found.place) = (shown.payment, shown.place);
    let mut chosen = None;
    if let Some(destination) = &wish.destination {
        let outcome = flow.choose_destination(Aim::Named(destination), Some(journal)).await;
        chosen = left.unless_unknown(OwnerStep::CheckDelivery, outcome)?;
    }
    if let Some(payment) = wish.payment {
        let outcome = flow.choose_payment(Wanted::Kind(payment), Some(journal)).await;
        left.unless_unknown(OwnerStep::CheckPayment, outcome)?;
    }
    Ok(chosen)
}

/// A choice that the owner has made since prepare stays, and the comparison of the facts then refuses.
pub(super) async fn as_approved(
    flow: &mut Flow<'_>,
    approved: &Choices,
    journal: &mut Journal<'_>,
) -> Result<(), Stop> {
    let Choices { payment, place, .. } = flow.choices_like(approved).await?;
    let is_our_place = place.as_ref().is_some_and(|shown| {
        journal.knows(|it| it.place.as_ref().is_some_and(|it| it.is_like(shown)))
    });
    let is_our_payment = payment.is_some() && journal.knows(|it| it.payment == payment);
    (journal.found.payment, journal.found.place) = (payment, place);
    if let Some(wanted) = approved.place.as_ref().filter(|_| is_our_place) {
        flow.go_to(wanted, Some(journal)).await?;
    }
    if let Some(name) = approved.payment.as_ref().filter(|_| is_our_payment) {
        flow.choose_payment(Wanted::Named(name), Some(journal)).await?;
    }
    Ok(())
}

/// What confirm is to choose again: all that prepare leaves, but for what it could not set.
pub(super) fn outcome(flow: &Flow<'_>, left: &Left, journal: &Journal<'_>) -> Choices {
    let (shown, set) = (Choices::of(flow.checkout()), journal.set().clone());
    let is_ours = |step| !left.has(step) && !left.has(OwnerStep::OpenCheckout);
    Choices {
        payment: shown.payment.or(set.payment).filter(|_| is_ours(OwnerStep::CheckPayment)),
        place: shown.place.or(set.place).filter(|_| is_ours(OwnerStep::CheckDelivery)),
        ticks: set.ticks,
    }
}

impl Flow<'_> {
    /// The checkout's choices, once it shows each kind that `other` has or has had its time to.
    pub async fn choices_like(&mut self, other: &Choices) -> domain::Result<Choices> {
        self.glance_at(|it| {
            (it.payment.is_some() || other.payment.is_none())
                && (it.address.is_some() || other.place.is_none())
        })
        .await?;
        Ok(Choices::of(self.checkout()))
    }
}
