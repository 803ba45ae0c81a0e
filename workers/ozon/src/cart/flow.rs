//! Reading the whole cart and ticking its lines. Its parts come by their links or by scrolling, and then
//! its old lines likewise. Every change is judged by the cart after a reload.

mod quantity;

use std::collections::BTreeSet;

use browser::{Node, Snapshot};
use domain::Result;
use url::Url;

pub use self::quantity::{add, remove, set_quantity};
use super::read::{Cart, CartLine, Count, OldLines, Part};
use crate::account::read::FollowedLink;
use crate::account::screen::{Loaded, MoreRows, Screen, only};
use crate::codes::NOT_IN_CART;
use crate::failure::{PageChanged, SiteFailure};
use crate::link::Sku;
use crate::page::Document;
use crate::repair;
use crate::repair::flow::PageKind;

/// All of the cart, and the page on the screen, whose controls can be clicked.
pub struct OpenCart {
    pub cart: Cart,
    pub snapshot: Snapshot,
}

/// Leaves the cart's first page on the screen, which has the way to the checkout.
pub async fn open(screen: &Screen<'_>) -> Result<OpenCart> {
    let (cart, snapshot) = read(screen).await?;
    let url = screen.visit.url(&screen.visit.pack.cart.route)?;
    if (snapshot.url.path().trim_end_matches('/'), snapshot.url.query())
        == (url.path(), url.query())
    {
        return Ok(OpenCart { cart, snapshot });
    }
    let is_drawn = |document: &Document<'_>| {
        let (part, last) = Part::read(document, &[]);
        (last.is_some() || part.is_empty || part.old.is_some()).then_some(())
    };
    Ok(OpenCart { cart, snapshot: screen.open(&url, "the cart", is_drawn).await?.1 })
}

/// Leaves `wanted` ticked and every other line clear. Quantities are not touched.
pub async fn tick_exactly(
    screen: &Screen<'_>,
    shown: OpenCart,
    wanted: &BTreeSet<Sku>,
) -> Result<OpenCart> {
    let wrong = wrongly_ticked(&shown.cart, wanted)?;
    let after = turn_ticks(screen, shown, &wrong).await?;
    if wrongly_ticked(&after.cart, wanted)?.is_empty() {
        Ok(after)
    } else {
        Err(screen.not_shown("just the chosen lines as ticked", &after.snapshot))
    }
}

/// Ticks those of the lines that are clear, and clears the others.
pub async fn turn_ticks(
    screen: &Screen<'_>,
    mut shown: OpenCart,
    skus: &[Sku],
) -> Result<OpenCart> {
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
async fn reach(
    screen: &Screen<'_>,
    OpenCart { cart, snapshot }: OpenCart,
    sku: &Sku,
) -> Result<OpenCart> {
    if cart.row(&screen.document(&snapshot), sku).is_none() {
        screen.page.goto(&line_of(&cart, sku)?.page).await?;
    }
    let loading = screen.load(|document| {
        let (part, last) = Part::read(document, &[]);
        let rest =
            if cart.row(document, sku).is_some() { MoreRows::Needless } else { MoreRows::Likely };
        Loaded { count: part.rows(), last, rest }
    });
    let snapshot = loading.await?;
    Ok(OpenCart { cart, snapshot })
}

fn row_of<'a>(screen: &'a Screen<'_>, shown: &'a OpenCart, sku: &Sku) -> Result<Node<'a>> {
    shown
        .cart
        .row(&screen.document(&shown.snapshot), sku)
        .ok_or_else(|| PageChanged::CartRow(sku.clone()).into())
}

