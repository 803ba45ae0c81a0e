//! Reading back what became of an attempt. This only reads, and never in the tab that was clicked.

use std::time::Duration;

use browser::Waited;
use domain::{Failure, Result, Timestamp, text};
use gate::driver::Sign;
use gate::{Action, Listed, Order, Plan, codes};

use super::{Act, Stop, discount, order, stillness};
use crate::codes::PAGE_CHANGED;
use crate::flows::product::{self, Needs};
use crate::flows::{MAIN_TAB, Visit};
use crate::link::ProductLink;
use crate::pack::Pack;
use crate::read::acts::discount::Discount;
use crate::read::acts::records::{self, Record};
use crate::read::order_number::is_no_newer;
use crate::read::order_page::Parcel;
use crate::read::{Document, status};

/// Ozon's clock and ours may differ by this much.
const CLOCK_SLACK_SECONDS: i64 = 300;
/// A list comes by a request of its own, while the page is still.
const LIST_TIME: Duration = Duration::from_secs(5);
/// A list cuts a long review, so only this much of its start is looked for.
const REVIEW_START_BYTES: usize = 160;
/// A return's number is the customer's, this and a counter.
const RETURN_SEPARATOR: &str = "-R";

/// What the site shows of the act, newest first.
pub async fn signs(visit: &Visit, plan: &Plan, act: &Act) -> Result<Vec<Sign>> {
    let action = plan.facts.action;
    visit.context.report(&format!("Looking for the {}", action.noun()));
    let attempt =
        plan.attempt.as_ref().ok_or_else(|| Failure::internal("This plan has no attempt."))?;
    let skus: Vec<&str> = plan.facts.items.iter().map(|item| item.sku.as_str()).collect();
    let known = plan.click().and_then(|click| match &click.listed {
        Listed::Unread => None,
        Listed::CancelledGoods(skus) => Some(skus.as_slice()),
        listed => Some(listed.names()),
    });
    check_account(visit, plan).await?;
    let signs = match act {
        Act::Discount { url, .. } => discount_signs(visit, url).await?,
        Act::Cancel { order, .. } => {
            let parcels = parcels(visit, order).await?;
            let standing =
                status::standing(parcels.iter().map(|it| it.status.as_deref()), &visit.pack);
            let noted = vec![Order { number: order.clone(), standing }];
            visit.context.gate.note_orders(&plan.facts.account, noted).await?;
            order_signs(order, &skus, known, &parcels, &visit.pack)
        }
        Act::Return { .. } | Act::Review { .. } => {
            let records = records(visit, action).await?.ok_or_else(|| unreadable("list"))?;
            let words = if let Act::Review { text, .. } = act { Some(text.as_str()) } else { None };
            record_signs(&records, &skus, words, known, attempt.at)
        }
    };
    check_account(visit, plan).await?;
    Ok(signs)
}

/// The newest returns or reviews. `None` when their list is not recognised.
pub(super) async fn records(visit: &Visit, action: Action) -> Result<Option<Vec<Record>>> {
    let (acts, is_return) = (&visit.pack.acts, action == Action::Return);
    let route = if is_return { &acts.returns.route } else { &acts.own_reviews.route };
    let mut is_still = stillness(visit.pack.page.quiet_time().max(LIST_TIME), None);
    let read = |document: &Document<'_>| {
        let list = if is_return { records::returns(document) } else { records::reviews(document) };
        // A guest's page looks like an empty account, so it ends the wait and fails the next check.
        let is_over = document.is_signed_in() == Some(false) || is_still(document);
        list.map(Some).or(is_over.then_some(None))
    };
    let (list, snapshot) = match visit.open(MAIN_TAB, &visit.url(route)?, read).await?.1 {
        Waited::Found(list, snapshot) => (list, snapshot),
        Waited::GaveUp(snapshot) => (None, snapshot),
    };
    visit.account_on(&snapshot).await.map(|_| list)
}

async fn check_account(visit: &Visit, plan: &Plan) -> Result<()> {
    let is_same = visit.account().await? == plan.facts.account;
    is_same.then_some(()).ok_or_else(codes::account_changed)
}

/// A plan is made and attempted only while no request stands, so any status is a new one.
async fn discount_signs(visit: &Visit, url: &str) -> Result<Vec<Sign>> {
    let link = ProductLink::parse(url, visit.origin())?;
    let opened = product::open(visit, MAIN_TAB, &link, Needs::default()).await?;
    let snapshot = discount::with_widget(visit, &opened.page, link.sku()).await?;
    visit.account_on(&snapshot).await?;
    Ok(match Discount::read(&Document::new(&snapshot, &visit.pack), link.sku()) {
        Some(Discount::Offered(_)) => Vec::new(),
        Some(Discount::Requested(status)) => vec![Sign::matching(format!("«{status}»"))],
        Some(Discount::Unknown(text)) => vec![Sign::unclear(format!("«{text}»"))],
        None => vec![Sign::unclear("one that the product's page no longer shows")],
    })
}

