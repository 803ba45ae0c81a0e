//! A tab that stops at any barrier and clears pop-ups out of a click's way.

use std::time::Duration;

use browser::{Node, Page, PageFailure, Reversible, Snapshot, Waited};
use domain::Result;
use tokio::time::Instant;
use url::Url;

use super::barrier::{self, Barrier};
use super::guard;
use super::notes::FieldNotes;
use super::visit::Visit;
use crate::codes;
use crate::failure::SiteFailure;
use crate::pack::Pack;

/// How long a widget gets to answer a click before the click counts as lost.
pub const REACTION: Duration = Duration::from_millis(700);
const MOST_CLICKS: u32 = 4;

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
        let look = |snapshot: &Snapshot| match Barrier::on(snapshot, self.pack()) {
            Some(barrier) => Some(Err(barrier)),
            None => find(snapshot).map(Ok),
        };
        match self.page.wait_for(patience, look).await? {
            Waited::Found(Ok(found), snapshot) => Ok(Waited::Found(found, snapshot)),
            Waited::GaveUp(snapshot) => Ok(Waited::GaveUp(snapshot)),
            Waited::Found(Err(barrier), _) => self.stop_at(barrier).await,
        }
    }

    /// Fails if the site has refused one of the page's own requests, which the page may not show.
    pub async fn check_requests(&self) -> Result<()> {
        let statuses = self.page.request_statuses().await?;
        if statuses.iter().any(|status| barrier::REFUSALS.contains(status)) {
            return self.stop_at(Barrier::RiskControl).await;
        }
        Ok(())
    }

    async fn stop_at<T>(&self, barrier: Barrier) -> Result<T> {
        let Visit { profiles, profile, .. } = self.visit;
        profiles.set_auth_state(profile, barrier.state())?;
        if barrier != Barrier::Login {
            self.page.show().await?;
        }
        Err(SiteFailure::Barred { subject: format!("Profile {profile}"), barrier }.into())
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
        for clicks in 0..=MOST_CLICKS {
            if self.sees(REACTION * clicks, &is_done).await? {
                return Ok(());
            }
            if clicks < MOST_CLICKS {
                self.press(what, &find).await?;
            }
        }
        Err(codes::page_changed(&format!("{what} does not respond")))
    }

    async fn act(
        &self,
        what: &str,
        find: impl for<'a> Fn(Node<'a>) -> Option<Reversible<'a>>,
        text: Option<&str>,
    ) -> Result<()> {
        let deadline = Instant::now() + self.visit.patience();
        loop {
            let snapshot = self.look(REACTION * 4, |page| find(page.root()).is_some()).await?;
            let Some(control) = find(snapshot.root()) else {
                return Err(codes::page_changed(&format!("{what} is missing")));
            };
            let control = guard::read_only(control)?;
            // A pop-up is closed first: it can take the focus even where it covers nothing.
            if Instant::now() < deadline && self.close_popup(&snapshot).await? {
                continue;
            }
            let outcome = match text {
                Some(text) => self.page.fill(control, text).await,
                None => self.page.click(control).await,
            };
            if is_made(outcome)? {
                return Ok(());
            }
            if Instant::now() >= deadline {
                return Err(codes::page_changed(&format!("something covers {what}")));
            }
            tokio::time::sleep(REACTION / 4).await;
        }
    }

    async fn close_popup(&self, snapshot: &Snapshot) -> Result<bool> {
        for closer in barrier::popup_closers(snapshot.root(), self.pack()) {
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
