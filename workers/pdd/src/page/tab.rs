//! A tab that stops at any barrier and clears pop-ups out of a click's way.

use std::time::Duration;

use browser::{Node, Page, PageFailure, Pattern, Reversible, Snapshot, Waited};
use domain::Result;
use tokio::time::Instant;
use url::Url;

use super::barrier::Barrier;
use super::dialog::{self, Dialog};
use super::notes::FieldNotes;
use super::visit::Visit;
use super::{guard, wording};
use crate::codes;
use crate::failure::SiteFailure;
use crate::pack::Pack;

/// How long a widget gets to answer a click before the click counts as lost.
pub const REACTION: Duration = Duration::from_millis(700);
const MOST_CLICKS: u32 = 4;
/// Three adverts are reported, beside a notice and the message panel.
const MOST_POPUPS: u32 = 8;

/// What the page of one order or after-sale turned out to show.
pub enum Shown<T> {
    Record(T),
    /// The page says that there is no such record.
    Absent,
    /// Neither, which proves nothing.
    Nothing,
}

impl<T> Shown<T> {
    pub fn record(self) -> Option<T> {
        match self {
            Self::Record(record) => Some(record),
            Self::Absent | Self::Nothing => None,
        }
    }
}

pub struct Tab<'a> {
    pub visit: &'a Visit,
    pub role: &'static str,
    pub page: Page,
}

