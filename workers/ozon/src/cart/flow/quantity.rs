//! Putting a product in the cart, setting its quantity and taking it out.
//!
//! Each aims at an amount, never at a difference, so a repeat after an uncertain save adds nothing.

use std::collections::BTreeMap;

use browser::{Node, Reversible, Snapshot};
use domain::Result;

use super::{OpenCart, line_of, open, reach, redrawn, row_of};
use crate::account::screen::{Screen, only, unknown_control};
use crate::cart::pack::Cart as Landmarks;
use crate::cart::read::Cart;
use crate::failure::{PageChanged, SiteFailure};
use crate::link::{ProductLink, Sku};
use crate::page::Document;
use crate::page::guard::never_final;
use crate::page::read::words;

pub async fn add(screen: &Screen<'_>, link: &ProductLink, quantity: u32) -> Result<OpenCart> {
    let (mut shown, sku) = (open(screen).await?, link.sku());
    if shown.cart.line(sku).is_none() {
        screen.visit.context.report("Adding the product");
        let (page, control) = (screen.open_product(link).await?, &screen.visit.pack.cart.add);
        // An express button comes before the ordinary one.
        let button = control.find_all(page.root()).last();
        screen
            .save(button.ok_or_else(|| unknown_control(control, page.root(), "the cart"))?)
            .await?;
        let offered = control.find_all(page.root()).count();
        let is_taken = |document: &Document<'_>| {
            (control.find_all(document.snapshot.root()).count() < offered).then_some(())
        };
        let (_, answer) = screen.answer(&page, is_taken).await?;
        shown = reload(screen, &shown.cart, sku).await?;
        if shown.cart.line(sku).is_none() {
            return Err(screen.not_shown("the product in the cart", &answer));
        }
    }
    set_quantity(screen, shown, sku, quantity).await
}

pub async fn set_quantity(
    screen: &Screen<'_>,
    shown: OpenCart,
    sku: &Sku,
    quantity: u32,
) -> Result<OpenCart> {
    let line = line_of(&shown.cart, sku)?;
    if line.quantity == Some(quantity) {
        return Ok(shown);
    }
    if shown.cart.gaps.is_conflict("quantity") {
        return Err(PageChanged::CartRow(sku.clone()).into());
    }
    let held = line.quantity.ok_or_else(|| SiteFailure::SoldOutInCart(sku.clone()))?;
    if let Some(most) = line.max_quantity.filter(|most| quantity > *most) {
        return Err(SiteFailure::TooFewLeft { sku: sku.clone(), most, held }.into());
    }
    let shown = reach(screen, shown, sku).await?;
    let row = row_of(screen, &shown, sku)?;
    let field = never_final(only(&screen.visit.pack.cart.quantity_field, row, "the quantity")?)?;
    screen.wait_for_handlers(row).await?;
    screen.note_save();
    screen.page.fill_and_enter(field, &quantity.to_string()).await?;
    let answer = redrawn(screen, &shown.snapshot).await?;
    let after = reload(screen, &shown.cart, sku).await?;
    if after.cart.line(sku).and_then(|line| line.quantity) == Some(quantity) {
        Ok(after)
    } else {
        Err(screen.not_shown(&format!("{quantity} of the product in the cart"), &answer))
    }
}

/// Removes a line by its minus at 1. The row's bin has no label and stands beside a heart, so it is
/// never tried.
pub async fn remove(screen: &Screen<'_>, shown: OpenCart, sku: &Sku) -> Result<OpenCart> {
    if shown.cart.is_counted && shown.cart.line(sku).is_none() {
        return Ok(shown);
    }
    line_of(&shown.cart, sku)?.quantity.ok_or_else(|| SiteFailure::SoldOutInCart(sku.clone()))?;
    // Checked before the quantity is touched, so that a row which differs is left as it was.
    let shown = reach(screen, shown, sku).await?;
    minus(screen, &shown, sku)?;
    let shown = reach(screen, set_quantity(screen, shown, sku, 1).await?, sku).await?;
    screen.save(minus(screen, &shown, sku)?).await?;
    let answer = confirm_removal(screen, &shown.snapshot).await?;
    let after = reload(screen, &shown.cart, sku).await?;
    if after.cart.is_counted && after.cart.line(sku).is_none() {
        Ok(after)
    } else {
        Err(screen.not_shown("the cart without the product", &answer))
    }
}

fn minus<'a>(screen: &'a Screen<'_>, shown: &'a OpenCart, sku: &Sku) -> Result<Reversible<'a>> {
    let (pack, row) = (&screen.visit.pack.cart, row_of(screen, shown, sku)?);
    minus_in(pack, row).ok_or_else(|| unknown_control(&pack.stepper, row, "minus").into())
}

/// Minus has no label. It is the first of just two buttons that stand on either side of the field.
fn minus_in<'a>(pack: &Landmarks, row: Node<'a>) -> Option<Reversible<'a>> {
    let field = words::only(row.visible(&pack.quantity))?;
    let mut blocks = field.ancestors().take_while(|block| *block != row && row.contains(*block));
    let stepper = blocks.find(|block| !pack.stepper.captions_seen(*block).is_empty())?;
    // Plus is disabled when no more are in stock, so it is only counted.
    let is_after = |node: &Node<'_>| node.tag() == "button" && *node > field;
    let is_pair = pack.stepper.captions_seen(stepper).len() == 2
        && stepper.descendants().filter(is_after).count() == 1;
    let is_first = |button: &Reversible<'_>| button.node() < field;
    words::only(pack.stepper.find_all(stepper).filter(is_first)).filter(|_| is_pair)
}

/// Presses «Удалить» only if minus is what brought it up.
async fn confirm_removal(screen: &Screen<'_>, before: &Snapshot) -> Result<Snapshot> {
    let control = &screen.visit.pack.cart.confirm_removal;
    let was_there = control.find(before.root()).is_some();
    let asks = |document: &Document<'_>| control.find(document.snapshot.root()).map(drop);
    let (question, asked) = screen.answer(before, asks).await?;
    if question.is_none() || was_there {
        return Ok(asked);
    }
    screen.save(only(control, asked.root(), "confirming the removal")?).await?;
    redrawn(screen, &asked).await
}

/// The cart afresh, in which no line but that of `sku` may have changed.
async fn reload(screen: &Screen<'_>, before: &Cart, sku: &Sku) -> Result<OpenCart> {
    let after = open(screen).await?;
    let others = |cart: &Cart| {
        let lines = cart.lines.iter().filter(|line| line.sku != *sku);
        lines.map(|line| (line.sku.clone(), line.quantity)).collect::<BTreeMap<_, _>>()
    };
    if others(before) == others(&after.cart) {
        Ok(after)
    } else {
        Err(SiteFailure::OtherLinesChanged.into())
    }
}
