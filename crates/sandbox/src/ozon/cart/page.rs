//! The cart's pages. A row has no link: only the embedded state, or a press on its title, gives its SKU.

use axum::extract::Query;
use axum::response::Response;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::MAX_QUANTITY;
use crate::ozon::catalogue::{Group, Offer, Product};
use crate::ozon::checkout::entrance;
use crate::ozon::money::Money;
use crate::ozon::page::{Page, icon};
use crate::ozon::paginator::Paging;
use crate::ozon::purchase::Line;
use crate::ozon::shop::{CartLine, Shop};
use crate::ozon::tiles;
use crate::ozon::wording::{goods, short_arrival};

const HEADINGS: [&str; 3] = ["Доступны для заказа", "Доставка продавцом", "Недоступны для заказа"];
const CARD_STYLE: &str = "CARD_PRICE";
const LINES_IN_A_PART: usize = 4;
const OLD_PICTURES: usize = 4;
const OLD_TITLE: &str = "Ещё товары из корзины";
pub const OLD_PATH: &str = "/cart/longtails";

type Row<'a> = (CartLine, &'a Product);

pub async fn show(page: Page, Query(paging): Query<Paging>) -> Response {
    let shop = page.market.shop();
    let (rows, old) = (rows(&page, &shop, false), rows(&page, &shop, true));
    let suggested: Vec<_> = shop.in_stock().rev().take(2).collect();
    let empty = "Корзина пуста";
    let pieces: u32 = rows.iter().map(|(line, _)| line.quantity.get()).sum();
    let tab =
        json!({ "name": "Корзина", "count": rows.len(), "quantity": pieces, "isActive": true });
    let lines = part(&page, &shop, &paging, "/cart?", &rows);
    let body = html! {
        @if rows.is_empty() && old.is_empty() {
            (page.widget("emptyCart", &json!({ "title": empty }), &html! { h1 { (empty) } }))
        } @else {
            (page.widget("header", &json!({ "headers": [tab] }), &html! {
                div class=(page.class("row")) { h1 { "Корзина" } div { (rows.len()) } }
            }))
            div data-widget="row" class=(page.class("columns")) {
                div data-widget="column" { (controls(&page, &rows)) (lines) (old_entry(&page, &old)) }
                div data-widget="column" { (total(&page, &shop.chosen_in_cart(page.user))) }
            }
        }
        (tiles::shelf(&page, &shop, "skuShelfGoods", "Рекомендуем также", &suggested))
    };
    page.finish("OZON.ru - Моя корзина", &body)
}

/// Only its address is reported. That its rows are like the cart's is a guess.
pub async fn show_old(page: Page, Query(paging): Query<Paging>) -> Response {
    let shop = page.market.shop();
    let body = html! {
        h1 { (OLD_TITLE) }
        (part(&page, &shop, &paging, &format!("{OLD_PATH}?"), &rows(&page, &shop, true)))
        (total(&page, &shop.chosen_in_cart(page.user)))
    };
    page.finish("OZON.ru - Моя корзина", &body)
}

/// In the order in which they are drawn.
fn rows<'a>(page: &Page, shop: &'a Shop, is_old: bool) -> Vec<Row<'a>> {
    let lines = shop.cart(page.user).iter().filter(|line| line.is_old == is_old);
    let mut rows: Vec<_> =
        lines.filter_map(|line| Some((*line, shop.product(line.sku)?))).collect();
    rows.sort_by_key(|(_, product)| HEADINGS.iter().position(|it| *it == heading_of(product)));
    rows
}

