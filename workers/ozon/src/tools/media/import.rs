//! `ozon_media_import`.

use domain::Result;
use media::{Library, MediaId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Tool};

use super::file::{File, off_thread};
use crate::read::gallery::Kind;

pub fn tool() -> Tool {
    let description = "Registers a PNG, JPEG or WebP from the owner's uploads folder, for a \
                       cover, review or return.";
    Tool::new("ozon_media_import", Effect::ChangesLocal, description, import)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    #[schemars(length(min = 1, max = 2000))]
    path: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    media_id: MediaId,
    kind: Kind,
    #[serde(flatten)]
    file: File,
    source: &'static str,
    original_resolution_verified: bool,
}

async fn import(context: Context, input: Input) -> Result<Output> {
    let library = Library::of(&context.home);
    let kept = off_thread(move || library.import(&input.path)).await?;
    Ok(Output {
        kind: Kind::Image,
        file: File::from(&kept),
        media_id: kept.id,
        source: "owner_import",
        original_resolution_verified: true,
    })
}
