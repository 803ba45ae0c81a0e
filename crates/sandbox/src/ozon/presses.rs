//! Who pressed what: a record of the browser's presses, and a stand-in for the owner's hand.

use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};

use super::control::{Refusal, find, parse};
use super::market::Market;
use super::purchase::{Line, Purchase, Quantity};
use super::session::DEFAULT_USER;
use super::shop::{Press, Shop, Source};

const MAX_BODY_BYTES: usize = 1 << 20;

/// Stands before the whole site, so that no control can be left out of the record.
pub async fn record(
    State(market): State<Market>,
    request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    if request.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != "application/json") {
        return Ok(next.run(request).await);
    }
    let (head, body) = request.into_parts();
    let bytes = to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| StatusCode::BAD_REQUEST)?;
    let body = serde_json::from_slice(&bytes).unwrap_or_default();
    market.shop().presses.push(Press { path: head.uri.path().to_owned(), body });
    Ok(next.run(Request::from_parts(head, Body::from(bytes))).await)
}

/// Gives the presses since it was last asked.
pub async fn take(State(market): State<Market>) -> Json<Value> {
    Json(json!({ "presses": std::mem::take(&mut market.shop().presses) }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OwnersOrder {
    #[serde(default)]
    items: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    sku: String,
    quantity: Option<Quantity>,
}

/// The owner presses the final button: of the checkout last shown, or of their own one of `items`.
pub async fn by_owner(State(market): State<Market>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let OwnersOrder { items } = parse(&body)?;
    let list_lag = Duration::from_millis(market.faults.now().order_list_lag_ms);
    let mut shop = market.shop();
    let purchase = if items.is_empty() { standing(&shop)? } else { own(&mut shop, &items)? };
    let account = shop.account(DEFAULT_USER);
    if account.is_checkout_of_cart || !items.is_empty() {
        account.cart.retain(|held| purchase.lines.iter().all(|it| it.product.sku != held.sku));
    }
    let order = shop.book(DEFAULT_USER, purchase, Source::OwnersClick, list_lag);
    Ok(Json(super::control::order_entry(order)))
}

fn standing(shop: &Shop) -> Result<Purchase, Refusal> {
    let shown = shop.shown_checkouts.iter().rfind(|(user, _)| *user == DEFAULT_USER);
    let none = || (StatusCode::CONFLICT, "no checkout has been opened: give items".to_owned());
    shown.map(|(_, purchase)| purchase.clone()).ok_or_else(none)
}

fn own(shop: &mut Shop, items: &[Item]) -> Result<Purchase, Refusal> {
    let line = |item: &Item| {
        let product = find(&mut shop.products, &item.sku)?.clone().at_checkout();
        Ok(Line { product, quantity: item.quantity.unwrap_or(Quantity::ONE) })
    };
    let lines = items.iter().map(line).collect::<Result<_, Refusal>>()?;
    Ok(Purchase { lines, terms: shop.account(DEFAULT_USER).terms.clone() })
}
