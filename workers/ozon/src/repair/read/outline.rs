//! All that a model or an agent sees of a page: some of its visible text, as a tree with refs.
//!
//! It holds no markup, attribute, address or form field, and nothing that is about the owner. Nobody can
//! list all that is private in a cart, a checkout or an order, so there it shows only the words and
//! numbers that are known to be harmless.

use std::collections::BTreeSet;
use std::fmt::Write;

use browser::{Node, Pattern};
use domain::text;
use itertools::Itertools;

use super::{Choice, Field, Question};
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::layout::{self, Run};
use crate::page::read::{inwards, outwards};
use crate::repair::pack::Repair;

const MAX_TEXT_BYTES: usize = 240;
const RUNS_TO_ADDRESS: usize = 4;
const MAX_NAME_BYTES: usize = 60;
/// Between the steps of a place.
const INSIDE: &str = " > ";
/// The runs on each side of a claim that can explain it.
const NEARBY_RUNS: usize = 3;
/// One row's place serves the others.
const ROWS_SHOWN: usize = 3;
const WITHHELD: &str = "…";

pub struct Outline<'a> {
    pub(super) runs: Vec<Run<'a>>,
    pub(super) pack: &'a Pack,
    root: Node<'a>,
    private_blocks: Vec<Node<'a>>,
    /// The runs that a model may see, in order.
    pub(super) shown: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// An outline that shows nothing yet.
    pub(super) fn new(document: &Document<'a>) -> Self {
        let (pack, root, runs) = (document.pack, document.snapshot.root(), Run::all_in(document));
        let mut private_blocks = layout::private_blocks(document);
        // The delivery block names the owner's address.
        for at in runs.iter().positions(|it| pack.product.delivery.title.matches_whole(&it.text)) {
            let end = layout::reach(&runs, at, |other| other > at).end.max(at + RUNS_TO_ADDRESS);
            private_blocks.extend(runs.iter().take(end).skip(at).map(|run| run.node));
        }
        Self { runs, pack, root, private_blocks, shown: Vec::new() }
    }

    pub(super) fn is_in_private_block(&self, run: usize) -> bool {
        self.private_blocks.iter().any(|block| block.contains(self.runs[run].node))
    }

    pub(super) fn show(&mut self, runs: impl IntoIterator<Item = usize>) {
        let runs: BTreeSet<_> = runs.into_iter().filter(|run| *run < self.runs.len()).collect();
        self.shown = runs.into_iter().filter(|run| !self.is_in_private_block(*run)).collect();
    }

    /// See [`path`].
    pub fn place(&self, run: usize) -> String {
        path(self.runs[run].node, self.pack)
    }

    /// Whether the page has text at the place, or has lost even the block that it starts from.
    /// Otherwise this product only lacks that part, as one with a single price lacks a second.
    pub fn contradicts(&self, place: &str) -> bool {
        let start = place.split(INSIDE).next().unwrap_or_default();
        !inwards(self.root).any(|node| step(node, self.pack) == start)
            || self.shown.iter().any(|run| self.place(*run) == place)
    }

    /// A line for each of `shown`, indented by the blocks that group runs.
    pub(super) fn lines(&self, shown: &[usize], quote: impl Fn(usize) -> String) -> Vec<String> {
        let fork = |pair: &[usize]| {
            outwards(self.runs[pair[0]].node).find(|block| block.contains(self.runs[pair[1]].node))
        };
        let forks: Vec<_> = shown.windows(2).filter_map(fork).collect();
        let mut open = Vec::new();
        let line = |&index: &usize| {
            let run = &self.runs[index];
            let mut groups: Vec<_> = outwards(run.node).filter(|it| forks.contains(it)).collect();
            groups.reverse();
            let mut lines = String::new();
            for depth in groups.iter().zip(&open).take_while(|(a, b)| a == b).count()..groups.len()
            {
                let _ = writeln!(lines, "{:depth$}- group:", "");
            }
            let (depth, role, text) = (groups.len(), self.role(run), quote(index));
            let _ = writeln!(lines, "{:depth$}- e{index} {role} {text}", "");
            open = groups;
            lines
        };
        shown.iter().map(line).collect()
    }

    fn role(&self, run: &Run<'_>) -> &'static str {
        let marks = &self.pack.repair;
        let is_in = |selector| run.node.closest(selector).is_some();
        if is_in(&marks.struck) {
            "struck"
        } else if is_in(&marks.heading) {
            "heading"
        } else if run.link().is_some() {
            "product-link"
        } else if is_in(&marks.control) {
            "control"
        } else {
            "text"
        }
    }

    /// The text of a run on a page that anyone can open.
    pub(super) fn quote(&self, run: usize) -> String {
        let text = &self.runs[run].text;
        if self.pack.repair.private_text.is_match(text) {
            return "(withheld)".to_owned();
        }
        quoted(text)
    }
}

