//! The default account's lists, for the control API.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::ozon::catalogue::Sku;
use crate::ozon::market::Market;
use crate::ozon::session::DEFAULT_USER;
use crate::ozon::shop::lists::{Fields, Kind, List, Lists, Stage};

type Refusal = (StatusCode, String);

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Contents {
    favorites: Vec<String>,
    lists: Vec<Entry>,
    /// How many forms were sent without their products.
    drafts: usize,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    kind: Kind,
    #[serde(flatten)]
    fields: Fields,
    #[serde(default)]
    skus: Vec<String>,
}

pub async fn contents(State(market): State<Market>) -> Json<Contents> {
    let Lists { favourites, all } = market.shop().lists(Some(DEFAULT_USER));
    let spelled = |skus: &[Sku]| skus.iter().map(Sku::to_string).collect();
    let (drafts, saved): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.stage == Stage::Draft);
    let entry =
        |list: List| Entry { kind: list.kind, skus: spelled(&list.skus), fields: list.fields };
    Json(Contents {
        favorites: spelled(&favourites),
        lists: saved.into_iter().map(entry).collect(),
        drafts: drafts.len(),
    })
}

/// Replaces them all, as the owner might have left them.
pub async fn fill(State(market): State<Market>, body: Bytes) -> Result<Json<Contents>, Refusal> {
    let wanted: Contents = serde_json::from_slice(&body)
        .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
    let known = |sku: &String| {
        let found = sku.parse().ok().filter(|sku| market.shop().product(*sku).is_some());
        found.ok_or_else(|| (StatusCode::NOT_FOUND, format!("no product has the SKU {sku}")))
    };
    let all_known = |skus: &[String]| skus.iter().map(known).collect::<Result<Vec<Sku>, _>>();
    let list = |Entry { kind, fields, skus }: Entry| {
        all_known(&skus).map(|skus| List { kind, fields, skus, stage: Stage::Listed })
    };
    let lists = Lists {
        favourites: all_known(&wanted.favorites)?,
        all: wanted.lists.into_iter().map(list).collect::<Result<_, _>>()?,
    };
    market.shop().account(DEFAULT_USER).lists = lists;
    Ok(contents(State(market)).await)
}
