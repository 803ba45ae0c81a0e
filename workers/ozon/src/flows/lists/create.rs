//! Making a selection, or adding to the one that already has its name.

use std::collections::BTreeSet;
use std::path::PathBuf;

use browser::Snapshot;
use domain::Result;

use super::form::{self, Fields};
use super::receipt::Receipt;
use super::{Index, List, edit, favorites, picker};
use crate::codes::lists::{LIST_AMBIGUOUS, LIST_COMMIT_UNVERIFIED, VISIBILITY_UNVERIFIED};
use crate::flows::screen::{Screen, only, unknown_control};
use crate::link::ProductLink;
use crate::read::lists::{IndexPage, Kind};
use crate::read::words;

pub struct Wish {
    pub name: String,
    pub description: String,
    pub is_public: bool,
    pub cover: Option<PathBuf>,
    pub links: Vec<ProductLink>,
}

pub struct Ensured {
    pub list: List,
    /// If not, its description and cover are as they were.
    pub is_new: bool,
}

pub async fn ensure(screen: &Screen<'_>, wish: &Wish) -> Result<Ensured> {
    let receipt = Receipt::open(&screen.visit.context, &screen.account, &wish.name).await?;
    let mut index = Index::open(screen, Kind::Collection).await?;
    if index.has(&wish.name)? {
        receipt.clear().await?;
        let list = index.enter(screen, &wish.name).await?.whole()?;
        check_privacy(&list, wish)?;
        return Ok(Ensured { list: edit::add(screen, list, &wish.links).await?, is_new: false });
    }
    receipt.check_settled().await?;

    let members = favorites::add(screen, &wish.links).await?;
    if !members.is_empty() {
        index = Index::open(screen, Kind::Collection).await?;
    }
    if index.has(&wish.name)? {
        return Err(LIST_AMBIGUOUS.because("A list with this name appeared meanwhile."));
    }
    let fields = Fields {
        name: wish.name.clone(),
        description: wish.description.clone(),
        is_public: Some(wish.is_public),
        has_cover: wish.cover.is_some(),
    };
    open_form(screen, &index.snapshot).await?;
    let filled = form::fill(screen, &fields, wish.cover.as_ref()).await?;
    send_form(screen, &filled, &receipt).await?;
    let chosen = picker::choose(screen, &members, &[]).await?;
    let answer = picker::save(screen, &chosen, Some(&receipt)).await?;

    let index = Index::open(screen, Kind::Collection).await?;
    if !index.has(&wish.name)? {
        let failure = screen.not_shown("the new list", &answer);
        return Err(LIST_COMMIT_UNVERIFIED.because(failure.message));
    }
    receipt.clear().await?;
    let list = index.enter(screen, &wish.name).await?.whole()?;
    check_privacy(&list, wish)?;
    if list.skus() != members.into_iter().map(|member| member.sku).collect::<BTreeSet<_>>() {
        return Err(screen.not_shown("just these products in the new list", &answer));
    }
    if fields.has_cover {
        let saved = form::saved(screen, &list).await?;
        saved.filter(|it| it.has_cover).ok_or_else(|| screen.not_shown("the cover", &answer))?;
    }
    Ok(Ensured { list, is_new: true })
}

async fn open_form(screen: &Screen<'_>, index: &Snapshot) -> Result<()> {
    let (control, root) = (&screen.visit.pack.lists.form.create, index.root());
    // A list can be named like the button.
    let cards = IndexPage::read(&screen.document(index), Kind::Collection).cards;
    let buttons = control.find_all(root);
    let button = words::only(
        buttons.filter(|it| !cards.iter().any(|(_, drawn)| it.node().contains(drawn.name))),
    );
    screen.press(button.ok_or_else(|| unknown_control(control, root, "a new list"))?).await
}

/// The button may itself create the list, so it has a receipt until the picker shows that it did not finish.
async fn send_form(screen: &Screen<'_>, filled: &Snapshot, receipt: &Receipt<'_>) -> Result<()> {
    let button = only(&screen.visit.pack.lists.form.to_picker, filled.root(), "choosing products")?;
    receipt.write().await?;
    screen.save(button).await?;
    match screen.answer(filled, picker::is_open).await? {
        (Some(()), _) => {}
        (None, page) if screen.has_new_notice(filled, &page) => {
            return Err(LIST_COMMIT_UNVERIFIED
                .because(format!("The form stayed open.{}", screen.said(&page))));
        }
        (None, _) => drop(screen.until("the product picker", picker::is_open).await?),
    }
    receipt.clear().await
}

fn check_privacy(list: &List, wish: &Wish) -> Result<()> {
    let actual = match list.card.is_public {
        Some(is_public) if is_public == wish.is_public => return Ok(()),
        Some(true) => "is public",
        Some(false) => "is private",
        None => "does not show whether it is public",
    };
    Err(VISIBILITY_UNVERIFIED.because(format!(
        "«{}» exists and {actual}. Use another name, or ask the owner to change it.",
        wish.name
    )))
}
