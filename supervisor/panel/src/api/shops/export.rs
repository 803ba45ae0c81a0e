//! One export at a time. Its outcome stays until the owner dismisses it or starts another.

use std::path::Path;

use axum::Json;
use axum::extract::State;
use base64::prelude::{BASE64_STANDARD, Engine};
use domain::{Code, ProfileId, Words};
use platform::files;
use serde::Serialize;
use tool::merchant::{Export, ExportRequest};

use super::{merchant, shop};
use crate::api::{Answer, Input, Person, Refusal, Shared};
use crate::kept::Kept;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    name: Option<String>,
    row_count: usize,
    shortfalls: Vec<(ProfileId, Result<Words, Refusal>)>,
}

impl Exported {
    pub fn of(export: &Export) -> Self {
        let shortfalls = export.shortfalls.iter().cloned();
        Self {
            name: export.file.as_deref().map(name_of),
            row_count: export.row_count,
            shortfalls: shortfalls.map(|(id, why)| (id, why.map_err(Refusal::from))).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Download {
    name: String,
    /// In base64.
    content: String,
}

pub async fn start(
    State(panel): Shared,
    _: Person,
    Input(request): Input<ExportRequest>,
) -> Answer<()> {
    if let Some(id) = &request.profile {
        shop(&panel, id)?;
    }
    let work = (merchant(&panel)?.1.export)(panel.steward.context()?, request)?;
    let mut desk = panel.desk.lock();
    desk.export.collect();
    if desk.export.is_running() {
        return Err(Code::SERVICE_BUSY.because("An export is already running.").into());
    }
    desk.export = Kept::default();
    desk.export.start(work, || false);
    Ok(Json(()))
}

pub async fn download(State(panel): Shared, _: Person) -> Answer<Download> {
    let file = panel.desk.lock().export.value.as_ref().and_then(|(_, export)| export.file.clone());
    let file = file.ok_or_else(|| Code::CANCELLED.because("The export was dismissed."))?;
    let bytes = std::fs::read(&file).map_err(|error| files::failure("read", &file, &error))?;
    Ok(Json(Download { name: name_of(&file), content: BASE64_STANDARD.encode(bytes) }))
}

/// It also cancels one that is running.
pub async fn dismiss(State(panel): Shared, _: Person) -> Answer<()> {
    panel.desk.lock().export = Kept::default();
    Ok(Json(()))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
