//! Reading back what became of an attempt. This only reads, and never in the tab that was clicked.

use std::time::Duration;

use domain::{Failure, Result, Timestamp, text};
use gate::driver::Sign;
use gate::{Action, Listed, Order, Plan};

use super::{Act, entry, order, stillness};
use crate::after_purchase::read::{self, Discount, Record};
use crate::failure::PageChanged;
use crate::link::{self, ProductLink};
use crate::orders::read::detail::Parcel;
use crate::orders::read::number::is_no_newer;
use crate::orders::read::status;
use crate::pack::Pack;
use crate::page::{Document, MAIN_TAB, Visit};
use crate::plan::prepare::Stop;
use crate::product;
use crate::product::flow::Needs;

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
    visit.check_account(&plan.facts.account).await?;
    let signs = match act {
        Act::Discount { url, .. } => discount_signs(visit, url).await?,
        Act::Cancel { order, .. } => order_signs(visit, plan, order, (&skus, known)).await?,
        Act::Return { .. } | Act::Review { .. } => {
            let records = records(visit, action).await?.ok_or(PageChanged::ReadBack("list"))?;
            let words = if let Act::Review { text, .. } = act { Some(text.as_str()) } else { None };
            record_signs(&records, &skus, words, known, attempt.at)
        }
    };
    visit.check_account(&plan.facts.account).await?;
    Ok(signs)
}

/// The newest returns or reviews. `None` when their list is not recognised.
pub(super) async fn records(visit: &Visit, action: Action) -> Result<Option<Vec<Record>>> {
    let (landmarks, is_return) = (&visit.pack.after_purchase, action == Action::Return);
    let route = if is_return { &landmarks.returns.route } else { &landmarks.own_reviews.route };
    let mut is_still = stillness(visit.pack.page.quiet_time().max(LIST_TIME), None);
    let read = |document: &Document<'_>| {
        let list =
            if is_return { read::own_returns(document) } else { read::own_reviews(document) };
        // A guest's page looks like an empty account, so it ends the wait and fails the next check.
        let is_over = document.is_signed_in() == Some(false) || is_still(document);
        list.map(Some).or(is_over.then_some(None))
    };
    let (list, snapshot) = visit.open(MAIN_TAB, &visit.url(route)?, read).await?.1.into_parts();
    visit.account_on(&snapshot).await.map(|_| list.flatten())
}

/// A plan is made and attempted only while no request stands, so any status is a new one.
async fn discount_signs(visit: &Visit, url: &str) -> Result<Vec<Sign>> {
    let link = ProductLink::parse(url, visit.origin())?;
    let opened = product::flow::open(visit, MAIN_TAB, &link, Needs::default()).await?;
    let snapshot = entry::discount_page(visit, &opened.page, link.sku()).await?;
    visit.account_on(&snapshot).await?;
    Ok(match Discount::read(&Document::new(&snapshot, &visit.pack), link.sku()) {
        Some(Discount::Offered(_)) => Vec::new(),
        Some(Discount::Requested(status)) => vec![Sign::matching(format!("«{status}»"))],
        Some(Discount::Unknown(text)) => vec![Sign::unclear(format!("«{text}»"))],
        None => vec![Sign::unclear("one that the product's page no longer shows")],
    })
}

/// `before` has what was cancelled at the attempt, if the goods could be read then.
async fn order_signs(
    visit: &Visit,
    plan: &Plan,
    order: &str,
    (planned, before): (&[&str], Option<&[String]>),
) -> Result<Vec<Sign>> {
    let parcels = &match order::open(visit, MAIN_TAB, order, |_, _| true).await {
        Ok(opened) if !opened.parcels.is_empty() => opened.parcels,
        Err(Stop::Failed(failure)) => return Err(failure),
        _ => return Err(PageChanged::ReadBack("order's status").into()),
    };
    let pack = &visit.pack;
    let standing = status::standing(parcels.iter().map(|it| it.status.as_deref()), pack);
    let noted = vec![Order { number: order.to_owned(), standing }];
    visit.context.gate.note_orders(&plan.facts.account, noted).await?;
    let cancelled = parcels.iter().filter(|parcel| parcel.is_cancelled(pack)).count();
    let mut signs = match before.filter(|_| order::has_goods(parcels)) {
        Some(before) => cancel_signs(order, planned, before, order::cancelled_skus(parcels, pack)),
        None if cancelled == 0 => Vec::new(),
        None if cancelled == parcels.len() => vec![Sign::matching(order)],
        None => vec![Sign::unclear(format!("a part of {order}"))],
    };
    signs.extend(unknown_statuses(parcels, pack));
    Ok(signs)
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
        let is_ours = |sku: &link::Sku| skus.contains(&sku.as_str());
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

#[cfg(test)]
mod tests {

    use super::*;
    use crate::link::Sku;

    const NOW: i64 = 1_800_000_000;

    fn record(id: &str, skus: &[&str]) -> Record {
        let skus = skus.iter().map(|sku| Sku::parse(sku).unwrap()).collect();
        Record { id: id.into(), skus, ..Record::default() }
    }

    /// The signs of an attempt on SKU 7, before which the list showed `1-R5`.
    fn signs(new: Record, words: Option<&str>) -> Vec<Sign> {
        let clicked_at = Timestamp::from_second(NOW).unwrap();
        record_signs(
            &[new, record("1-R5", &["7"])],
            &["7"],
            words,
            Some(&["1-R5".into()]),
            clicked_at,
        )
    }

    #[test]
    fn only_a_later_return_of_the_same_product_settles() {
        assert_eq!(signs(record("1-R10", &["7"]), None), [Sign::matching("1-R10")]);
        assert_eq!(signs(record("1-R6", &["7", "8"]), None), [Sign::unlike("1-R6")]);
        assert_eq!(signs(record("1-R6", &[]), None), [Sign::unlike("1-R6")]);
        assert_eq!(signs(record("1-R6", &["8"]), None), []);
        assert_eq!(signs(record("1-R4", &["7"]), None), []);
    }

    #[test]
    fn only_a_later_review_with_the_same_words_settles() {
        let check = |text: &str, time| {
            let review = Record { text: text.into(), time: Some(time), ..record("a", &["7"]) };
            signs(review, Some("Хороший\n\nчай"))
        };
        assert_eq!(check("Чай Хороший чай", NOW), [Sign::matching("a")]);
        assert_eq!(check("Чай", NOW), [Sign::unlike("a")]);
        assert_eq!(check("Чай Хороший чай", NOW - 3600), []);
    }

    #[test]
    fn a_parcel_that_was_cancelled_earlier_does_not_count() {
        let check = |now: &[&str]| {
            cancel_signs(
                "1-1",
                &["7", "8"],
                &["7".into()],
                now.iter().map(|&it| it.into()).collect(),
            )
        };
        assert_eq!(check(&["7"]), []);
        assert_eq!(check(&["7", "8"]), [Sign::unclear("a part of 1-1")]);
        assert_eq!(check(&["8", "7", "7"]), [Sign::matching("1-1")]);
    }
}
