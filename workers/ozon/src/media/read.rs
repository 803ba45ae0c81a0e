//! The pictures and videos of a product or a review, at the largest address that the page gives.

use browser::{Node, Selector};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::page::read::{list_at, text_at};
use crate::page::{Document, Picture};
use crate::reviews::pack::GalleryItems;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Gallery {
    pub items: Vec<GalleryItem>,
    /// Counts those too whose address is not given, such as a video of which only a cover is drawn.
    pub shown_count: usize,
    /// False when only thumbnails were read, which can be small and need not be all.
    pub is_embedded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GalleryItem {
    pub kind: Kind,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Image,
    Video,
}

impl Gallery {
    pub fn of_product(document: &Document<'_>) -> Self {
        let (pack, items) = (&document.pack.product.gallery, &document.pack.feeds.gallery);
        let state = document.state(&pack.state).filter(|it| it.pointer(&pack.images).is_some());
        if let Some(state) = state {
            let (images, videos) = (list_at(&state, &pack.images), list_at(&state, &pack.videos));
            return Self::embedded(images, videos, items);
        }
        let widget = document.widget(&pack.state);
        Self::drawn(widget.iter().flat_map(|it| it.select(&items.thumbnail)), &items.video_mark)
    }

    /// The clip that plays in place of the first picture. Ozon does not count it among the videos.
    pub fn cover_video(document: &Document<'_>) -> Option<GalleryItem> {
        let pack = &document.pack.feeds.gallery;
        let state = document.state(&document.pack.product.gallery.state)?;
        GalleryItem::embedded(Kind::Video, state.pointer(&pack.cover_video)?, pack)
    }

    pub fn embedded(images: &[Value], videos: &[Value], pack: &GalleryItems) -> Self {
        let read = |kind| move |item| GalleryItem::embedded(kind, item, pack);
        let items =
            images.iter().map(read(Kind::Image)).chain(videos.iter().map(read(Kind::Video)));
        Self {
            items: items.flatten().collect(),
            shown_count: images.len() + videos.len(),
            is_embedded: true,
        }
    }

    /// A video's cover is left out: it is not the video, and not a photo either.
    pub fn drawn<'a>(thumbnails: impl Iterator<Item = Node<'a>>, video_mark: &Selector) -> Self {
        let mut gallery = Self::default();
        for thumbnail in thumbnails {
            gallery.shown_count += 1;
            if thumbnail.select(video_mark).next().is_none() {
                let image = thumbnail.descendants().find(|node| node.tag() == "img");
                gallery.items.extend(image.and_then(GalleryItem::drawn));
            }
        }
        gallery
    }
}

impl GalleryItem {
    pub fn at(kind: Kind, url: &str) -> Self {
        Self { kind, url: url.to_owned(), alt: None, width: None, height: None }
    }

    fn embedded(kind: Kind, item: &Value, pack: &GalleryItems) -> Option<Self> {
        let address = pack.url.iter().find_map(|at| Picture::at(&text_at(item, at)?))?;
        let size = |at| text_at(item, at)?.parse().ok().filter(|pixels| *pixels > 0);
        Some(Self {
            alt: text_at(item, &pack.alt).filter(|alt| !alt.is_empty()),
            width: size(&pack.width),
            height: size(&pack.height),
            ..Self::at(kind, address.address())
        })
    }

    fn drawn(image: Node<'_>) -> Option<Self> {
        let address = largest(image.attr("srcset").unwrap_or_default())
            .or_else(|| Picture::at(image.attr("src")?))?;
        Some(Self::at(Kind::Image, address.address()))
    }
}

fn largest(srcset: &str) -> Option<Picture> {
    let sized = srcset.split(',').filter_map(|source| {
        let (address, size) = source.trim().split_once(' ')?;
        Some((size.trim().trim_end_matches(['x', 'w']).parse::<f32>().ok()?, Picture::at(address)?))
    });
    sized.max_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, picture)| picture)
}
