//! A worker's export as a download.

use axum::Json;
use axum::extract::State;
use domain::{Failure, ProfileId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Answer, Input, Person, Shared};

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

pub async fn export(State(panel): Shared, _: Person, Input(form): Input<Form>) -> Answer<Download> {
    let Form { profile, mut arguments } = form;
    arguments.insert("profiles".into(), json!(profile.as_slice()));
    let (_, command) = super::shops::overview_and_export(&panel)?;
    let reply = panel.steward.run(command, arguments.into()).await?;
    match serde_json::from_value(reply).map_err(Failure::internal)? {
        Reply::File(download) => Ok(Json(download)),
        Reply::NoFile { failure } => Err(failure.into()),
    }
}
