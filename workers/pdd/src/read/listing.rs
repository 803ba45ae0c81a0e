//! One page of either list: its filters, rows, count and pager.

use browser::{Node, Snapshot};
use serde::Serialize;

use super::{Notes, Pager, View, lines, values};
use crate::pack::{Pack, Views};
use crate::position::{Mark, Sheet};

/// A row of a list.
pub trait Record: Clone + Serialize + Send + Sync + 'static {
    fn views(pack: &Pack) -> &Views;

    /// `None` when the list's header is not on the page.
    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>>;

    /// Made from parts that do not change, so never from a status or a countdown.
    fn mark(&self) -> Mark;

    fn order_no(&self) -> Option<&str>;

    fn status(&self) -> Option<&str>;

    fn notes(&self) -> &Notes;
}

pub(super) fn mark(identity: &str, time: Option<&str>) -> Mark {
    let hash = blake3::hash(identity.as_bytes());
    let key = hash.as_bytes()[..6].iter().fold(0, |key, byte| key << 8 | u64::from(*byte));
    Mark { key, time: time.and_then(values::parse_time) }
}

pub struct Listing<Row> {
    pub view: View,
    pub rows: Vec<Row>,
    pub sheet: Sheet,
    pub last_page: usize,
}

impl<Row: Record> Listing<Row> {
    /// `None` until the page shows rows or says that there are none.
    pub fn read(snapshot: &Snapshot, pack: &Pack) -> Option<Self> {
        let (scope, list) = (lines::content(snapshot, pack), &pack.list);
        let rows = Row::read_all(scope, pack);
        let pager = Pager::read(snapshot.root(), pack);
        let total = total(scope, pager.as_ref(), pack);
        let says_empty = || {
            scope.visible(&list.empty).next().is_some()
                || scope.text_runs().any(|(_, run)| list.empty_text.matches_whole(&run))
        };
        let rows = match rows {
            Some(rows) if !rows.is_empty() || total == Some(0) => rows,
            Some(_) if total.is_none() && says_empty() => Vec::new(),
            None if total == Some(0) && says_empty() => Vec::new(),
            _ => return None,
        };
        let sheet = Sheet {
            number: pager.as_ref().map_or(1, |pager| pager.page),
            has_next: !rows.is_empty() && pager.as_ref().is_some_and(Pager::has_next),
            total: total.or(rows.is_empty().then_some(0)),
            marks: rows.iter().map(Row::mark).collect(),
        };
        let last_page = pager.map_or(1, |pager| pager.last_page());
        let view = View::read(scope, Row::views(pack), pack);
        Some(Self { view, rows, sheet, last_page })
    }

    pub fn is_loading(snapshot: &Snapshot, pack: &Pack) -> bool {
        // A spinner's element may stay for good, as a wrapper round the rows.
        let mut texts = lines::content(snapshot, pack).visible(&pack.list.spinner).map(Node::text);
        texts.any(|text| text.is_empty() || pack.list.loading.matches_whole(&text))
    }

    /// False while the rows are plainly those of another query than the filters show.
    pub fn rows_fit_filters(&self, pack: &Pack) -> bool {
        let View { tab, order_no, .. } = &self.view;
        let mut statuses = Row::views(pack).statuses.values();
        let chosen = statuses.find(|view| tab.as_ref().is_some_and(|tab| view.label.is_match(tab)));
        let holds = chosen.and_then(|view| view.holds.as_ref());
        let range = self.view.range();
        self.rows.iter().zip(&self.sheet.marks).all(|(row, mark)| {
            holds.zip(row.status()).is_none_or(|(holds, status)| holds.is_match(status))
                && order_no.as_deref().zip(row.order_no()).is_none_or(|(asked, got)| asked == got)
                && range.zip(mark.time).is_none_or(|((start, end), time)| {
                    (start.date()..=end.date()).contains(&time.date())
                })
        })
    }

    /// Whether the count, the pager and the number of rows can all be true.
    pub fn adds_up(&self) -> bool {
        let Sheet { number, has_next, total, .. } = self.sheet;
        total.is_none_or(|total| match (number, has_next) {
            (1, false) => total == self.rows.len(),
            (_, false) => total > self.rows.len(),
            (_, true) => total > number.saturating_mul(self.rows.len()),
        })
    }
}

/// The count above the rows, or else the pager's. Text inside a row is never taken for it.
fn total(scope: Node<'_>, pager: Option<&Pager<'_>>, pack: &Pack) -> Option<usize> {
    let above = scope.text_runs().map(|(_, run)| run);
    let above: String = above.take_while(|run| !pack.formats.order_no.is_match(run)).collect();
    let below = pager.map(|pager| pager.root.text()).unwrap_or_default();
    [below, above].iter().find_map(|text| count_in(text, pack))
}

/// Paging adds counts up, so one that no shop can have is not read.
fn count_in(text: &str, pack: &Pack) -> Option<usize> {
    let count: u32 = values::count(values::captured(&pack.list.count, text)?)?;
    count.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_would_overflow_a_sum_is_not_read() {
        let pack = Pack::built_in();
        assert_eq!(count_in("共有 12,345 条", &pack), Some(12_345));
        assert_eq!(count_in(&format!("共有 {} 条", u64::MAX), &pack), None);
    }
}
