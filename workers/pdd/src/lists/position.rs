//! A place in a list that shifts as rows arrive and leave, and how to find it again.

use std::collections::BTreeSet;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::page::values;

/// Rows are remembered for the whole of their minute, since times cannot order them within it.
const MOST_REMEMBERED: usize = 60;
const FEWEST_REMEMBERED: usize = 3;

/// What tells a row from its neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowIdentity {
    pub key: u64,
    pub time: Option<DateTime>,
}

impl RowIdentity {
    pub fn new(identity: &str, time: Option<&str>) -> Self {
        let hash = blake3::hash(identity.as_bytes());
        let key = hash.as_bytes()[..6].iter().fold(0, |key, byte| key << 8 | u64::from(*byte));
        Self { key, time: time.and_then(values::parse_time) }
    }
}

/// One page of a list, as far as paging cares.
#[derive(Clone, Debug, PartialEq)]
pub struct PageOutline {
    /// From 1.
    pub number: usize,
    pub has_next: bool,
    pub total: Option<usize>,
    pub identities: Vec<RowIdentity>,
}

impl PageOutline {
    fn rows_before(&self) -> usize {
        match self.total {
            Some(total) if !self.has_next => total.saturating_sub(self.identities.len()),
            _ => self.number.saturating_sub(1) * self.identities.len(),
        }
    }
}

/// Just after the last row that was passed. The default is the top of the list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// How many rows lay above, when the list had `total` rows. `None` in a list not yet seen.
    above: Option<usize>,
    total: Option<usize>,
    page_size: usize,
    /// The keys of the latest rows passed, oldest first.
    recent: Vec<u64>,
    /// How many of them share `time`.
    at_time: usize,
    time: Option<DateTime>,
}

#[derive(Debug, PartialEq)]
pub enum Place {
    /// The next row has this index, which may be one past the page's last.
    Row(usize),
    Page(usize),
    Lost,
}

impl Position {
    pub fn time(&self) -> Option<DateTime> {
        self.time
    }

    /// The page that held the last row, if nothing has shifted.
    pub fn page(&self) -> usize {
        self.above.unwrap_or(0).div_ceil(self.page_size.max(1)).max(1)
    }

    /// Keeps the row, for finding it in another query's list.
    pub fn forget_index(&mut self) {
        self.above = None;
    }

    pub fn pass(&mut self, outline: &PageOutline, row: usize) {
        let identity = outline.identities[row];
        self.at_time = if identity.time == self.time { self.at_time + 1 } else { 1 };
        self.recent.push(identity.key);
        let kept = self.at_time.clamp(FEWEST_REMEMBERED, MOST_REMEMBERED);
        self.recent.drain(..self.recent.len().saturating_sub(kept));
        self.time = identity.time;
        self.rest_before(outline, row + 1);
    }

    /// Notes where the position was found.
    pub fn rest_before(&mut self, outline: &PageOutline, row: usize) {
        self.page_size = self.page_size.max(outline.identities.len());
        (self.above, self.total) = (Some(outline.rows_before() + row), outline.total);
    }

    /// `searched` holds the other pages that were looked at since the position was last found.
    pub fn find(&self, outline: &PageOutline, searched: &BTreeSet<usize>) -> Place {
        let Some(last) = self.recent.last() else { return Place::Row(0) };
        let identities = &outline.identities;
        if let Some(row) = identities.iter().rposition(|identity| identity.key == *last) {
            return Place::Row(row + 1);
        }
        let is_new = |page: usize| page != outline.number && !searched.contains(&page);
        match identities.iter().rposition(|identity| self.recent.contains(&identity.key)) {
            Some(row) if row + 1 < identities.len() || !outline.has_next => {
                return Place::Row(row + 1);
            }
            Some(_) if is_new(outline.number + 1) => return Place::Page(outline.number + 1),
            Some(row) => return Place::Row(row + 1),
            None => {}
        }
        if let Some(above) = self.above {
            let is_unshifted = outline.total == self.total && outline.rows_before() == above;
            if is_unshifted && outline.number > 1 {
                return Place::Row(0);
            }
            // New rows arrive at the top and push ours down.
            let shifted =
                (above + outline.total.unwrap_or(0)).saturating_sub(self.total.unwrap_or(0));
            let likely = shifted.div_ceil(self.page_size.max(identities.len()).max(1)).max(1);
            // Without a count, that page may no longer exist, so it is tried only at first.
            let is_worth_trying = outline.total.is_some() || searched.is_empty();
            if is_worth_trying && is_new(likely) && (outline.has_next || likely < outline.number) {
                return Place::Page(likely);
            }
        }
        self.find_by_time(outline, is_new)
    }

