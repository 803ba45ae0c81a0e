//! The outline of a cart, a checkout or an order, which shows only what is known to be harmless.
//!
//! Nobody can list all that is private on such a page, so every other word and number is withheld.

use std::collections::BTreeSet;

use browser::{Node, Pattern};

use super::outline::quoted;
use super::question::Choice;
use super::runs::Run;
use super::{Field, Outline, Question};
use crate::pack::Repair;
use crate::read::Document;

/// The runs on each side of a claim that can explain it.
const NEARBY_RUNS: usize = 3;
/// One row's place serves the others.
const ROWS_SHOWN: usize = 3;
const WITHHELD: &str = "…";

impl Document<'_> {
    /// Asks for those of `fields` that are [wanted](Document::wanted).
    pub fn question(&self, fields: &BTreeSet<Field>, max_chars: usize) -> Question {
        let notes = self.pointing.notes();
        let mut claims = Vec::new();
        for &field in fields {
            let rows = notes.wanted.iter().filter(|(other, _)| *other == field).take(ROWS_SHOWN);
            for (row, (_, in_row)) in rows.enumerate() {
                claims.extend(in_row.iter().filter_map(|claim| {
                    let mut all = self.snapshot.root().descendants();
                    let node = all.find(|node| node.position() == claim.position)?;
                    Some((node, field, row, &claim.place))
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
    let names: Vec<_> = fields.iter().map(|field| field.argument().0).collect();
    // The length is all that tells a withheld title from a withheld variant.
    let length = text.contains(WITHHELD).then(|| format!("{} chars, ", run.text.chars().count()));
    format!("{} ({}may be {})", quoted(&text), length.unwrap_or_default(), names.join(" or "))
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

    fn harmless(text: &str) -> String {
        static PACK: std::sync::LazyLock<std::sync::Arc<crate::pack::Pack>> =
            std::sync::LazyLock::new(|| crate::pack::Pack::built_in());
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
