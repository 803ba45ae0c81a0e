//! Showing the sign-in page, and seeing who is signed in.

use std::time::Duration;

use browser::{Snapshot, Waited};
use domain::Result;
use profiles::AuthState;
use url::Url;

use super::screen::{SaveFlag, Screen};
use crate::failure::Barrier;
use crate::page::{Document, MAIN_TAB, Visit};

/// The owner types in this tab, so no other tool uses it.
const LOGIN_TAB: &str = "login";
const GLANCE: Duration = Duration::from_secs(3);

pub struct Session {
    pub state: AuthState,
    pub has_user_cookie: bool,
    pub has_profile_link: bool,
    pub page_title: String,
    /// Without its query, which can hold a sign-in token.
    pub page_url: Url,
}

/// Waits neither for the owner nor for a challenge.
pub async fn show_login(visit: &Visit) -> Result<Session> {
    let page = visit.browser.page(LOGIN_TAB).await?;
    let left = page.snapshot().await?;
    // A reload would throw away a sign-in that the owner has begun.
    let is_signing_in = left.url.scheme().starts_with("http")
        && left.http_status < 400
        && visit.user_id().await?.is_none()
        && visit.auth_state(&left).await? == AuthState::LoginRequired;
    if !is_signing_in {
        page.goto(&visit.url(&visit.pack.routes.home)?).await?;
    }
    page.show().await?;
    let (Waited::Found((), snapshot) | Waited::GaveUp(snapshot)) =
        page.wait_for(GLANCE, |snapshot| snapshot.is_parsed.then_some(())).await?;
    session(visit, &snapshot, visit.auth_state(&snapshot).await?).await
}

/// Loads the front page afresh. A block is an answer here, not a failure.
pub async fn check_session(visit: &Visit) -> Result<Session> {
    let home = visit.url(&visit.pack.routes.home)?;
    let is_drawn = |document: &Document<'_>| document.has_widgets().then_some(());
    match visit.open(MAIN_TAB, &home, is_drawn).await {
        Ok((_, Waited::Found((), snapshot) | Waited::GaveUp(snapshot))) => {
            session(visit, &snapshot, visit.auth_state(&snapshot).await?).await
        }
        Err(failure) if failure.cause().is_some_and(Barrier::is_block) => {
            let page = visit.browser.page(MAIN_TAB).await?;
            session(visit, &page.snapshot().await?, AuthState::SiteBlocked).await
        }
        Err(failure) => Err(failure),
    }
}

/// Loads the front page afresh, and fails unless it is drawn for a signed-in owner.
pub async fn require_session(visit: &Visit) -> Result<Session> {
    let screen = Screen::new(visit, MAIN_TAB, SaveFlag::default()).await?;
    let home = visit.url(&visit.pack.routes.home)?;
    let ((), page) =
        screen.open(&home, "who is signed in", |it| it.is_signed_in().map(drop)).await?;
    session(visit, &page, AuthState::Authenticated).await
}

async fn session(visit: &Visit, snapshot: &Snapshot, state: AuthState) -> Result<Session> {
    visit.record(state)?;
    let mut page_url = snapshot.url.clone();
    page_url.set_query(None);
    page_url.set_fragment(None);
    Ok(Session {
        state,
        has_user_cookie: visit.user_id().await?.is_some(),
        has_profile_link: Document::new(snapshot, &visit.pack).is_signed_in() == Some(true),
        page_title: snapshot.title.clone(),
        page_url,
    })
}