async fn parcels(visit: &Visit, number: &str) -> Result<Vec<Parcel>> {
    match order::open(visit, MAIN_TAB, number, |_, _| true).await {
        Ok(opened) if !opened.parcels.is_empty() => Ok(opened.parcels),
        Ok(_) | Err(Stop::Incomplete(_)) => Err(unreadable("order's status")),
        Err(Stop::Failed(failure)) => Err(failure),
    }
}

/// `before` has what was cancelled at the attempt, if the goods could be read then.
fn order_signs(
    order: &str,
    planned: &[&str],
    before: Option<&[String]>,
    parcels: &[Parcel],
    pack: &Pack,
) -> Vec<Sign> {
    let cancelled = parcels.iter().filter(|parcel| parcel.is_cancelled(pack)).count();
    let mut signs = match before.filter(|_| order::has_goods(parcels)) {
        Some(before) => cancel_signs(order, planned, before, order::cancelled_skus(parcels, pack)),
        None if cancelled == 0 => Vec::new(),
        None if cancelled == parcels.len() => vec![Sign::matching(order)],
        None => vec![Sign::unclear(format!("a part of {order}"))],
    };
    signs.extend(unknown_statuses(parcels, pack));
    signs
}

/// «Отменяется» or the like must read neither as "cancelled" nor as "nothing happened".
pub(super) fn unknown_statuses(parcels: &[Parcel], pack: &Pack) -> Vec<Sign> {
    let doubt = |parcel: &Parcel| {
        let status = parcel.status.as_ref().map_or("not shown".into(), |it| format!("«{it}»"));
        Sign::unclear(format!("a parcel whose status is {status}"))
    };
    parcels.iter().filter(|parcel| !order::has_known_status(parcel, pack)).map(doubt).collect()
}

/// Each list has a SKU once for each parcel that holds it.
fn cancel_signs(
    order: &str,
    planned: &[&str],
    before: &[String],
    mut now: Vec<String>,
) -> Vec<Sign> {
    let mut take = |sku: &str| {
        now.iter().position(|other| other == sku).map(|at| now.swap_remove(at)).is_some()
    };
    for sku in before {
        take(sku);
    }
    match planned.iter().filter(|sku| take(sku)).count() {
        0 => Vec::new(),
        count if count == planned.len() => vec![Sign::matching(order)],
        _ => vec![Sign::unclear(format!("a part of {order}"))],
    }
}

/// `words` are those of a review. `known` is `None` if the list was unread at the attempt.
fn record_signs(
    records: &[Record],
    skus: &[&str],
    words: Option<&str>,
    known: Option<&[String]>,
    clicked_at: Timestamp,
) -> Vec<Sign> {
    let (was_read, known) = (known.is_some(), known.unwrap_or_default());
    let is_new = |record: &&Record| {
        let is_older =
            record.time.is_some_and(|it| it < clicked_at.as_second() - CLOCK_SLACK_SECONDS);
        // Only the list's first page was noted, and an old return could move up to it.
        !is_older && !known.iter().any(|known| is_no_newer(&record.id, known, RETURN_SEPARATOR))
    };
    let words = words.map(text::clean);
    let sign = |record: &Record| {
        let is_ours = |sku: &crate::link::Sku| skus.contains(&sku.as_str());
        let has_words = words.as_ref().is_none_or(|words| {
            record.text.contains(text::cut(words, REVIEW_START_BYTES).trim_end())
        });
        let is_surely_new = was_read || record.time.is_some();
        if record.skus.is_empty() || skus.is_empty() {
            Some(Sign::unlike(&record.id))
        } else if record.skus.iter().all(is_ours) && has_words && is_surely_new {
            Some(Sign::matching(&record.id))
        } else {
            record.skus.iter().any(is_ours).then(|| Sign::unlike(&record.id))
        }
    };
    let mut signs: Vec<_> = records.iter().filter(is_new).filter_map(sign).collect();
    if !known.is_empty() && records.iter().all(|record| is_new(&record)) {
        signs.push(Sign::unclear("those past the list's first page"));
    }
    signs
}

fn unreadable(what: &str) -> Failure {
    PAGE_CHANGED.because(format!(
        "The {what} could not be read. Call again; if it stays so, the [acts] landmarks in \
         packs/ozon.toml need updating."
    ))
}

#[cfg(test)]
mod tests;
