//! Opening the cart and ticking its lines. Every change is judged by the cart after a reload.

mod quantity;
mod reading;

use std::collections::BTreeSet;

use browser::{Node, Snapshot};
use domain::{Failure, Result};

pub use self::quantity::{add, remove, set_quantity};
pub use self::reading::read;
use super::screen::{Loaded, Rest, Screen, only};
use crate::codes::{NOT_IN_CART, OUT_OF_STOCK, PAGE_CHANGED};
use crate::link::Sku;
use crate::read::Document;
use crate::read::cart::{Cart, CartLine, Part};

/// All of the cart, and the page on the screen, whose controls can be clicked.
pub struct Shown {
    pub cart: Cart,
    pub snapshot: Snapshot,
}

/// Leaves the cart's first page on the screen, which has the way to the checkout.
pub async fn open(screen: &Screen<'_>) -> Result<Shown> {
    let (cart, snapshot) = read(screen).await?;
    let url = screen.visit.url(&screen.visit.pack.cart.route)?;
    if (snapshot.url.path().trim_end_matches('/'), snapshot.url.query())
        == (url.path(), url.query())
    {
        return Ok(Shown { cart, snapshot });
    }
    let is_drawn = |document: &Document<'_>| {
        let (part, last) = Part::read(document, &[]);
        (last.is_some() || part.is_empty || part.old.is_some()).then_some(())
    };
    Ok(Shown { cart, snapshot: screen.open(&url, "the cart", is_drawn).await?.1 })
}

/// Leaves `wanted` ticked and every other line clear. Quantities are not touched.
pub async fn tick_exactly(
    screen: &Screen<'_>,
    shown: Shown,
    wanted: &BTreeSet<Sku>,
) -> Result<Shown> {
    let wrong = wrongly_ticked(&shown.cart, wanted)?;
    let after = turn_ticks(screen, shown, &wrong).await?;
    if wrongly_ticked(&after.cart, wanted)?.is_empty() {
        Ok(after)
    } else {
        Err(screen.not_shown("just the chosen lines as ticked", &after.snapshot))
    }
}

/// Ticks those of the lines that are clear, and clears the others.
pub async fn turn_ticks(screen: &Screen<'_>, mut shown: Shown, skus: &[Sku]) -> Result<Shown> {
    if skus.is_empty() {
        return Ok(shown);
    }
    for sku in skus {
        shown = reach(screen, shown, sku).await?;
        let tick =
            only(&screen.visit.pack.cart.tick, row_of(screen, &shown, sku)?, "ticking a line")?;
        screen.save(tick).await?;
        shown.snapshot = redrawn(screen, &shown.snapshot).await?;
    }
    let after = open(screen).await?;
    let tick = |cart: &Cart, sku| cart.line(sku).and_then(|line| line.is_selected);
    if skus.iter().any(|sku| tick(&after.cart, sku) == tick(&shown.cart, sku)) {
        return Err(screen.not_shown("just the chosen lines as ticked", &shown.snapshot));
    }
    Ok(after)
}

/// Brings the line's row onto the screen, from whichever part it is in.
async fn reach(screen: &Screen<'_>, Shown { cart, snapshot }: Shown, sku: &Sku) -> Result<Shown> {
    if cart.row(&screen.document(&snapshot), sku).is_none() {
        screen.page.goto(&line_of(&cart, sku)?.page).await?;
    }
    let loading = screen.load(|document| {
        let (part, last) = Part::read(document, &[]);
        let rest = if cart.row(document, sku).is_some() { Rest::Needless } else { Rest::Likely };
        Loaded { count: part.rows(), last, rest }
    });
    let snapshot = loading.await?;
    Ok(Shown { cart, snapshot })
}

fn row_of<'a>(screen: &'a Screen<'_>, shown: &'a Shown, sku: &Sku) -> Result<Node<'a>> {
    shown.cart.row(&screen.document(&shown.snapshot), sku).ok_or_else(|| no_row(sku))
}

pub fn wrongly_ticked(cart: &Cart, wanted: &BTreeSet<Sku>) -> Result<Vec<Sku>> {
    if !cart.is_whole || cart.gaps.is_conflict("selected") {
        return Err(unreadable());
    }
    for sku in wanted {
        line_of(cart, sku)?.is_selected.ok_or_else(|| cannot_be_bought(sku))?;
    }
    let is_wrong = |line: &&CartLine| line.is_selected == Some(!wanted.contains(&line.sku));
    Ok(cart.lines.iter().filter(is_wrong).map(|line| line.sku.clone()).collect())
}

pub fn line_of<'a>(cart: &'a Cart, sku: &Sku) -> Result<&'a CartLine> {
    cart.line(sku).ok_or_else(|| {
        if cart.is_counted {
            NOT_IN_CART
                .because(format!("SKU {sku} is not in the cart. ozon_cart_add puts it there."))
        } else {
            unreadable()
        }
    })
}

/// The page once the site has answered a click made on `before`, or has had its time to.
async fn redrawn(screen: &Screen<'_>, before: &Snapshot) -> Result<Snapshot> {
    let old = Cart::wording(&screen.document(before));
    // Rows that only come later are no answer, so some of the old words must be gone.
    let has_changed = |document: &Document<'_>| {
        let mut now = Cart::wording(document).into_iter();
        (!old.iter().all(|text| now.any(|it| it == *text))).then_some(())
    };
    Ok(screen.answer(before, has_changed).await?.1)
}

fn unreadable() -> Failure {
    PAGE_CHANGED.because(
        "The cart could not be read to its end and checked against its count. Ask the owner to make the change in the Chrome window.",
    )
}

fn no_row(sku: &Sku) -> Failure {
    PAGE_CHANGED.because(format!("The cart has no single row for SKU {sku}, so it was left alone."))
}

fn cannot_be_bought(sku: &Sku) -> Failure {
    OUT_OF_STOCK.because(format!(
        "SKU {sku} is in the cart without a quantity or a checkbox, as sold-out goods are. Only \
         the owner can change that row."
    ))
}