/// Quoted and without angle brackets, so that it can pass for no line, tag or control token.
pub(super) fn quoted(text: &str) -> String {
    let text = text::cut(text, MAX_TEXT_BYTES).replace('<', "‹").replace('>', "›");
    serde_json::Value::from(text).to_string()
}

/// Where a node stands, in terms that hold for other products: the tags down to it from the
/// nearest block that has a name. It has no class, no position and no text.
pub(super) fn path(node: Node<'_>, pack: &Pack) -> String {
    let blocks = outwards(node).take_while_inclusive(|block| name(*block, pack).is_none());
    blocks.collect_vec().into_iter().rev().map(|block| step(block, pack)).join(INSIDE)
}

fn step(node: Node<'_>, pack: &Pack) -> String {
    match name(node, pack) {
        Some((attribute, name)) => format!("{}[{attribute}={name}]", node.tag()),
        None => node.tag().to_owned(),
    }
}

/// A name with a digit in it could be generated, or be one product's.
fn name<'n, 'p>(node: Node<'n>, pack: &'p Pack) -> Option<(&'p str, &'n str)> {
    let is_plain = |name: &&str| {
        (1..=MAX_NAME_BYTES).contains(&name.len())
            && name.bytes().all(|c| c.is_ascii_alphabetic() || b"-_".contains(&c))
    };
    let mut attributes = pack.repair.naming_attributes.iter().filter(|it| *it != "class");
    attributes.find_map(|it| Some((it.as_str(), node.attr(it).filter(is_plain)?)))
}

impl Document<'_> {
    /// Asks for those of `fields` that are [wanted](Document::wanted).
    pub fn question(&self, fields: &BTreeSet<Field>, max_chars: usize) -> Question {
        let notes = self.pointing.notes.lock();
        let mut claims = Vec::new();
        for &field in fields {
            let rows = notes.wanted.iter().filter(|(other, _)| *other == field).take(ROWS_SHOWN);
            for (row, (_, in_row)) in rows.enumerate() {
                claims.extend(in_row.iter().filter_map(|(position, place)| {
                    let mut all = self.snapshot.root().descendants();
                    let node = all.find(|node| node.position() == *position)?;
                    Some((node, field, row, place))
                }));
            }
        }
        let mut outline = Outline::new(self);
        for (node, ..) in &claims {
            give_a_run(*node, &mut outline.runs);
        }
        // Backwards, so that of two claims round one run the inner is found first.
        let choices = claims.iter().rev().flat_map(|&(node, field, row, place)| {
            let runs = outline.runs.iter().enumerate();
            let runs = runs.filter(move |(_, run)| node.contains(run.node));
            runs.map(move |(run, _)| Choice { field, run, row, place: place.clone() })
        });
        let choices: Vec<_> = choices.collect();
        let is_near = |run: &usize| choices.iter().any(|it| it.run.abs_diff(*run) <= NEARBY_RUNS);
        outline.shown = (0..outline.runs.len()).filter(is_near).collect();
        let quote = |run: usize| {
            let claimed = choices.iter().filter(|choice| choice.run == run);
            let fields: BTreeSet<_> = claimed.map(|choice| choice.field).collect();
            describe(&outline.runs[run], &fields, &self.pack.repair)
        };
        Question::new(&outline, choices.clone(), max_chars, quote)
    }
}

