//! The merchant's shops. The page gets what the tools give an agent.

use axum::Json;
use axum::extract::State;
use domain::{Code, Failure, Result};
use serde_json::{Value, json};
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

/// The page shows the first marketplace that has shops.
pub fn overview_and_export(panel: &Panel) -> Result<(&'static str, &'static str)> {
    let found = panel.toolsets.marketplaces().find_map(|it| match it.role {
        Role::Merchant { overview, export } => Some((overview, export)),
        Role::Buyer(_) => None,
    });
    found.ok_or_else(not_offered)
}

fn not_offered() -> Failure {
    Code::INVALID_REQUEST.because("No worker of this program offers that.")
}
