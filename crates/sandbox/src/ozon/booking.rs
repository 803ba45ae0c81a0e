//! The final click. Every one that arrives makes a new order.

use std::io;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::Query;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use maud::html;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::sleep;

use super::checkout::Next;
use super::market::Market;
use super::page::Page;
use super::purchase::Purchase;
use super::session::UserId;
use super::shop::{Request, Source};
use super::{home, paying};
use crate::faults::{Faults, PaymentStep};

const REFUSED: Next = Next::Notice("Не удалось оформить заказ. Попробуйте ещё раз");

#[derive(Deserialize)]
pub struct Click {
    /// Which rendered checkout page the click was on.
    checkout: usize,
}

pub async fn final_click(page: Page, Json(click): Json<Click>) -> Response {
    let Page { market, user, origin, .. } = page;
    let faults = market.faults.for_final_request();
    market.shop().count(Request::FinalClick);
    let Some(user) = user else { return Next::sign_in().into_response() };
    let Some(purchase) = market.shop().shown_checkout(user, click.checkout).cloned() else {
        return Next::STALE.into_response();
    };
    if faults.checkout_refuse {
        return REFUSED.into_response();
    }

    // A handler is dropped when its client goes away; a task of its own is not.
    let (booked, number) = oneshot::channel();
    tokio::spawn(book(market, user, purchase, faults.clone(), booked));
    let Ok(number) = number.await else { return REFUSED.into_response() };
    reply(&faults, paying::next(faults.payment_step, &origin, &number)).await
}

/// Books the order, tells its number, and then books the extra ones.
async fn book(
    market: Market,
    user: UserId,
    purchase: Purchase,
    faults: Faults,
    booked: oneshot::Sender<String>,
) {
    let book_one = || {
        let list_lag = Duration::from_millis(faults.order_list_lag_ms);
        let mut shop = market.shop();
        let account = shop.account(user);
        if account.is_checkout_of_cart {
            account.cart.retain(|held| purchase.lines.iter().all(|it| it.product.sku != held.sku));
        }
        let order = shop.book(user, purchase.clone(), Source::FinalClick, list_lag);
        if faults.payment_step != PaymentStep::None {
            order.await_payment(faults.payment_step == PaymentStep::Bank);
        }
        order.number.clone()
    };
    let book_extras = || (0..faults.checkout_extra_orders).for_each(|_| drop(book_one()));

    sleep(Duration::from_millis(faults.checkout_booking_delay_ms)).await;
    let number = book_one();
    if faults.checkout_extra_orders_delay_ms == 0 {
        book_extras();
        drop(booked.send(number));
    } else {
        drop(booked.send(number));
        sleep(Duration::from_millis(faults.checkout_extra_orders_delay_ms)).await;
        book_extras();
    }
}

/// What a final request gets once it is booked.
pub async fn reply(faults: &Faults, next: Next) -> Response {
    sleep(Duration::from_millis(faults.checkout_reply_delay_ms)).await;
    let failure = || Err::<&str, _>(io::Error::other("the reply is dropped on purpose"));
    if faults.checkout_lose_replies > 0 {
        // A body that fails at once closes the connection with the head still in its buffer.
        Body::from_stream(stream::iter([failure()])).into_response()
    } else if faults.checkout_drop_reply {
        let later = stream::once(async move {
            sleep(Duration::from_millis(50)).await;
            failure()
        });
        Body::from_stream(stream::iter([Ok("{")]).chain(later)).into_response()
    } else {
        next.into_response()
    }
}

#[derive(Deserialize)]
pub struct Thanks {
    order: String,
}

pub async fn thank_you(page: Page, Query(query): Query<Thanks>) -> Response {
    let shop = page.market.shop();
    let mut own = shop.orders.iter().filter(|order| Some(order.user) == page.user);
    let Some(order) = own.find(|order| order.number == query.order) else {
        return home::missing(&page);
    };
    let body = page.widget(
        "orderDone",
        &json!({ "orderNumber": order.number }),
        &html! {
            h1 { "Заказ оформлен" }
            p { "Спасибо за заказ!" }
            a href=(order.path()) { "Заказ № " (order.number) }
        },
    );
    page.finish("OZON.ru - Заказ оформлен", &body)
}
