//! Counts, ratings and names as Ozon writes them.

use browser::{Node, Pattern};
use derive_more::Into;
use domain::text;
use itertools::Itertools;
use regex::{Captures, regex};
use schemars::JsonSchema;
use serde::Serialize;

use super::price;

/// One to five stars, in tenths, which is as fine as a page shows it.
#[derive(Clone, Copy, Debug, Into, PartialEq, Serialize, JsonSchema)]
pub struct Rating(f64);

impl Rating {
    /// `4.8`, `4,8` or `5`. A state's `0` for "no reviews yet" is no rating.
    pub fn parse(text: &str) -> Option<Self> {
        let stars: f64 = text.replace(',', ".").parse().ok()?;
        let tenths = (10..=50_u8).map(f64::from).find(|it| (stars * 10.0 - it).abs() <= 0.5)?;
        Some(Self(tenths / 10.0))
    }

    /// A rating as a page draws one: always with its tenths.
    pub fn drawn(text: &str) -> Option<Self> {
        Self::parse(text).filter(|_| matches!(text.as_bytes(), [_, b'.' | b',', _]))
    }
}

/// A title or a name. Two are the same when their letters and digits are.
#[derive(Clone, Debug)]
pub struct Name(pub String);

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        letters(&self.0) == letters(&other.0)
    }
}

/// The text's letters and digits.
pub fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

/// `16 970` or `16970`.
pub fn count(text: &str) -> Option<u32> {
    text.replace(' ', "").parse().ok()
}

/// The count in the pattern's first group.
pub fn count_in(pattern: &Pattern, text: &str) -> Option<u32> {
    count(first_group(pattern, text)?)
}

/// These words, if the text begins with them.
pub fn opening<'t>(words: &Pattern, text: &'t str) -> Option<&'t str> {
    words.find(text).filter(|found| found.start() == 0).map(|found| found.as_str())
}

/// Whether the text begins with these words.
pub fn opens(words: &Pattern, text: &str) -> bool {
    opening(words, text).is_some()
}

pub fn first_group<'t>(pattern: &Pattern, text: &'t str) -> Option<&'t str> {
    Some(pattern.captures(text)?.get(1)?.as_str().trim())
}

