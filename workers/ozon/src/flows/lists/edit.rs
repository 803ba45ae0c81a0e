//! Changing a list that exists: its products and its name.

use std::collections::BTreeSet;

use browser::Snapshot;
use domain::Result;

use super::form::{self, Fields};
use super::{Index, List, favorites, not_found, picker};
use crate::codes::PAGE_CHANGED;
use crate::codes::lists::{LIST_AMBIGUOUS, PICKER_IDENTITY_UNVERIFIED};
use crate::flows::screen::{Screen, only};
use crate::link::{ProductLink, Sku};
use crate::read::Document;
use crate::read::lists::{Choice, Kind, Member};

/// Adds what the list lacks and keeps the rest. The added products become favourites.
pub async fn add(screen: &Screen<'_>, list: List, links: &[ProductLink]) -> Result<List> {
    let held = list.skus();
    let absent: Vec<_> = links.iter().filter(|link| !held.contains(link.sku())).cloned().collect();
    let added = favorites::add(screen, &absent).await?;
    change(screen, list, added, Vec::new()).await
}

/// The removed products stay favourites.
pub async fn remove(screen: &Screen<'_>, list: List, links: &[ProductLink]) -> Result<List> {
    let is_named = |member: &&Member| links.iter().any(|link| *link.sku() == member.sku);
    let dropped = list.members.iter().filter(is_named).cloned().collect();
    change(screen, list, Vec::new(), dropped).await
}

async fn change(
    screen: &Screen<'_>,
    list: List,
    added: Vec<Member>,
    dropped: Vec<Member>,
) -> Result<List> {
    let mut kept = list.members.clone();
    kept.retain(|member| !dropped.contains(member));
    kept.extend(added.iter().cloned());
    let mut answer = None;
    if list.card.kind == Kind::Wishlist {
        for (members, is_wanted) in [(&added, true), (&dropped, false)] {
            for member in members {
                answer =
                    Some(tick_wishlist(screen, &list.card.name, &member.sku, is_wanted).await?);
            }
        }
    } else if !(added.is_empty() && dropped.is_empty()) {
        answer = Some(replace_products(screen, &list, &kept, &dropped).await?);
    }
    let Some(answer) = answer else { return Ok(list) };
    let after = List::open(screen, list.card.kind, &list.card.name).await?;
    let wanted: BTreeSet<Sku> = kept.into_iter().map(|member| member.sku).collect();
    if after.skus() == wanted && after.card.is_public == list.card.is_public {
        Ok(after)
    } else {
        Err(screen.not_shown("the list with just the wanted products", &answer))
    }
}

async fn replace_products(
    screen: &Screen<'_>,
    list: &List,
    kept: &[Member],
    dropped: &[Member],
) -> Result<Snapshot> {
    let control = &screen.visit.pack.lists.picker.open;
    let has_button = |document: &Document<'_>| control.find(document.snapshot.root()).map(drop);
    let ((), page) = screen.open(&list.url, "a button that adds products", has_button).await?;
    screen.press(only(control, page.root(), "adding products")?).await?;
    screen.until("the product picker", picker::is_open).await?;
    let chosen = picker::choose(screen, kept, dropped).await?;
    picker::save(screen, &chosen, None).await
}

async fn tick_wishlist(
    screen: &Screen<'_>,
    name: &str,
    sku: &Sku,
    is_wanted: bool,
) -> Result<Snapshot> {
    let pack = &screen.visit.pack.lists.wishlist_choice;
    let url = screen.visit.url(&format!("{}{sku}", pack.route))?;
    let has_row = |document: &Document<'_>| Choice::titled(document, name).map(drop);
    let ((), page) = screen.open(&url, "a single row for the wishlist", has_row).await?;
    // It may save at once, so a tick that the list contradicts is not pressed.
    let choice =
        Choice::titled(&screen.document(&page), name).filter(|it| it.is_ticked != is_wanted);
    let choice = choice.ok_or_else(|| {
        PICKER_IDENTITY_UNVERIFIED
            .because(format!("The tick of «{name}» contradicts the list itself."))
    })?;
    screen.save(choice.tick).await?;
    let ticked = picker::turned(screen, &page, name, is_wanted).await?;
    if pack.save.find(ticked.root()).is_none() {
        return Ok(ticked);
    }
    screen.save(only(&pack.save, ticked.root(), "saving the wishlists")?).await?;
    let has_closed = |document: &Document<'_>| Choice::all(document).is_empty().then_some(());
    Ok(screen.answer(&ticked, has_closed).await?.1)
}

/// Keeps the description, the cover and the privacy, which the form sends along with the name.
pub async fn rename(screen: &Screen<'_>, old_name: &str, new_name: &str) -> Result<List> {
    let index = Index::open(screen, Kind::Collection).await?;
    match (index.has(old_name)?, index.has(new_name)?) {
        (false, false) => return Err(not_found(old_name)),
        (true, true) if old_name != new_name => {
            return Err(
                LIST_AMBIGUOUS.because(format!("Another list is already named «{new_name}»."))
            );
        }
        (_, true) => return index.enter(screen, new_name).await?.whole(),
        (true, false) => {}
    }
    let list = index.enter(screen, old_name).await?.whole()?;
    let fields = form::saved(screen, &list).await?.ok_or_else(|| {
        PAGE_CHANGED.because("Ozon did not show the list's form. Ask the owner to rename it.")
    })?;
    let filled = form::fill(screen, &Fields { name: new_name.to_owned(), ..fields }, None).await?;
    screen
        .save(only(&screen.visit.pack.lists.form.save, filled.root(), "saving the form")?)
        .await?;
    let has_closed = |document: &Document<'_>| Fields::read(document).is_none().then_some(());
    let (_, answer) = screen.answer(&filled, has_closed).await?;

    let index = Index::open(screen, Kind::Collection).await?;
    if index.has(old_name)? || !index.has(new_name)? {
        return Err(screen.not_shown("the new name in place of the old", &answer));
    }
    let after = index.enter(screen, new_name).await?.whole()?;
    if after.skus() == list.skus() && after.card.is_public == list.card.is_public {
        Ok(after)
    } else {
        Err(screen.not_shown("the renamed list as it was", &answer))
    }
}
