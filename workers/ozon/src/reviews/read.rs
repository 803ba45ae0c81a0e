//! Reading a feed from a page's embedded state and from its drawn rows, with its questions, answers
//! and replies.

mod review;
mod view;

use browser::{Node, Reversible};
use domain::text;
use itertools::Itertools;
use jiff::civil::Date;
use regex::regex;
use serde_json::Value;

pub use self::review::{Body, Review, Stars};
pub use self::view::{Choice, Refusal, Scope, Sort, View};
use super::pack::{FeedPlace, Posts};
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::{date, list_at, outwards, text_at, words};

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

impl<T> Listing<T> {
    /// `None` unless the page has the feed's state, entries, or word that there are none.
    fn if_known(self) -> Option<Self> {
        Some(self).filter(|it| it.is_embedded || !it.items.is_empty() || it.total == Some(0))
    }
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
    words::agreed(counts).map(|count| count as usize)
}

/// Whether the feed says that it is empty. Ask only of a page without entries, so that no buyer's words
/// can pass for the notice.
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

/// A question, an answer or a reply to a review: who wrote what, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    pub key: String,
    pub author: Option<String>,
    pub date_label: Option<String>,
    pub text: Option<String>,
    /// False only says that the page has no such mark.
    pub is_marked_seller: bool,
    pub is_best: bool,
}

impl Post {
    /// The post's date, only from a label that names its year.
    pub fn date(&self) -> Option<Date> {
        let label = self.date_label.as_deref()?;
        let year = label.rsplit(' ').next().filter(|year| year.len() == 4)?;
        date::parse(label, Date::new(year.parse().ok()?, 1, 1).ok()?)?.earliest
    }

    /// The replies or answers under a row. Each begins with its writer.
    fn replies(row: Row<'_>, place: &FeedPlace, pack: &Posts) -> Vec<Self> {
        let reply = |(key, node): (&str, Node<'_>)| {
            let (mut words, date_label, date_at) = words_of(node, place, pack);
            let heading = date_at.unwrap_or_default();
            let mark = words.iter().take(heading).position(|it| pack.seller_mark.matches_whole(it));
            // Alone before the date, the word is somebody's name.
            let mark = mark.filter(|at| *at > 0);
            if let Some(at) = mark {
                words.remove(at);
            }
            let mut words = words.into_iter();
            let author = if date_at == Some(0) { None } else { words.next() };
            let text = Some(words.join("\n")).filter(|text| !text.is_empty());
            let (key, is_marked_seller) = (key.to_owned(), mark.is_some());
            Self { key, author, date_label, text, is_marked_seller, is_best: false }
        };
        keyed(row.block, &place.reply_ids).map(reply).collect()
    }

    /// A question ends with its writer.
    fn question(row: Row<'_>, place: &FeedPlace, pack: &Posts) -> Self {
        let (mut words, date_label, _) = words_of(row.card, place, pack);
        let author = if words.len() > 1 { words.pop() } else { None };
        let text = Some(words.join("\n")).filter(|text| !text.is_empty());
        let key = row.key.to_owned();
        Self { key, author, date_label, text, is_marked_seller: false, is_best: false }
    }
}

/// The runs of a post that are not in a reply to it, each with its line breaks.
fn own_runs<'a>(post: Node<'a>, place: &FeedPlace) -> Vec<(Node<'a>, String)> {
    let replies: Vec<_> = keyed(post, &place.reply_ids).collect();
    let is_own = |holder: Node<'a>| !replies.iter().any(|(_, reply)| reply.contains(holder));
    let runs = post.text_runs().filter(|(holder, _)| is_own(*holder));
    runs.map(|(holder, run)| {
        let raw = holder.children().next().is_none().then(|| holder.raw_text());
        let whole = raw.filter(|raw| domain::text::clean(raw) == run);
        (holder, whole.map_or(run, |raw| prose(&raw)))
    })
    .collect()
}

fn is_in_control(holder: Node<'_>, post: Node<'_>, pack: &Posts) -> bool {
    holder.closest(&pack.control).is_some_and(|control| post.contains(control))
}

/// A bare number beside an icon counts votes, whatever element draws it.
fn is_vote(holder: Node<'_>, run: &str) -> bool {
    let mut blocks = outwards(holder).take_while(|it| it.text() == run);
    words::count(run).is_some() && blocks.any(|it| it.descendants().any(|it| it.tag() == "svg"))
}

/// What the writer's name and text are among; the date's label; and where among them it stood.
fn words_of(
    post: Node<'_>,
    place: &FeedPlace,
    pack: &Posts,
) -> (Vec<String>, Option<String>, Option<usize>) {
    let runs = own_runs(post, place).into_iter();
    let runs = runs.filter(|(it, run)| !is_in_control(*it, post, pack) && !is_vote(*it, run));
    let runs = runs.map(|(_, run)| run);
    let mut words: Vec<_> = runs.filter(|run| !pack.furniture.matches_whole(run)).collect();
    // An avatar without a picture is the name's first letter.
    if words.len() > 2 && words[0].chars().count() == 1 {
        words.remove(0);
    }
    let date_at = words.iter().position(|run| pack.date.matches_whole(run));
    let date_label = date_at.map(|at| words.remove(at));
    (words, date_label, date_at)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub post: Post,
    pub answers: Vec<Post>,
    pub has_more_answers: bool,
    /// Only of a drawn row.
    pub raw_text: Option<String>,
}

impl Entry for Question {
    fn place(pack: &Pack) -> &FeedPlace {
        &pack.feeds.questions.place
    }

