//! `probe`: one model call, made by the daemon as a tool's would be.

use domain::Result;
use platform::Home;
use serde_json::{Value, json};
use terminal::{call, output};

pub async fn run(home: &Home, vision: bool) -> Result<()> {
    let arguments = json!({ "vision": vision });
    output::json(&call::command::<Value>(home, daemon::PROBE_COMMAND, arguments).await?)
}
