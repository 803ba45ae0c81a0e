//! Where notices go. An address goes in, and never comes back out.

use axum::Json;
use axum::extract::State;
use ipc::{ChannelAct, OwnerAct};
use serde_json::Value;

use super::{Answer, Input, Person, Shared};

pub async fn act(
    State(panel): Shared,
    Person(owner): Person,
    Input(act): Input<ChannelAct>,
) -> Answer<Value> {
    Ok(Json(panel.steward.act(owner, OwnerAct::Channels(act)).await?))
}
