//! A page's text as a person reads it: line by line, however its markup cuts or joins the words.

use std::ops::Range;

use browser::Node;
use domain::{Currency, Money};
use regex::regex;

use super::outwards;

#[derive(Clone, Debug)]
pub struct Phrase<'a> {
    /// The smallest element that holds all of it.
    pub holder: Node<'a>,
    pub text: String,
}

/// A sum of roubles within a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    pub money: Money,
    pub is_negative: bool,
    pub span: Range<usize>,
}

impl<'a> Phrase<'a> {
    pub fn all_in(block: Node<'a>) -> Vec<Self> {
        let drawn = block.lines().join("\n");
        let (mut phrases, mut rest) = (Vec::<Self>::new(), drawn.as_str());
        for (holder, run) in block.text_runs() {
            let (gap, after) = rest.split_once(run.as_str()).unwrap_or(("\n", rest));
            rest = after;
            match phrases.last_mut().filter(|it| !gap.contains('\n') || is_torn(&it.text, &run)) {
                Some(phrase) => {
                    if !gap.is_empty() || are_two_words(&phrase.text, &run) {
                        phrase.text.push(' ');
                    }
                    phrase.text.push_str(&run);
                    phrase.holder = common_block(phrase.holder, holder);
                }
                None => phrases.push(Self { holder, text: run }),
            }
        }
        phrases
    }
}

/// Whether two blocks hold the halves of one amount.
fn is_torn(first: &str, second: &str) -> bool {
    let is_number = first.chars().all(|c| c.is_ascii_digit() || " −–+".contains(c));
    let has_thousands = second.bytes().take_while(u8::is_ascii_digit).count() == 3;
    let is_sign = ["−", "–", "+"].contains(&first);
    second.starts_with('₽') || (is_number && second.contains('₽') && (has_thousands || is_sign))
}

/// Whether two runs with no space between them are set apart by style alone.
fn are_two_words(first: &str, second: &str) -> bool {
    first.chars().last().zip(second.chars().next()).is_some_and(|(last, next)| match last {
        '₽' | ')' | '%' => next.is_alphanumeric() || "−+".contains(next),
        _ if last.is_alphabetic() => {
            next.is_ascii_digit()
                || "−+".contains(next)
                || (last.is_lowercase() && next.is_uppercase())
        }
        _ => last.is_ascii_digit() && next.is_uppercase(),
    })
}

pub fn common_block<'a>(one: Node<'a>, other: Node<'a>) -> Node<'a> {
    outwards(one).find(|block| block.contains(other)).unwrap_or(one)
}

pub fn amounts(text: &str) -> impl Iterator<Item = Amount> {
    let amount =
        regex!(r"(?:([−–+-]) ?)?\b((?:\d{1,3}(?: \d{3})+|\d+)(?:[,.]\d\d?)?) ?(?:₽|руб\b\.?)");
    amount.captures_iter(text).filter_map(|found| {
        Some(Amount {
            money: Money::parse(&found[2], Currency::RUB)?,
            is_negative: found.get(1).is_some_and(|sign| sign.as_str() != "+"),
            span: found.get(0)?.range(),
        })
    })
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_halves_of_an_amount_are_joined_across_blocks() {
        assert!(is_torn("1", "290 ₽") && is_torn("1 290", "₽") && is_torn("−", "90 ₽"));
        assert!(
            !is_torn("2", "1 290 ₽") && !is_torn("Товары 2", "290 ₽") && !is_torn("1", "290 г")
        );
    }

    proptest! {
        #[test]
        fn each_amount_of_a_joined_row_is_found(first in 0..2_000_000_u64, second in 0..1000_u64) {
            let spelled = if first < 1000 { first.to_string() } else {
                let digits = format!("{first:>9}");
                format!("{} {} {}", &digits[..3], &digits[3..6], &digits[6..]).trim().to_owned()
            };
            let text = format!("Товары (2) {spelled} ₽ Скидка − {second},50 ₽");
            let found: Vec<_> = amounts(&text).map(|it| (it.money.minor, it.is_negative)).collect();
            prop_assert_eq!(found, [(first * 100, false), (second * 100 + 50, true)]);
        }
    }
}
