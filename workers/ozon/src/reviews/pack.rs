//! Landmarks of reviews, questions and galleries.

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

use crate::page::pack::Source;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feeds {
    pub max_pages: usize,
    pub max_clicks: usize,
    pub click_ms: u32,
    /// Parts of a next-page link that ask for a fragment, not a page.
    pub fragment_keys: Vec<String>,
    /// What marks the chosen one of several options, where the page says so outright.
    pub chosen: Selector,
    pub posts: Posts,
    pub reviews: Reviews,
    pub questions: Questions,
    pub gallery: GalleryItems,
}

/// What a drawn review, reply, question and answer have in common.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Posts {
    pub date: Pattern,
    pub control: Selector,
    /// The site's own words among the writer's.
    pub furniture: Pattern,
    pub seller_mark: Pattern,
}

/// Where one feed is, and how its drawn rows are known.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FeedPlace {
    /// Both follow the product's own address.
    pub page: String,
    pub on_card: String,
    pub widgets: Vec<String>,
    pub next_page: Vec<Source>,
    pub row_ids: Vec<String>,
    pub reply_ids: Vec<String>,
    pub empty: Pattern,
    pub total: Vec<Source>,
    /// For a feed whose pages can be asked for by number.
    pub page_key: Option<String>,
    /// Shows the feed, or more of it.
    pub open: Option<Control>,
    pub more: Control,
    pub more_replies: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reviews {
    pub place: FeedPlace,
    pub review_key: String,
    pub scope: ReviewScopes,
    pub sort: ReviewSorts,
    pub row: ReviewRow,
    pub state: ReviewState,
    pub split: RatingSplit,
}

/// How many reviews gave each number of stars.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RatingSplit {
    pub state: String,
    pub rows: String,
    pub label: String,
    pub stars: Pattern,
    pub count: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewScopes {
    pub key: String,
    pub within: Vec<String>,
    pub current: ReviewOption,
    pub all: ReviewOption,
    pub choose: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewSorts {
    pub key: String,
    pub useful: ReviewOption,
    pub new: ReviewOption,
    pub rating_asc: ReviewOption,
    pub rating_desc: ReviewOption,
    pub choose: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewOption {
    /// What asks for it in an address.
    pub value: Option<String>,
    pub label: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewRow {
    pub time_attribute: String,
    pub variant_link: Selector,
    pub pros: Pattern,
    pub cons: Pattern,
    pub comment: Pattern,
    pub purchased: Pattern,
    pub helpful: Pattern,
    pub unhelpful: Pattern,
    pub replies_count: Pattern,
    pub thumbnail: Selector,
    pub video_mark: Selector,
    pub unfold: Control,
    pub replies: Control,
}

/// JSON pointers.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewState {
    pub reviews: String,
    pub sku: String,
    pub total: String,
    pub line_total: String,
    pub products: String,
    pub variants: String,
    pub variant_name: String,
    pub variant_value: String,
    pub sorts: String,
    pub sort_label: String,
    pub sort_value: String,
    pub sort_is_chosen: String,
    pub id: String,
    pub time: String,
    pub author: Vec<String>,
    pub stars: String,
    pub text: String,
    pub pros: String,
    pub cons: String,
    pub aspects: String,
    pub aspect_name: String,
    pub aspect_value: String,
    pub photos: String,
    pub videos: String,
    pub helpful: String,
    pub unhelpful: String,
    pub replies_count: String,
    pub purchased: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Questions {
    pub place: FeedPlace,
    pub state: QuestionState,
}

/// JSON pointers. Of a list, the first that is present counts.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuestionState {
    pub questions: String,
    pub order: String,
    pub answers: String,
    pub answers_of: String,
    pub id: Vec<String>,
    pub author: Vec<String>,
    pub role: String,
    pub date: Vec<String>,
    pub text: String,
    pub html: String,
    pub is_best: Vec<String>,
    pub more_answers: Vec<String>,
    pub tabs_widget: String,
    pub tabs: String,
    pub tab_title: String,
    pub tab_count: String,
    pub tab_name: Pattern,
}

/// JSON pointers into one picture or video, in a product's gallery or a review's.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GalleryItems {
    pub url: Vec<String>,
    pub alt: String,
    pub width: String,
    pub height: String,
    pub cover_video: String,
    /// In a product's drawn gallery.
    pub thumbnail: Selector,
    pub video_mark: Selector,
}