/// A node's visible runs of text. Unlike its lines, they do not depend on the page's styles.
///
/// A text that is only cut into pieces is one run, held by the element around the pieces.
pub fn runs(node: Node<'_>) -> Vec<(Node<'_>, String)> {
    let mut runs: Vec<(Node<'_>, String)> = Vec::new();
    let mut mended = None;
    for (holder, text) in node.text_runs() {
        if mended.is_some_and(|around: Node<'_>| around.contains(holder)) {
            continue;
        }
        let around = holder.parent().filter(|it| node.contains(*it) && is_piece(holder));
        let whole = around.and_then(|around| Some((around, uncut(around)?)));
        mended = whole.as_ref().map(|(around, _)| *around);
        let (holder, text) = whole.unwrap_or((holder, text));
        match runs.last_mut() {
            Some((_, amount)) if text == "₽" => amount.push_str(" ₽"),
            _ => runs.push((holder, text)),
        }
    }
    runs
}

/// A `span` of text that is no different from the text around it.
fn is_piece(node: Node<'_>) -> bool {
    node.tag() == "span"
        && node.is_visible()
        && ["class", "style", "id", "role"].iter().all(|name| node.attr(name).is_none())
        && node.children().next().is_none()
}

/// The text of an element that holds nothing but pieces of one text.
fn uncut(around: Node<'_>) -> Option<String> {
    if !around.children().all(is_piece) || around.text_runs().any(|(it, _)| it == around) {
        return None;
    }
    let pieces: Vec<_> = around.text_runs().map(|(_, piece)| piece).collect();
    let whole = text::clean(&around.raw_text());
    // Outside a `span`, a price or a rating that stands beside other words is a text of its own.
    let is_figure =
        |piece: &String| price::parse(piece).is_some() || Rating::drawn(piece).is_some();
    let is_sentence = whole == pieces.join(" ") && !pieces.iter().any(is_figure);
    let is_glued_apart = pieces.windows(2).any(|pair| {
        let is_new_word =
            pair[0].ends_with(char::is_lowercase) && pair[1].starts_with(char::is_uppercase);
        (is_new_word || pair[0].ends_with('₽')) && whole.contains(&pair.concat())
    });
    let is_one_text = if around.tag() == "span" { !is_glued_apart } else { is_sentence };
    (pieces.len() > 1 && (is_one_text || price::parse(&whole).is_some())).then_some(whole)
}

/// The separate things that one run says: «4.8 • 491 отзыв» and «4.8 491 отзыв» have two.
pub fn parts(run: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in run.split(['•', '·']).map(str::trim).filter(|part| !part.is_empty()) {
        let is_score = |(rating, count): &(&str, &str)| {
            Rating::drawn(rating).is_some() && count.starts_with(|c: char| c.is_ascii_digit())
        };
        match part.split_once(' ').filter(is_score) {
            Some((rating, count)) => parts.extend([rating, count]),
            None => parts.push(part),
        }
    }
    parts
}

/// All that a block shows, on one line, with its runs kept apart.
pub fn quote(node: Node<'_>) -> String {
    runs(node).into_iter().map(|(_, run)| run).join(" · ")
}

/// The largest block around `node`, inside `scope`, that holds none of `others`: its row in a list.
pub fn row_of<'a>(node: Node<'a>, scope: Node<'a>, others: &[Node<'a>]) -> Node<'a> {
    let is_own =
        |block: &Node<'a>| *block != scope && !others.iter().any(|other| block.contains(*other));
    node.ancestors().take_while(is_own).last().unwrap_or(node)
}

/// The row of one of `peers`, which holds none of the rest.
pub fn row_among<'a>(node: Node<'a>, scope: Node<'a>, peers: &[Node<'a>]) -> Node<'a> {
    row_of(node, scope, &peers.iter().copied().filter(|peer| *peer != node).collect_vec())
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    items.into_iter().exactly_one().ok()
}

/// The first item, if all are equal.
pub fn agreed<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    items.into_iter().all_equal_value().ok()
}

/// Joins runs of text into prose.
pub fn join(runs: impl IntoIterator<Item = String>) -> String {
    runs.into_iter().fold(String::new(), |mut prose, run| {
        if !prose.is_empty() && !run.starts_with([',', '.', ':', ';', '!', '?', ')']) {
            prose.push(' ');
        }
        prose + &run
    })
}

/// Embedded states hold text with the few HTML escapes that Ozon's templates make.
pub fn unescape(text: &str) -> String {
    let character = |entity: &Captures<'_>| {
        let number = |group, radix| u32::from_str_radix(entity.get(group)?.as_str(), radix).ok();
        match entity.get(3).map(|name| name.as_str()) {
            Some("amp") => '&',
            Some("apos") => '\'',
            Some("gt") => '>',
            Some("lt") => '<',
            Some("quot") => '"',
            _ => number(1, 10).or(number(2, 16)).and_then(char::from_u32).unwrap_or(' '),
        }
        .to_string()
    };
    let entity = regex!("&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|(amp|apos|gt|lt|nbsp|quot));");
    entity.replace_all(text, character).into_owned()
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_rating_lies_between_one_and_five() {
        let stars = |text| Rating::parse(text).map(f64::from);
        assert_eq!(["4,7", "5", "4.87"].map(stars), [Some(4.7), Some(5.0), Some(4.9)]);
        assert_eq!(["0", "36.9", "NaN", ""].map(stars), [None; 4]);
    }

    #[test]
    fn escapes_are_undone_once() {
        assert_eq!(unescape("&#34;S&#x2F;O&quot; H&M &amp;lt;"), "\"S/O\" H&M &lt;");
    }
}
