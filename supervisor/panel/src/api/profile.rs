//! Browser profiles: their rows, their windows and their workers.

use axum::Json;
use axum::extract::State;
use browser::{Connection, keeper};
use domain::{Code, ProfileId, Result, Site};
use profiles::{AuthState, Profile, Profiles};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Input, Person, Shared};
use crate::Panel;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfileRow {
    id: ProfileId,
    name: String,
    site: Site,
    auth_state: AuthState,
    /// Its Chrome is asking whether we may connect.
    awaits_consent: bool,
    /// Its Chrome is on the pipe by the settings' choice, which a site can tell.
    can_switch: bool,
}

impl ProfileRow {
    pub fn needs_owner(&self) -> bool {
        self.awaits_consent || self.auth_state.needs_owner()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    profile: ProfileId,
    /// False checks the session instead, once the owner has finished there.
    raise: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OneProfile {
    pub profile: ProfileId,
}

/// One that cannot be read is named among the workers, with its cause.
pub fn rows(panel: &Panel, is_wanted: fn(&Profile) -> bool) -> Result<Vec<ProfileRow>> {
    let profiles = Profiles::new(panel.home.clone());
    let row = |profile: Profile| {
        let standing = keeper::standing(&panel.home.profile_dir(&profile.id));
        ProfileRow {
            id: profile.id,
            name: profile.name,
            site: profile.site,
            auth_state: profile.auth_state,
            awaits_consent: standing.is_some_and(|it| it.awaits_consent),
            can_switch: standing.is_some_and(|it| it.chosen == Connection::Pipe),
        }
    };
    let readable = profiles.ids()?.into_iter().filter_map(|id| profiles.get(&id).ok());
    Ok(readable.filter(is_wanted).map(row).collect())
}

pub async fn window(State(panel): Shared, _: Person, Input(input): Input<Window>) -> Answer<()> {
    let tool = match (Profiles::new(panel.home.clone()).get(&input.profile)?.site, input.raise) {
        (Site::Ozon, true) => "ozon_auth_open",
        (Site::Ozon, false) => "ozon_auth_status",
        (Site::Pdd, true) => "pdd_session_login_open",
        (Site::Pdd, false) => "pdd_session_status",
        (Site::Store, _) => {
            return Err(Code::INVALID_REQUEST.because("A store has no window.").into());
        }
    };
    panel.steward.run(tool, json!({ "profileId": input.profile })).await?;
    Ok(Json(()))
}

pub async fn restart(
    State(panel): Shared,
    _: Person,
    Input(input): Input<OneProfile>,
) -> Answer<()> {
    Ok(Json(panel.steward.restart(input.profile)?))
}
