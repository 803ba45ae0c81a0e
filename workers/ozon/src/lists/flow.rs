//! Finding a list by its name and reading it. The index is also what judges every change.

pub mod create;
pub mod edit;
pub mod favorites;

use std::collections::BTreeSet;

use browser::Snapshot;
use domain::{Failure, Result};
use url::Url;

use super::read::{Card, Drawn, IndexPage, Kind, Member, shows_name};
use crate::account::screen::{Loaded, MoreRows, Screen, unknown_control};
use crate::codes::{LIST_AMBIGUOUS, LIST_NOT_FOUND, NATIVE_UI_INCOMPLETE};
use crate::link::Sku;
use crate::page::Document;
use crate::page::guard::never_final;
use crate::page::read::outwards;

pub struct Index {
    pub kind: Kind,
    pub cards: Vec<Card>,
    /// Whether the cards are as many as the tab says, so that a name which is absent is free.
    pub is_whole: bool,
    snapshot: Snapshot,
}

/// One list, as its own page shows it.
pub struct List {
    pub card: Card,
    pub url: Url,
    pub members: Vec<Member>,
}

impl Index {
    pub async fn open(screen: &Screen<'_>, kind: Kind) -> Result<Self> {
        screen.visit.context.report("Reading the lists");
        let url = screen.visit.url(&kind.tab(&screen.visit.pack.lists.index).route)?;
        let is_drawn = |document: &Document<'_>| {
            let page = IndexPage::read(document, kind);
            (page.has_tab || !page.cards.is_empty()).then_some(())
        };
        screen.open(&url, "the index of lists", is_drawn).await?;
        let snapshot = screen
            .load(|document| {
                let page = IndexPage::read(document, kind);
                let (count, last) =
                    (page.cards.len(), page.cards.last().map(|(_, drawn)| drawn.block));
                Loaded { count, last, rest: MoreRows::up_to(page.count, count) }
            })
            .await?;
        let page = IndexPage::read(&screen.document(&snapshot), kind);
        // A tab without lists has no number.
        let is_whole = page.has_tab && page.count.unwrap_or(0) == page.cards.len();
        let cards = page.cards.into_iter().map(|(card, _)| card).collect();
        Ok(Self { kind, cards, is_whole, snapshot })
    }

    pub fn named(&self, name: &str) -> Vec<Card> {
        self.cards.iter().filter(|card| card.name == name).cloned().collect()
    }

    /// Whether just one list has this name. It fails where that cannot be told, or on two.
    pub fn has(&self, name: &str) -> Result<bool> {
        match self.named(name).len() {
            count @ 2.. => Err(LIST_AMBIGUOUS.because(format!(
                "{count} lists are named «{name}». Ask the owner to rename all but one."
            ))),
            count if self.is_whole => Ok(count == 1),
            _ => Err(NATIVE_UI_INCOMPLETE.because(
                "The index shows fewer or more lists than its tab counts, so a name proves nothing.",
            )),
        }
    }

    /// As [`Index::enter`], and all of the list must be read.
    async fn enter_whole(&self, screen: &Screen<'_>, name: &str) -> Result<List> {
        let list = self.enter(screen, name).await?;
        if list.is_whole() {
            return Ok(list);
        }
        let (count, says) = (list.members.len(), list.card.metadata);
        Err(NATIVE_UI_INCOMPLETE.because(format!(
            "{count} products of «{name}» were read, and its card says «{says}»."
        )))
    }

    /// Opens the one list with this name. The index must still be on the screen.
    pub async fn enter(&self, screen: &Screen<'_>, name: &str) -> Result<List> {
        let cards = IndexPage::read(&screen.document(&self.snapshot), self.kind).cards;
        let has_one = self.has(name)?;
        let found = cards.into_iter().find(|(card, _)| has_one && card.name == name);
        let (card, drawn) = found.ok_or_else(|| not_found(name))?;
        let here = &self.snapshot.url;
        follow(screen, here, drawn).await?;
        let is_open = |document: &Document<'_>| {
            let url = &document.snapshot.url;
            (url != here && shows_name(document, name)).then(|| url.clone())
        };
        let (url, _) = screen.until("the list", is_open).await?;

        let mut members = Vec::new();
        screen
            .load(|document| {
                let last = Member::gather(document, name, &mut members);
                let count = members.len();
                Loaded { count, last, rest: MoreRows::up_to(card.count, count) }
            })
            .await?;
        let mut list = List { card, url, members };
        if self.kind == Kind::Collection && list.card.is_public.is_none() {
            list.card.is_public =
                create::saved_fields(screen, &list).await?.and_then(|form| form.is_public);
        }
        Ok(list)
    }
}

impl List {
    /// Opens a list from a fresh index. It must exist, and all of it must be read.
    pub async fn open(screen: &Screen<'_>, kind: Kind, name: &str) -> Result<Self> {
        Index::open(screen, kind).await?.enter_whole(screen, name).await
    }

    pub fn is_whole(&self) -> bool {
        self.card.count == Some(self.members.len())
    }

    fn skus(&self) -> BTreeSet<Sku> {
        self.members.iter().map(|member| member.sku.clone()).collect()
    }
}

/// Goes to a list by its card's link, or else by a click on it.
async fn follow(screen: &Screen<'_>, here: &Url, card: Drawn<'_>) -> Result<()> {
    let link = outwards(card.name).find_map(|it| it.attr("href"));
    let url = link.and_then(|link| here.join(link).ok());
    if let Some(url) = url.filter(|url| url.origin() == here.origin()) {
        return screen.page.goto(&url).await;
    }
    let control = &screen.visit.pack.lists.index.open;
    // The guard refuses a name such as «Что заказать», and then the count is clicked.
    let spot = [card.name, card.line].into_iter().find_map(|node| {
        never_final(control.find_all(card.block).find(|it| it.node() == node)?).ok()
    });
    let spot = spot.ok_or_else(|| unknown_control(control, card.block, "the list"))?;
    screen.wait_for_handlers(card.block).await?;
    screen.press_at_once(spot).await
}

fn not_found(name: &str) -> Failure {
    LIST_NOT_FOUND.because(format!("There is no list named «{name}». ozon_collections lists them."))
}
