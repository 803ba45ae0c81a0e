//! The pages that show favourites, the two indexes and one list. What they list comes late.

use std::collections::HashMap;

use axum::extract::{Path, Query};
use axum::response::Response;
use maud::{Markup, html};
use serde_json::json;

use super::{OWNER, id_of, picker_path, view_path};
use crate::ozon::catalogue::Sku;
use crate::ozon::page::Page;
use crate::ozon::paginator::Paging;
use crate::ozon::shop::Shop;
use crate::ozon::shop::lists::{Kind, List, Stage};
use crate::ozon::wording::{goods, plural};
use crate::ozon::{home, tiles};

/// The rest of a list comes once its end is scrolled to.
pub(super) const FIRST_ROWS: usize = 3;

pub async fn favourites(page: Page, Query(paging): Query<Paging>) -> Response {
    let shop = page.market.shop();
    let skus = shop.lists(page.user).favourites;
    let share: Vec<_> =
        paging.share(&skus, FIRST_ROWS).iter().filter_map(|sku| shop.product(*sku)).collect();
    let part = tiles::results(&page, &shop, &share);
    let part = if paging.is_first() { page.late(part) } else { part };
    let body = html! {
        a data-widget="favoriteCounter" href="/my/favorites" { span { (skus.len()) } " " span { "Избранное" } }
        (tabs(&page, &shop))
        @if skus.is_empty() { (page.late(html! { h2 { "В избранном пока пусто" } })) }
        (paging.draw(&page, "/my/favorites?", (skus.len(), FIRST_ROWS), &part))
        (shelf(&page, &shop))
    };
    finish(&page, &body)
}

pub async fn selections(page: Page) -> Response {
    let shop = page.market.shop();
    let cards = page.late(html! {
        @for (id, list) in listed(&page, &shop, Kind::Collection) {
            @let status = if list.fields.is_public { "На модерации" } else { "Личная подборка" };
            div class=(page.class("card")) data-open=(view_path(Kind::Collection, id)) {
                div { div { (list.fields.name.chars().take(1).collect::<String>()) } }
                div { (list.fields.name) }
                div { (goods(count(&list))) " • " (status) }
            }
        }
    });
    let body = html! {
        (tabs(&page, &shop))
        button data-open="/selections/form" { div { "Создать подборку" } }
        (cards)
    };
    finish(&page, &body)
}

pub async fn wishlists(page: Page) -> Response {
    let shop = page.market.shop();
    let cards = page.late(html! {
        @for (id, list) in listed(&page, &shop, Kind::Wishlist) {
            @let gifts = plural(count(&list), ["подарок", "подарка", "подарков"]);
            div class=(page.class("card")) { a href=(view_path(Kind::Wishlist, id)) {
                div { (list.fields.name) }
                div { (count(&list)) " " (gifts) " • Доступен по ссылке" }
            } }
        }
    });
    finish(&page, &html! { (tabs(&page, &shop)) (cards) })
}

pub async fn one(
    page: Page,
    Path(uuid): Path<String>,
    Query(query): Query<HashMap<String, String>>,
) -> Response {
    let shop = page.market.shop();
    let lists = shop.lists(page.user).all;
    let has_owner = query.get("uId").is_some_and(|owner| owner == OWNER);
    let found = id_of(&uuid).and_then(|id| Some((id, lists.get(id)?)));
    let Some((id, list)) = found.filter(|(_, list)| has_owner || list.kind == Kind::Wishlist)
    else {
        return home::missing(&page);
    };
    let body = html! {
        h1 { (list.fields.name) }
        p { (list.fields.description) }
        @if list.kind == Kind::Collection { button data-open=(picker_path(id)) { "Добавить товары" } }
        (products(&page, &shop, &list.skus))
    };
    finish(&page, &body)
}

fn products(page: &Page, shop: &Shop, skus: &[Sku]) -> Markup {
    let own: Vec<_> = skus.iter().filter_map(|sku| shop.product(*sku)).collect();
    let (first, rest) = own.split_at(own.len().min(FIRST_ROWS));
    html! {
        (page.late(html! {
            (tiles::results(page, shop, first))
            div data-more { template { (tiles::results(page, shop, rest)) } }
        }))
        (shelf(page, shop))
    }
}

/// It is there from the start, and shares the list's widget name.
fn shelf(page: &Page, shop: &Shop) -> Markup {
    let suggested: Vec<_> = shop.in_stock().take(2).collect();
    tiles::shelf(page, shop, "tileGridDesktop", "Возможно, вам понравится", &suggested)
}

fn tabs(page: &Page, shop: &Shop) -> Markup {
    let tabs = [
        ("Подборки", "/selections/list", Kind::Collection),
        ("Вишлисты", "/my/favorites/lists", Kind::Wishlist),
    ];
    html! { div class=(page.class("row")) {
        @for (title, path, kind) in tabs {
            div { a href=(path) { (title) } " " span { (listed(page, shop, kind).len()) } }
        }
    } }
}

pub(super) fn listed(page: &Page, shop: &Shop, kind: Kind) -> Vec<(usize, List)> {
    let is_lagging = page.market.faults.now().list_index_lag;
    let is_shown = |list: &List| match list.stage {
        Stage::Draft => false,
        Stage::Lagging => !is_lagging,
        Stage::Listed => true,
    };
    let all = shop.lists(page.user).all.into_iter().enumerate();
    all.filter(|(_, list)| list.kind == kind && is_shown(list)).collect()
}

fn count(list: &List) -> u32 {
    list.skus.len().try_into().unwrap_or(u32::MAX)
}

pub(super) fn finish(page: &Page, body: &Markup) -> Response {
    page.script("lists.js", &json!({}));
    page.delay_late_blocks(60);
    page.finish("OZON.ru - Избранное", body)
}
