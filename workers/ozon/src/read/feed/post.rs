//! A question, an answer or a reply to a review: who wrote what, and when.

use browser::Node;
use jiff::civil::Date;

use super::{Row, keyed, prose};
use crate::pack::{FeedPlace, Posts};
use crate::read::{date, words};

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
    /// Only from a label that names its year.
    pub fn date(&self) -> Option<Date> {
        let label = self.date_label.as_deref()?;
        let year = label.rsplit(' ').next().filter(|year| year.len() == 4)?;
        date::parse(label, Date::new(year.parse().ok()?, 1, 1).ok()?)?.earliest
    }

    /// The replies or answers under a row. Each begins with its writer.
    pub(super) fn replies(row: Row<'_>, place: &FeedPlace, pack: &Posts) -> Vec<Self> {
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
            let text = Some(words.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty());
            let (key, is_marked_seller) = (key.to_owned(), mark.is_some());
            Self { key, author, date_label, text, is_marked_seller, is_best: false }
        };
        keyed(row.block, &place.reply_ids).map(reply).collect()
    }

    /// A question ends with its writer.
    pub(super) fn question(row: Row<'_>, place: &FeedPlace, pack: &Posts) -> Self {
        let (mut words, date_label, _) = words_of(row.card, place, pack);
        let author = if words.len() > 1 { words.pop() } else { None };
        let text = Some(words.join("\n")).filter(|text| !text.is_empty());
        let key = row.key.to_owned();
        Self { key, author, date_label, text, is_marked_seller: false, is_best: false }
    }
}

/// The runs of a post that are not in a reply to it, each with its line breaks.
pub(super) fn own_runs<'a>(post: Node<'a>, place: &FeedPlace) -> Vec<(Node<'a>, String)> {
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

pub(super) fn is_in_control(holder: Node<'_>, post: Node<'_>, pack: &Posts) -> bool {
    holder.closest(&pack.control).is_some_and(|control| post.contains(control))
}

/// A bare number beside an icon counts votes, whatever element draws it.
pub(super) fn is_vote(holder: Node<'_>, run: &str) -> bool {
    let mut blocks =
        std::iter::once(holder).chain(holder.ancestors()).take_while(|it| it.text() == run);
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
}
