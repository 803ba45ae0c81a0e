//! One tab of a signed-in account: the steps that every reversible change is made of, and getting at
//! rows that come late, come a few at a time or hide their address.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use browser::{Control, Node, Page, Reversible, Snapshot, Waited};
use domain::{AccountId, Failure, Result, text};
use itertools::Itertools;
use tokio::time::Instant;
use url::Url;

use super::read::{FollowedLink, PageView, Phrase, PhraseId};
use crate::codes::TARGET_CHANGED;
use crate::failure::{PageChanged, SiteFailure};
use crate::link::ProductLink;
use crate::page::guard::never_final;
use crate::page::read::{date, notice, words};
use crate::page::visit::was_made;
use crate::page::{Document, Visit};
use crate::product::read::Product;

const GAP: Duration = Duration::from_millis(60);
/// So many looks without a new row pass before «Показать ещё» is pressed again.
const LOOKS_PER_PRESS: usize = 16;
/// Each costs two loads of a page.
const MAX_LEADS: usize = 60;
/// The role of a tab that a row has opened.
const OPENED_TAB: &str = "opened";

/// Whether a change may have reached the site. It outlives an operation that is cut short.
#[derive(Clone, Default)]
pub struct SaveFlag(Arc<AtomicBool>);

impl SaveFlag {
    pub fn has_saved(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

pub struct Screen<'a> {
    pub visit: &'a Visit,
    pub page: Page,
    pub account: AccountId,
    save_flag: SaveFlag,
}

impl<'a> Screen<'a> {
    pub async fn new(visit: &'a Visit, role: &'static str, save_flag: SaveFlag) -> Result<Self> {
        let account = visit.account().await?;
        Ok(Self { visit, page: visit.browser.page(role).await?, account, save_flag })
    }

    pub fn document<'s>(&'s self, snapshot: &'s Snapshot) -> Document<'s> {
        Document::new(snapshot, &self.visit.pack)
    }

