//! A selection's form, its product picker, and the pop-up that puts a product in wishlists.

use axum::extract::Query;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::id_of;
use super::showing::{FIRST_ROWS, finish, listed};
use crate::ozon::catalogue::{Product, Sku};
use crate::ozon::home;
use crate::ozon::page::{Page, icon};
use crate::ozon::shop::lists::{Fields, Kind, Stage};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params {
    s_id: String,
    sku: Sku,
}

/// A new selection starts out public. Its switch is a hidden input without a label.
pub async fn form(page: Page, Query(params): Query<Params>) -> Response {
    let lists = page.market.shop().lists(page.user).all;
    let edited = id_of(&params.s_id).and_then(|id| Some((id, lists.get(id)?.fields.clone())));
    let (request, caption, fields) = match edited {
        Some((id, fields)) => (json!({ "do": "edit", "id": id }), "Сохранить", fields),
        None if params.s_id.is_empty() => (
            json!({ "do": "draft" }),
            "Выбрать товары",
            Fields { is_public: true, ..Fields::default() },
        ),
        None => return home::missing(&page),
    };
    let body = page.widget("webSelectionItemForm", &json!({}), &html! {
        div data-cover=[fields.cover_bytes] {
            span { "Обложка" }
            input type="file" accept="image/*" hidden;
            @if fields.cover_bytes.is_some() { img src="/s3/selections/cover.png"; }
        }
        div { div { input type="text" maxlength="60" value=(fields.name); } p { "Название" } }
        div { div { textarea { (fields.description) } } p { "Описание" } }
        div class=(page.class("row")) {
            span { "Показывать в профиле" }
            div data-switch style="width:44px;height:24px;background:#005bff" {
                input type="checkbox" checked[fields.is_public] style="width:1px;height:1px;opacity:0;pointer-events:none";
            }
        }
        button data-fields=(request) { (caption) }
    });
    finish(&page, &body)
}

/// Offers favourites alone, by title, and saves just what is ticked.
pub async fn picker(page: Page, Query(params): Query<Params>) -> Response {
    let shop = page.market.shop();
    let lists = shop.lists(page.user);
    let Some((id, list)) = id_of(&params.s_id).and_then(|id| Some((id, lists.all.get(id)?))) else {
        return home::missing(&page);
    };
    let offered: Vec<_> = lists.favourites.iter().filter_map(|sku| shop.product(*sku)).collect();
    let rows = |products: &[&Product]| {
        html! { @for product in products {
            div class=(page.class("row")) {
                img src=(page.thumbnail(product, 0));
                div { div { span { (product.title) } } div { span { (product.best_price()) } } }
                (tick(product.sku, list.skus.contains(&product.sku)))
            }
        } }
    };
    let (first, rest) = offered.split_at(offered.len().min(FIRST_ROWS));
    let caption = if list.stage == Stage::Draft {
        "Создать подборку"
    } else {
        "Сохранить"
    };
    let body = html! {
        h1 { "Выберите товары" }
        (page.late(html! { div { (rows(first)) div data-more { template { (rows(rest)) } } } }))
        button data-ticks=(json!({ "do": "fill", "id": id })) { (caption) }
    };
    finish(&page, &body)
}

pub async fn wishlist_choice(page: Page, Query(params): Query<Params>) -> Response {
    let shop = page.market.shop();
    let body = html! {
        h1 { "Добавить в вишлист" }
        @for (id, list) in listed(&page, &shop, Kind::Wishlist) {
            div class=(page.class("row")) {
                span { (list.fields.name) }
                (tick(id, list.skus.contains(&params.sku)))
            }
        }
        button data-ticks=(json!({ "do": "setWishlists", "sku": params.sku })) { "Сохранить" }
    };
    finish(&page, &body)
}

/// Its input is never checked: only the opacity around the icon changes.
fn tick(value: impl ToString + Copy, is_ticked: bool) -> Markup {
    html! {
        label data-tick=(value.to_string()) {
            input type="checkbox";
            span style={ "opacity:" (u8::from(is_ticked)) } { (icon()) }
        }
    }
}