    fn key(&self) -> &str {
        &self.post.key
    }

    fn listing(document: &Document<'_>) -> Option<Listing<Self>> {
        let (pack, place) = (document.pack, Self::place(document.pack));
        let has_list =
            |state: &Value| state.pointer(&pack.feeds.questions.state.questions).is_some();
        let states: Vec<_> =
            place.widgets.iter().flat_map(|name| document.states(name)).filter(has_list).collect();
        let mut items: Vec<_> = states.iter().flat_map(|state| embedded(state, pack)).collect();
        for row in rows(document, place) {
            let answers = Post::replies(row, place, &pack.feeds.posts);
            let has_more_answers = place.more_replies.find(row.card).is_some();
            let raw_text = Some(words::quote(row.card));
            if let Some(known) = items.iter_mut().find(|item| item.key() == row.key) {
                known.add_answers(answers, has_more_answers);
                known.raw_text = raw_text;
            } else {
                let post = Post::question(row, place, &pack.feeds.posts);
                items.push(Self { post, answers, has_more_answers, raw_text });
            }
        }
        let is_none = items.is_empty() && says_empty(document, place);
        let total = if is_none { Some(0) } else { total(document, place, tab_count(document)) };
        Listing { items, is_embedded: !states.is_empty(), total, view: None }.if_known()
    }

    fn fold<'a>(&self, document: &Document<'a>) -> Option<Reversible<'a>> {
        let place = Self::place(document.pack);
        let row = self.has_more_answers.then(|| row(document, place, self.key()))??;
        place.more_replies.find(row.card)
    }

    fn shows_more_than(&self, before: &Self) -> bool {
        self.answers.len() > before.answers.len()
    }
}

impl Question {
    /// The state is believed until the page draws answers that it lacks.
    fn add_answers(&mut self, mut drawn: Vec<Post>, offers_more: bool) {
        for known in &mut self.answers {
            known.is_marked_seller |=
                drawn.iter().any(|it| it.key == known.key && it.is_marked_seller);
        }
        drawn.retain(|answer| self.answers.iter().all(|known| known.key != answer.key));
        self.has_more_answers = offers_more || (self.has_more_answers && drawn.is_empty());
        self.answers.append(&mut drawn);
    }
}

fn embedded(state: &Value, pack: &Pack) -> Vec<Question> {
    let at = &pack.feeds.questions.state;
    let entry = |table: &str, id: &Value| state.pointer(table)?.get(text_at(id, "")?);
    let joined = list_at(state, &at.order).iter().filter_map(|id| entry(&at.questions, id));
    let read = |question: &Value| {
        let post = stated_post(question, pack)?;
        let ids = entry(&at.answers_of, &post.key.as_str().into()).and_then(Value::as_array);
        let joined = ids.into_iter().flatten().filter_map(|id| entry(&at.answers, id));
        let answers = joined.chain(list_at(question, &at.answers));
        let is_offered = |more: &Value| !more.is_null() && *more != "";
        let has_more_answers =
            at.more_answers.iter().filter_map(|at| question.pointer(at)).any(is_offered);
        let answers = answers.filter_map(|answer| stated_post(answer, pack)).collect();
        Some(Question { post, answers, has_more_answers, raw_text: None })
    };
    joined.chain(list_at(state, &at.questions)).filter_map(read).collect()
}

fn stated_post(value: &Value, pack: &Pack) -> Option<Post> {
    let at = &pack.feeds.questions.state;
    let first = |pointers: &[String]| {
        pointers.iter().filter_map(|at| text_at(value, at)).find(|text| !text.is_empty())
    };
    let html = || value.pointer(&at.html)?.as_str().map(without_tags);
    Some(Post {
        key: first(&at.id)?,
        author: first(&at.author),
        date_label: first(&at.date),
        text: prose_at(value, &at.text).or_else(html),
        is_marked_seller: text_at(value, &at.role)
            .is_some_and(|role| pack.feeds.posts.seller_mark.matches_whole(&role)),
        is_best: first(&at.is_best).is_some_and(|flag| flag == "true"),
    })
}

fn without_tags(html: &str) -> String {
    let tags = regex!("(?i)(<br ?/?>|</p>)|</?[a-z][^<>]*>");
    let text = tags.replace_all(html, |tag: &regex::Captures<'_>| tag.get(1).map_or("", |_| "\n"));
    prose(&words::unescape(&text))
}

fn tab_count(document: &Document<'_>) -> Option<String> {
    let at = &document.pack.feeds.questions.state;
    let state = document.state(&at.tabs_widget)?;
    let is_ours =
        |tab: &&Value| text_at(tab, &at.tab_title).is_some_and(|it| at.tab_name.matches_whole(&it));
    text_at(list_at(&state, &at.tabs).iter().find(is_ours)?, &at.tab_count)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_date_without_its_year_is_not_guessed() {
        let date = |label: &str| {
            let post = Post {
                key: String::new(),
                author: None,
                date_label: Some(label.into()),
                text: None,
                is_marked_seller: false,
                is_best: false,
            };
            post.date().map(|date| date.to_string())
        };
        assert_eq!(date("изменен 7 апреля 2026").as_deref(), Some("2026-04-07"));
        assert_eq!(["7 июня", "сегодня", "31 февраля 2026"].map(date), [None, None, None]);
    }

    #[test]
    fn markup_goes_and_the_writers_signs_stay() {
        let html = "<b>Да</b>, если t < 90 и > 5<br/>См. &lt;b&gt;";
        assert_eq!(without_tags(html), "Да, если t < 90 и > 5\nСм. <b>");
    }
}
