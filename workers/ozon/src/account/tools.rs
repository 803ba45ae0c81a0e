//! `ozon_auth_open`, `ozon_auth_status` and `ozon_auth_save`.

use browser::LoginBackup;
use domain::{ProfileId, Result, Timestamp};
use profiles::AuthState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Tool};

use super::flow::{self, Session};
use super::profile;
use crate::page::{Visit, reply};

pub fn open_tool() -> Tool {
    let description = "Shows Ozon in the owner's Chrome so that they can sign in, and returns at \
                       once. A new profileId creates a profile for another account.";
    Tool::new("ozon_auth_open", Effect::ChangesSite, description, open)
}

pub fn status_tool() -> Tool {
    let description = "Checks whether the owner is signed in to Ozon.";
    Tool::new("ozon_auth_status", Effect::ReadsSite, description, status)
}

pub fn save_tool() -> Tool {
    let description =
        "Saves a sealed backup of the signed-in session. Only the owner can open or restore it.";
    Tool::new("ozon_auth_save", Effect::ChangesSite, description, save)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    profile_id: Option<ProfileId>,
}

async fn open(context: Context, input: Input) -> Result<Output> {
    let id = profile::choose_or_create(&context.profiles, input.profile_id)?;
    let session = Visit::run(&context, &id, |visit| async move { flow::show_login(&visit).await });
    Ok(Output::new(&context, id.clone(), session.await?))
}

async fn status(context: Context, input: Input) -> Result<Output> {
    let id = profile::choose(&context.profiles, input.profile_id)?;
    let session =
        Visit::run(&context, &id, |visit| async move { flow::check_session(&visit).await });
    Ok(Output::new(&context, id.clone(), session.await?))
}

async fn save(context: Context, input: Input) -> Result<Saved> {
    let id = profile::choose(&context.profiles, input.profile_id)?;
    let (key, folder) = (context.gate.sealing_key().await?, context.home.profile_dir(&id));
    let backup = LoginBackup::of(&folder);
    let session = Visit::run(&context, &id, move |visit| async move {
        let session = flow::require_session(&visit).await?;
        let cookies = visit.browser.cookies(visit.origin()).await?;
        // Asked after the copy was taken, so that a sign-out in between is not saved.
        visit.account().await?;
        backup.save(key, cookies, reply::now()).map(|()| session)
    });
    let session = session.await?;
    Ok(Saved {
        backup_file: LoginBackup::of(&folder).latest().display().to_string(),
        session: Output::new(&context, id, session),
        persistence: "The session lives in the Chrome profile. The backup opens only with the owner's \
                      passphrase, in `shopsteward owner restore-login`.",
        backup_permissions: "0600",
    })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Saved {
    #[serde(flatten)]
    session: Output,
    backup_file: String,
    persistence: &'static str,
    backup_permissions: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    profile_id: ProfileId,
    authenticated: bool,
    auth_state: State,
    evidence: Evidence,
    page_title: String,
    page_url: String,
    profile_dir: String,
    /// Of the last backup, if any.
    #[schemars(with = "Option<String>")]
    saved_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<&'static str>,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    SessionPresent,
    LoginRequired,
    SiteBlocked,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Evidence {
    positive_user_id_cookie: bool,
    profile_link_present: bool,
}

impl Output {
    fn new(context: &Context, profile_id: ProfileId, session: Session) -> Self {
        const SIGN_IN: &str = "Ask the owner to sign in, in the tab that ozon_auth_open shows, \
                               then call ozon_auth_status.";
        const PASS_CHECK: &str = "Ask the owner to pass the check in the Chrome window and to \
                                  turn off any VPN, then call ozon_auth_status.";
        let (auth_state, instruction) = match session.state {
            AuthState::Authenticated => (State::SessionPresent, None),
            AuthState::SiteBlocked => (State::SiteBlocked, Some(PASS_CHECK)),
            _ => (State::LoginRequired, Some(SIGN_IN)),
        };
        Self {
            profile_dir: context.home.profile_dir(&profile_id).display().to_string(),
            saved_at: LoginBackup::of(&context.home.profile_dir(&profile_id)).saved_at(),
            profile_id,
            authenticated: session.state == AuthState::Authenticated,
            auth_state,
            evidence: Evidence {
                positive_user_id_cookie: session.has_user_cookie,
                profile_link_present: session.has_profile_link,
            },
            page_title: session.page_title,
            page_url: session.page_url.into(),
            instruction,
            observed_at: reply::now(),
        }
    }
}
