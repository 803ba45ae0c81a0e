//! The amounts in a page's phrases, and which of them is its total.

use std::sync::LazyLock;

use browser::{Node, Pattern};
use domain::Money;
use regex::Regex;

use super::{PageView, Phrase};
use crate::page::read::{outwards, price, words};
use crate::page::{Document, Gaps};
use crate::repair::read::Field;

/// How many cells after its label an amount may stand.
const REACH: usize = 6;
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:(?<times>[0-9]{1,3}) ?(?:шт\.? ?)?[x×х] ?|(?<minus>[-−–]) ?|\+ ?)?";
    let sum =
        r"(?:[0-9]{1,3}(?: [0-9]{3})+|[0-9]+)(?:[.,][0-9]{1,2})? ?(?:[₽₸֏$]|руб\b\.?|[A-Z]{3}\b)";
    Regex::new(&format!("{lead}(?<sum>{sum})")).expect("the pattern is valid")
});

/// An amount, with the words on either side of it in its stretch of text.
#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    pub money: Money,
    /// The 3 of «3 x 160 ₽».
    pub times: Option<u32>,
    is_minus: bool,
    pub before: String,
    pub after: String,
}

impl Amount {
    pub fn all_in(text: &str) -> Vec<Self> {
        let mut amounts: Vec<Self> = Vec::new();
        let mut end = 0;
        let plain = |words: &str| words.trim_matches([' ', ':', '—', '›', ',']).to_owned();
        for found in AMOUNT.captures_iter(text) {
            let (Some(whole), Some(money)) = (found.get(0), price::parse(&found["sum"])) else {
                continue;
            };
            // The tail of a longer number is no amount.
            if text[..whole.start()].ends_with(|it: char| it.is_ascii_digit()) {
                continue;
            }
            amounts.push(Self {
                money,
                times: found.name("times").and_then(|times| words::count(times.as_str())),
                is_minus: found.name("minus").is_some(),
                before: plain(&text[end..whole.start()]),
                after: String::new(),
            });
            end = whole.end();
        }
        if let Some(last) = amounts.last_mut() {
            last.after = plain(&text[end..]);
        }
        amounts
    }

    /// Whether it stands by itself, as a price does and «Кешбэк 50 ₽» does not.
    pub fn is_bare(&self) -> bool {
        self.before.is_empty() && self.after.is_empty() && !self.is_minus
    }

    pub fn whole(&self) -> Option<Money> {
        times(self.money, self.times.or(Some(1)))
    }
}

/// Words, or an amount with any words that lead up to it.
pub struct Cell<'a> {
    pub holder: Node<'a>,
    pub words: String,
    pub amount: Option<Amount>,
}

/// An amount that is struck out is left out, as is one that the next cell calls an instalment.
pub fn cells<'a: 'p, 'p>(
    view: &PageView<'a>,
    phrases: impl IntoIterator<Item = &'p Phrase<'a>>,
) -> Vec<Cell<'a>> {
    let mut cells: Vec<Cell<'a>> = Vec::new();
    let shown =
        phrases.into_iter().filter(|it| it.holder.closest(&view.pack.account.struck).is_none());
    for (holder, part) in shown.flat_map(|it| it.parts().map(|part| (it.holder, part))) {
        let amounts = Amount::all_in(part);
        if amounts.is_empty() {
            let last = cells.last_mut().and_then(|cell| cell.amount.as_mut());
            if let Some(last) = last.filter(|_| view.pack.account.qualifier.is_match(part)) {
                part.clone_into(&mut last.after);
            }
            let words = part.trim_end_matches(':').to_owned();
            cells.push(Cell { holder, words, amount: None });
        }
        let cell = |it: Amount| Cell { holder, words: it.before.clone(), amount: Some(it) };
        cells.extend(amounts.into_iter().map(cell));
    }
    cells
}

pub fn times(price: Money, quantity: Option<u32>) -> Option<Money> {
    Some(Money::new(price.minor.checked_mul(quantity?.into())?, price.currency))
}

pub fn sum(amounts: impl IntoIterator<Item = Option<Money>>) -> Option<Money> {
    amounts.into_iter().reduce(|sum, more| {
        let (sum, more) = sum.zip(more).filter(|(sum, more)| sum.currency == more.currency)?;
        Some(Money::new(sum.minor.checked_add(more.minor)?, sum.currency))
    })?
}

/// What a page says outside its lines of goods.
pub struct Summary<'a, 's> {
    view: &'s PageView<'a>,
    cells: Vec<Cell<'a>>,
}

