//! When each parcel arrives, and what its pop-up says is in it.

use browser::Node;
use domain::Money;

use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::phrase::{self, Phrase};
use crate::page::read::{date, outwards, words};
use crate::repair::read::Field;

/// A parcel as the checkout itself shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct ParcelCard {
    /// As the page words it.
    pub arrival: Option<String>,
    pub count: Option<u32>,
}

impl ParcelCard {
    pub(super) fn read<'a>(document: &Document<'a>, block: Node<'a>) -> Self {
        let (pack, phrases) = (&document.pack.checkout, Phrase::all_in(block));
        let day_in = |phrase: &Phrase<'a>| {
            let text =
                super::before_any(&phrase.text, &[&pack.address.storage, &pack.parcel.count]);
            let text = text.trim_end_matches([' ', ',', '.', '•', '·', '|']);
            date::is_mentioned(text).then(|| (phrase.holder, text.to_owned()))
        };
        let days: Vec<_> = phrases.iter().filter_map(day_in).collect();
        let said =
            days.iter().map(|(_, text)| text).find(|text| pack.parcel.arrival.is_match(text));
        let count = phrases.iter().find_map(|it| words::first_group(&pack.parcel.count, &it.text));
        Self {
            arrival: said.cloned().or_else(|| document.pointed(Field::Arrival, days)),
            count: count.and_then(words::count),
        }
    }
}

/// What a parcel's pop-up lists. It gives no SKU and marks no title, so titles are looked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub lines: Vec<ParcelLine>,
    /// The longest text of each line that has a quantity and none of the titles.
    pub others: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParcelLine {
    /// Which of the titles it has.
    pub title: usize,
    /// More words follow the title in its line, so it may be only the start of another.
    pub is_title_joined: bool,
    pub quantity: Option<u32>,
    /// Its first whole price, for one or for the line.
    pub price: Option<Money>,
    /// Its other texts.
    pub texts: Vec<String>,
}

impl Contents {
    pub fn read(pop_up: Node<'_>, titles: &[&str], pack: &Pack) -> Self {
        let mut phrases = Phrase::all_in(pop_up);
        let mut found = Vec::new();
        for (at, phrase) in phrases.iter_mut().enumerate() {
            let fitting =
                (0..titles.len()).filter_map(|it| Some((it, after(titles[it], &phrase.text)?)));
            if let Some((title, rest)) = fitting.min_by_key(|(_, rest)| rest.len()) {
                found.push((at, title, !rest.is_empty()));
                phrase.text = rest.to_owned();
            }
        }
        let quantity_in =
            |it: &Phrase<'_>| words::count_in(&pack.checkout.parcel.quantity, &it.text);
        let mut anchors: Vec<_> = found.iter().map(|(at, ..)| phrases[*at].holder).collect();
        // A quantity belongs to the nearest title, and each title has one at most.
        let (mut owners, mut strays) = (Vec::new(), Vec::new());
        let quantities = || phrases.iter().filter(|phrase| quantity_in(phrase).is_some());
        for phrase in quantities() {
            let block =
                outwards(phrase.holder).find(|block| anchors.iter().any(|it| block.contains(*it)));
            let is_near = |node| block.is_some_and(|block| block.contains(node));
            let is_alone = quantities().filter(|it| is_near(it.holder)).count() == 1;
            match words::only(anchors.iter().filter(|it| is_near(**it))).filter(|_| is_alone) {
                Some(anchor) => owners.push((*anchor, quantity_in(phrase))),
                None => strays.push(phrase.holder),
            }
        }
        anchors.extend(&strays);
        let within = |anchor| {
            let row = words::row_among(anchor, pop_up, &anchors);
            phrases.iter().filter(move |it| row.contains(it.holder) && !it.text.is_empty())
        };
        let line = |&(at, title, is_title_joined): &(usize, usize, bool)| {
            let holder = phrases[at].holder;
            ParcelLine {
                title,
                is_title_joined,
                quantity: owners.iter().find(|(anchor, _)| *anchor == holder).and_then(|it| it.1),
                price: within(holder).find_map(|it| whole_price(&it.text, pack)),
                texts: within(holder).map(|it| it.text.clone()).collect(),
            }
        };
        let longest =
            |stray| within(stray).map(|it| it.text.clone()).max_by_key(|it| it.chars().count());
        Self {
            lines: found.iter().map(line).collect(),
            others: strays.into_iter().filter_map(longest).collect(),
        }
    }
}

/// What follows `title` at the start of `text`, if that is nothing or begins a text of its own.
fn after<'t>(title: &str, text: &'t str) -> Option<&'t str> {
    let mut shown = text.char_indices().filter(|(_, c)| c.is_alphanumeric());
    let mut end = None;
    for letter in title.chars().filter(|c| c.is_alphanumeric()) {
        let (at, c) = shown.next().filter(|(_, c)| *c == letter)?;
        end = Some(at + c.len_utf8());
    }
    let rest = &text[end?..];
    let next = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_apart = rest.len() > next.len()
        && (!next.starts_with(char::is_lowercase)
            || next.starts_with("цвет")
            || next.starts_with("размер"));
    (next.is_empty() || is_apart).then_some(next)
}

/// An amount with no word before it, and no mark of an instalment after.
fn whole_price(text: &str, pack: &Pack) -> Option<Money> {
    let amount = phrase::amounts(text).next()?;
    let is_part = pack.prices.part_label.is_match(text[amount.span.end..].trim_start());
    (!is_part && !amount.is_negative && !pack.repair.other_terms.is_match(text))
        .then_some(amount.money)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_title_must_end_where_its_text_does() {
        assert_eq!(after("Чай, 2 кг", "Чай 2кг."), Some(""));
        assert_eq!(after("Чай", "Чай • Бренд: Утро"), Some("Бренд: Утро"));
        assert_eq!(after("Носки", "Носки цвет серый"), Some("цвет серый"));
        assert_eq!(
            ["Чай в подарок", "Чайник", "Ча", "Зелёный Чай"].map(|text| after("Чай", text)),
            [None; 4]
        );
        assert_eq!(after("", "Чай"), None);
    }
}
