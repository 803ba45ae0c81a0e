//! What a whole order costs, which is not always what «Итого» says.
//!
//! The sources are the labelled sums, the embedded state and the rows, which must add up.

use browser::Node;
use domain::{Currency, Money};
use serde_json::Value;

use super::Layout;
use crate::page::read::phrase::{self, Phrase};
use crate::page::read::{price, text_at, words};
use crate::page::{Document, Gaps};
use crate::repair::read::Field;

/// Each doubles the ways in which the rows could add up.
const MAX_UNKNOWN_ROWS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Total {
    pub amount: Option<Money>,
    /// How many goods the summary counts.
    pub goods_count: Option<u32>,
    /// Delivery and any other fee that is in the total, as label and amount.
    pub charges: Vec<(String, Money)>,
    /// What the summary says is due now, when that is not everything.
    pub due_today: Option<String>,
    /// The row that takes points off the total.
    pub points: Option<String>,
}

/// An amount of the summary, with the words before and after it.
#[derive(Debug)]
struct Row<'a> {
    holder: Node<'a>,
    label: String,
    money: Money,
    is_negative: bool,
    /// From the amount to the end of its words.
    wording: String,
}

impl Total {
    /// `is_paid_later` is for a payment, such as instalments, under which «Итого» is never the cost.
    pub(super) fn read<'a>(
        document: &Document<'a>,
        layout: &Layout<'a>,
        is_paid_later: bool,
        gaps: &mut Gaps,
    ) -> Self {
        let (checkout, pack) = (&document.pack.checkout, &document.pack.checkout.total);
        let is_own = |it: &&Phrase<'a>| layout.summary.is_none_or(|own| own.contains(it.holder));
        let phrases = layout.phrases.iter().filter(is_own);
        let phrases: Vec<_> = phrases.filter_map(|it| unstruck(document, it)).collect();
        let rows = rows(document, &phrases);
        let sums = Sums::of(document, &rows);
        let labelled = |label: &browser::Pattern| -> Vec<&Row<'a>> {
            let all = || rows.iter().filter(|row| label.is_match(&row.label) && !row.is_negative);
            // «Итого с подпиской» is an offer, if the plain one adds up.
            let sound: Vec<_> = all().filter(|row| sums.explain(row.money).is_some()).collect();
            if sound.is_empty() { all().collect() } else { sound }
        };
        let is_partial = |row: &&Row<'a>| {
            pack.today_mark.is_match(&row.label) || pack.today_mark.find(&row.wording).is_some()
        };
        let footers = rows.iter().filter(|row| pack.footer_label.is_match(&row.label));
        let due_today = footers.clone().find(is_partial).map(|row| row.wording.clone());

        let mut shown = labelled(&pack.whole_order_label);
        if shown.is_empty() && due_today.is_none() && !is_paid_later {
            shown = labelled(&pack.footer_label);
        }
        let readings = shown.iter().map(|row| row.money).chain(stated(document));
        let mut amount = gaps.agreed_if_any("totalRub", readings);
        if amount.is_some_and(|total| sums.contradict(total)) {
            gaps.conflict("totalRub");
            amount = None;
        } else if amount.is_none() && !gaps.is_conflict("totalRub") {
            let is_possible = |row: &&Row<'a>| {
                !row.is_negative && !is_partial(row) && !sums.contradict(row.money)
            };
            let claims = rows.iter().filter(is_possible).map(|row| (row.holder, row.money));
            amount = document.pointed(Field::Total, claims);
        }

        let counted =
            amount.and_then(|total| sums.explain(total)).unwrap_or_else(|| sums.known.clone());
        let (taken_off, added): (Vec<&Row<'a>>, Vec<_>) =
            counted.into_iter().partition(|row| row.is_negative);
        let points = taken_off.iter().find(|row| checkout.payment.points_row.is_match(&row.label));
        let count_in = |pattern| phrases.iter().find_map(|it| words::count_in(pattern, &it.text));
        let count = count_in(&pack.goods_label).or_else(|| count_in(&checkout.parcel.count));
        let charges = added.iter().filter(|row| row.money.minor > 0);
        Self {
            amount: gaps.expect("totalRub", amount),
            goods_count: layout.summary.and(count),
            charges: charges.map(|row| (row.label.clone(), row.money)).collect(),
            due_today,
            points: points.map(|row| format!("{} {}", row.label, row.wording)),
        }
    }

    pub(super) fn due_now(&self) -> Option<Money> {
        phrase::amounts(self.due_today.as_ref()?).next().map(|amount| amount.money)
    }

    /// What is due today, where that is known not to be the whole order.
    pub(super) fn deferral(&self) -> Option<String> {
        let is_less = |due: Money| self.amount.map_or(due.minor == 0, |total| due != total);
        self.due_today.clone().filter(|_| self.due_now().is_none_or(is_less))
    }
}

