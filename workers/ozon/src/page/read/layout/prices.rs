//! Which of the sums on a page, or on a tile, can be its own prices.
//!
//! They are a row of prices that no caption gives to something else. Within the row, a price gets
//! its meaning from its label. Among several rows, one is chosen only on evidence.

use std::ops::Range;

use domain::Money;

use super::Run;
use crate::pack::Pack;
use crate::page::read::price::{self, CardPrice};
use crate::page::read::words;

/// A block this small is one phrase, so its caption speaks of every sum in it.
const PHRASE_RUNS: usize = 4;
/// How many runs can lie between a card price and the regular price that belongs to it.
const GAP_RUNS: usize = 3;
/// The site rounds a discount either way.
const DISCOUNT_SLACK: u64 = 1;

/// A price and its run.
pub type Priced = (usize, Money);

/// Sums that stand together. A row that makes no sense has no prices, and still counts as a rival.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub runs: Range<usize>,
    pub card: Option<Priced>,
    pub card_label: Option<String>,
    /// With any other bank, or the only price.
    pub regular: Option<Priced>,
    pub old: Option<Priced>,
    pub has_regular_label: bool,
    /// In percent.
    discount: Option<u64>,
    /// It shares a phrase with words that the pack does not know.
    is_captioned: bool,
    /// It may well be the price, so no other row wins by its labels.
    is_labelled_but_unread: bool,
}

