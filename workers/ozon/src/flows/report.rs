//! Keeping the page that last failed or was read with gaps, for `shopsteward report`.
//!
//! It holds personal data, so it stays in the daemon's memory and is scrubbed only when asked for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use browser::Snapshot;
use domain::{Code, Failure, Timestamp};

use crate::link::ProductLink;
use crate::pack::Pack;

/// The page that the last operation was about, until its reply has been judged.
static LAST_READ: Mutex<Option<SeenPage>> = Mutex::new(None);
static LAST_FAILED: Mutex<Option<FailedPage>> = Mutex::new(None);

#[derive(Clone)]
pub struct FailedPage {
    pub page: SeenPage,
    /// The call's error. Without one, the reply had gaps.
    pub code: Option<Code>,
    pub at: Timestamp,
}

#[derive(Clone)]
pub struct SeenPage {
    pub snapshot: Snapshot,
    pub kind: Kind,
    pub user_id: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Product,
    Reviews,
    Questions,
    Search,
    Cart,
    Checkout,
    OrderList,
    Order,
    Other,
}

impl Kind {
    fn of(snapshot: &Snapshot, pack: &Pack) -> Self {
        let path = snapshot.url.path().trim_end_matches('/');
        let is_at = |route: &str| {
            path.starts_with(route.split('?').next().unwrap_or(route).trim_end_matches('/'))
        };
        let is_product = ProductLink::sku_in(snapshot.url.as_str()).is_some();
        let kinds = [
            (is_product && path.ends_with("/reviews"), Self::Reviews),
            (is_product && path.ends_with("/questions"), Self::Questions),
            (is_product, Self::Product),
            (pack.search.results_path.is_match(snapshot.url.path()), Self::Search),
            (is_at(&pack.cart.route), Self::Cart),
            (is_at(&pack.checkout.route), Self::Checkout),
            (is_at(&pack.orders.details_route), Self::Order),
            (is_at(&pack.orders.current_route), Self::OrderList),
        ];
        kinds.into_iter().find(|(is_it, _)| *is_it).map_or(Self::Other, |(_, kind)| kind)
    }

    /// Whether anyone could open such a page.
    pub fn is_public(self) -> bool {
        matches!(self, Self::Product | Self::Reviews | Self::Questions | Self::Search)
    }
}

/// The pages that one operation has waited on.
#[derive(Clone, Default)]
pub struct Trail(Arc<Mutex<Steps>>);

#[derive(Default)]
struct Steps {
    last: Option<(Snapshot, Kind)>,
    /// A search goes on to its results' pages, and a checkout to the order list.
    subject: Option<(Snapshot, Kind)>,
    user_id: Option<u64>,
}

impl Trail {
    pub(super) fn note_page(&self, snapshot: &Snapshot, pack: &Pack) {
        let (mut steps, kind) = (lock(&self.0), Kind::of(snapshot, pack));
        steps.last = Some((snapshot.clone(), kind));
        if matches!(kind, Kind::Search | Kind::Checkout) {
            steps.subject = Some((snapshot.clone(), kind));
        }
    }

    pub(super) fn note_user(&self, user_id: Option<u64>) {
        lock(&self.0).user_id = user_id;
    }

    pub(super) fn end(&self, failure: Option<&Failure>) {
        let Steps { last, subject, user_id } = std::mem::take(&mut *lock(&self.0));
        let page = if failure.is_some() { last } else { subject.or(last) };
        let page = page.map(|(snapshot, kind)| SeenPage { snapshot, kind, user_id });
        match failure {
            Some(failure) => keep(page, Some(failure.code.clone())),
            None => *lock(&LAST_READ) = page,
        }
    }
}

/// For a tool's reply, which follows its operation at once.
pub fn judge_last_read(has_gaps: bool) {
    let page = lock(&LAST_READ).take();
    keep(page.filter(|_| has_gaps), None);
}

pub fn last_failed() -> Option<FailedPage> {
    lock(&LAST_FAILED).clone()
}

fn keep(page: Option<SeenPage>, code: Option<Code>) {
    if let Some(page) = page {
        *lock(&LAST_FAILED) = Some(FailedPage { page, code, at: Timestamp::now() });
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