fn unstruck<'a>(document: &Document<'_>, phrase: &Phrase<'a>) -> Option<Phrase<'a>> {
    let (struck, holder) = (&document.pack.account.struck, phrase.holder);
    let parts = holder.select(struck).flat_map(Phrase::all_in);
    let text = parts.fold(phrase.text.clone(), |text, part| text.replacen(&part.text, "", 1));
    holder.closest(struck).is_none().then(|| Phrase { holder, text: text.trim().to_owned() })
}

fn rows<'a>(document: &Document<'a>, phrases: &[Phrase<'a>]) -> Vec<Row<'a>> {
    let pack = &document.pack.checkout.total;
    let known = [
        &pack.footer_label,
        &pack.whole_order_label,
        &pack.goods_row,
        &pack.discount_row,
        &pack.fee_row,
    ];
    let trimmed = |text: &str| {
        text.trim_matches(|c: char| c.is_whitespace() || ":•·|—".contains(c)).to_owned()
    };
    let mut rows: Vec<Row<'a>> = Vec::new();
    // The lines since the last row of two columns.
    let mut labels: Vec<&Phrase<'a>> = Vec::new();
    for phrase in phrases {
        let amounts: Vec<_> = phrase::amounts(&phrase.text).collect();
        if amounts.is_empty() {
            match rows.last_mut() {
                Some(row) if labels.is_empty() && pack.today_mark.matches_whole(&phrase.text) => {
                    row.wording = format!("{} {}", row.wording, phrase.text);
                }
                _ => labels.push(phrase),
            }
        }
        let mut from = 0;
        for (index, amount) in amounts.iter().enumerate() {
            let mut label = trimmed(phrase.text.get(from..amount.span.start).unwrap_or_default());
            // A mark belongs to the amount before it, and any other words to the next.
            let rest = &phrase.text[amount.span.end..];
            let marks = [&pack.today_mark, &document.pack.prices.part_label];
            let mark = marks.iter().find_map(|it| words::opening(it, rest.trim_start()));
            let is_last = index + 1 == amounts.len();
            from = amount.span.end
                + mark.map_or(0, |it| rest.len() - rest.trim_start().len() + it.len());
            let stands_alone = index == 0 && (!is_last || trimmed(&phrase.text[from..]).is_empty());
            if label.is_empty() && stands_alone {
                // The label is in the smallest block that has one.
                let mut blocks = phrase.holder.ancestors();
                let block = blocks.find(|block| labels.iter().any(|it| block.contains(it.holder)));
                labels.retain(|it| block.is_some_and(|block| block.contains(it.holder)));
                let is_known =
                    |it: &&&Phrase<'a>| known.iter().any(|label| label.is_match(&it.text));
                let own = labels.iter().rfind(is_known).or(labels.first());
                label = own.map(|it| trimmed(&it.text)).unwrap_or_default();
                labels.clear();
            }
            // A bare amount after the total rivals it: either can be struck out by a style.
            let is_bare = label.is_empty() && trimmed(rest).is_empty();
            if let Some(last) =
                rows.last().filter(|it| is_bare && pack.footer_label.is_match(&it.label))
            {
                label.clone_from(&last.label);
            }
            let is_fee = pack.fee_row.is_match(&label);
            rows.push(Row {
                holder: phrase.holder,
                money: amount.money,
                is_negative: !is_fee && (amount.is_negative || pack.discount_row.is_match(&label)),
                wording: phrase.text[amount.span.start..from].to_owned(),
                label,
            });
        }
    }
    rows
}

/// The rows as a sum: the goods, the rows that surely count, and those that may be only for show.
struct Sums<'r, 'a> {
    goods: Option<Money>,
    known: Vec<&'r Row<'a>>,
    unknown: Vec<&'r Row<'a>>,
}

impl<'r, 'a> Sums<'r, 'a> {
    fn of(document: &Document<'_>, rows: &'r [Row<'a>]) -> Self {
        let pack = &document.pack.checkout.total;
        let mut sums = Self { goods: None, known: Vec::new(), unknown: Vec::new() };
        for row in rows {
            let is_first_discount = pack.discount_row.is_match(&row.label)
                && sums.known.iter().all(|known| !known.is_negative);
            if pack.footer_label.is_match(&row.label) || pack.whole_order_label.is_match(&row.label)
            {
                continue;
            }
            if sums.goods.is_none() {
                sums.goods = pack.goods_row.is_match(&row.label).then_some(row.money);
            }
            if is_first_discount || pack.fee_row.is_match(&row.label) {
                sums.known.push(row);
            } else if !pack.goods_row.is_match(&row.label) && sums.unknown.len() < MAX_UNKNOWN_ROWS
            {
                sums.unknown.push(row);
            }
        }
        sums
    }

    /// The fewest rows that lead from the goods to `total`.
    fn explain(&self, total: Money) -> Option<Vec<&'r Row<'a>>> {
        let signed =
            |row: &&Row<'a>| i128::from(row.money.minor) * if row.is_negative { -1 } else { 1 };
        let goods = i128::from(self.goods?.minor);
        let choices = (0..1_u32 << self.unknown.len()).map(|chosen| {
            let unknown = self.unknown.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
            self.known.iter().chain(unknown.map(|(_, row)| row)).copied().collect::<Vec<_>>()
        });
        let adds_up = |rows: &Vec<&Row<'a>>| {
            goods + rows.iter().map(signed).sum::<i128>() == total.minor.into()
        };
        choices.filter(adds_up).min_by_key(Vec::len)
    }

    fn contradict(&self, total: Money) -> bool {
        self.goods.is_some() && self.explain(total).is_none()
    }
}

/// The total from the summary's own state, or from any that speaks of the total and has such a key.
fn stated(document: &Document<'_>) -> Option<Money> {
    fn under<'v>(value: &'v Value, key: &browser::Pattern) -> Option<&'v Value> {
        let mut fields = value.as_object()?.iter();
        fields.find_map(|(name, it)| if key.is_match(name) { Some(it) } else { under(it, key) })
    }
    let pack = &document.pack.checkout.total;
    let named = document.state(&pack.widget).and_then(|state| text_at(&state, &pack.state_total));
    let text = named.or_else(|| {
        let mut states =
            document.states_with("").filter(|state| pack.footer_label.is_match(&state.to_string()));
        states.find_map(|state| text_at(under(&state, &pack.state_total_key)?, ""))
    })?;
    let total = price::parse(&text).or_else(|| Money::parse(&text, Currency::RUB));
    total.filter(|total| total.currency == Currency::RUB)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn less_due_today_than_the_order_costs_is_a_deferral() {
        let is_deferred = |due: Option<&str>| {
            let amount = Some(Money::new(77_700, Currency::RUB));
            Total { amount, due_today: due.map(Into::into), ..Total::default() }
                .deferral()
                .is_some()
        };
        assert!(is_deferred(Some("0 ₽ сегодня")) && is_deferred(Some("100 ₽")));
        assert!(!is_deferred(Some("777 ₽ сегодня")) && !is_deferred(None));
        let unread = Total { due_today: Some("777 ₽ сегодня".into()), ..Total::default() };
        assert_eq!(unread.deferral(), None);
    }
}
