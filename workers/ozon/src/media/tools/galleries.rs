//! `ozon_product_media` and `ozon_review_media`.

use std::time::Duration;

use domain::{Coverage, ProfileId, Result, Timestamp};
use platform::Home;
use platform::stored::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Levers, Memo, Memos, Tool};

use crate::account::profile;
use crate::codes::UNKNOWN_REVIEW;
use crate::link::ProductLink;
use crate::media::Media;
use crate::media::read::{Gallery, GalleryItem, Kind};
use crate::page::{Document, MAIN_TAB, Visit, reply};
use crate::product::flow::{Needs, product_link};
use crate::reviews::flow::Request;
use crate::reviews::read::{Choice, Review};
use crate::settings::OzonSettings;
use crate::{media, product, report, reviews};

const MAX_LIMIT: usize = 100;

pub const LEVERS: Levers = Levers {
    kept: &["mediaId"],
    frame: &["warnings"],
    details: &["mediaPurpose", "pageUrl", "resolution", "observedAt", "observedSourceUrls"],
    expendable: &[&["url", "pageUrl"]],
    ..Levers::on("media")
};

pub fn product_tool() -> Tool {
    let description = "A product's photos and videos, as ids for ozon_media_get.";
    Tool::new("ozon_product_media", Effect::ReadsSite, description, of_product).with_levers(LEVERS)
}

pub fn review_tool() -> Tool {
    let description = "All photos and videos of a review that ozon_reviews gave.";
    Tool::new("ozon_review_media", Effect::ReadsSite, description, of_review).with_levers(LEVERS)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ProductInput {
    #[schemars(length(max = 3000))]
    url: String,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    profile_id: Option<ProfileId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReviewInput {
    review_id: String,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    profile_id: Option<ProfileId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    url: Option<ProductLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review_id: Option<String>,
    media: Vec<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cover_video: Option<Media>,
    expected_count: Option<usize>,
    #[serde(flatten)]
    clicks: Clicks,
    coverage: Coverage,
    warnings: Vec<&'static str>,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    #[serde(flatten)]
    media: Media,
    media_purpose: Purpose,
    page_url: Option<ProductLink>,
    resolution: &'static str,
    #[schemars(with = "String")]
    observed_at: Timestamp,
    /// Only for a video.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    observed_source_urls: Vec<String>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Purpose {
    Product,
    Review,
}

/// Always none, since a gallery is read from the page's own list. Older clients expect the fields.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Clicks {
    gallery_opened: bool,
    visited_thumbnails: usize,
    opened_main_count: usize,
}

/// A review as `ozon_reviews` last saw it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SeenReview {
    key: String,
    product_path: String,
    choice: Choice,
    gallery: Gallery,
    observed_at: Timestamp,
}

impl Stored for SeenReview {}

impl Memo for SeenReview {
    const FOLDER: &'static str = "ozon-reviews";
    const KEEP: Duration = Duration::from_hours(30 * 24);
    const MAX_COUNT: usize = 5000;
}

pub fn review_id(review: &Review) -> String {
    reply::stable_id("review", &review.key, 20)
}

pub fn remember(home: &Home, link: &ProductLink, choice: Choice, reviews: &[Review]) -> Result<()> {
    Memos::of(home).put(reviews.iter().map(|review| {
        let seen = SeenReview {
            key: review.key.clone(),
            product_path: link.url().path().to_owned(),
            choice,
            gallery: review.gallery.clone(),
            observed_at: reply::now(),
        };
        (review_id(review), seen)
    }))
}

async fn of_product(context: Context, input: ProductInput) -> Result<Output> {
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let profile = profile::choose(&context.profiles, input.profile_id)?;
    Visit::run(&context, &profile, move |visit| async move {
        let opened = product::flow::open(&visit, MAIN_TAB, &link, Needs::default()).await?;
        link.expect(opened.product.sku.as_ref())?;
        let document = Document::new(&opened.snapshot, &visit.pack);
        Ok(Output::of_product(&document, Some(&link), input.limit).remembered(&visit.context))
    })
    .await
    .inspect(|it| report::judge(&it.coverage))
}

