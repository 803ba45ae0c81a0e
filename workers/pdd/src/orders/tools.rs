//! The tools for orders.

use domain::{ProfileId, Result};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use profiles::Profile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::read::{Order, OrderRow};
use crate::arguments::ShopName;
use crate::lists::tools::{List, ListInput};
use crate::reply::{Caveats, Detail, ShopFailure};
use crate::shops::Shop;
use crate::source::{SourceKind, source};
use crate::{Context, arguments, lists};

pub const LIST: &str = "pdd_orders_list";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    All,
    PendingPayment,
    PendingShipment,
    PendingReceipt,
    AfterSale,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OrderInput {
    profile_id: Option<ShopName>,
    #[schemars(length(max = 200))]
    order_no: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FindInput {
    #[schemars(length(max = 200))]
    order_no: String,
    #[schemars(length(min = 1, max = 500))]
    profile_ids: Option<Vec<ShopName>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    source: SourceKind,
    found: bool,
    profile_id: Option<ProfileId>,
    shop: Option<Shop>,
    item: Option<OrderRow>,
    contains_sensitive_data: bool,
    /// The shops that answered without the order.
    searched: Vec<ProfileId>,
    failures: Vec<ShopFailure>,
}

pub async fn list(context: Context, input: ListInput<OrderStatus>) -> Result<List<OrderRow>> {
    lists::tools::list(&context, LIST, input).await
}

pub async fn get(context: Context, input: OrderInput) -> Result<Detail<Order>> {
    let order_no = arguments::order_no(&context, &input.order_no)?;
    let profile = arguments::profile(&context, input.profile_id)?;
    let source = source(&context, &profile);
    let (shop, item) = source.order(order_no).await?;
    let caveats = Caveats::of_detail(&item.notes);
    Ok(Detail { source: source.kind(), profile_id: profile.id, shop, item, caveats })
}

/// Stops at the first shop that has it, since an order belongs to one shop.
pub async fn find(context: Context, input: FindInput) -> Result<Search> {
    let order_no = arguments::order_no(&context, &input.order_no)?;
    let ask = |profile: Profile| async {
        let answer = source(&context, &profile).find_order(order_no.clone()).await;
        (profile, answer)
    };
    let (profiles, mut failures) = arguments::shops_to_ask(&context, input.profile_ids)?;
    let source = SourceKind::of_first(&context, &profiles);
    let mut asks: FuturesUnordered<_> = profiles.into_iter().map(ask).collect();
    let (mut searched, mut hit) = (Vec::new(), None);
    while hit.is_none()
        && let Some((profile, answer)) = asks.next().await
    {
        match answer {
            Ok((shop, Some(row))) => hit = Some((profile.id, (shop, row))),
            Ok((_, None)) => searched.push(profile.id),
            Err(failure) => failures.push(ShopFailure::new(profile, failure)),
        }
    }
    searched.sort();
    let found = hit.is_some();
    let (profile_id, hit) = hit.unzip();
    let (shop, item) = hit.unzip();
    Ok(Search {
        source,
        found,
        profile_id,
        shop,
        item,
        contains_sensitive_data: found,
        searched,
        failures,
    })
}
