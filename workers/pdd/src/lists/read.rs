//! One page of either list: its filters, rows, count and pager.

pub mod form;
pub mod picker;

use browser::{Node, Reversible, Snapshot};
use serde::Serialize;

use self::form::ShownFilters;
use super::RowIdentity;
use super::pack::StatusTabs;
use super::position::PageOutline;
use crate::pack::Pack;
use crate::page::{FieldNotes, lines, values, wording};

/// A row of a list.
pub trait ListRow: Clone + Serialize + Send + Sync + 'static {
    /// The role of the list's own tab, which keeps its page from one cursor to the next.
    const TAB: &str;

    fn views(pack: &Pack) -> &StatusTabs;

    /// `None` when the list's header is not on the page.
    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>>;

    /// Made from parts that do not change, so never from a status or a countdown.
    fn identity(&self) -> RowIdentity;

    fn order_no(&self) -> Option<&str>;

    fn status(&self) -> Option<&str>;

    fn notes(&self) -> &FieldNotes;
}

pub struct ListPage<Row> {
    pub view: ShownFilters,
    pub rows: Vec<Row>,
    pub outline: PageOutline,
}

impl<Row: ListRow> ListPage<Row> {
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
        let outline = PageOutline {
            number: pager.as_ref().map_or(1, |pager| pager.page),
            has_next: !rows.is_empty() && pager.as_ref().is_some_and(Pager::has_next),
            total: total.or(rows.is_empty().then_some(0)),
            identities: rows.iter().map(Row::identity).collect(),
        };
        let view = ShownFilters::read(scope, Row::views(pack), pack);
        Some(Self { view, rows, outline })
    }

    pub fn is_loading(snapshot: &Snapshot, pack: &Pack) -> bool {
        // A spinner's element may stay for good, as a wrapper round the rows.
        let mut texts = lines::content(snapshot, pack).visible(&pack.list.spinner).map(Node::text);
        texts.any(|text| text.is_empty() || pack.list.loading.matches_whole(&text))
    }

    /// False while the rows are plainly those of another query than the filters show.
    pub fn rows_fit_filters(&self, pack: &Pack) -> bool {
        let ShownFilters { tab, order_no, .. } = &self.view;
        let mut statuses = Row::views(pack).statuses.values();
        let chosen = statuses.find(|view| tab.as_ref().is_some_and(|tab| view.label.is_match(tab)));
        let holds = chosen.and_then(|view| view.holds.as_ref());
        let range = self.view.range();
        // The same box takes other numbers, which rows do not show.
        let order_no = order_no.as_deref().filter(|it| pack.formats.order_no.is_match(it));
        self.rows.iter().zip(&self.outline.identities).all(|(row, identity)| {
            holds.zip(row.status()).is_none_or(|(holds, status)| holds.is_match(status))
                && order_no.zip(row.order_no()).is_none_or(|(asked, got)| asked == got)
                && range.zip(identity.time).is_none_or(|((start, end), time)| {
                    (start.date()..=end.date()).contains(&time.date())
                })
        })
    }

    /// Whether the count, the pager and the number of rows can all be true.
    pub fn adds_up(&self) -> bool {
        let PageOutline { number, has_next, total, .. } = self.outline;
        total.is_none_or(|total| match (number, has_next) {
            (1, false) => total == self.rows.len(),
            (_, false) => total > self.rows.len(),
            (_, true) => total > number.saturating_mul(self.rows.len()),
        })
    }
}

/// The count above the rows, or else the pager's. Text inside a row is never taken for it.
fn total(scope: Node<'_>, pager: Option<&Pager<'_>>, pack: &Pack) -> Option<usize> {
    let name = wording::shop_name(scope, pack);
    let above = scope.text_runs().map(|(_, run)| run).filter(|run| Some(run) != name.as_ref());
    let above: String = above.take_while(|run| !pack.formats.order_no.is_match(run)).collect();
    let below = pager.map(|pager| pager.root.text()).unwrap_or_default();
    [below, above].iter().find_map(|text| count_in(text, pack))
}

/// Paging adds counts up, so one that no shop can have is not read.
fn count_in(text: &str, pack: &Pack) -> Option<usize> {
    let count: u32 = values::count(values::captured(&pack.list.count, text)?)?;
    count.try_into().ok()
}

/// A list's pager, and the way from its page to another.
pub struct Pager<'a> {
    root: Node<'a>,
    pub page: usize,
    numbers: Vec<(usize, Reversible<'a>)>,
    previous: Option<Reversible<'a>>,
    next: Option<Reversible<'a>>,
}

impl<'a> Pager<'a> {
    pub fn read(page: Node<'a>, pack: &Pack) -> Option<Self> {
        let pager = &pack.list.pager;
        let root = page.visible(&pager.root).next_back()?;
        let number = |node: Node<'_>| node.text().parse::<u16>().ok().map(usize::from);
        let numbers = pager.number.find_all(root);
        let is_enabled = |arrow: &Reversible<'_>| !arrow.node().matches(&pager.disabled);
        Some(Self {
            root,
            page: root.visible(&pager.active).find_map(number).unwrap_or(1),
            numbers: numbers.filter_map(|item| Some((number(item.node())?, item))).collect(),
            previous: pager.previous.find(root).filter(is_enabled),
            next: pager.next.find(root).filter(is_enabled),
        })
    }

    /// The highest page that the pager offers.
    pub fn last_page(&self) -> usize {
        self.numbers.last().map_or(self.page, |(number, _)| *number)
    }

    pub fn has_previous(&self) -> bool {
        self.previous.is_some()
    }

    pub fn has_next(&self) -> bool {
        self.next.is_some()
    }

    /// The control that lands nearest to `target`. A number wins over an arrow to the same page.
    pub fn toward(&self, target: usize) -> Option<Reversible<'a>> {
        let arrows = [(self.page.saturating_sub(1), self.previous), (self.page + 1, self.next)];
        let arrows = arrows.into_iter().filter_map(|(page, arrow)| Some((page, arrow?)));
        let ways = self.numbers.iter().copied().chain(arrows);
        let nearer = ways.filter(|(page, _)| page.abs_diff(target) < self.page.abs_diff(target));
        nearer.min_by_key(|(page, _)| page.abs_diff(target)).map(|(_, control)| control)
    }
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
