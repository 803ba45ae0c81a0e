//! Questions and their answers.

use std::sync::LazyLock;

use browser::Reversible;
use regex::Regex;
use serde_json::Value;

use super::{Entry, Listing, Post, prose, prose_at, row, rows, says_empty, total};
use crate::pack::{FeedPlace, Pack};
use crate::read::document::{list_at, text_at};
use crate::read::{Document, words};

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)(<br ?/?>|</p>)|</?[a-z][^<>]*>").expect("the pattern is valid")
});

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
        let is_embedded = !states.is_empty();
        (is_embedded || !items.is_empty() || total == Some(0)).then_some(Listing {
            items,
            is_embedded,
            total,
            view: None,
        })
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
        let post = post(question, pack)?;
        let ids = entry(&at.answers_of, &post.key.as_str().into()).and_then(Value::as_array);
        let joined = ids.into_iter().flatten().filter_map(|id| entry(&at.answers, id));
        let answers = joined.chain(list_at(question, &at.answers));
        let is_offered = |more: &Value| !more.is_null() && *more != "";
        Some(Question {
            answers: answers.filter_map(|answer| self::post(answer, pack)).collect(),
            has_more_answers: at
                .more_answers
                .iter()
                .any(|more| question.pointer(more).is_some_and(is_offered)),
            post,
            raw_text: None,
        })
    };
    joined.chain(list_at(state, &at.questions)).filter_map(read).collect()
}

fn post(value: &Value, pack: &Pack) -> Option<Post> {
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
    let text = TAG.replace_all(html, |tag: &regex::Captures<'_>| tag.get(1).map_or("", |_| "\n"));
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
    fn markup_goes_and_the_writers_signs_stay() {
        let html = "<b>Да</b>, если t < 90 и > 5<br/>См. &lt;b&gt;";
        assert_eq!(without_tags(html), "Да, если t < 90 и > 5\nСм. <b>");
    }
}
