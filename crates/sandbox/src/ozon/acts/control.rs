//! The control API's book of submissions, and the ways to change the forms.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{book, end_parcels};
use crate::ozon::control::{Refusal, parse};
use crate::ozon::market::Market;
use crate::ozon::session::DEFAULT_USER;
use crate::ozon::shop::Status;
use crate::ozon::shop::acts::Style;
use crate::ozon::wording::in_days;

pub fn routes() -> Router<Market> {
    Router::new()
        .route("/submissions", get(submissions).post(submit_by_hand))
        .route("/ozon/forms", post(restyle))
        .route("/ozon/deliveries", post(deliver))
}

async fn submissions(State(market): State<Market>) -> Json<Value> {
    let book = &market.shop().acts;
    Json(json!({ "submissions": book.submissions, "uploads": book.uploads }))
}

async fn submit_by_hand(State(market): State<Market>, body: Bytes) -> Result<Json<Value>, Refusal> {
    book(&market, DEFAULT_USER, parse(&body)?, true, Duration::ZERO);
    Ok(Json(json!(market.shop().acts.submissions.last())))
}

/// What is left out goes back to its default.
async fn restyle(State(market): State<Market>, body: Bytes) -> Result<Json<Style>, Refusal> {
    let style: Style = parse(&body)?;
    market.shop().acts.style = style.clone();
    Ok(Json(style))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Delivery {
    order_number: String,
}

async fn deliver(State(market): State<Market>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let Delivery { order_number } = parse(&body)?;
    if end_parcels(&market, DEFAULT_USER, &order_number, None, Status::Received(in_days(0))) {
        Ok(Json(json!({ "orderNumber": order_number })))
    } else {
        Err((StatusCode::NOT_FOUND, format!("the default account has no order {order_number}")))
    }
}