impl Visit {
    pub async fn tab(&self, role: &'static str) -> Result<Tab<'_>> {
        Ok(Tab { visit: self, role, page: self.browser.page(role).await? })
    }

    pub async fn kept_tab(&self, role: &'static str) -> Option<Tab<'_>> {
        Some(Tab { visit: self, role, page: self.browser.existing_page(role).await? })
    }
}

impl<'v> Tab<'v> {
    pub fn pack(&self) -> &'v Pack {
        &self.visit.pack
    }

    pub async fn open(&self, url: &Url) -> Result<()> {
        self.page.reserve_turn().await;
        let loading = tokio::time::timeout(self.visit.navigation_patience(), self.page.goto(url));
        if let Ok(loaded) = loading.await {
            return loaded;
        }
        self.visit.browser.close_page(self.role).await?;
        Err(codes::too_slow())
    }

    /// Like [`Page::wait_for`], but a barrier ends the wait and is shown to the owner.
    pub async fn wait<T>(
        &self,
        patience: Duration,
        mut find: impl FnMut(&Snapshot) -> Option<T>,
    ) -> Result<Waited<T>> {
        let (page, pack) = (self.page.deep(), self.pack());
        let (mut deadline, mut is_reloaded) = (Instant::now() + patience, false);
        loop {
            let look = |snapshot: &Snapshot| match Barrier::on(snapshot, pack) {
                Some(barrier) => Some(Err(barrier)),
                None => find(snapshot).map(Ok),
            };
            match page.wait_for(deadline.saturating_duration_since(Instant::now()), look).await? {
                Waited::Found(Ok(found), snapshot) => return Ok(Waited::Found(found, snapshot)),
                Waited::GaveUp(snapshot) => return Ok(Waited::GaveUp(snapshot)),
                Waited::Found(Err(Barrier::Expired), snapshot) if !is_reloaded => {
                    self.open(&snapshot.url).await?;
                    (deadline, is_reloaded) = (Instant::now() + patience, true);
                }
                // It may be a notice that is half drawn.
                Waited::Found(Err(barrier @ Barrier::UnknownDialog), _) => {
                    let has_changed =
                        |now: &Snapshot| (Barrier::on(now, pack) != Some(barrier)).then_some(());
                    if let Waited::GaveUp(_) = page.wait_for(REACTION * 2, has_changed).await? {
                        return self.stop_at(barrier).await;
                    }
                }
                Waited::Found(Err(barrier), _) => return self.stop_at(barrier).await,
            }
        }
    }

    /// Fails if the site has refused one of the page's own requests, which the page may not show.
    pub async fn check_requests(&self) -> Result<()> {
        match self.page.request_statuses().await?.into_iter().find_map(Barrier::of_status) {
            Some(refusal) => self.stop_at(refusal).await,
            None => Ok(()),
        }
    }

    async fn stop_at<T>(&self, barrier: Barrier) -> Result<T> {
        let Visit { profiles, profile, pause, .. } = self.visit;
        let barrier = if barrier == Barrier::RateLimit { pause.begin()? } else { barrier };
        profiles.set_auth_state(profile, barrier.state())?;
        if barrier != Barrier::Login {
            self.page.show().await?;
        }
        Err(SiteFailure::barred(profile, barrier).into())
    }

    pub async fn find<T>(
        &self,
        patience: Duration,
        mut find: impl FnMut(Node<'_>) -> Option<T>,
    ) -> Result<Option<T>> {
        Ok(match self.wait(patience, |snapshot| find(snapshot.root())).await? {
            Waited::Found(found, _) => Some(found),
            Waited::GaveUp(_) => None,
        })
    }

    pub async fn sees(&self, patience: Duration, holds: impl Fn(Node<'_>) -> bool) -> Result<bool> {
        Ok(self.find(patience, |root| holds(root).then_some(())).await?.is_some())
    }

    /// The page once it is ready, or as it is when patience runs out.
    pub async fn look(
        &self,
        patience: Duration,
        is_ready: impl Fn(&Snapshot) -> bool,
    ) -> Result<Snapshot> {
        let (Waited::Found((), page) | Waited::GaveUp(page)) =
            self.wait(patience, |page| is_ready(page).then_some(())).await?;
        Ok(page)
    }

    /// Gives late sections a moment, then takes the page as it is.
    pub async fn read_whole<T>(
        &self,
        read: impl Fn(&Snapshot) -> Option<T>,
        notes: fn(&T) -> &FieldNotes,
    ) -> Result<Option<T>> {
        let is_whole =
            |page: &Snapshot| read(page).is_some_and(|it| notes(&it).gaps().next().is_none());
        Ok(read(&self.look(REACTION * 3, is_whole).await?))
    }

    /// Waits until the page shows its record, or says in the words of `absent` that there is none.
    pub async fn read_record<T>(
        &self,
        patience: Duration,
        absent: &Pattern,
        read: impl Fn(&Snapshot) -> Option<T>,
        notes: fn(&T) -> &FieldNotes,
    ) -> Result<Shown<T>> {
        let is_denied = |page: &Snapshot| wording::says_absent(page, absent, self.pack());
        let has_record = |page: &Snapshot| read(page).is_some() && !is_denied(page);
        let first = self.look(patience, |page| is_denied(page) || read(page).is_some()).await?;
        let was_denied = is_denied(&first);
        // The words can stand in for a record that is on its way, or come just before a challenge.
        let page = if was_denied {
            self.look(REACTION * 8, |page| !dialog::has_mute_frame(page.root())).await?;
            self.look(REACTION * 2, has_record).await?
        } else {
            first
        };
        if has_record(&page) {
            return Ok(self.read_whole(read, notes).await?.map_or(Shown::Nothing, Shown::Record));
        }
        self.check_requests().await?;
        match page.http_status {
            _ if !page.is_parsed => Err(codes::too_slow()),
            status @ 500.. => Err(codes::page_changed(&format!("it answered HTTP {status}"))),
            _ => Ok(if was_denied { Shown::Absent } else { Shown::Nothing }),
        }
    }

    pub async fn press(
        &self,
        what: &str,
        find: impl for<'a> Fn(Node<'a>) -> Option<Reversible<'a>>,
    ) -> Result<()> {
        self.act(what, find, None).await
    }

    pub async fn fill(
        &self,
        what: &str,
        find: impl for<'a> Fn(Node<'a>) -> Option<Reversible<'a>>,
        text: &str,
    ) -> Result<()> {
        self.act(what, find, Some(text)).await
    }

    /// Presses until `is_done`, since the site loses clicks. Not at all if it is done already.
    pub async fn press_until(
        &self,
        what: &str,
        find: impl for<'a> Fn(Node<'a>) -> Option<Reversible<'a>>,
        is_done: impl Fn(Node<'_>) -> bool,
    ) -> Result<()> {
        let is_done = self.try_pressing(what, MOST_CLICKS, find, is_done).await?;
        is_done
            .then_some(())
            .ok_or_else(|| codes::page_changed(&format!("{what} does not respond")))
    }

    /// As [`Self::press_until`], but false if the control does nothing.
    pub async fn try_pressing(
        &self,
        what: &str,
        most_clicks: u32,
        find: impl for<'a> Fn(Node<'a>) -> Option<Reversible<'a>>,
        is_done: impl Fn(Node<'_>) -> bool,
    ) -> Result<bool> {
        for clicks in 0..=most_clicks {
            if self.sees(REACTION * clicks, &is_done).await? {
                return Ok(true);
            }
            if clicks < most_clicks {
                // A press undoes a slow one that took effect during the wait for its turn.
                self.page.reserve_turn().await;
                if clicks > 0 && self.sees(Duration::ZERO, &is_done).await? {
                    return Ok(true);
                }
                self.press(what, &find).await?;
            }
        }
        Ok(false)
    }

    async fn act(
        &self,
        what: &str,
        find: impl for<'a> Fn(Node<'a>) -> Option<Reversible<'a>>,
        text: Option<&str>,
    ) -> Result<()> {
        let (mut closed, mut covered_since) = (0, None);
        loop {
            self.page.reserve_turn().await;
            let snapshot = self.look(REACTION * 4, |page| find(page.root()).is_some()).await?;
            let Some(control) = find(snapshot.root()) else {
                return Err(codes::page_changed(&format!("{what} is missing")));
            };
            let control = guard::read_only(control)?;
            // A pop-up is closed first: it can take the focus even where it covers nothing.
            if closed < MOST_POPUPS && self.close_popup(&snapshot).await? {
                (closed, covered_since) = (closed + 1, None);
                continue;
            }
            let outcome = match text {
                Some(text) => self.page.fill(control, text).await,
                None => self.page.click(control).await,
            };
            if is_made(outcome)? {
                return Ok(());
            }
            let covered_for = covered_since.get_or_insert_with(Instant::now).elapsed();
            if covered_for > REACTION * 4 && !Dialog::all(snapshot.root(), self.pack()).is_empty() {
                return self.stop_at(Barrier::UnknownDialog).await;
            }
            if covered_for >= self.visit.patience() {
                return Err(codes::page_changed(&format!("something covers {what}")));
            }
            tokio::time::sleep(REACTION / 4).await;
        }
    }

    async fn close_popup(&self, snapshot: &Snapshot) -> Result<bool> {
        for closer in dialog::closers(snapshot.root(), self.pack()) {
            if is_made(self.page.click(guard::read_only(closer)?).await)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_made(click: Result<()>) -> Result<bool> {
    match click.as_ref().err().and_then(domain::Failure::cause) {
        Some(PageFailure::Covered { .. } | PageFailure::Stale) => Ok(false),
        _ => click.map(|()| true),
    }
}