async fn of_review(context: Context, input: ReviewInput) -> Result<Output> {
    let unknown = || {
        UNKNOWN_REVIEW
            .because("No such review was read in the last 30 days. Pass an id from ozon_reviews.")
    };
    let mut seen =
        Memos::<SeenReview>::of(&context.home).get(&input.review_id)?.ok_or_else(unknown)?;
    let origin = &OzonSettings::of(&context.settings).origin;
    let link = ProductLink::in_page(&seen.product_path, origin).ok_or_else(unknown)?;
    let needs_its_page = !seen.gallery.is_embedded && seen.gallery.shown_count > 0;
    if needs_its_page {
        let profile = profile::choose(&context.profiles, input.profile_id)?;
        let (request, key) =
            (Request { link: link.clone(), choice: Some(seen.choice), limit: 1 }, seen.key);
        let reread = |visit| async move { reviews::flow::one_review(&visit, &request, &key).await };
        if let Some(review) = Visit::run(&context, &profile, reread).await? {
            (seen.gallery, seen.observed_at) = (review.gallery, reply::now());
        }
    } else {
        // A review that draws no thumbnail has no gallery.
        seen.gallery.is_embedded = true;
    }
    let output =
        Output::new(Purpose::Review, Some(&link), &seen.gallery, seen.observed_at, input.limit);
    report::judge_last_read(needs_its_page && !output.coverage.missing.is_empty());
    Ok(Output { review_id: Some(input.review_id.trim().to_owned()), ..output.remembered(&context) })
}

impl Output {
    fn remembered(self, context: &Context) -> Self {
        let gallery = self.media.iter().map(|item| &item.media);
        media::remember(context, gallery.chain(&self.cover_video));
        self
    }

    pub fn of_product(
        document: &Document<'_>,
        link: Option<&ProductLink>,
        limit: Option<usize>,
    ) -> Self {
        Self {
            cover_video: Gallery::cover_video(document).map(Media::in_gallery),
            ..Self::new(Purpose::Product, link, &Gallery::of_product(document), reply::now(), limit)
        }
    }

    fn new(
        media_purpose: Purpose,
        link: Option<&ProductLink>,
        gallery: &Gallery,
        observed_at: Timestamp,
        limit: Option<usize>,
    ) -> Self {
        let items = &gallery.items;
        let describe = |item: &GalleryItem| Item {
            media: Media { observed_at, ..Media::in_gallery(item.clone()) },
            media_purpose,
            page_url: link.cloned(),
            resolution: if gallery.is_embedded { "largest_observed" } else { "thumbnail" },
            observed_at,
            observed_source_urls: match item.kind {
                Kind::Video => vec![item.url.clone()],
                Kind::Image => Vec::new(),
            },
        };
        let media: Vec<_> = items.iter().take(limit.unwrap_or(MAX_LIMIT)).map(describe).collect();
        let warnings: Vec<_> = [
            (!gallery.is_embedded, "The page lists no gallery. Any thumbnails given are small and may not be all."),
            (items.len() < gallery.shown_count, "The page gives no address for some items, such as videos of which it draws only a cover."),
        ]
        .into_iter()
        .filter_map(|(applies, warning)| applies.then_some(warning))
        .collect();
        let missing = warnings.first().map(|_| "media".to_owned()).into_iter().collect();
        let expected_count = gallery.is_embedded.then_some(gallery.shown_count);
        let coverage = Coverage::new(media.len(), media.len() < items.len(), missing);
        Self {
            url: link.cloned(),
            review_id: None,
            media,
            cover_video: None,
            expected_count,
            clicks: Clicks::default(),
            coverage: Coverage { total_count: expected_count, ..coverage },
            warnings,
            observed_at,
        }
    }
}
