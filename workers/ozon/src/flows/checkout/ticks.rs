//! Ticking the cart's lines for a checkout.

use std::collections::{BTreeMap, BTreeSet};

use domain::Failure;

use super::journal::Journal;
use super::{Stage, Stop};
use crate::codes::{CHANGE_UNVERIFIED, OUT_OF_STOCK, PAGE_CHANGED};
use crate::flows::cart::{self, Shown};
use crate::flows::screen::Screen;
use crate::link::Sku;
use crate::read::cart::CartLine;

/// Leaves just `wanted` ticked. Confirm turns no tick that the owner has turned since prepare.
pub(super) async fn choose(
    screen: &Screen<'_>,
    shown: Shown,
    (wanted, stage): (&BTreeSet<Sku>, Stage<'_>),
    journal: &mut Journal<'_>,
) -> Result<(), Stop> {
    let tick = |line: &CartLine| Some((line.sku.to_string(), line.is_selected?));
    journal.found.ticks = shown.cart.lines.iter().filter_map(tick).collect();
    let wrong = cart::wrongly_ticked(&shown.cart, wanted).map_err(unknown_cart)?;
    let wrong: BTreeMap<_, _> =
        wrong.iter().filter_map(|sku| tick(shown.cart.line(sku)?)).collect();
    if let Stage::Confirm(footprint, _) = stage {
        let is_owners = |(sku, is_ticked): &(&String, &bool)| {
            footprint.found.ticks.contains_key(*sku)
                && !journal.knows(|it| it.ticks.get(*sku) == Some(*is_ticked))
        };
        if let Some((sku, _)) = wrong.iter().find(is_owners) {
            return Err(Stop::incomplete("items", format!("the tick of SKU {sku} in the cart")));
        }
    }
    journal.note_ticks(wrong).await?;
    cart::tick_exactly(screen, shown, wanted).await.map(drop).map_err(unknown_cart)
}

/// A line that seems sold out has a tick that we do not know, since its own page sells it.
pub(super) fn unknown_cart(failure: Failure) -> Stop {
    if [PAGE_CHANGED, CHANGE_UNVERIFIED, OUT_OF_STOCK].iter().any(|code| failure.is(code)) {
        Stop::unrecognised("cart", failure.message)
    } else {
        Stop::Failed(failure)
    }
}
