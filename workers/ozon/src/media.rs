//! Pictures and videos.
//!
//! This file has their form in replies, and the record of which ones were given. `read` finds a page's
//! gallery, `download` fetches a picture, and `tools` lists, shows and imports them.

mod download;
pub mod read;
pub mod tools;

use std::time::Duration;

use domain::Timestamp;
use media::MediaId;
use platform::stored::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::{Context, Memo, Memos};

use self::read::{GalleryItem, Kind};
use crate::page::Picture;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the name is on the wire")]
pub struct Media {
    media_id: MediaId,
    kind: Kind,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    alt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_resolution_verified: Option<bool>,
}

impl Media {
    fn new(kind: Kind, url: &str) -> Self {
        Self {
            media_id: MediaId::of_address(url),
            kind,
            url: url.to_owned(),
            alt: None,
            width: None,
            height: None,
            original_resolution_verified: None,
        }
    }

    /// No page proves that Ozon holds nothing larger.
    pub fn in_gallery(item: &GalleryItem) -> Self {
        Self { alt: item.alt.clone(), original_resolution_verified: Some(false), ..item.into() }
    }
}

impl From<&Picture> for Media {
    fn from(picture: &Picture) -> Self {
        Self::new(Kind::Image, picture.address())
    }
}

impl From<&GalleryItem> for Media {
    fn from(item: &GalleryItem) -> Self {
        Self { width: item.width, height: item.height, ..Self::new(item.kind, &item.url) }
    }
}

/// An address that a page gave. Only these are ever downloaded.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SeenAddress {
    kind: Kind,
    url: String,
    #[serde(default = "crate::page::reply::now")]
    observed_at: Timestamp,
}

impl Stored for SeenAddress {
    const VERSION: u32 = 1;
}

impl Memo for SeenAddress {
    const FOLDER: &'static str = "ozon-media";
    const KEEP: Duration = Duration::from_hours(30 * 24);
    const MAX_COUNT: usize = 5000;
}

/// Records each [`Media`] in a reply, so that no tool can give an id that `ozon_media_get` lacks.
pub fn note(context: &Context, reply: &Value) {
    let mut found = Vec::new();
    collect(reply, &mut found);
    // A full disk must not cost the reply itself.
    if let Err(failure) = Memos::of(&context.home).put(found) {
        tracing::warn!(code = %failure.code, "media ids were not recorded");
    }
}

fn collect(value: &Value, found: &mut Vec<(String, SeenAddress)>) {
    match value {
        Value::Object(fields) => {
            let id = fields.get("mediaId").and_then(Value::as_str);
            let media =
                id.and_then(|id| Some((id.to_owned(), SeenAddress::deserialize(value).ok()?)));
            found.extend(media.filter(|(id, it)| MediaId::of_address(&it.url).as_str() == id));
            fields.values().for_each(|field| collect(field, found));
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
        _ => {}
    }
}
