//! A product's coupon. The button and the mark follow reports; the coupon's own page is a guess.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::catalogue::{Coupon, Product, Sku};
use super::checkout::Next;
use super::control::{Refusal, find, parse, product_entry};
use super::market::Market;
use super::page::Page;
use super::wording::{day, in_days};
use super::{home, tiles};

/// Stands beside the price. It goes on showing its percentage once that is in the price.
pub fn button(page: &Page, product: &Product) -> Markup {
    let Some(coupon) = product.coupon else { return html! {} };
    let button = html! {
        button type="button" class=(page.class("coupon")) {
            span { "Скидка по купону до " (day(in_days(5))) } " "
            span { "\u{2212}" (coupon.percent) "%" }
        }
    };
    if coupon.unlinked {
        attach(page, product.sku, false);
    }
    html! {
        div {
            @if coupon.unlinked { (button) } @else { a href=(path(product.sku)) { (button) } }
            @if coupon.applied { div { span { "Применён" } } }
        }
    }
}

pub async fn show(page: Page, Path(name): Path<String>) -> Response {
    let shop = page.market.shop();
    let product = name.rsplit('-').next().and_then(|sku| shop.product(sku.parse().ok()?));
    let Some((product, coupon)) = product.and_then(|it| Some((it, it.coupon?))) else {
        return home::missing(&page);
    };
    attach(&page, product.sku, true);
    let goods: Vec<_> = shop.in_stock().filter(|it| it.seller == product.seller).take(3).collect();
    let body = html! {
        h1 { "Купон продавца" }
        @if coupon.applied { p { "Применён" } } @else {
            p { "Примените купон" }
            button type="button" class=(page.class("coupon")) { "Применить" }
        }
        (tiles::shelf(&page, &shop, "skuGrid", "Товары по купону", &goods))
    };
    page.finish("OZON: купон", &body)
}

#[derive(Deserialize)]
pub struct Press {
    sku: Sku,
    apply: bool,
}

pub async fn press(page: Page, Json(press): Json<Press>) -> Next {
    if page.user.is_none() {
        return Next::sign_in();
    }
    let mut shop = page.market.shop();
    let product = shop.products.iter_mut().find(|product| product.sku == press.sku);
    if let Some(product) = product.filter(|_| press.apply) {
        product.apply_coupon();
    }
    Next::Open(path(press.sku))
}

/// Gives a product a coupon. One of no percent takes it away.
pub async fn offer(
    State(market): State<Market>,
    Path(sku): Path<String>,
    body: Bytes,
) -> Result<Json<serde_json::Value>, Refusal> {
    let coupon: Coupon = parse(&body)?;
    let mut shop = market.shop();
    let product = find(&mut shop.products, &sku)?;
    product.set_coupon(Some(coupon).filter(|coupon| coupon.percent > 0));
    Ok(Json(product_entry(product)))
}

fn attach(page: &Page, sku: Sku, apply: bool) {
    let selector = format!(".{}", page.class("coupon"));
    page.script("coupon.js", &json!({ "selector": selector, "sku": sku, "apply": apply }));
}

fn path(sku: Sku) -> String {
    format!("/highlight/kupon-{sku}/")
}
