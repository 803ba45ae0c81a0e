//! `shopsteward report`: keeping the page that last failed or was read with gaps, and giving it out.
//!
//! The page holds personal data, so it stays in the daemon's memory, and `read` scrubs it only when it
//! is asked for.

mod read;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use browser::Snapshot;
use domain::{Code, Coverage, Failure, Result, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use tool::{Context, Effect, NoInput, Tool};

use self::read::scrubbed;
use crate::codes::NOTHING_TO_REPORT;
use crate::link::ProductLink;
use crate::pack::Pack;

/// The page that the last operation was about, until its reply has been judged.
static LAST_READ: Mutex<Option<SeenPage>> = Mutex::new(None);
static LAST_FAILED: Mutex<Option<FailedPage>> = Mutex::new(None);
pub const REPORT_COMMAND: &str = "ozon_report";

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
pub struct VisitedPages(Arc<Mutex<Steps>>);

#[derive(Default)]
struct Steps {
    last: Option<(Snapshot, Kind)>,
    /// A search goes on to its results' pages, and a checkout to the order list.
    subject: Option<(Snapshot, Kind)>,
    user_id: Option<u64>,
}

impl VisitedPages {
    pub fn note_page(&self, snapshot: &Snapshot, pack: &Pack) {
        let (mut steps, kind) = (lock(&self.0), Kind::of(snapshot, pack));
        steps.last = Some((snapshot.clone(), kind));
        if matches!(kind, Kind::Search | Kind::Checkout) {
            steps.subject = Some((snapshot.clone(), kind));
        }
    }

    pub fn note_user(&self, user_id: Option<u64>) {
        lock(&self.0).user_id = user_id;
    }

    pub fn end(&self, failure: Option<&Failure>) {
        let Steps { last, subject, user_id } = std::mem::take(&mut *lock(&self.0));
        let page = if failure.is_some() { last } else { subject.or(last) };
        let page = page.map(|(snapshot, kind)| SeenPage { snapshot, kind, user_id });
        *lock(&LAST_READ) = page;
        if let Some(failure) = failure {
            keep_last_read(Some(failure.code.clone()));
        }
    }
}

/// Keeps the last page if a tool's reply has gaps. Call it right after the tool's own operation.
pub fn judge_last_read(has_gaps: bool) {
    if has_gaps {
        keep_last_read(None);
    }
    *lock(&LAST_READ) = None;
}

pub fn judge(coverage: &Coverage) {
    judge_last_read(!coverage.missing.is_empty());
}

pub fn last_failed() -> Option<FailedPage> {
    lock(&LAST_FAILED).clone()
}

fn keep_last_read(code: Option<Code>) {
    let page = lock(&LAST_READ).take();
    if let Some(page) = page {
        *lock(&LAST_FAILED) = Some(FailedPage { page, code, at: Timestamp::now() });
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageReport {
    /// As `inspect` names it. `None` for a page that it has no reader for.
    pub kind: Option<String>,
    /// The call's error. Without one, the page was read with gaps.
    pub failure: Option<Code>,
    #[schemars(with = "String")]
    pub seen_at: Timestamp,
    pub html: String,
}

pub fn command() -> Tool {
    Tool::new(REPORT_COMMAND, Effect::ReadsLocal, "Scrub the page that last failed.", run)
}

async fn run(context: Context, _: NoInput) -> Result<PageReport> {
    let FailedPage { page, code, at } = last_failed().ok_or_else(|| {
        NOTHING_TO_REPORT.because(
            "No Ozon page has failed or been read with gaps since the daemon started. Make the \
             call that fails again, then run `shopsteward report`.",
        )
    })?;
    let kind = match page.kind {
        Kind::Product => Some("ozon-product"),
        Kind::Reviews => Some("ozon-reviews"),
        Kind::Questions => Some("ozon-questions"),
        Kind::Search => Some("ozon-search"),
        Kind::Cart => Some("ozon-cart"),
        Kind::Checkout => Some("ozon-checkout"),
        Kind::OrderList => Some("ozon-orders"),
        Kind::Order => Some("ozon-order"),
        Kind::Other => None,
    };
    let (pack, salt) = (Pack::load(&context.settings)?, platform::random()?);
    let scrub = move || scrubbed(&page.snapshot, &pack, page.kind.is_public(), page.user_id, salt);
    let html = tokio::task::spawn_blocking(scrub).await.map_err(Failure::internal)?;
    Ok(PageReport { kind: kind.map(str::to_owned), failure: code, seen_at: at, html })
}
