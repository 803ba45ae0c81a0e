//! The tool that asks all shops side by side. One shop's failure is named and stops no other.

use std::collections::BTreeMap;

use domain::{Coverage, Major, ProfileId, Result, Timestamp};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::deadline::{Deadline, DeadlineKind, DoNotShip, ToDo};
use super::read::{Counters, Today};
use crate::arguments::ShopName;
use crate::page::SourceText;
use crate::reply::ShopFailure;
use crate::settings::PddSettings;
use crate::shops::Shop;
use crate::source::{SourceKind, source};
use crate::{Context, arguments, days};

const DEFAULT_LIMIT: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OverviewInput {
    #[schemars(length(min = 1, max = 500))]
    profile_ids: Option<Vec<ShopName>>,
    #[schemars(range(min = 1, max = 720))]
    due_within_hours: Option<u16>,
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    /// The shops that were not read, or not in full.
    failures: Vec<ShopFailure>,
    /// Of the deadlines that were found, before `limit`.
    total: usize,
    /// Soonest first, across all shops.
    deadlines: Vec<Entry>,
    shops: Vec<ShopFigures>,
    source: SourceKind,
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ShopFigures {
    profile_id: ProfileId,
    shop: Shop,
    counters: Counters,
    today: Today,
    /// Its part of `total`, by kind.
    due: BTreeMap<&'static str, usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    profile_id: ProfileId,
    shop_name: String,
    kind: DeadlineKind,
    order_no: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    do_not_ship: Option<DoNotShip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_refund: Option<Refund>,
    title: Option<String>,
    status: Option<String>,
    /// What was received for a shipment, or the refund that is asked for.
    amount: Option<Major>,
    /// In China time. Null, and listed last, when the row shows no countdown.
    due_at: Option<String>,
    seconds_left: Option<i64>,
    /// Of the list's row. Only `detailed` shows it.
    source_text: SourceText,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Refund {
    amount: Option<Major>,
    due_at: Option<String>,
}

pub async fn overview(context: Context, input: OverviewInput) -> Result<Overview> {
    let (profiles, mut failures) = arguments::shops_to_ask(&context, input.profile_ids)?;
    let mut missing: Vec<_> = failures.iter().map(|shop| shop.profile_id.to_string()).collect();
    // A shop takes several operations, and more shops would close its Chrome between them.
    let room = Semaphore::new(PddSettings::of(&context.settings).max_open_browsers.get().into());
    let asks = profiles.iter().map(|profile| async {
        let _turn = room.acquire().await;
        let to_do = source(&context, profile).to_do().await;
        context.report(&format!("Asked {}", profile.id));
        to_do
    });
    let answers = futures::future::join_all(asks).await;
    let source = SourceKind::of_first(&context, &profiles);
    let (mut shops, mut deadlines, now) = (Vec::new(), Vec::new(), Timestamp::now());
    let horizon = input.due_within_hours.map(|hours| SignedDuration::from_hours(hours.into()));
    // One without a time may be the soonest of all.
    let is_asked = |it: &Deadline| {
        it.due_at.zip(horizon).is_none_or(|(due, most)| due.duration_since(now) <= most)
    };
    for (profile, to_do) in profiles.into_iter().zip(answers) {
        let profile_id = profile.id.clone();
        let to_do = match to_do {
            Ok(to_do) => to_do,
            Err(failure) => {
                missing.push(profile_id.to_string());
                failures.push(ShopFailure::new(profile, failure));
                continue;
            }
        };
        missing.extend(gaps(&to_do).map(|gap| format!("{profile_id}.{gap}")));
        let ToDo { shop, counters, today, failure, .. } = to_do;
        let mut due = BTreeMap::new();
        for deadline in to_do.deadlines.into_iter().filter(is_asked) {
            *due.entry(deadline.kind.name()).or_default() += 1;
            deadlines.push((deadline.urgency(), Entry::new(&profile_id, &shop, deadline, now)));
        }
        failures.extend(failure.map(|failure| ShopFailure::new(profile, failure)));
        shops.push(ShopFigures { profile_id, shop, counters, today, due });
    }
    deadlines.sort_by_key(|(urgency, _)| *urgency);
    let total = deadlines.len();
    let soonest = deadlines.into_iter().take(input.limit.unwrap_or(DEFAULT_LIMIT));
    let deadlines: Vec<_> = soonest.map(|(_, entry)| entry).collect();
    let mut coverage = Coverage::new(deadlines.len(), deadlines.len() < total, missing);
    coverage.total_count = failures.is_empty().then_some(total);
    Ok(Overview { failures, total, deadlines, shops, source, coverage })
}

fn gaps(to_do: &ToDo) -> impl Iterator<Item = String> {
    let counters = to_do.counters.iter().filter(|(_, count)| count.is_none());
    let lists = to_do.unread.iter().map(|kind| match kind {
        DeadlineKind::Shipment => "shipments",
        DeadlineKind::AfterSale => "afterSales",
        DeadlineKind::Evidence => "evidence",
        DeadlineKind::ComplaintWarning => "complaintWarnings",
        DeadlineKind::Ticket => "tickets",
    });
    // A warning has no clock of its own.
    let lacks_time =
        |it: &Deadline| it.due_at.is_none() && it.kind != DeadlineKind::ComplaintWarning;
    let times = to_do.deadlines.iter().any(lacks_time).then_some("deadlines.dueAt");
    let others = lists.chain(times).chain((!to_do.today.is_read()).then_some("today"));
    counters.map(|(name, _)| format!("counters.{name}")).chain(others.map(str::to_owned))
}

impl Entry {
    fn new(profile: &ProfileId, shop: &Shop, deadline: Deadline, now: Timestamp) -> Self {
        let written = |due: Timestamp| days::in_china(due).strftime("%F %T").to_string();
        Self {
            profile_id: profile.clone(),
            shop_name: shop.name.clone(),
            kind: deadline.kind,
            order_no: deadline.order_no,
            do_not_ship: deadline.do_not_ship,
            pending_refund: (deadline.pending_refund)
                .map(|refund| Refund { amount: refund.amount, due_at: refund.due_at.map(written) }),
            title: deadline.title,
            status: deadline.status,
            amount: deadline.amount,
            due_at: deadline.due_at.map(written),
            seconds_left: deadline.due_at.map(|due| due.duration_since(now).as_secs()),
            source_text: deadline.source_text,
        }
    }
}
