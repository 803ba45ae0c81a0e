//! Paging through one shop's list, and checking the rows against the site's own count.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use domain::{Failure, ProfileId, Result};
use profiles::Profile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::columns::{self, Columns};
use super::sheet::Cell;
use crate::days::Days;
use crate::lists::Query;
use crate::reply::Caveats;
use crate::source::source;
use crate::{Context, codes};

const ROWS_PER_BATCH: usize = 50;
/// A slow site can give an empty batch, but not this many in a row.
const MOST_EMPTY_BATCHES: usize = 10;

/// The rows that one shop gave, beside the site's own count.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShopCount {
    pub(super) profile_id: ProfileId,
    /// It was read to its end, and gave as many rows as the site counted.
    pub(super) complete: bool,
    row_count: usize,
    /// When the reading began, since rows that arrive later are not included.
    site_count: Option<usize>,
    /// What could not be read, on any page.
    missing: BTreeSet<String>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failure: Option<Failure>,
}

/// The rows of all shops so far. A job's steps are text, so it travels as "20/55 rows".
#[derive(Debug, Default, PartialEq)]
pub struct Progress {
    pub read: usize,
    pub total: usize,
}

impl Progress {
    /// `None` for any other step.
    pub fn in_step(step: &str) -> Option<Self> {
        let (read, total) = step.strip_suffix(" rows")?.split_once('/')?;
        Some(Self { read: read.parse().ok()?, total: total.parse().ok()? })
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{} rows", self.read, self.total)
    }
}

/// A shop that fails half-way keeps the rows that it gave.
pub async fn read<Row: Columns>(
    context: &Context,
    profile: &Profile,
    days: Days,
    progress: &Mutex<Progress>,
) -> (ShopCount, Vec<Vec<Cell>>) {
    let (mut count, mut rows) = (ShopCount::new(profile.id.clone()), Vec::new());
    let query = Query { days: Some(days), ..Query::new(Query::ALL, ROWS_PER_BATCH) };
    let reading = async {
        let (mut from, mut shop_id, mut empty_batches) = (None, None, 0);
        while empty_batches < MOST_EMPTY_BATCHES {
            let (shop, batch) = source(context, profile).list::<Row>(query.clone(), from).await?;
            let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
            if shop_id.is_none() {
                count.site_count = batch.total;
                progress.total += batch.total.unwrap_or(0);
            }
            if *shop_id.get_or_insert_with(|| shop.id.clone()) != shop.id {
                let problem = "The profile was bound to another shop meanwhile. Export it again.";
                return Err(codes::VALIDATION_FAILED.because(problem));
            }
            progress.read += batch.rows.len();
            empty_batches = if batch.rows.is_empty() { empty_batches + 1 } else { 0 };
            let caveats = Caveats::of_batch(&batch);
            count.truncated |= caveats.truncated;
            count.missing.extend(caveats.coverage.missing);
            rows.extend(batch.rows.iter().map(|row| columns::cells(profile, &shop, row)));
            from = batch.next;
            if from.is_none() {
                return Ok(());
            }
        }
        Err(codes::TIMEOUT.because("The list stopped giving rows. Try fewer days."))
    };
    let outcome = reading.await.map_err(codes::translate);
    // The redaction net cannot see into the finished file.
    let net = context.vault.net();
    for cell in rows.iter_mut().flatten() {
        if let Cell::Text(text) = cell {
            net.screen_text(text);
        }
    }
    (count.close(rows.len(), outcome), rows)
}

impl ShopCount {
    fn new(profile_id: ProfileId) -> Self {
        Self {
            profile_id,
            complete: false,
            row_count: 0,
            site_count: None,
            missing: BTreeSet::new(),
            truncated: false,
            failure: None,
        }
    }

    fn close(self, row_count: usize, outcome: Result<()>) -> Self {
        let complete = outcome.is_ok() && self.site_count == Some(row_count);
        Self { complete, row_count, failure: outcome.err(), ..self }
    }

    pub fn describe(&self) -> String {
        let Self { profile_id, row_count, .. } = self;
        let verdict = match (&self.failure, self.site_count) {
            (Some(failure), _) => format!("then it failed ({}): {}", failure.code, failure.message),
            (None, _) if self.complete => "as the site counts.".to_owned(),
            (None, Some(count)) => format!("but the site counts {count}."),
            (None, None) => "but the site shows no count to check them against.".to_owned(),
        };
        let missing: Vec<_> = self.missing.iter().map(String::as_str).collect();
        let gaps = match &missing[..] {
            [] => String::new(),
            names => format!(" Not always readable: {}.", names.join(", ")),
        };
        format!("{profile_id}: {row_count} rows, {verdict}{gaps}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sites_own_count_makes_a_shop_complete() {
        for (site_count, is_complete, words) in [
            (Some(3), true, "as the site counts"),
            (Some(4), false, "the site counts 4"),
            (Some(2), false, "the site counts 2"),
            (None, false, "no count"),
        ] {
            let count =
                ShopCount { site_count, ..ShopCount::new("a".parse().unwrap()) }.close(3, Ok(()));
            assert_eq!(count.complete, is_complete);
            assert!(count.describe().contains(words), "{}", count.describe());
        }
    }

    #[test]
    fn progress_is_told_from_other_steps() {
        let progress = Progress { read: 20, total: 55 };
        assert_eq!(Progress::in_step(&progress.to_string()), Some(progress));
        assert_eq!(Progress::in_step("Working in the browser of profile rows"), None);
    }
}
