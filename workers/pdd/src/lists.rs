//! What the order list and the after-sales list share: a [`Query`] gives a [`Batch`] of rows, and
//! the bookmark from which the next batch goes on.

pub mod flow;
pub mod pack;
pub mod position;
pub mod read;
pub mod tools;

use std::collections::BTreeMap;

use domain::{Failure, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::flow::{Bookmark, filters, results};
pub use self::position::RowIdentity;
pub use self::read::form::ShownFilters;
pub use self::read::{ListPage, ListRow, Pager, form, picker};
use crate::days::Days;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// A key of the list's `statuses` in the site pack.
    pub status: String,
    pub days: Option<Days>,
    pub order_no: Option<String>,
    /// The values of any other filters, by their labels.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub others: BTreeMap<String, String>,
    pub limit: usize,
}

impl Query {
    pub const ALL: &str = "all";
    /// The limit of a caller that puts no batch into a reply.
    pub const NO_LIMIT: usize = usize::MAX;

    pub fn new(status: &str, limit: usize) -> Self {
        Self {
            status: status.to_owned(),
            days: None,
            order_no: None,
            others: BTreeMap::new(),
            limit,
        }
    }

    pub fn of_order(order_no: &str, limit: usize) -> Self {
        Self { order_no: Some(order_no.to_owned()), ..Self::new(Self::ALL, limit) }
    }
}

pub struct Batch<Row> {
    pub rows: Vec<Row>,
    /// When each row was read, since its countdown runs on.
    pub read_at: Vec<Timestamp>,
    pub total: Option<usize>,
    /// The count on the first page that was seen, before any rows arrived.
    pub total_at_start: Option<usize>,
    pub filters: ShownFilters,
    pub next: Option<Bookmark>,
    /// The reply's size, not the limit, ended the batch.
    pub is_cut: bool,
    /// Why the rows may not be all that the query matches.
    pub doubts: Vec<&'static str>,
    /// What ended it half-way. [`flow::list`] fails with this instead.
    pub stopped_by: Option<Failure>,
}
