//! Entering the checkout, showing it and changing it. No capture of it exists, so it follows reports.

mod addresses;
pub mod entrance;
mod widgets;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::catalogue::{Offer, Sku};
use super::control::{Refusal, parse};
use super::market::Market;
use super::money::Money;
use super::page::Page;
use super::purchase::{Line, Payment, Purchase, Quantity, TermsChange};
use super::shop::Request;
use super::{session, total};

/// The Ozon Card is topped up for a dearer order, as a part of the final click.
const CARD_BALANCE: Money = Money::roubles(2000);

/// What the page's script does after a request. A refusal is HTTP 200 too, as on the real site.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Next {
    Open(String),
    Notice(&'static str),
}

impl Next {
    pub const STALE: Self = Self::Notice("Оформление устарело. Начните заново");

    pub fn sign_in() -> Self {
        Self::Open(session::FORM_PATH.into())
    }

    fn checkout() -> Self {
        Self::Open(entrance::PATH.into())
    }
}

impl IntoResponse for Next {
    fn into_response(self) -> Response {
        Json(self).into_response()
    }
}

#[derive(Deserialize)]
pub struct Entry {
    sku: Sku,
}

pub async fn enter(page: Page, Json(entry): Json<Entry>) -> Next {
    let Some(user) = page.user else { return Next::sign_in() };
    let mut shop = page.market.shop();
    shop.count(Request::CheckoutEntry);
    let on_sale = shop.product(entry.sku).filter(|product| product.offer == Offer::BuyNow);
    let Some(product) = on_sale.cloned() else {
        return Next::Notice("Этот товар нельзя купить сейчас");
    };
    let account = shop.account(user);
    account.is_checkout_of_cart = false;
    let line = Line { product, quantity: account.first_quantity.unwrap_or(Quantity::ONE) };
    entrance::enter(&page, &mut shop, user, vec![line]).map_or_else(Next::checkout, Next::Open)
}

pub async fn change_terms(page: Page, Json(change): Json<TermsChange>) -> Next {
    let Some(user) = page.user else { return Next::sign_in() };
    page.market.shop().account(user).terms.apply(change);
    Next::checkout()
}

#[derive(Deserialize)]
pub struct QuantityChange {
    checkout: usize,
    quantity: Quantity,
}

pub async fn change_quantity(page: Page, Json(change): Json<QuantityChange>) -> Next {
    let Some(user) = page.user else { return Next::sign_in() };
    let mut shop = page.market.shop();
    let Some(shown) = shop.shown_checkout(user, change.checkout) else { return Next::STALE };
    let line = Line { product: shown.lines[0].product.clone(), quantity: change.quantity };
    shop.account(user).checkout = vec![line];
    Next::checkout()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct HandChange {
    quantity: Option<Quantity>,
    first_quantity: Option<Quantity>,
}

/// For the control API: the quantity in the open checkout, and the one that Buy now starts with.
pub async fn change_by_hand(State(market): State<Market>, body: Bytes) -> Result<(), Refusal> {
    let change: HandChange = parse(&body)?;
    let mut shop = market.shop();
    let account = shop.account(session::DEFAULT_USER);
    account.first_quantity = change.first_quantity.or(account.first_quantity);
    if let Some((line, quantity)) = account.checkout.first_mut().zip(change.quantity) {
        line.quantity = quantity;
    }
    Ok(())
}

pub async fn show(page: Page) -> Response {
    let to_cart = || Redirect::to("/cart").into_response();
    let Some(user) = page.user else { return to_cart() };
    let faults = page.market.faults.now();
    let mut shop = page.market.shop();
    let mut lines = shop.account(user).checkout.clone();
    let Some(line) = lines.first() else { return to_cart() };

    let others = shop.in_stock().filter(|other| other.sku != line.product.sku);
    let extra = others.min_by_key(|other| other.price).filter(|_| faults.checkout_extra_item);
    lines.extend(extra.map(|product| Line { product: product.clone(), quantity: Quantity::ONE }));
    let purchase = Purchase { lines, terms: shop.account(user).terms.clone() };

    let terms = &purchase.terms;
    let caption = if terms.nothing_due_today() {
        "Оформить заказ"
    } else if terms.payment == Payment::OzonCard && purchase.total() > CARD_BALANCE {
        "Пополнить и оплатить"
    } else {
        "Оплатить онлайн"
    };
    let caption = faults.checkout_caption.as_deref().unwrap_or(caption);
    let parcels = purchase.parcels();
    let details = |(_, lines): &(u8, Vec<Line>)| {
        page.market.late.keep(vec![widgets::parcel_details(&page, &purchase, lines)])
    };
    let body = html! {
        h1 { "Оформление заказа" }
        div data-widget="row" class=(page.class("columns")) {
            div data-widget="column" {
                (widgets::payment(&page, &purchase))
                (widgets::points(&page, terms))
                (addresses::chosen(&page, terms))
                @for (days, lines) in &parcels { (widgets::parcel(&page, *days, lines)) }
                div class=(page.class(widgets::DIALOG_SLOT)) {}
            }
            div data-widget="column" { (total::widget(&page, &purchase, Some(caption))) }
        }
    };
    page.script(
        "checkout.js",
        &json!({
            "checkout": shop.shown_checkouts.len(),
            "payments": Payment::ALL,
            "tile": page.class("paytile"),
            "opener": page.class("opener"),
            "asksFirst": faults.checkout_asks_first,
            "clickLagMs": faults.click_lag_ms,
            "takesEnter": !faults.quantity_ignores_enter,
            "parcelUrls": parcels.iter().map(details).collect::<Vec<_>>(),
            "books": addresses::books(&page, terms),
        }),
    );
    shop.shown_checkouts.push((user, purchase));
    page.finish("OZON.ru - Оформление заказа", &body)
}