    /// Loads the address afresh, and waits as [`Screen::until`] does.
    pub async fn open<T>(
        &self,
        url: &Url,
        what: &str,
        find: impl FnMut(&Document<'_>) -> Option<T>,
    ) -> Result<(T, Snapshot)> {
        self.page.goto(url).await?;
        self.until(what, find).await
    }

    /// Opens a product's page, which must show this very SKU, on sale.
    pub async fn open_product(&self, link: &ProductLink) -> Result<Snapshot> {
        let is_drawn = |document: &Document<'_>| Product::is_drawn(document).then_some(());
        let ((), snapshot) = self.open(link.url(), "the product", is_drawn).await?;
        let (product, sku) = (Product::read(&self.document(&snapshot), date::today())?, link.sku());
        if product.sku.as_ref() != Some(sku) {
            return Err(TARGET_CHANGED
                .because(format!("Ozon's page does not show SKU {sku}. Check the link.")));
        }
        if product.prices.is_available == Some(false) {
            return Err(SiteFailure::SoldOut(sku.clone()).into());
        }
        Ok(snapshot)
    }

    /// Waits for what `find` gives, and fails with `page_changed` naming `what`.
    pub async fn until<T>(
        &self,
        what: &str,
        find: impl FnMut(&Document<'_>) -> Option<T>,
    ) -> Result<(T, Snapshot)> {
        let (found, snapshot) = self.look(self.visit.patience(), find).await?;
        let not_shown = || PageChanged::NotShown { what: what.into(), said: self.said(&snapshot) };
        Ok((found.ok_or_else(not_shown)?, snapshot))
    }

    /// Waits as long as the site may take to answer a click, or until it puts up a notice that
    /// `before` did not have. Neither proves anything: only a reload does.
    pub async fn answer<T>(
        &self,
        before: &Snapshot,
        mut find: impl FnMut(&Document<'_>) -> Option<T>,
    ) -> Result<(Option<T>, Snapshot)> {
        let has_answered = |document: &Document<'_>| {
            let has_notice = || self.has_new_notice(before, document.snapshot).then_some(None);
            find(document).map(Some).or_else(has_notice)
        };
        let patience = Duration::from_millis(self.visit.pack.changes.shown_ms.into());
        let (found, snapshot) = self.look(patience, has_answered).await?;
        Ok((found.flatten(), snapshot))
    }

    /// A guest's page looks like an empty account, so it fails, as does another account's.
    pub async fn look<T>(
        &self,
        patience: Duration,
        mut find: impl FnMut(&Document<'_>) -> Option<T>,
    ) -> Result<(Option<T>, Snapshot)> {
        let or_guest = |document: &Document<'_>| {
            find(document).map(Some).or((document.is_signed_in() == Some(false)).then_some(None))
        };
        let (found, snapshot) = self.visit.wait(&self.page, patience, or_guest).await?.into_parts();
        if self.visit.account_on(&snapshot).await? != self.account {
            return Err(gate::codes::account_changed());
        }
        self.visit.record(profiles::AuthState::Authenticated)?;
        Ok((found.flatten(), snapshot))
    }

    /// Ozon draws a control before it works, and loses an early click.
    pub async fn wait_for_handlers(&self, node: Node<'_>) -> Result<()> {
        let patience = Duration::from_millis(self.visit.pack.changes.handlers_ms.into());
        self.page.wait_for_handlers(node, patience).await
    }

    /// A click that changes only the page.
    pub async fn press(&self, control: Reversible<'_>) -> Result<()> {
        self.wait_for_handlers(never_final(control)?.node()).await?;
        self.press_at_once(control).await
    }

    /// Presses without waiting, on a page where a click has already worked.
    pub async fn press_at_once(&self, control: Reversible<'_>) -> Result<()> {
        self.page.click(never_final(control)?).await
    }

    /// A click that changes the account.
    pub async fn save(&self, control: Reversible<'_>) -> Result<()> {
        self.wait_for_handlers(never_final(control)?.node()).await?;
        self.note_save();
        self.press_at_once(control).await
    }

    /// Call it just before anything that may change the account.
    pub fn note_save(&self) {
        self.save_flag.0.store(true, Ordering::SeqCst);
    }

    /// The failure for a change that a reload does not show. `answer` is the page after the click.
    pub fn not_shown(&self, what: &str, answer: &Snapshot) -> Failure {
        SiteFailure::NotSaved { what: what.to_owned(), said: self.said(answer) }.into()
    }

    pub fn has_new_notice(&self, before: &Snapshot, after: &Snapshot) -> bool {
        notice::since(before, after, &self.visit.pack.changes.notice).is_some()
    }

    /// A sentence that quotes the page's notice, or nothing.
    pub fn said(&self, snapshot: &Snapshot) -> String {
        notice::quoted(snapshot, &self.visit.pack.changes.notice)
    }
}

/// The one control under `scope`. With none or several, no click is safe.
pub fn only<'a>(control: &Control, scope: Node<'a>, what: &str) -> Result<Reversible<'a>> {
    words::only(control.find_all(scope)).ok_or_else(|| unknown_control(control, scope, what).into())
}

pub fn unknown_control(control: &Control, scope: Node<'_>, what: &str) -> PageChanged {
    let seen = control.captions_seen(scope).into_iter().filter(|it| !it.is_empty()).join(" | ");
    PageChanged::NoControl { what: what.to_owned(), seen: text::cut(&seen, 400).to_owned() }
}

pub struct Loaded<'a> {
    pub count: usize,
    pub last: Option<Node<'a>>,
    pub rest: MoreRows,
}

/// What is known of the rows that are not drawn yet, which sets how long a still page is waited for.
#[derive(Clone, Copy, PartialEq)]
pub enum MoreRows {
    Needless,
    Unlikely,
    Unknown,
    Likely,
    Expected,
}

impl MoreRows {
    pub fn up_to(total: Option<usize>, count: usize) -> Self {
        match total {
            Some(total) if count >= total => Self::Needless,
            Some(_) => Self::Expected,
            None => Self::Unknown,
        }
    }
}