    /// For when the remembered rows are elsewhere or gone. The list is taken to be newest first.
    fn find_by_time(&self, outline: &PageOutline, is_new: impl Fn(usize) -> bool) -> Place {
        let identities = &outline.identities;
        let is_newest_first =
            identities.first().map(|m| m.time) >= identities.last().map(|m| m.time);
        if self.time.is_none() || identities.iter().any(|m| m.time.is_none()) || !is_newest_first {
            return Place::Lost;
        }
        let next = identities.iter().take_while(|identity| identity.time > self.time).count();
        let may_be_later = identities.last().is_some_and(|identity| identity.time >= self.time);
        if next == 0 && outline.number > 1 && is_new(outline.number - 1) {
            Place::Page(outline.number - 1)
        } else if may_be_later && outline.has_next && is_new(outline.number + 1) {
            Place::Page(outline.number + 1)
        } else if next == 0 && outline.number > 1 {
            // The page before may end with rows of the same minute that were never passed.
            Place::Page(outline.number - 1)
        } else {
            Place::Row(next)
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::date;
    use proptest::prelude::*;

    use super::*;

    const PAGE_SIZE: usize = 5;

    /// Two rows to a minute; a higher key is newer.
    fn identity(key: u64) -> RowIdentity {
        let minutes = i64::try_from(key / 2).unwrap().minutes();
        RowIdentity { key, time: Some(date(2026, 7, 8).at(0, 0, 0, 0) + minutes) }
    }

    fn outline(list: &[u64], number: usize) -> PageOutline {
        let pages = list.len().div_ceil(PAGE_SIZE).max(1);
        let number = number.min(pages);
        let rows = list.iter().skip((number - 1) * PAGE_SIZE).take(PAGE_SIZE);
        let identities = rows.copied().map(identity).collect();
        PageOutline { number, has_next: number < pages, total: Some(list.len()), identities }
    }

    /// Starts at the first page, as after a restart.
    fn read(list: &[u64], position: &mut Position, limit: usize) -> Vec<u64> {
        let (mut page, mut searched, mut keys) = (1, BTreeSet::new(), Vec::new());
        for _ in 0..200 {
            let outline = outline(list, page);
            match position.find(&outline, &searched) {
                Place::Lost => panic!("lost"),
                Place::Page(other) => {
                    searched.insert(outline.number);
                    page = other;
                }
                Place::Row(first) => {
                    position.rest_before(&outline, first);
                    for row in (first..outline.identities.len()).take(limit - keys.len()) {
                        position.pass(&outline, row);
                        keys.push(outline.identities[row].key);
                    }
                    if keys.len() == limit || !outline.has_next {
                        return keys;
                    }
                    (page, searched) = (outline.number + 1, BTreeSet::new());
                }
            }
        }
        panic!("went round in circles");
    }

    #[test]
    fn a_list_of_one_short_page_can_grow_to_two() {
        let mut position = Position::default();
        assert_eq!(read(&[1, 0], &mut position, 1), [1]);
        assert_eq!(read(&[104, 103, 102, 101, 100, 0], &mut position, 1), [0]);
    }

    proptest! {
        #[test]
        fn each_row_comes_once_while_rows_arrive_and_read_ones_leave(
            count in 1..40_u64,
            calls in prop::collection::vec((1..12_usize, 0..13_u64, 0..13_usize), 41),
        ) {
            let wanted: Vec<u64> = (0..count).rev().collect();
            let (mut list, mut position, mut got) = (wanted.clone(), Position::default(), vec![]);
            let mut newest = 100;
            for (limit, arriving, leaving) in calls {
                got.extend(read(&list, &mut position, limit));
                list.retain(|key| !got.iter().rev().take(leaving).any(|gone| gone == key));
                list.splice(..0, (newest..newest + arriving).rev());
                newest += arriving;
            }
            prop_assert_eq!(got, wanted);
        }
    }
}