/// A form field or a logo has no text, and still needs a ref.
fn give_a_run<'a>(claim: Node<'a>, runs: &mut Vec<Run<'a>>) {
    if !runs.iter().any(|run| claim.contains(run.node)) {
        let text = claim.attr("value").or(claim.attr("alt"));
        let text = text.map_or_else(|| claim.caption(), domain::text::clean);
        let at = runs.iter().position(|run| run.node > claim).unwrap_or(runs.len());
        runs.insert(at, Run { node: claim, text });
    }
}

/// What can be said of a run that verifies as `fields`.
fn describe(run: &Run<'_>, fields: &BTreeSet<Field>, marks: &Repair) -> String {
    let is_private = fields.contains(&Field::Address) || marks.private_text.is_match(&run.text);
    let is_count = run.text.len() <= 3 && run.text.bytes().all(|c| c.is_ascii_digit());
    let is_goods = fields.contains(&Field::LineTitle) && run.link().is_some();
    let text = if is_private {
        keep_only(&run.text, &[&marks.harmless_word])
    } else if is_goods || (is_count && fields.contains(&Field::LineQuantity)) {
        run.text.clone()
    } else if fields.contains(&Field::Arrival) || fields.contains(&Field::Status) {
        keep_only(&run.text, &[&marks.harmless_word, &marks.harmless_number, &marks.harmless_day])
    } else {
        keep_only(&run.text, &[&marks.harmless_word, &marks.harmless_number])
    };
    if fields.is_empty() {
        return quoted(&text);
    }
    let names = fields.iter().map(|field| field.argument().0).join(" or ");
    // The length is all that tells a withheld title from a withheld variant.
    let length = text.contains(WITHHELD).then(|| format!("{} chars, ", run.text.chars().count()));
    format!("{} ({}may be {names})", quoted(&text), length.unwrap_or_default())
}

/// The matches of `harmless`, with a mark for each stretch of words or digits between them.
fn keep_only(text: &str, harmless: &[&Pattern]) -> String {
    let found = harmless.iter().flat_map(|pattern| pattern.find_iter(text));
    let mut found: Vec<_> = found.map(|it| it.range()).collect();
    found.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    found.push(text.len()..text.len());
    let (mut kept, mut at) = (Vec::new(), 0);
    for range in found {
        let Some(between) = text.get(at..range.start) else { continue };
        if between.contains(char::is_alphanumeric) {
            kept.push(WITHHELD);
        }
        at = range.end;
        kept.push(&text[range]);
    }
    kept.join(" ").trim_end().to_owned()
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;
    use crate::pack;

    fn harmless(text: &str) -> String {
        static PACK: std::sync::LazyLock<std::sync::Arc<pack::Pack>> =
            std::sync::LazyLock::new(pack::Pack::built_in);
        keep_only(text, &[&PACK.repair.harmless_word, &PACK.repair.harmless_number])
    }

    #[test]
    fn only_known_words_amounts_and_counts_are_left() {
        for (text, left) in [
            ("Итого: 12 345,50 ₽", "Итого 12 345,50 ₽"),
            ("Товары (3), 2 шт", "Товары … 2 шт"),
            ("Получатель Вера Картова +7 912 345-67-89", "Получатель …"),
            ("Карта Мир ** 4417 1 290 ₽", "Карта … 1 290 ₽"),
            ("Заказ № 48151623-0042 от 12 марта 1990", "Заказ … от …"),
            ("vera@example.org", "…"),
        ] {
            assert_eq!(harmless(text), left);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn a_surname_or_a_bare_number_never_shows(name in "[А-Я][а-я]{2,8}ова", number in "[0-9]{1,12}") {
            prop_assert_eq!(harmless(&format!("Итого {name} {number}")), "Итого …");
        }
    }
}
