//! One review as it is drawn. Nothing in it has a name, so its parts are known by their order.

use browser::{Node, Pattern};

use super::post::{is_in_control, is_vote, own_runs};
use super::review::day_of;
use super::{Post, Review, Row, Stars};
use crate::pack::Pack;
use crate::read::gallery::Gallery;
use crate::read::{linked_sku, words};

pub(super) fn read(row: Row<'_>, pack: &Pack) -> Review {
    let (posts, place, marks) =
        (&pack.feeds.posts, &pack.feeds.reviews.place, &pack.feeds.reviews.row);
    let card = row.card;
    let (controls, runs): (Vec<_>, Vec<_>) = own_runs(card, place)
        .into_iter()
        .partition(|(it, run)| is_in_control(*it, card, posts) || is_vote(*it, run));
    let count = |pattern: &Pattern| {
        controls.iter().find_map(|(_, run)| words::count(words::first_group(pattern, run)?))
    };
    let date_at = runs.iter().position(|(_, run)| posts.date.matches_whole(run));
    // Before the name can stand its first letter, as an avatar.
    let author = date_at.and_then(|at| {
        let names = || runs[..at].iter().map(|(_, run)| run);
        names().find(|run| run.chars().count() > 1).or(names().next_back()).cloned()
    });
    let body = date_at.map(|at| Body::read(&runs[at + 1..], pack));
    let is_text_whole = body.is_some() && marks.unfold.find(card).is_none();
    let Body { text, pros, cons, aspects } = body.unwrap_or_default();
    let link = card.visible(&marks.variant_link).next();
    let replies = Post::replies(row, place, posts);
    // Replies that are already drawn have no button to count them.
    let drawn = u32::try_from(replies.len()).unwrap_or(u32::MAX);
    Review {
        key: row.key.to_owned(),
        author,
        date: card.attr(&marks.time_attribute).and_then(day_of),
        date_label: date_at.map(|at| runs[at].1.clone()),
        stars: Stars { embedded: None, drawn: stars(card) },
        sku: link.and_then(linked_sku),
        variant: link.map(Node::text).filter(|variant| !variant.is_empty()),
        aspects,
        text: date_at.map(|_| text.join("\n")),
        pros: pros.join("\n"),
        cons: cons.join("\n"),
        is_text_whole,
        gallery: Gallery::drawn(card.visible(&marks.thumbnail), &marks.video_mark),
        replies,
        replies_count: count(&marks.replies_count).unwrap_or_default().max(drawn),
        helpful_count: count(&marks.helpful),
        unhelpful_count: count(&marks.unhelpful),
        has_purchase_badge: runs.iter().any(|(_, run)| marks.purchased.matches_whole(run)),
        raw_text: Some(words::quote(card)),
    }
}

#[derive(Default)]
struct Body {
    text: Vec<String>,
    pros: Vec<String>,
    cons: Vec<String>,
    aspects: Vec<String>,
}

impl Body {
    fn read(runs: &[(Node<'_>, String)], pack: &Pack) -> Self {
        let marks = &pack.feeds.reviews.row;
        let Self { mut text, mut pros, mut cons, mut aspects } = Self::default();
        let (mut part, mut aspect) = (&mut text, None::<Node<'_>>);
        for (holder, run) in runs {
            if marks.pros.matches_whole(run) {
                part = &mut pros;
            } else if marks.cons.matches_whole(run) {
                part = &mut cons;
            } else if marks.comment.matches_whole(run) {
                part = &mut text;
            } else if let Some(value) = aspect_value(*holder, run) {
                aspects.push(format!("{run} {value}"));
                aspect = Some(*holder);
            } else if !aspect.is_some_and(|aspect| aspect.contains(*holder))
                && !pack.feeds.posts.furniture.matches_whole(run)
                && !marks.purchased.matches_whole(run)
            {
                part.push(run.clone());
            }
        }
        Self { text, pros, cons, aspects }
    }
}

/// An answer to one of the site's questions lies inside the element that asks it.
fn aspect_value(holder: Node<'_>, run: &str) -> Option<String> {
    let value = holder.children().next().filter(|_| run.ends_with(':'))?.text();
    (!value.is_empty()).then_some(value)
}

/// All five icons are always there. The filled ones come first, and are gold where the rest are grey.
fn stars(card: Node<'_>) -> Option<u8> {
    let five = card.descendants().find_map(|node| {
        let icons: Vec<_> = node.children().filter(|child| child.tag() == "svg").collect();
        (icons.len() == 5).then_some(icons)
    })?;
    count_filled(&five.into_iter().map(Node::icon_colour).collect::<Option<Vec<_>>>()?)
}

fn count_filled(colours: &[[u8; 3]]) -> Option<u8> {
    let is_gold = |&[red, _, blue]: &[u8; 3]| red.saturating_sub(blue) > 100;
    let filled = colours.iter().take_while(|colour| is_gold(colour)).count();
    u8::try_from(filled).ok().filter(|_| filled > 0 && !colours[filled..].iter().any(is_gold))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn icons_that_make_no_sense_give_no_stars() {
        let (gold, grey) = ([255, 168, 0], [0, 26, 52]);
        assert_eq!(count_filled(&[gold, gold, grey, grey, grey]), Some(2));
        assert_eq!(count_filled(&[gold, grey, gold, grey, grey]), None);
        assert_eq!(count_filled(&[grey; 5]), None);
    }
}