impl Row {
    /// The rows among `runs[within]`. What `is_own` refuses is neither a price nor a caption.
    pub fn all(
        runs: &[Run<'_>],
        within: Range<usize>,
        is_own: impl Fn(usize) -> bool,
        pack: &Pack,
    ) -> Vec<Self> {
        let (offset, near) = (within.start, &runs[within]);
        let is_own = |at| is_own(offset + at);
        let roles = roles(near, is_own, pack);
        let mut words = Vec::new();
        for (at, run) in near.iter().enumerate().filter(|(at, _)| roles[*at] != Role::Aside) {
            let is_free = is_own(at) && roles[at] == Role::Free && run.is_caption();
            let own = is_free.then(|| Word::all_in(run, pack)).flatten();
            let other = if is_own(at) && run.has_amount() { Word::Decoy } else { Word::Other };
            words.extend(own.unwrap_or(vec![other]).into_iter().map(|word| (offset + at, word)));
        }
        let mut rows: Vec<Self> = Vec::new();
        for stretch in words.split(|(_, word)| matches!(word, Word::Other | Word::Decoy)) {
            let Some(row) = Self::placed(stretch, &words, runs, pack) else { continue };
            match rows.last_mut() {
                Some(last) if last.is_continued_by(&row) => {
                    let runs = last.runs.start..row.runs.end;
                    *last =
                        Self { runs, card: last.card, card_label: last.card_label.take(), ..row };
                }
                _ => rows.push(row),
            }
        }
        rows
    }

    /// The one that is the price. `stated` is what the page's state or JSON-LD gives as that.
    pub fn choose<'r>(rows: &'r [Self], stated: &[Money]) -> Option<&'r Self> {
        let tests: [&dyn Fn(&Self) -> bool; 4] = [
            &|row| [row.card, row.regular].iter().flatten().any(|(_, it)| stated.contains(it)),
            &|row| row.card.is_some() && row.regular.is_some() || row.is_labelled_but_unread,
            &Self::has_true_discount,
            &|row| !row.is_captioned,
        ];
        let mut left: Vec<_> = rows.iter().collect();
        for test in tests {
            if left.iter().any(|row| test(row)) {
                left.retain(|row| test(row));
            }
        }
        // A bar that follows the reader repeats a part of the price.
        let best = left.iter().rev().max_by_key(|row| row.amounts().iter().flatten().count())?;
        let repeats = |row: &&Self| {
            row.displayed().is_some()
                && row.amounts().iter().all(|it| it.is_none() || best.amounts().contains(it))
        };
        left.iter().all(repeats).then_some(*best)
    }

    /// The card price, the regular one and the old one.
    pub fn amounts(&self) -> [Option<Money>; 3] {
        [self.card, self.regular, self.old].map(|price| price.map(|(_, amount)| amount))
    }

    /// The card price, if the row has its label, with its run.
    pub fn labelled_card(&self) -> Option<(usize, CardPrice)> {
        let (at, amount) = self.card?;
        Some((at, CardPrice::new(amount, Some(self.card_label.clone()?))?))
    }

    /// The price that the row leads with.
    pub fn displayed(&self) -> Option<Priced> {
        self.card.or(self.regular)
    }

    fn has_true_discount(&self) -> bool {
        let Some((discount, (_, old))) = self.discount.zip(self.old) else { return false };
        [self.card, self.regular].iter().flatten().any(|(_, price)| {
            let saved = old.minor.saturating_sub(price.minor).saturating_mul(100) / old.minor;
            saved.abs_diff(discount) <= DISCOUNT_SLACK
        })
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        let amounts = self.card.zip(next.regular);
        amounts.is_some_and(|((_, card), (_, regular))| card.minor <= regular.minor)
            && (self.regular, next.card) == (None, None)
            && next.has_regular_label
            && next.runs.start <= self.runs.end + GAP_RUNS
    }

    /// The row of a stretch of `words` that has a price, judged also by the blocks that it is in.
    fn placed(
        stretch: &[(usize, Word)],
        words: &[(usize, Word)],
        runs: &[Run<'_>],
        pack: &Pack,
    ) -> Option<Self> {
        let first = stretch.iter().position(|(_, word)| word.is_price())?;
        let start = first - usize::from(first > 0 && stretch[first - 1].1.is_label());
        let span = stretch[start].0..stretch.last()?.0 + 1;
        let phrase = super::reach(runs, span.start, |at| at != span.start);
        let is_beside = |at: usize| phrase.contains(&at) && !span.contains(&at);
        let is_captioned = phrase.len() <= span.len() + 1
            && words.iter().any(|&(at, word)| word == Word::Other && is_beside(at));
        let is_labelled_but_unread = stretch.iter().any(|(_, word)| word.is_label());
        let unread =
            Self { runs: span.clone(), is_captioned, is_labelled_but_unread, ..Self::default() };
        let Some((mut row, label)) = Self::among(&stretch[start..]) else { return Some(unread) };

        // After a sum that was not understood, a lone price may be that sum's old price.
        let follows_decoy = words
            .iter()
            .any(|&(at, word)| word == Word::Decoy && at + 1 == span.start && phrase.contains(&at));
        let is_lone = row.old.is_none() && label.is_none() && !row.has_regular_label;
        if follows_decoy && is_lone && (phrase.len() <= PHRASE_RUNS || row.discount.is_some()) {
            return Some(unread);
        }
        if let Some(((price, _), label)) = row.card.zip(label) {
            let about = super::reach(runs, label, |at| runs[at].has_amount());
            // Between a decoy and the price, a label is the price's only if they share a closer block.
            let is_rival = |&(at, word): &(usize, Word)| {
                word == Word::Decoy && at.abs_diff(label) == 1 && about.contains(&at)
            };
            if !about.contains(&price) || (price != label && words.iter().any(is_rival)) {
                return Some(unread);
            }
            let label = pack.prices.card_label.find(&runs[label].text);
            row.card_label = label.map(|label| label.as_str().to_owned());
        }
        Some(Self { runs: span, is_captioned, ..row })
    }

    /// The row's prices, and the run of its card label.
    fn among(words: &[(usize, Word)]) -> Option<(Self, Option<usize>)> {
        let labels_lead = words.first()?.1.is_label();
        let discount = words.iter().find_map(|(_, word)| match word {
            Word::Discount(percent) => Some(*percent),
            _ => None,
        });
        let (mut row, mut card_label) = (Self { discount, ..Self::default() }, None);
        let mut parts = words.to_vec();
        if labels_lead {
            parts.reverse();
        }
        // Each group is now some prices and then their label, if they have one.
        for group in parts.split_inclusive(|(_, word)| word.is_label()) {
            let mut group = group.to_vec();
            let label = group.pop_if(|(_, word)| word.is_label());
            if labels_lead {
                group.reverse();
            }
            // The card price can also come last, after a regular and an old price.
            if let (Some((_, Word::CardLabel)), [before @ .., (_, Word::Price(_))]) =
                (label, &group[..])
                && let Some((regular, Some((old, _)))) = price_and_old(before)
            {
                (row.regular, row.old) = (Some(regular), Some(old));
                group.drain(..group.len() - 1);
            }
            let (price, old) = match (price_and_old(&group), label) {
                (Some(prices), _) => prices,
                (None, None) if row.displayed().is_some() => continue,
                (None, _) => return None,
            };
            let slot = match label {
                Some((at, Word::CardLabel)) if old.is_none_or(|(_, is_struck)| is_struck) => {
                    card_label = Some(at);
                    &mut row.card
                }
                Some((_, Word::CardLabel)) => return None,
                // An old price can follow the regular price's label.
                None if row.has_regular_label && !labels_lead && old.is_none() => &mut row.old,
                _ => {
                    row.has_regular_label |= label.is_some();
                    &mut row.regular
                }
            };
            if slot.replace(price).is_some() {
                return None;
            }
            row.old = row.old.or(old.map(|(old, _)| old));
        }
        let amounts = [row.card, row.regular, row.old].into_iter().flatten();
        (row.displayed().is_some() && amounts.is_sorted_by_key(|(_, amount)| amount.minor))
            .then_some((row, card_label))
    }
}