pub fn wrongly_ticked(cart: &Cart, wanted: &BTreeSet<Sku>) -> Result<Vec<Sku>> {
    if !cart.is_whole || cart.gaps.is_conflict("selected") {
        return Err(PageChanged::Cart.into());
    }
    for sku in wanted {
        line_of(cart, sku)?.is_selected.ok_or_else(|| SiteFailure::SoldOutInCart(sku.clone()))?;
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
            PageChanged::Cart.into()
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

/// What the pages of one list have shown.
struct List {
    count: Count,
    old: Option<OldLines>,
    /// Whether no page offers more.
    has_ended: bool,
    shown: Snapshot,
}

/// The cart, and the last page that was read.
pub async fn read(screen: &Screen<'_>) -> Result<(Cart, Snapshot)> {
    screen.visit.context.report("Reading the cart");
    let (url, mut cart) = (screen.visit.url(&screen.visit.pack.cart.route)?, Cart::default());
    let Some(mut list) = read_list(screen, &url, &mut cart, None).await? else {
        return Err(
            PageChanged::NotShown { what: "the cart".to_owned(), said: String::new() }.into()
        );
    };
    let mut agrees = list.count.agrees_with(&cart.lines).or(cart.lines.is_empty().then_some(true));
    let mut has_ended = list.has_ended && cart.unnamed.is_empty();
    if let Some(old) = list.old.take() {
        let (recent, unnamed) = (cart.lines.len(), std::mem::take(&mut cart.unnamed));
        let link = screen.visit.url(&old.link)?;
        let older = read_list(screen, &link, &mut cart, Some(&old)).await?;
        cart.unnamed.extend(unnamed);
        let read = &cart.lines[recent..];
        let is_old_counted =
            older.as_ref().is_some_and(|it| it.count.agrees_with(read) == Some(true))
                || old.counts.contains(&read.len());
        agrees = match agrees {
            // Nobody knows whether the cart's count takes in the old lines.
            _ if !read.is_empty() && list.count.agrees_with(&cart.lines) == Some(true) => {
                Some(true)
            }
            Some(true) if !is_old_counted => {
                (read.is_empty() || !old.counts.is_empty()).then_some(false)
            }
            agrees => agrees,
        };
        has_ended &= older.as_ref().is_some_and(|it| it.has_ended) && cart.unnamed.is_empty();
        list.shown = match older {
            Some(older) => older.shown,
            None => screen.page.snapshot().await?,
        };
    }
    let is_sound = !cart.gaps.is_conflict("items");
    cart.is_counted = agrees == Some(true) && cart.unnamed.is_empty() && is_sound;
    cart.is_whole = cart.is_counted || (agrees.is_none() && has_ended && is_sound);
    Ok((cart, list.shown))
}

/// Adds the lines of the list at `url` to the cart. `None` if the page shows no such list.
async fn read_list(
    screen: &Screen<'_>,
    url: &Url,
    cart: &mut Cart,
    entry: Option<&OldLines>,
) -> Result<Option<List>> {
    let (before, mut followed) = (cart.lines.len(), Vec::new());
    let (first, shown) = read_part(screen, url, &mut followed, None).await?;
    if first.rows() == 0 && !first.is_empty && first.old.is_none() {
        return Ok(None);
    }
    let (count, old, mut onward) =
        (first.count.clone(), first.old.clone(), first.next_links.clone());
    let enough = entry.map_or(count.least(), |it| it.counts.last().copied());
    let is_all = |lines: &[CartLine]| match entry {
        Some(_) => enough.is_some_and(|enough| lines.len() >= enough),
        None => count.least() == Some(lines.len()),
    };
    let mut list = List { count: count.clone(), old, has_ended: !first.offers_more, shown };
    let is_bare = first.rows() == 0;
    cart.total = cart.total.or(first.total.filter(|_| entry.is_none()));
    cart.add(first);

    let mut visited = vec![url.clone()];
    while visited.len() < screen.visit.pack.cart.max_parts {
        let is_next = |link: &Url| link.origin() == url.origin() && !visited.contains(link);
        let Some(next) = onward.iter().filter_map(|it| url.join(it).ok()).find(is_next) else {
            break;
        };
        let (part, shown) = read_part(screen, &next, &mut Vec::new(), None).await?;
        onward.extend(part.next_links.iter().cloned());
        list.old = list.old.or(part.old.clone());
        list.shown = shown;
        cart.add(part);
        visited.push(next);
    }
    let read = &cart.lines[before..];
    let is_counted = entry.is_some_and(|it| it.counts.contains(&read.len()) && visited.len() > 1);
    if !is_bare && !is_all(read) && !is_counted {
        let is_near = entry
            .map_or(count.agrees_with(read) == Some(true), |it| it.counts.contains(&read.len()));
        let goal =
            ScrollGoal { enough, is_near, floor: entry.and_then(|it| it.counts.first().copied()) };
        let (part, shown) = read_part(screen, url, &mut followed, Some(goal)).await?;
        list.has_ended = !part.offers_more && (part.next_links.is_empty() || visited.len() > 1);
        list.old = list.old.or(part.old.clone());
        list.shown = shown;
        cart.add(part);
    }
    Ok(Some(list))
}

/// How far a page is to be scrolled.
#[derive(Clone, Copy)]
struct ScrollGoal {
    /// So many rows are all of them.
    enough: Option<usize>,
    /// So many may be.
    floor: Option<usize>,
    /// Whether the lines so far may be.
    is_near: bool,
}

/// Loads the page and waits for its rows, with `goal` for all of them. Rows that hide their product
/// are pressed to learn it, unless other parts may name them.
async fn read_part(
    screen: &Screen<'_>,
    url: &Url,
    followed: &mut Vec<FollowedLink>,
    goal: Option<ScrollGoal>,
) -> Result<(Part, Snapshot)> {
    loop {
        screen.page.goto(url).await?;
        let loading = screen.load(|document| {
            let (part, last) = Part::read(document, followed);
            let rest = match goal {
                _ if part.is_empty => MoreRows::Needless,
                _ if part.rows() == 0 && part.old.is_some() => MoreRows::Unknown,
                _ if part.rows() == 0 || !part.is_drawn => MoreRows::Likely,
                None if part.total.is_none() && part.unlinked.is_empty() => MoreRows::Unlikely,
                None => MoreRows::Needless,
                Some(_) if !part.unlinked.is_empty() => MoreRows::Needless,
                Some(ScrollGoal { enough: Some(enough), .. }) if part.rows() >= enough => {
                    MoreRows::Needless
                }
                Some(ScrollGoal { enough: None, .. }) => MoreRows::Unknown,
                Some(goal) if goal.is_near || goal.floor.is_some_and(|it| part.rows() >= it) => {
                    MoreRows::Unknown
                }
                Some(_) => MoreRows::Likely,
            };
            Loaded { count: part.rows(), last, rest }
        });
        let snapshot = loading.await?;
        let (part, _) = Part::read(&screen.document(&snapshot), followed);
        let must_learn = goal.is_some() || !followed.is_empty() || part.lines.is_empty();
        if !must_learn || !screen.follow(&snapshot, &part.unlinked, followed).await? {
            let read = |document: &Document<'_>| Part::read(document, followed).0;
            return Ok((
                repair::flow::read(screen.visit, PageKind::Cart, &snapshot, read).await,
                snapshot,
            ));
        }
    }
}
