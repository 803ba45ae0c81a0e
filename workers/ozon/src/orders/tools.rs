//! `ozon_orders`.

pub mod detail;

use domain::{AccountId, Coverage, Digest, Failure, ProfileId, Result, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Cursors, Effect, Levers, Tool};
use url::Url;

use super::flow::{Pages, Tab};
use super::read::number::OrderNumber;
use super::read::status::is_arrival;
use super::read::{ListPage, ListedOrder};
use crate::account::profile;
use crate::codes::INVALID_CURSOR;
use crate::link::Sku;
use crate::media::Media;
use crate::pack::Pack;
use crate::page::reply::{self, Price};
use crate::page::{Document, Gaps, Visit};
use crate::repair::flow::Repaired;
use crate::{media, repair};

const NAME: &str = "ozon_orders";
const DEFAULT_LIMIT: usize = 30;
pub const MAX_THUMBNAILS: usize = 3;
/// Fields of the reply that the list's rows do not show.
const NOT_IN_LIST: [&str; 4] = ["date", "products", "canReturn", "canReview"];

const LEVERS: Levers = Levers {
    identity: &["id", "orderNumber"],
    kept: &["products.price"],
    frame: &["repair", "repairError", "repaired"],
    expendable: &[&["detailUrl"], &["media"], &["rawText"]],
    ..Levers::on("items")
};

pub fn tool() -> Tool {
    Tool::new(
        NAME,
        Effect::ReadsSite,
        "The owner's orders as Ozon lists them: number, status and delivery. ozon_order_detail has the goods.",
        list,
    )
    .with_levers(LEVERS)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[serde(default)]
    status: Filter,
    /// Default 30
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    #[schemars(length(max = 100))]
    cursor: Option<String>,
    profile_id: Option<ProfileId>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Filter {
    #[default]
    Active,
    Completed,
    All,
}

/// The filter that was asked for, unless an order's own status does not bear it out.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Active,
    Completed,
    All,
    FilterUnverified,
}

