//! `profile`: listing and removing. No MCP client can remove one.

use domain::{Code, ProfileId, Result, Site};
use platform::Home;
use profiles::{AuthState, CalibrationState, Profiles};
use serde::Serialize;
use serde_json::json;
use terminal::{call, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the profiles of every site
    List,
    /// Close a profile's Chrome and delete its folder, login included
    Remove {
        id: ProfileId,
        /// Say that you mean it
        #[arg(long)]
        confirm: bool,
    },
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    site: Option<Site>,
    name: Option<String>,
    status: Option<AuthState>,
    shop_id: Option<String>,
    shop_name: Option<String>,
    calibration: Option<CalibrationState>,
    /// Why the profile cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    profile_id: ProfileId,
    #[serde(flatten)]
    details: Details,
}

pub async fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::List => list(home),
        Command::Remove { id, confirm: false } => Err(Code::INVALID_REQUEST.because(format!(
            "This deletes profile {id} and its login for good. Add --confirm to go ahead."
        ))),
        Command::Remove { id, confirm: true } => {
            call::command::<()>(home, daemon::REMOVE_COMMAND, json!({ "profileId": id })).await?;
            call::forget(home, &id)?;
            let words = format!("Profile {id} is removed.");
            output::result(&words, &json!({ "profileId": id, "removed": true }))
        }
    }
}

fn list(home: &Home) -> Result<()> {
    let profiles = Profiles::new(home.clone());
    let entry = |profile_id| {
        let details = match profiles.get(&profile_id) {
            Ok(profile) => {
                let calibration =
                    (!crate::toolsets().can_buy(profile.site)).then(|| profile.calibration_state());
                let (shop_id, shop_name) = profile.shop.map(|shop| (shop.id, shop.name)).unzip();
                Details {
                    site: Some(profile.site),
                    name: Some(profile.name),
                    status: Some(profile.auth_state),
                    shop_id,
                    shop_name,
                    calibration,
                    reason: None,
                }
            }
            Err(failure) => Details { reason: Some(failure.message), ..Details::default() },
        };
        Entry { profile_id, details }
    };
    output::json(&json!({ "profiles": profiles.ids()?.into_iter().map(entry).collect::<Vec<_>>() }))
}
