//! Discount requests, returns, reviews and cancellations. Every final click that arrives is a new
//! submission. The first buttons are from captures and the order of the steps from reports; the
//! markup of every step is a guess.

pub mod cancelling;
pub mod control;
pub mod controls;
pub mod forms;
pub mod lists;

use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use jiff::Timestamp;
use tokio::time::sleep;

use super::checkout::Next;
use super::market::Market;
use super::purchase::Line;
use super::session::UserId;
use super::shop::acts::{Kind, Sent, Submission};
use super::shop::{Request, Status};
use super::wording::in_days;
use super::{booking, session};

const MAX_UPLOAD_BYTES: usize = 32 << 20;
const REFUSED: Next = Next::Notice("Не удалось отправить. Попробуйте ещё раз");

pub fn routes() -> Router<Market> {
    Router::new()
        .route("/sandbox/submit", post(final_click))
        .route("/sandbox/attach", post(upload).layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES)))
}

async fn upload(State(market): State<Market>, file: Bytes) -> Json<usize> {
    market.shop().acts.uploads.push(file.len());
    Json(file.len())
}

async fn final_click(
    State(market): State<Market>,
    headers: HeaderMap,
    Json(sent): Json<Sent>,
) -> Response {
    let faults = market.faults.for_final_request();
    market.shop().count(Request::Submission);
    let Some(user) = session::user(&headers) else { return Next::sign_in().into_response() };
    if faults.checkout_refuse {
        return REFUSED.into_response();
    }
    let next = match sent.kind {
        Kind::Discount => format!("/product/{}/", sent.sku.as_deref().unwrap_or_default()),
        Kind::Return => "/my/returns".to_owned(),
        Kind::Review => "/my/reviews".to_owned(),
        Kind::Cancel => "/my/orderlist".to_owned(),
    };
    // A handler is dropped when its client goes away; a task of its own is not.
    let booking = tokio::spawn(async move {
        sleep(Duration::from_millis(faults.checkout_booking_delay_ms)).await;
        book(&market, user, sent, false, Duration::from_millis(faults.order_list_lag_ms));
    });
    if booking.await.is_err() {
        return REFUSED.into_response();
    }
    booking::reply(&faults, Next::Open(next)).await
}

/// Always makes a new submission: telling a repeat from a first click is the buyer's problem.
fn book(market: &Market, user: UserId, sent: Sent, by_hand: bool, list_lag: Duration) {
    if let (Kind::Cancel, Some(number)) = (sent.kind, sent.order_number.clone()) {
        let (market, goods) = (market.clone(), sent.fields.get("goods").cloned());
        tokio::spawn(async move {
            sleep(list_lag).await;
            end_parcels(&market, user, &number, goods.as_deref(), Status::Cancelled(in_days(0)));
        });
    }
    let submissions = &mut market.shop().acts.submissions;
    let count = submissions.iter().filter(|other| other.sent.kind == sent.kind).count() + 1;
    let record_id = match sent.kind {
        Kind::Return => Some(format!("{user}-R{count}")),
        Kind::Review => Some(format!("{:08x}-0000-4000-8000-{count:012x}", fastrand::u32(..))),
        Kind::Discount | Kind::Cancel => None,
    };
    let (at, listed_from) = (Timestamp::now(), Instant::now() + list_lag);
    submissions.push(Submission { sent, record_id, user, by_hand, at, listed_from });
}

/// `goods` are the SKUs that were ticked, if any were asked for. False when there is no such order.
fn end_parcels(
    market: &Market,
    user: UserId,
    number: &str,
    goods: Option<&str>,
    status: Status,
) -> bool {
    let mut shop = market.shop();
    let found = shop.orders.iter_mut().find(|order| order.user == user && order.number == number);
    let Some(order) = found else { return false };
    for parcel in order.parcels.iter_mut().filter(|parcel| parcel.status.ended().is_none()) {
        let is_ticked = |line: &Line| {
            goods.is_none_or(|it| it.split(',').any(|sku| sku.parse() == Ok(line.product.sku)))
        };
        if parcel.lines.iter().all(is_ticked) {
            parcel.status = status;
        }
    }
    true
}