impl Status {
    fn of(filter: Filter, orders: &[ListedOrder], pack: &Pack) -> Self {
        let has_ended = |order: &ListedOrder| {
            order.statuses(pack).any(|it| pack.orders.list.finished.is_match(it))
        };
        match filter {
            Filter::Active if orders.iter().all(|it| it.is_understood(pack)) => Self::Active,
            Filter::Completed if orders.iter().all(has_ended) => Self::Completed,
            Filter::All => Self::All,
            Filter::Active | Filter::Completed => Self::FilterUnverified,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    status: Status,
    items: Vec<Order>,
    next_cursor: Option<String>,
    coverage: Coverage,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the name is on the wire")]
pub struct Order {
    pub id: String,
    pub order_number: String,
    pub status: Option<String>,
    pub delivery_label: Option<String>,
    pub date: Option<String>,
    pub products: Vec<Product>,
    pub detail_url: String,
    pub can_return: Option<bool>,
    pub can_review: Option<bool>,
    pub raw_text: String,
    pub media: Vec<Media>,
}

#[derive(Serialize, JsonSchema)]
pub struct Product {
    pub sku: Sku,
    pub title: Option<String>,
    pub url: String,
    pub quantity: Option<u32>,
    pub price: Option<Price>,
}

pub fn id_of(number: &OrderNumber) -> String {
    reply::stable_id("order", number.as_str(), 20)
}

async fn list(context: Context, input: Input) -> Result<Repaired<Output>> {
    let id = profile::choose(&context.profiles, input.profile_id)?;
    let cursors = Cursors::<String>::of(&context.home, NAME)?;
    let cursor = input.cursor.filter(|cursor| !cursor.trim().is_empty());
    let after = cursor.map(|cursor| cursors.open(&cursor).ok_or_else(stale)).transpose()?;
    Visit::run(&context, &id, move |visit| async move {
        repair::flow::allow(&visit);
        let account = visit.account().await?;
        let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
        let (mut found, was_cut) =
            collect(&visit, &account, input.status, after.as_deref(), limit).await?;
        let has_next = found.len() > limit;
        found.truncate(limit);
        let last = found.last().filter(|_| has_next);
        let cursor = last.map(|it| cursors.seal(&mark(&it.number, &account, input.status)));
        let cursor = cursor.transpose()?;
        let output =
            Output::new(&found, input.status, (cursor, was_cut), &visit.pack, visit.origin());
        media::remember(&visit.context, output.items.iter().flat_map(|order| &order.media));
        Ok(repair::flow::report(&visit, output))
    })
    .await
    .inspect(|it| it.judge(!it.reply.coverage.missing.is_empty()))
}

/// What the tool would reply if this page were all that it could open.
pub fn inspect(document: &Document<'_>, origin: &Url) -> Output {
    let (page, _) = ListPage::read(document, &[]);
    let has_ended = page.signs_of_none > 0
        || (page.would_link_on
            && page.next_links.is_empty()
            && !page.offers_more
            && !page.orders.is_empty());
    let was_cut = !has_ended || !page.unlinked.is_empty();
    Output::new(&page.orders, Filter::All, (None, was_cut), document.pack, origin)
}

impl Output {
    fn new(
        orders: &[ListedOrder],
        filter: Filter,
        (next_cursor, was_cut): (Option<String>, bool),
        pack: &Pack,
        origin: &Url,
    ) -> Self {
        let items: Vec<Order> = orders.iter().map(|order| describe(order, pack, origin)).collect();
        let status = Status::of(filter, orders, pack);
        let is_unknown =
            |it: &ListedOrder| it.statuses(pack).count() < it.parcels.iter().flatten().count();
        let mut gaps = Gaps::default();
        gaps.missing.extend(NOT_IN_LIST.into_iter().filter(|_| !items.is_empty()));
        gaps.miss_if("status", orders.iter().any(|order| order.parcels.contains(&None)));
        gaps.miss_if("statusMeaning", orders.iter().any(is_unknown));
        gaps.miss_if("media", items.iter().any(|order| order.media.is_empty()));
        gaps.miss_if("olderOrders", was_cut);
        let coverage = gaps.coverage(items.len(), next_cursor.is_some() || was_cut);
        Self { status, items, next_cursor, coverage, observed_at: reply::now() }
    }
}

/// The orders after the cursor, up to one more than `limit`, and whether the list went on past our reach.
async fn collect(
    visit: &Visit,
    account: &AccountId,
    filter: Filter,
    after: Option<&str>,
    limit: usize,
) -> Result<(Vec<ListedOrder>, bool)> {
    let tabs: &[Tab] = match filter {
        Filter::Active => &[Tab::Current],
        Filter::Completed => &[Tab::Archive],
        Filter::All => &[Tab::Current, Tab::Archive],
    };
    let wanted = |listed: &[ListedOrder]| -> Option<Vec<ListedOrder>> {
        let start = match after {
            Some(after) => {
                listed.iter().position(|it| mark(&it.number, account, filter) == after)? + 1
            }
            None => 0,
        };
        let is_wanted = |order: &&ListedOrder| {
            !matches!(filter, Filter::Active) || !order.is_finished(&visit.pack)
        };
        Some(listed[start..].iter().filter(is_wanted).cloned().collect())
    };
    let (mut listed, mut was_cut) = (Vec::new(), false);
    for tab in tabs {
        let mut pages = Pages::new(visit, account, *tab)?;
        while let Some(page) = pages.next().await? {
            for order in page {
                order.join_into(&mut listed);
            }
            if let Some(enough) = wanted(&listed).filter(|found| found.len() > limit) {
                return Ok((enough, false));
            }
        }
        was_cut |= pages.has_more();
    }
    Ok((wanted(&listed).ok_or_else(stale)?, was_cut))
}

fn stale() -> Failure {
    INVALID_CURSOR.because("The cursor is for another status or account, or its order has left the list. Start again without it.")
}

/// What a cursor holds. It names an order, not a position, so new orders shift nothing.
fn mark(number: &OrderNumber, account: &AccountId, filter: Filter) -> String {
    Digest::of(format!("{account} {filter:?} {number}").as_bytes()).as_str()[..16].to_owned()
}

pub fn detail_url(number: &OrderNumber, pack: &Pack, origin: &Url) -> String {
    format!("{}{}{number}", origin.origin().ascii_serialization(), pack.orders.details_route)
}

fn describe(order: &ListedOrder, pack: &Pack, origin: &Url) -> Order {
    let statuses: Vec<&str> = order.parcels.iter().flatten().map(String::as_str).collect();
    let is_delivery =
        |text: &&str| is_arrival(text, pack) && !statuses.iter().any(|it| text.starts_with(it));
    let mut texts = order.texts.iter().flat_map(|text| text.split('•')).map(str::trim);
    Order {
        id: id_of(&order.number),
        order_number: order.number.to_string(),
        status: Some(statuses.join("; ")).filter(|status| !status.is_empty()),
        delivery_label: texts.find(is_delivery).map(str::to_owned),
        detail_url: detail_url(&order.number, pack, origin),
        raw_text: order.texts.join(" · "),
        media: order.pictures.iter().take(MAX_THUMBNAILS).map(Media::from).collect(),
        ..Order::default()
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_filter_counts_only_if_every_status_bears_it_out() {
        let pack = Pack::built_in();
        for (filter, status, expected) in [
            (Filter::Active, "В пути", "active"),
            (Filter::Active, "Новое слово", "filter_unverified"),
            (Filter::Completed, "Получен 30 июля", "completed"),
            (Filter::Completed, "В пути", "filter_unverified"),
            (Filter::All, "Новое слово", "all"),
        ] {
            let number = OrderNumber::all_in("orderdetails/?order=1-2", &pack).remove(0);
            let orders = [ListedOrder {
                number,
                parcels: vec![Some(status.into())],
                texts: Vec::new(),
                pictures: Vec::new(),
            }];
            assert_eq!(serde_json::json!(Status::of(filter, &orders, &pack)), expected, "{status}");
        }
    }
}
