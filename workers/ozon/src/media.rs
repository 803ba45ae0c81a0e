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
use tool::{Context, Memo, Memos};

use self::read::{GalleryItem, Kind};
use crate::page::{Picture, reply};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the name is on the wire")]
pub struct Media {
    media_id: MediaId,
    #[serde(flatten)]
    pub item: GalleryItem,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_resolution_verified: Option<bool>,
    #[serde(skip)]
    observed_at: Timestamp,
}

impl Media {
    pub fn new(item: GalleryItem) -> Self {
        let media_id = MediaId::of_address(&item.url);
        Self { media_id, item, original_resolution_verified: None, observed_at: reply::now() }
    }

    /// No page proves that Ozon holds nothing larger.
    fn in_gallery(item: GalleryItem) -> Self {
        Self { original_resolution_verified: Some(false), ..Self::new(item) }
    }
}

impl From<&Picture> for Media {
    fn from(picture: &Picture) -> Self {
        Self::new(GalleryItem::at(Kind::Image, picture.address()))
    }
}

/// An address that a page gave. Only these are ever downloaded.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SeenAddress {
    kind: Kind,
    url: String,
    #[serde(default = "reply::now")]
    observed_at: Timestamp,
}

impl Stored for SeenAddress {}

impl Memo for SeenAddress {
    const FOLDER: &'static str = "ozon-media";
    const KEEP: Duration = Duration::from_hours(30 * 24);
    const MAX_COUNT: usize = 5000;
}

/// Every tool that gives a [`Media`] records it, since `ozon_media_get` knows no other id.
pub fn remember<'a>(context: &Context, given: impl IntoIterator<Item = &'a Media>) {
    let seen = |Media { media_id, item, observed_at, .. }: &Media| {
        let (kind, url, observed_at) = (item.kind, item.url.clone(), *observed_at);
        (media_id.as_str().to_owned(), SeenAddress { kind, url, observed_at })
    };
    // A full disk must not cost the reply itself.
    if let Err(failure) = Memos::of(&context.home).put(given.into_iter().map(seen)) {
        tracing::warn!(code = %failure.code, "media ids were not recorded");
    }
}
