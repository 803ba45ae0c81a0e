//! Discount requests, returns, reviews and cancellations. Every final click that arrives is a new
//! submission. The first buttons are from captures and the order of the steps from reports; the
//! markup of every step is a guess.

pub mod cancelling;
pub mod control;
pub mod controls;
pub mod forms;
pub mod lists;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::sleep;

use super::catalogue::Sku;
use super::checkout::Next;
use super::page::Page;
use super::purchase::Line;
use super::session::UserId;
use super::shop::{Request, Status};
use super::wording::in_days;
use super::{Market, booking, session};

const MAX_UPLOAD_BYTES: usize = 32 << 20;
const REFUSED: Next = Next::Notice("Не удалось отправить. Попробуйте ещё раз");

#[derive(Default)]
pub struct Book {
    /// Oldest first.
    submissions: Vec<Submission>,
    /// The size of each file that a form has uploaded, sent or not.
    uploads: Vec<usize>,
    style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Discount,
    Return,
    Review,
    Cancel,
}

/// What a final click sends.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Sent {
    kind: Kind,
    sku: Option<String>,
    order_number: Option<String>,
    #[serde(default)]
    fields: BTreeMap<String, String>,
    /// The size of each attached file.
    #[serde(default)]
    files: Vec<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Submission {
    #[serde(flatten)]
    sent: Sent,
    /// A return's number or a review's id.
    record_id: Option<String>,
    user: UserId,
    by_hand: bool,
    #[serde(skip)]
    at: Timestamp,
    #[serde(skip)]
    listed_from: Instant,
}

/// How the pages are drawn from their next load.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Style {
    twist: Twist,
    openers: Openers,
    /// The review form's tick is on from the start.
    anonymous: bool,
    /// The return form has the other way of refunding chosen.
    refund_to_balance: bool,
}

/// What an order's page has for a return, a review and a cancellation.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Openers {
    /// Buttons with a server action, each the first of several steps.
    #[default]
    Actions,
    /// The same, but the state of «Вернуть товары» has a plain redirect.
    Redirect,
    /// Links to the forms, and a cancellation in one click.
    Links,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Twist {
    #[default]
    None,
    /// A form's button says «Далее», and sends.
    NextIsFinal,
    /// A form's button says «Далее», and only opens a pop-up whose button sends. So do
    /// «Хочу скидку» and «Отменить заказ».
    SecondStep,
    /// A star or a reason sends the form at once, and nothing on the page changes.
    ChoiceSends,
    /// The order's buttons send at once.
    OpenerSends,
    /// Choosing a reason or a star brings up a fee.
    LateFee,
    UnknownForm,
    /// A return asks for its method last, and a cancellation's offer comes before its confirmation.
    LongWay,
    /// The reasons are plain blocks, of which the chosen one differs only in its colour.
    PlainOptions,
    /// The first buttons have captions that no pack knows.
    UnknownOpeners,
}

pub fn routes() -> Router<Market> {
    Router::new()
        .route("/sandbox/submit", post(final_click))
        .route("/sandbox/return-entry", post(forms::enter_return))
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

impl Book {
    /// Those that a visitor's pages show by now, newest first.
    fn listed(&self, user: Option<UserId>, kind: Kind) -> impl Iterator<Item = &Submission> {
        self.submissions.iter().rev().filter(move |it| {
            Some(it.user) == user && it.sent.kind == kind && it.listed_from <= Instant::now()
        })
    }

    fn add_script(&self, page: &Page) {
        let click_lag_ms = page.market.faults.now().click_lag_ms;
        let classes = ["chosen", "option", "star"].map(|name| page.class(name));
        let config =
            json!({ "twist": self.style.twist, "clickLagMs": click_lag_ms, "classes": classes });
        page.script("acts.js", &config);
    }
}

impl Sent {
    /// What a control that sends holds in its `value`.
    fn subject(kind: Kind, sku: Option<Sku>, order: Option<&str>) -> String {
        json!({ "kind": kind, "sku": sku.map(|sku| sku.to_string()), "orderNumber": order })
            .to_string()
    }

    fn sku(&self) -> Option<Sku> {
        self.sku.as_ref()?.parse().ok()
    }
}
