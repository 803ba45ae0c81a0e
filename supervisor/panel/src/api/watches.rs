//! The watches. The page changes them with the agent's own tool.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use serde_json::Value;
use tool::watching::{BOARD_COMMAND, WATCH_TOOL};

use super::{Answer, Input, Person, Shared, owner};
use crate::sessions::Use;

pub async fn board(
    State(panel): Shared,
    headers: HeaderMap,
    Input(arguments): Input<Value>,
) -> Answer<Value> {
    // The page asks by itself, which must not keep an idle session alive.
    owner(&panel, &headers, Use::Poll).await?;
    Ok(Json(panel.steward.run(BOARD_COMMAND, arguments).await?))
}

pub async fn change(State(panel): Shared, _: Person, Input(arguments): Input<Value>) -> Answer<()> {
    panel.steward.run(WATCH_TOOL, arguments).await?;
    Ok(Json(()))
}
