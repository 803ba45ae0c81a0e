//! What the replies of `ozon_reviews` and `ozon_questions` share: cursors, coverage and posts.

use std::time::Duration;

use domain::{Coverage, ProfileId, Result, Timestamp};
use platform::stored::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Cursors, Memo, Memos};

use crate::account::profile;
use crate::codes::INVALID_CURSOR;
use crate::link::{ProductLink, Sku};
use crate::page::{Gaps, Visit, reply};
use crate::reviews::flow::{self, Batch, End, Place, Request};
use crate::reviews::read::{Choice, Entry, Post};

pub const DEFAULT_LIMIT: usize = 15;

/// What a cursor names. It lists the entries that were given, so it is too large to travel.
#[derive(Serialize, Deserialize)]
struct Bookmark {
    sku: String,
    /// Only reviews have one.
    choice: Option<Choice>,
    place: Place,
}

impl Stored for Bookmark {}

impl Memo for Bookmark {
    const FOLDER: &'static str = "ozon-feed-cursors";
    const KEEP: Duration = Duration::from_hours(7 * 24);
    const MAX_COUNT: usize = 500;
}

/// The entries after the cursor, and the cursor for the rest.
pub async fn read<T: Entry + 'static>(
    context: &Context,
    tool: &str,
    profile: Option<ProfileId>,
    request: Request,
    cursor: Option<&str>,
) -> Result<(Batch<T>, Option<String>)> {
    let cursors = Cursors::<String>::of(&context.home, tool)?;
    let bookmarks = Memos::<Bookmark>::of(&context.home);
    let (sku, choice) = (request.link.sku().to_string(), request.choice);
    let from = match cursor.filter(|cursor| !cursor.trim().is_empty()) {
        Some(cursor) => {
            let bookmark = cursors.open(cursor).map_or(Ok(None), |key| bookmarks.get(&key))?;
            Some(place_of(bookmark, &sku, choice)?)
        }
        None => None,
    };
    let profile = profile::choose(&context.profiles, profile)?;
    let work = |visit| async move { flow::read::<T>(&visit, &request, from).await };
    let (batch, place) = Visit::run(context, &profile, work).await?;
    let next = (batch.end == End::More)
        .then(|| cursors.seal(&bookmarks.issue(Bookmark { sku, choice, place })?));
    Ok((batch, next.transpose()?))
}

fn place_of(bookmark: Option<Bookmark>, sku: &str, choice: Option<Choice>) -> Result<Place> {
    let problem = match bookmark {
        None => "is unknown, from another tool or over a week old",
        Some(it) if it.sku != sku => "is for another product",
        Some(it) if it.choice != choice => "is for another sort or scope",
        Some(it) => return Ok(it.place),
    };
    Err(INVALID_CURSOR.because(format!(
        "This cursor {problem}. Repeat the call that gave it with only the cursor added, or start \
         again without one."
    )))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<Item> {
    url: Option<ProductLink>,
    sku: Option<Sku>,
    pub items: Vec<Item>,
    next_cursor: Option<String>,
    pagination_stalled: bool,
    pub coverage: FeedCoverage,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

/// `complete` is about the end of the whole list.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FeedCoverage {
    #[serde(flatten)]
    pub list: Coverage,
    /// Whether these items lack nothing.
    page_complete: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<&'static str>,
}

impl<Item> Page<Item> {
    pub fn new<T>(
        product: Option<&ProductLink>,
        batch: &Batch<T>,
        next_cursor: Option<String>,
        mut describe: impl FnMut(&T, &mut Gaps) -> Item,
    ) -> Self {
        let mut gaps = Gaps::default();
        let items: Vec<_> = batch.items.iter().map(|item| describe(item, &mut gaps)).collect();
        gaps.miss_if("items", matches!(batch.end, End::Refused(_) | End::Unreadable));
        let page_complete = gaps.missing.is_empty();
        let pagination_stalled = matches!(batch.end, End::Stalled);
        gaps.miss_if("remainingItems", pagination_stalled);
        let total_count = gaps.expect("totalCount", batch.total);
        let product = gaps.expect("sku", product);
        let has_more = matches!(batch.end, End::More | End::Stalled);
        let list = Coverage { total_count, ..gaps.coverage(items.len(), has_more) };
        Self {
            url: product.cloned(),
            sku: product.map(|link| link.sku().clone()),
            items,
            next_cursor,
            pagination_stalled,
            coverage: FeedCoverage { list, page_complete, conflicts: gaps.conflicts },
            observed_at: reply::now(),
        }
    }

    /// Notes a missing value outside the items.
    pub fn miss(&mut self, field: &str) {
        self.coverage.list.missing.push(field.to_owned());
        self.coverage.list.complete = false;
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PostOutput {
    id: String,
    author: Option<String>,
    date: Option<String>,
    /// Where the page names no year.
    #[serde(skip_serializing_if = "Option::is_none")]
    date_label: Option<String>,
    /// Given only where the page says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    is_seller: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    is_best: Option<bool>,
    text: Option<String>,
}

impl PostOutput {
    pub fn all(
        kind: &str,
        posts: &[Post],
        fields: [&'static str; 3],
        gaps: &mut Gaps,
    ) -> Vec<Self> {
        posts.iter().map(|post| Self::new(kind, post, fields, gaps)).collect()
    }

    /// `fields` are the names in `coverage.missing` of the author, the date and the text.
    pub fn new(kind: &str, post: &Post, fields: [&'static str; 3], gaps: &mut Gaps) -> Self {
        let [author, date, text] = fields;
        let day = post.date();
        Self {
            id: reply::stable_id(kind, &post.key, 20),
            author: gaps.expect(author, post.author.clone()),
            date: gaps.expect(date, day.map(|day| day.to_string())),
            date_label: post.date_label.clone().filter(|_| day.is_none()),
            is_seller: post.is_marked_seller.then_some(true),
            is_best: post.is_best.then_some(true),
            text: gaps.expect(text, post.text.clone()),
        }
    }
}
