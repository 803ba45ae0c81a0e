//! Reading reviews and questions: from a page's embedded state, and from its drawn rows.

mod drawn_review;
mod post;
mod question;
mod review;
mod view;

use browser::{Node, Reversible};
use domain::text;
use serde_json::Value;

pub use self::post::Post;
pub use self::question::Question;
pub use self::review::{Review, Stars};
pub use self::view::{Choice, Refusal, Scope, Sort, View};
use super::{Document, Gaps, words};
use crate::pack::{FeedPlace, Pack};

/// A review or a question.
pub trait Entry: Send + Sync + Sized {
    fn place(pack: &Pack) -> &FeedPlace;

    /// The site's own id.
    fn key(&self) -> &str;

    /// `None` while the page shows neither entries nor that there are none.
    fn listing(document: &Document<'_>) -> Option<Listing<Self>>;

    /// The control that shows more of this entry's text or replies.
    fn fold<'a>(&self, document: &Document<'a>) -> Option<Reversible<'a>>;

    /// Whether pressing that control has had its effect.
    fn shows_more_than(&self, before: &Self) -> bool;
}

/// What one page shows of a feed.
pub struct Listing<T> {
    pub items: Vec<T>,
    /// Whether the page has the feed's state. That dates from the load, so no click changes it.
    pub is_embedded: bool,
    pub total: Option<usize>,
    /// For reviews: their scope and order.
    pub view: Option<View>,
}

/// A drawn entry, with the block that also holds its replies.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    key: &'a str,
    pub card: Node<'a>,
    block: Node<'a>,
}

pub fn rows<'a>(document: &Document<'a>, place: &FeedPlace) -> Vec<Row<'a>> {
    let mut rows: Vec<Row<'a>> = Vec::new();
    for widget in document.widgets_among(&place.widgets) {
        let cards: Vec<_> = keyed(widget, &place.row_ids).collect();
        for &(key, card) in &cards {
            let others: Vec<_> =
                cards.iter().filter(|(other, _)| *other != key).map(|(_, card)| *card).collect();
            if rows.iter().all(|row| row.key != key) {
                rows.push(Row { key, card, block: words::row_of(card, widget, &others) });
            }
        }
    }
    rows
}

fn row<'a>(document: &Document<'a>, place: &FeedPlace, key: &str) -> Option<Row<'a>> {
    rows(document, place).into_iter().find(|row| row.key == key)
}

/// The drawn nodes that have one of these attributes, each with its value.
fn keyed<'a>(scope: Node<'a>, attributes: &[String]) -> impl Iterator<Item = (&'a str, Node<'a>)> {
    scope.descendants().filter(|node| node.is_visible()).filter_map(|node| {
        let key = attributes.iter().find_map(|name| node.attr(name))?;
        (!key.is_empty()).then_some((key, node))
    })
}

/// The count of the whole feed, on which the page's sources agree.
fn total(document: &Document<'_>, place: &FeedPlace, more: Option<String>) -> Option<usize> {
    let counts = document.readings(&place.total).chain(more).filter_map(|it| words::count(&it));
    Gaps::default().agreed_if_any("totalCount", counts).map(|count| count as usize)
}

/// Only for a page without entries, so that no buyer's words can pass for the notice.
fn says_empty(document: &Document<'_>, place: &FeedPlace) -> bool {
    let error = document.widgets(&document.pack.page.error_widget);
    error.chain(document.widgets_among(&place.widgets)).any(|it| place.empty.is_match(&it.text()))
}

/// A writer's text, with its line breaks.
fn prose(raw: &str) -> String {
    text::clean_lines(raw).join("\n")
}

fn prose_at(value: &Value, pointer: &str) -> Option<String> {
    Some(prose(&words::unescape(value.pointer(pointer)?.as_str()?)))
}
