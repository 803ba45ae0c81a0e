//! The tool that asks all shops side by side. One shop's failure is named and stops no other.

use domain::{Coverage, Major, ProfileId, Result, Timestamp, text};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::flow::ToDo;
use super::read::Counters;
use crate::arguments::ShopName;
use crate::lists::ListRow;
use crate::page::SourceText;
use crate::reply::ShopFailure;
use crate::shops::Shop;
use crate::source::{SourceKind, source};
use crate::{Context, arguments, days};

const DEFAULT_LIMIT: usize = 20;
/// Enough to know an entry by; the list tools give the whole text.
const MAX_TEXT_BYTES: usize = 240;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OverviewInput {
    #[schemars(length(min = 1, max = 500))]
    profile_ids: Option<Vec<ShopName>>,
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    source: SourceKind,
    /// Soonest first, across all shops.
    deadlines: Vec<Deadline>,
    shops: Vec<ShopCounters>,
    failures: Vec<ShopFailure>,
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ShopCounters {
    profile_id: ProfileId,
    shop: Shop,
    counters: Counters,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Deadline {
    profile_id: ProfileId,
    kind: DeadlineKind,
    order_no: Option<String>,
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

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum DeadlineKind {
    Shipment,
    AfterSale,
}

pub async fn overview(context: Context, input: OverviewInput) -> Result<Overview> {
    let (profiles, mut failures) = arguments::shops_to_ask(&context, input.profile_ids)?;
    let mut missing: Vec<_> = failures.iter().map(|shop| shop.profile_id.to_string()).collect();
    let asks = profiles.iter().map(|profile| async {
        let to_do = source(&context, profile).to_do().await;
        context.report(&format!("Asked {}", profile.id));
        to_do
    });
    let answers = futures::future::join_all(asks).await;
    let source = SourceKind::of_first(&context, &profiles);
    let (mut shops, mut deadlines) = (Vec::new(), Vec::new());
    let now = Timestamp::now();
    for (profile, to_do) in profiles.into_iter().zip(answers) {
        let profile_id = profile.id.clone();
        match to_do {
            Ok(to_do) => {
                missing.extend(gaps(&to_do).map(|gap| format!("{profile_id}.{gap}")));
                deadlines.extend(deadlines_of(&profile_id, &to_do, now));
                shops.push(ShopCounters { profile_id, shop: to_do.shop, counters: to_do.counters });
            }
            Err(failure) => {
                missing.push(profile_id.to_string());
                failures.push(ShopFailure::new(profile, failure));
            }
        }
    }
    deadlines.sort_by_key(|deadline| deadline.seconds_left.unwrap_or(i64::MAX));
    let total = deadlines.len();
    deadlines.truncate(input.limit.unwrap_or(DEFAULT_LIMIT));
    let coverage = Coverage::new(deadlines.len(), deadlines.len() < total, missing);
    Ok(Overview { source, deadlines, shops, failures, coverage })
}

fn gaps(to_do: &ToDo) -> impl Iterator<Item = String> {
    let unread = to_do.counters.iter().filter(|(_, count)| count.is_none());
    let lists =
        [("shipments", to_do.shipments.is_whole), ("afterSales", to_do.after_sales.is_whole)];
    let partial =
        lists.into_iter().filter(|(_, is_whole)| !is_whole).map(|(name, _)| name.to_owned());
    unread.map(|(name, _)| format!("counters.{name}")).chain(partial)
}

fn deadlines_of(profile: &ProfileId, to_do: &ToDo, now: Timestamp) -> Vec<Deadline> {
    let entry =
        |kind, texts: [&Option<String>; 3], amount, left: Option<u32>, read_at: Timestamp| {
            let [order_no, title, status] = texts
                .map(|text| text.as_deref().map(|text| text::cut(text, MAX_TEXT_BYTES).to_owned()));
            let due = left
                .and_then(|left| read_at.checked_add(SignedDuration::from_secs(left.into())).ok());
            Deadline {
                profile_id: profile.clone(),
                kind,
                order_no,
                title,
                status,
                amount,
                due_at: due.map(|due| days::in_china(due).strftime("%F %T").to_string()),
                seconds_left: due.map(|due| due.duration_since(now).as_secs()),
                source_text: SourceText::new(),
            }
        };
    let shipments = to_do.shipments.rows.iter().map(|(row, read_at)| {
        let texts = [&row.order_no, &row.goods.title, &row.status];
        let entry = entry(DeadlineKind::Shipment, texts, row.received, row.seconds_left, *read_at);
        Deadline { source_text: row.notes().source_text.clone(), ..entry }
    });
    let after_sales = to_do.after_sales.rows.iter().map(|(row, read_at)| {
        let texts = [&row.order_no, &row.title, &row.status];
        let entry = entry(DeadlineKind::AfterSale, texts, row.refund, row.seconds_left, *read_at);
        Deadline { source_text: row.notes().source_text.clone(), ..entry }
    });
    shipments.chain(after_sales).collect()
}