impl<'a, 's> Summary<'a, 's> {
    /// With `within`, only what that block says.
    pub fn outside(view: &'s PageView<'a>, rows: &[Node<'a>], within: Option<Node<'a>>) -> Self {
        let is_own = |phrase: &&Phrase<'a>| !rows.iter().any(|row| row.contains(phrase.holder));
        let mut cells = cells(view, view.phrases.iter().filter(is_own));
        cells.retain(|cell| within.is_none_or(|block| block.contains(cell.holder)));
        Self { view, cells }
    }

    /// The total by its state and by the first of `labels` that the page has. A label with further
    /// words, or one with several amounts, counts only where the state or the arithmetic bears it out.
    pub fn total(
        &self,
        document: &Document<'a>,
        (stated, of_lines): (Option<Money>, Option<Money>),
        labels: &[&Pattern],
        gaps: &mut Gaps,
    ) -> Option<Money> {
        let proofs: Vec<Money> =
            [stated, self.worked_out(), of_lines].into_iter().flatten().collect();
        let mut readings = Vec::new();
        for label in labels {
            let mut unsure = Vec::new();
            for (is_exact, amounts) in self.labelled(label) {
                match &amounts[..] {
                    [amount] if is_exact => readings.push(amount.money),
                    _ => unsure.extend(amounts.iter().map(|amount| amount.money)),
                }
            }
            if readings.is_empty() {
                readings.extend(proofs.iter().find(|proof| unsure.contains(proof)));
            }
            if !readings.is_empty() {
                break;
            }
        }
        if stated.is_none() && readings.is_empty() {
            let pointed = || document.pointed(Field::Total, self.claims());
            readings.extend(self.unlabelled().or_else(pointed));
        }
        gaps.agreed("total", stated.into_iter().chain(readings))
    }

    /// The amount of the row «Товары».
    pub fn of_goods(&self) -> Option<Money> {
        let rows = self.labelled(&self.view.pack.account.goods_row);
        rows.into_iter().find_map(|(_, amounts)| Some(words::only(amounts)?.money))
    }

    /// The goods, with each discount and fee.
    fn worked_out(&self) -> Option<Money> {
        let goods = self.of_goods()?;
        let rows = self.labelled(&self.view.pack.account.adjustment_row);
        let mut amounts = rows.iter().filter_map(|(_, amounts)| amounts.first());
        let minor = amounts.try_fold(goods.minor, |sum, it| {
            let change = if it.is_minus { u64::checked_sub } else { u64::checked_add };
            change(sum, it.money.minor)
        });
        Some(Money::new(minor?, goods.currency))
    }

    /// An amount under any label, to which the other rows add up.
    fn unlabelled(&self) -> Option<Money> {
        let total = self.worked_out()?;
        let repeats = self.claims().filter(|(_, amount)| *amount == total).count();
        (repeats > usize::from(self.of_goods() == Some(total))).then_some(total)
    }

    fn claims(&self) -> impl Iterator<Item = (Node<'a>, Money)> {
        self.cells.iter().filter_map(|cell| {
            let amount = cell.amount.as_ref().filter(|it| it.after.is_empty() && !it.is_minus)?;
            Some((cell.holder, amount.money))
        })
    }

    /// For each cell that starts with the label: whether that is all of it, and its row's amounts.
    fn labelled(&self, label: &Pattern) -> Vec<(bool, Vec<&Amount>)> {
        let account = &self.view.pack.account;
        let labels = [label, &account.goods_row, &account.adjustment_row];
        let is_another_row =
            |next: &Cell<'a>| labels.iter().any(|it| words::opens(it, &next.words));
        let row = |(index, cell): (usize, &Cell<'a>)| {
            let rest = self.cells[index + 1..].iter().take(REACH);
            let rest: Vec<_> = rest.take_while(|next| !is_another_row(next)).collect();
            let is_unnamed = |next: &&&Cell<'a>| next.amount.is_some() && next.words.is_empty();
            let mut amounts: Vec<&Amount> = self.cells[index].amount.iter().collect();
            if let Some(first) = rest.iter().find(is_unnamed).filter(|_| amounts.is_empty()) {
                let block = outwards(cell.holder).find(|it| it.contains(first.holder));
                // A block that reaches back to the row before is the whole summary, or more.
                let is_row = |block: &Node<'a>| {
                    let mut earlier = self.cells[..index].iter().filter(|it| it.amount.is_some());
                    rest[0].amount.is_some() || !earlier.any(|it| block.contains(it.holder))
                };
                let own = rest.iter().filter(is_unnamed).filter(|next| {
                    block.filter(is_row).is_some_and(|block| block.contains(next.holder))
                });
                amounts.extend(own.filter_map(|next| next.amount.as_ref()));
            }
            amounts.retain(|amount| amount.after.is_empty());
            amounts.dedup_by_key(|amount| amount.money);
            (label.matches_whole(&cell.words), amounts)
        };
        let cells = self.cells.iter().enumerate();
        cells.filter(|(_, cell)| words::opens(label, &cell.words)).map(row).collect()
    }
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_amount_keeps_its_count_and_the_words_round_it() {
        let read = |text| {
            let amounts = Amount::all_in(text).into_iter();
            amounts.map(|it| (it.whole().unwrap().minor, it.is_bare())).collect::<Vec<_>>()
        };
        assert_eq!(read("3 x 160 ₽"), [(48_000, true)]);
        assert_eq!(read("385.50 ₽ 1 290 ₽"), [(38_550, true), (129_000, true)]);
        assert_eq!(read("№ 1-0001 980 ₽").iter().filter(|(minor, _)| *minor != 98_000).count(), 0);
        for text in ["Кешбэк 50 ₽", "50 ₽ в месяц", "–50 ₽"] {
            assert_eq!(read(text), [(5000, false)], "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_labelled_amount_reads_back(label in "[А-Я][а-ф]{3,9}", joint in "|:? ", roubles in 1..1000_u64, more in 0..1000_u64) {
            let amounts = Amount::all_in(&format!("{label}{joint}{roubles} {more:03} ₽"));
            prop_assert_eq!(amounts.len(), 1);
            prop_assert_eq!((&amounts[0].before, amounts[0].money.minor), (&label, (roubles * 1000 + more) * 100));
        }
    }
}
