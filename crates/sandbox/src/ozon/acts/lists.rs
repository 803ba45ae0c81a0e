//! The account's own returns and reviews. Both lists come late, after something that is not one.

use axum::response::Response;
use maud::{Markup, html};
use serde_json::json;

use crate::ozon::page::Page;
use crate::ozon::shop::acts::{Kind, Submission};
use crate::ozon::shop::{Shop, Status};
use crate::ozon::wording::{day, in_days};

const ROWS: usize = 10;

pub async fn returns(page: Page) -> Response {
    let shop = page.market.shop();
    let rows: Vec<_> = shop.acts.listed(page.user, Kind::Return).take(ROWS).collect();
    let list = page.late(html! {
        div data-widget="returnList" {
            @for row in &rows {
                div class=(page.class("card")) {
                    a href={ "/my/returnDetails?returnNumber=" (row.record_id.as_deref().unwrap_or("")) } {
                        "Заявка от " (day(in_days(0)))
                    }
                    div { span { "На рассмотрении" } }
                    (goods(&page, &shop, row))
                }
            }
            @if rows.is_empty() { span { "У вас пока нет возвратов" } }
        }
    });
    let questions = html! { h2 { "Почему у меня нет возвратов?" } h2 { "Как вернуть товар?" } };
    let body = html! { (list) (page.widget("returnCreationFaq", &json!({}), &questions)) };
    page.finish("OZON.ru - Мои возвраты", &body)
}

pub async fn reviews(page: Page) -> Response {
    let shop = page.market.shop();
    let rows: Vec<_> = shop.acts.listed(page.user, Kind::Review).take(ROWS).collect();
    let parcels = shop.listed_orders(page.user).flat_map(|order| &order.parcels);
    let received = parcels.filter(|parcel| matches!(parcel.status, Status::Received(_)));
    let written = page.late(html! {
        @for row in &rows {
            div data-review-uuid=[&row.record_id] publishedat=(row.at.as_second()) {
                (goods(&page, &shop, row))
                p { (row.sent.fields.get("text").map_or("", String::as_str)) }
            }
        }
        @if rows.is_empty() { span { "У вас пока нет отзывов" } }
    });
    let body = html! {
        h2 { "Ждут отзыва" }
        @for line in received.flat_map(|parcel| &parcel.lines) {
            div { a href=(line.product.path()) { (line.product.title) } }
        }
        h2 { "Мои отзывы" }
        (written)
    };
    page.finish("OZON.ru - Мои отзывы", &page.widget("myReviews", &json!({}), &body))
}

fn goods(page: &Page, shop: &Shop, row: &Submission) -> Markup {
    html! {
        @if let Some(product) = row.sent.sku().and_then(|sku| shop.product(sku)) {
            a href={ "/product/" (product.sku) } { img src=(page.thumbnail(product, 0)); }
        }
    }
}