fn part(page: &Page, shop: &Shop, paging: &Paging, list: &str, rows: &[Row<'_>]) -> Markup {
    let share = paging.share(rows, LINES_IN_A_PART);
    let named: Vec<_> =
        share.iter().map(|(line, it)| json!({ "sku": line.sku, "path": it.path() })).collect();
    page.script(
        "cart.js",
        &json!({ "goods": named, "row": page.class("line"), "title": page.class("title") }),
    );
    let arrival =
        format!("Доставим {}", short_arrival(shop.delivery_days(page.user)).to_lowercase());
    let groups = html! {
        @for rows in share.chunk_by(|one, next| heading_of(one.1) == heading_of(next.1)) {
            (group(page, heading_of(rows[0].1), rows, &arrival))
        }
    };
    paging.draw(page, list, (rows.len(), LINES_IN_A_PART), &groups)
}

/// The last picture says how many lines the others leave out.
fn old_entry(page: &Page, old: &[Row<'_>]) -> Markup {
    if old.is_empty() {
        return html! {};
    }
    let subtitle = "Вы добавили их больше 30 дней назад";
    let label = (old.len() > OLD_PICTURES).then(|| format!("+{}", old.len() + 1 - OLD_PICTURES));
    let pictures: Vec<_> =
        old.iter().take(OLD_PICTURES).map(|(_, it)| page.thumbnail(it, 0)).collect();
    let mut images: Vec<_> = pictures.iter().map(|url| json!({ "image": url })).collect();
    if let Some((last, label)) = images.last_mut().zip(label.as_ref()) {
        last["label"] = json!({ "text": label });
    }
    let state = json!({
        "title": { "text": OLD_TITLE }, "subtitle": { "text": subtitle }, "images": images,
        "common": { "action": { "behavior": "BEHAVIOR_TYPE_REDIRECT", "link": OLD_PATH } },
    });
    page.widget(
        "longtailEntrypoint",
        &state,
        &html! {
            div { div.tsHeadline500Medium { (OLD_TITLE) } div.tsBody400Small { (subtitle) } }
            div class=(page.class("row")) {
                @for url in &pictures { img src=(url); }
                @if let Some(label) = &label { div { (label) } }
            }
        },
    )
}

/// Gives the product page's cart button and heart their handlers. Both are drawn unset at first.
pub fn attach_buttons(page: &Page, shop: &Shop, product: &Product) {
    let is_in_cart = shop.cart(page.user).iter().any(|line| line.sku == product.sku);
    let is_favourite = shop.lists(page.user).favourites.contains(&product.sku);
    let marks = json!({ "sku": product.sku, "isInCart": is_in_cart, "isFavourite": is_favourite });
    page.script("buttons.js", &marks);
}

fn heading_of(product: &Product) -> &'static str {
    match (product.offer, product.group) {
        (Offer::SoldOut, _) => HEADINGS[2],
        (_, Group::Vacuums) => HEADINGS[1],
        _ => HEADINGS[0],
    }
}

fn controls(page: &Page, rows: &[Row<'_>]) -> Markup {
    let is_all = rows.iter().all(|(line, _)| line.selected);
    page.widget(
        "controls",
        &json!({}),
        &html! {
            div class=(page.class("spread")) {
                label { input type="checkbox" checked[is_all]; "Выбрать все" }
                button { (icon()) }
            }
        },
    )
}

fn group(page: &Page, heading: &str, rows: &[Row<'_>], arrival: &str) -> Markup {
    let items: Vec<_> = rows.iter().map(row_state).collect();
    let state = json!({ "header": { "title": { "text": heading } }, "cartItems": items });
    page.widget("cartSplit", &state, &html! {
        div { span.tsHeadline500Medium { (heading) } }
        @for (line, product) in rows {
            @let is_on_sale = product.offer != Offer::SoldOut;
            div class={ (page.class("row")) " " (page.class("line")) } {
                @if is_on_sale { label { input type="checkbox" checked[line.selected]; } }
                img src=(page.thumbnail(product, 0));
                div {
                    div { span class={ "tsCompact500Medium " (page.class("title")) } { (product.title) } }
                    @if let Some(variant) = variant(product) { div { span.tsCompact400Small { (variant) } } }
                    div { span.tsBody400Small { @if is_on_sale { (arrival) } @else { "Товар закончился" } } }
                    // A heart, a bin, and a button that enters the checkout.
                    div { button { (icon()) } button { (icon()) } @if is_on_sale { button { "Купить" } } }
                }
                @if is_on_sale {
                    div { @for (price, style) in prices(*line, product) {
                        div { span { (price) } @if style == CARD_STYLE { (icon()) } }
                    } }
                    div class=(page.class("row")) {
                        button { (icon()) }
                        div { input type="text" inputmode="decimal" size="3" value=(line.quantity.get()); }
                        button { (icon()) }
                    }
                }
            }
        }
    })
}

/// It can be longer than the title.
fn variant(product: &Product) -> Option<String> {
    let variant = product.variant.as_ref()?;
    let size = variant.size.as_deref().unwrap_or("Универсальный");
    Some(format!("{size} / Российский размер производителя • {}", variant.colour))
}

/// Only an icon and a style in the state tell the Ozon Card price.
fn prices(line: CartLine, product: &Product) -> Vec<(String, &'static str)> {
    let whole = |price: Money| price.times(line.quantity.get()).to_string();
    match product.card_price {
        Some(card) => vec![(whole(card), CARD_STYLE), (whole(product.price), "SECOND_LVL")],
        None => vec![(whole(product.price), "SALE_PRICE")],
    }
}

fn row_state((line, product): &Row<'_>) -> Value {
    let text = |text: &str, id: &str| json!({ "type": "text", "text": { "text": text, "testInfo": { "automatizationId": id } } });
    let mut titles = vec![text(&product.title, "cart-item-title-text")];
    titles.extend(variant(product).map(|it| text(&it, "cart-split-item-size-color")));
    let price = |(price, style): (String, &str)| {
        let mut shown = vec![json!({ "text": price, "textStyle": "PRICE" })];
        shown.extend((style == CARD_STYLE).then(|| json!({ "icon": "ic_m_card_filled" })));
        let element = json!({ "price": shown, "priceStyle": { "styleType": style } });
        json!({ "type": "prices", "prices": { "elements": [element] } })
    };
    let mut state = json!({ "product": { "titleColumn": titles, "id": product.sku.to_string() } });
    if product.offer != Offer::SoldOut {
        state["product"]["priceColumn"] = prices(*line, product).into_iter().map(price).collect();
        state["controls"] = json!({ "quantity": { "minimum": 1, "maximum": MAX_QUANTITY, "current": line.quantity } });
        state["checkbox"] = json!({ "isChecked": line.selected });
    }
    state
}

fn total(page: &Page, chosen: &[Line]) -> Markup {
    let count: u32 = chosen.iter().map(|line| line.quantity.get()).sum();
    let sum = |price: fn(&Product) -> Money| -> Money {
        chosen.iter().map(|line| price(&line.product).times(line.quantity.get())).sum()
    };
    let row = |title: &str, price: &str| {
        html! { div class=(page.class("spread")) { div { span { (title) } } div { span { (price) } } } }
    };
    let (before, after) = (sum(|product| product.price), sum(Product::best_price));
    let mut rows = vec![(format!("Товары ({count})"), before.to_string())];
    rows.extend((after < before).then(|| ("Скидка".into(), format!("- {}", before.minus(after)))));
    let stated = rows
        .iter()
        .map(|(title, price)| json!({ "left": { "title": title }, "right": { "price": price } }));
    let summary = json!({
        "header": { "title": "Ваша корзина", "info": goods(count) },
        "prices": stated.collect::<Vec<_>>(),
        "footer": { "title": "Итого", "price": after.to_string() },
    });
    page.widget(
        "total",
        &json!({ "summary": summary }),
        &html! {
            div { button class=(page.class("primary")) disabled[chosen.is_empty()] {
                div.tsBodyControl500Medium { (entrance::caption(page, "Перейти к оформлению")) }
            } }
            (entrance::beside(page))
            div { span.tsHeadline500Medium { "Ваша корзина" } }
            @for (title, price) in &rows { (row(title, price)) }
            (row("Итого", &after.to_string()))
        },
    )
}