/// One price, with at most a higher one that is struck through or stands after it.
fn price_and_old(group: &[(usize, Word)]) -> Option<(Priced, Option<(Priced, bool)>)> {
    let amount = |&(at, word): &(usize, Word)| match word {
        Word::Price(amount) => Some(((at, amount), false)),
        Word::Struck(amount) => Some(((at, amount), true)),
        _ => None,
    };
    let mut prices: Vec<_> = group.iter().filter_map(amount).collect();
    // An old price can be there twice.
    prices.dedup_by_key(|((_, amount), _)| *amount);
    match prices[..] {
        [(price, false)] => Some((price, None)),
        [(price, false), old] | [old @ (_, true), (price, false)] => {
            let ((_, higher), _) = old;
            (higher.currency == price.1.currency && higher.minor > price.1.minor)
                .then_some((price, Some(old)))
        }
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Word {
    Price(Money),
    Struck(Money),
    CardLabel,
    RegularLabel,
    Discount(u64),
    /// A sum that is not a whole price, or not the product's.
    Decoy,
    Other,
}

impl Word {
    /// `None` unless the run is wholly prices, their labels and a discount.
    fn all_in(run: &Run<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let labels = [
            (&pack.prices.card_label, Self::CardLabel),
            (&pack.prices.regular_label, Self::RegularLabel),
        ];
        let (mut rest, mut all) = (run.text.as_str(), Vec::new());
        loop {
            let found = labels.iter().filter_map(|(it, label)| Some((it.find(rest)?, *label)));
            let Some((found, label)) = found.min_by_key(|(it, _)| it.start()) else { break };
            let before = &rest[..found.start()];
            if !pack.prices.before_label.matches_whole(before.trim()) {
                all.extend(Self::sums(before, run, pack)?);
            }
            all.push(label);
            rest = &rest[found.end()..];
        }
        // A label can go on in words, unless they make an advertisement of it.
        let goes_on = !all.is_empty()
            && !rest.contains(|c: char| c.is_ascii_digit())
            && !pack.prices.advert.is_match(rest);
        if !goes_on {
            all.extend(Self::sums(rest, run, pack)?);
        }
        Some(all)
    }

    fn sums(text: &str, run: &Run<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let pieces = words::parts(text).into_iter().flat_map(|part| part.split_inclusive('₽'));
        let pieces = pieces.map(|piece| piece.trim_matches([' ', ':'])).filter(|it| !it.is_empty());
        let word = |piece: &str| {
            if pack.search.tile.discount.matches_whole(piece) {
                let digits = piece.trim_matches(|c: char| !c.is_ascii_digit());
                return digits.parse().ok().map(Self::Discount);
            }
            let amount = price::parse(piece).filter(|it| it.minor > 0)?;
            let is_struck = run.node.closest(&pack.repair.struck).is_some();
            Some(if is_struck { Self::Struck(amount) } else { Self::Price(amount) })
        };
        pieces.map(word).collect()
    }

    fn is_price(self) -> bool {
        matches!(self, Self::Price(_) | Self::Struck(_))
    }

    fn is_label(self) -> bool {
        matches!(self, Self::CardLabel | Self::RegularLabel)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Free,
    /// A caption or a control gives it to something other than the price.
    Taken,
    /// Taken, in a phrase of its own, so the prices on both sides of it can be one row.
    Aside,
}

/// For each run, whether it lies under a caption of other sellers' offers or of a shelf.
pub fn other_offers(runs: &[Run<'_>], is_own: impl Fn(usize) -> bool, pack: &Pack) -> Vec<bool> {
    let mut foreign = vec![false; runs.len()];
    for (at, run) in runs.iter().enumerate().filter(|(at, run)| is_own(*at) && run.is_caption()) {
        if pack.repair.other_offers.is_match(&run.text) || run.opens(&pack.search.shelf_title) {
            let about = super::reach(runs, at, |other| runs[other].has_amount());
            foreign[if about.len() <= PHRASE_RUNS { about } else { at..about.end }].fill(true);
        }
    }
    foreign
}

fn roles(runs: &[Run<'_>], is_own: impl Fn(usize) -> bool, pack: &Pack) -> Vec<Role> {
    let marks = &pack.repair;
    let foreign = other_offers(runs, &is_own, pack).into_iter();
    let mut roles: Vec<_> = foreign.map(|it| if it { Role::Taken } else { Role::Free }).collect();
    for (at, run) in runs.iter().enumerate().filter(|(at, run)| is_own(*at) && run.is_caption()) {
        let about = || super::reach(runs, at, |other| runs[other].has_amount());
        let is_phrase = |block: &Range<usize>| {
            let sums = runs[block.clone()].iter().filter(|run| run.has_amount());
            let is_all_own = block.clone().all(&is_own);
            block.len() <= PHRASE_RUNS && is_all_own && sums.count() == 1
        };
        // «−10% по купону» and «Кешбэк 50 ₽» have their own figure.
        let has_figure = run.has_amount() || run.text.contains('%');
        let follows_sum = || at > about().start && runs[at - 1].has_amount();
        if pack.prices.part_label.is_match(&run.text) && follows_sum() {
            let about = about();
            let role = if about.len() <= 2 { Role::Aside } else { Role::Taken };
            roles[at - 1..=at].fill(role);
        } else if marks.other_terms.is_match(&run.text) || marks.other_offers.is_match(&run.text) {
            if has_figure {
                roles[at] = Role::Aside;
            } else if is_phrase(&about()) {
                roles[about()].fill(Role::Aside);
            } else if runs.get(at + 1).is_some_and(Run::has_amount) {
                // A sum that is closer to other sums than to the caption is not the caption's.
                let closest = super::reach(runs, at + 1, |other| other != at + 1);
                let end = if closest.contains(&at) { at + 2 } else { at + 1 };
                roles[at..end].fill(Role::Taken);
            }
        }
        if marks.action.is_match(&run.text)
            && let Some(control) = run.node.closest(&marks.control)
        {
            roles[super::span(runs, control, at)].fill(Role::Taken);
        }
    }
    roles
}

#[cfg(test)]
mod tests {

    use domain::Currency;

    use super::*;

    /// A number is a price, and `~9` is struck through.
    fn read(row: &str) -> Option<[Option<u64>; 3]> {
        let amount = |digits: &str| Money::new(digits.parse().unwrap(), Currency::RUB);
        let word = |word: &str| match word {
            "card" => Word::CardLabel,
            "other" => Word::RegularLabel,
            "%" => Word::Discount(33),
            _ => word
                .strip_prefix('~')
                .map_or_else(|| Word::Price(amount(word)), |it| Word::Struck(amount(it))),
        };
        let words: Vec<_> = row.split(' ').map(word).enumerate().collect();
        let (row, _) = Row::among(&words)?;
        Some([row.card, row.regular, row.old].map(|price| price.map(|(_, amount)| amount.minor)))
    }

    #[test]
    fn labels_may_lead_or_follow() {
        for row in [
            "5 card 6 9 9 other",
            "card 5 other 6 ~9 %",
            "other ~9 6 card 5",
            "5 card 6 9",
            "6 9 5 card",
            "5 card 6 other 9",
        ] {
            assert_eq!(read(row), Some([Some(5), Some(6), Some(9)]), "{row}");
        }
        assert_eq!(read("6 9 %"), Some([None, Some(6), Some(9)]));
        assert_eq!(read("5 card"), Some([Some(5), None, None]));
    }

    #[test]
    fn a_row_with_two_readings_has_none() {
        for row in [
            "5 6 9",
            "9 6",
            "~9",
            "~9 card",
            "5 6 card",
            "7 card 6 other",
            "5 card 4 card",
            "5 card other 6",
        ] {
            assert_eq!(read(row), None, "{row}");
        }
    }
}
