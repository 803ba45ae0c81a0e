//! The merchant's shops. The page gets what the tools give an agent.

use axum::Json;
use axum::extract::State;
use domain::{Code, Failure, ProfileId, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tool::Role;

use super::profile::{self, OneProfile, ProfileRow};
use super::{Answer, Input, Person, Shared};
use crate::Panel;

/// The most that the tool gives.
const DEADLINES: usize = 50;

pub async fn list(State(panel): Shared, _: Person) -> Answer<Vec<ProfileRow>> {
    Ok(Json(profile::rows(&panel, |profile| !panel.toolsets.can_buy(profile.site))?))
}

pub async fn overview(State(panel): Shared, _: Person) -> Answer<Value> {
    let (overview, _) = overview_and_export(&panel)?;
    Ok(Json(panel.steward.run(overview, json!({ "limit": DEADLINES })).await?))
}

pub async fn calibrate(
    State(panel): Shared,
    _: Person,
    Input(input): Input<OneProfile>,
) -> Answer<Value> {
    let command =
        profile::marketplace_of(&panel, &input.profile)?.calibrate.ok_or_else(not_offered)?;
    let arguments = json!({ "profileId": input.profile });
    Ok(Json(panel.steward.run(command, arguments).await?))
}

#[derive(Deserialize)]
pub struct Form {
    /// `None` is every profile.
    profile: Option<ProfileId>,
    /// The command checks them.
    #[serde(flatten)]
    arguments: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    File(Download),
    NoFile { failure: Failure },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Download {
    #[serde(rename(serialize = "name"))]
    file_name: String,
    media_type: String,
    #[serde(rename(serialize = "content"))]
    base64: String,
    /// It names each profile that was not read in full.
    summary: Value,
}

/// A worker's export as a download.
pub async fn export(State(panel): Shared, _: Person, Input(form): Input<Form>) -> Answer<Download> {
    let Form { profile, mut arguments } = form;
    arguments.insert("profiles".into(), json!(profile.as_slice()));
    let (_, command) = overview_and_export(&panel)?;
    let reply = panel.steward.run(command, arguments.into()).await?;
    match serde_json::from_value(reply).map_err(Failure::internal)? {
        Reply::File(download) => Ok(Json(download)),
        Reply::NoFile { failure } => Err(failure.into()),
    }
}

/// The page shows the first marketplace that has shops.
fn overview_and_export(panel: &Panel) -> Result<(&'static str, &'static str)> {
    let found = panel.toolsets.marketplaces().find_map(|it| match it.role {
        Role::Merchant { overview, export } => Some((overview, export)),
        Role::Buyer(_) => None,
    });
    found.ok_or_else(not_offered)
}

fn not_offered() -> Failure {
    Code::INVALID_REQUEST.because("No worker of this program offers that.")
}