impl Screen<'_> {
    /// Presses «Показать ещё» or scrolls until no more rows are needed or none come, and gives the
    /// last snapshot. It stays near the last row, since below a list is a shelf without an end.
    pub async fn load(
        &self,
        mut read: impl for<'a> FnMut(&Document<'a>) -> Loaded<'a>,
    ) -> Result<Snapshot> {
        let (times, shown_ms) = (&self.visit.pack.page, self.visit.pack.changes.shown_ms);
        let (mut most, mut grew_at, mut looks) = (0, Instant::now(), 0);
        loop {
            // Taken before the snapshot, so that a slow machine still gets a look after the wait.
            let waited = grew_at.elapsed();
            let ((), snapshot) = self.until("the page", |_| Some(())).await?;
            let document = self.document(&snapshot);
            let Loaded { count, last, rest } = read(&document);
            if rest == MoreRows::Needless {
                return Ok(snapshot.clone());
            }
            let view = PageView::new(&document, &[]);
            let more: Vec<_> = view.more().collect();
            let patience = match rest {
                MoreRows::Expected => times.lazy_ms,
                _ if rest == MoreRows::Likely || !more.is_empty() => shown_ms.max(times.quiet_ms),
                MoreRows::Unlikely => times.quiet_ms / 5,
                _ => times.quiet_ms,
            };
            if count > most {
                (most, grew_at, looks) = (count, Instant::now(), 0);
            } else if looks > 3 && waited.as_millis() > patience.into() {
                return Ok(snapshot.clone());
            }
            if !more.is_empty() && looks % LOOKS_PER_PRESS == 0 {
                self.press_phrase(&view, more[looks / LOOKS_PER_PRESS % more.len()]).await?;
                grew_at = if looks == 0 { Instant::now() } else { grew_at };
            } else if let Some(last) = last.filter(|_| looks % 3 == 0) {
                // A row that was redrawn meanwhile is found again in the next snapshot.
                drop(self.page.scroll_to(last).await);
            } else if last.is_some() {
                self.page.scroll_down().await?;
            }
            looks += 1;
            tokio::time::sleep(GAP).await;
        }
    }

    /// Presses the first of these titles or statuses, and notes where that leads. If it led
    /// anywhere, the caller loads its page again.
    pub async fn follow(
        &self,
        shown: &Snapshot,
        spots: &[PhraseId],
        followed: &mut Vec<FollowedLink>,
    ) -> Result<bool> {
        let is_new = |spot: &&PhraseId| !followed.iter().any(|(tried, _)| tried == *spot);
        let Some(spot) = spots.iter().find(is_new).filter(|_| followed.len() < MAX_LEADS) else {
            return Ok(false);
        };
        let view = PageView::new(&self.document(shown), &[]);
        let is_name = |it: &&Phrase<'_>| !self.visit.pack.account.command.is_match(&it.text);
        let Some(phrase) = view.at(spot).filter(is_name) else { return Ok(false) };
        if !self.press_phrase(&view, phrase).await? {
            return Ok(false);
        }
        let reached = self.address_after(&shown.url).await?;
        Ok(reached.map(|url| followed.push((spot.clone(), url))).is_some())
    }

    /// The address that a press led to, in this tab or in one that the press has opened.
    async fn address_after(&self, left: &Url) -> Result<Option<Url>> {
        let patience = Duration::from_millis(self.visit.pack.changes.shown_ms.into());
        let moved =
            |it: &Snapshot| Some(it.url.clone()).filter(|url| url != left && url.has_host());
        let started = Instant::now();
        while started.elapsed() < patience {
            if let Waited::Found(url, _) = self.page.wait_for(GAP * 4, moved).await? {
                return Ok(Some(url));
            }
            if let Some(tab) = self.visit.browser.opened_by(&self.page, OPENED_TAB).await? {
                let waited = tab.wait_for(patience, moved).await?;
                self.visit.browser.close_page(OPENED_TAB).await?;
                return Ok(waited.into_parts().0);
            }
        }
        Ok(None)
    }

    /// Whether the press was made. Words that could order or send anything are never pressed.
    async fn press_phrase<'a>(&self, view: &PageView<'a>, phrase: &Phrase<'a>) -> Result<bool> {
        let Some(Ok(words)) = view.pressable(phrase).map(never_final) else { return Ok(false) };
        let wrappers = phrase.holder.ancestors().take_while(|it| it.text() == phrase.text);
        let control = phrase.holder.closest(&self.visit.pack.account.control).or(wrappers.last());
        Ok(was_made(self.wait_for_handlers(control.unwrap_or(phrase.holder)).await)?
            && was_made(self.page.click(words).await)?)
    }
}
