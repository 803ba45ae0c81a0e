//! The steps of a return and of a review, and the parts that a cancellation's steps share.

use axum::extract::Query;
use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::controls::{add_script, received, second_step};
use crate::ozon::catalogue::Sku;
use crate::ozon::checkout::Next;
use crate::ozon::home;
use crate::ozon::page::{Page, icon};
use crate::ozon::purchase::Line;
use crate::ozon::shop::acts::{Kind, Sent, Style, Twist};
use crate::ozon::wording::plural;

pub(super) const FEE: &str = "Услуга платная: 199 ₽";
const REASONS: [&str; 4] =
    ["Товар не подошёл", "Товар повреждён", "Привезли не тот товар", "Не хватает части товара"];
/// A step's list is reported to cut a title short.
const TITLE_LETTERS: usize = 32;

#[derive(Deserialize)]
pub struct Params {
    order: String,
    sku: Option<Sku>,
}

/// The server action of «Вернуть товары».
pub async fn enter_return(Query(params): Query<Params>) -> Next {
    Next::Open(format!("/my/returns/new?order={}", params.order))
}

pub async fn give_back(page: Page, Query(params): Query<Params>) -> Response {
    let step = if params.sku.is_some() {
        form(&page, &params, Kind::Return, return_fields)
    } else {
        goods_to_return(&page, &params.order)
    };
    whole_page(&page, step)
}

pub async fn review(page: Page, Query(params): Query<Params>) -> Response {
    whole_page(&page, form(&page, &params, Kind::Review, review_fields))
}

pub async fn review_pop_up(page: Page, Query(params): Query<Params>) -> Response {
    let form = form(&page, &params, Kind::Review, review_fields);
    form.map_or_else(|| home::missing(&page), |form| pop_up(&page, &form))
}

fn whole_page(page: &Page, step: Option<Markup>) -> Response {
    let Some(step) = step else { return home::missing(page) };
    add_script(page, &page.market.shop().acts.style);
    page.finish("OZON", &page.widget("actForm", &json!({}), &step))
}

/// Nothing in its markup says that it is one.
pub(super) fn pop_up(page: &Page, body: &Markup) -> Response {
    let cover = html! { div class=(page.class("cover")) {
        div style="max-height: 90vh; overflow: auto" { (body) }
    } };
    Html(cover.into_string()).into_response()
}

fn goods_to_return(page: &Page, number: &str) -> Option<Markup> {
    let shop = page.market.shop();
    let order = shop.listed_orders(page.user).find(|order| order.number == number)?;
    Some(html! {
        h1 { "Выберите товары для возврата" }
        (goods_ticks(page, received(order)))
        button value={ "/my/returns/new?order=" (number) } disabled { "Перейти к возврату" }
    })
}

fn return_fields(page: &Page, line: &Line, style: &Style) -> Markup {
    let refunds = ["Туда, откуда платили", "На баланс средств"];
    html! {
        @if line.quantity.get() > 1 {
            div { label { "Количество" input type="text" inputmode="numeric" name="quantity" value="1"; } }
        }
        fieldset { legend { "Причина возврата" } (reasons(page, style.twist, &REASONS)) }
        fieldset {
            legend { "Куда вернуть деньги" }
            (options("refund", &refunds, Some(style.refund_to_balance.into())))
        }
        (text_area("Комментарий", "comment", 3000))
    }
}

fn review_fields(page: &Page, _: &Line, style: &Style) -> Markup {
    html! {
        div role="radiogroup" aria-label="Ваша оценка" {
            @for stars in 1..=5 {
                span class=(page.class("star")) role="radio" aria-checked="false" tabindex="0"
                    aria-label={ (stars) " " (plural(stars, ["звезда", "звезды", "звёзд"])) } { (icon()) }
            }
        }
        (text_area("Достоинства", "pros", 5000))
        (text_area("Недостатки", "cons", 5000))
        (text_area("Комментарий", "text", 10_000))
        div { label { input type="checkbox" name="anonymous" checked[style.anonymous]; "Оставить анонимно" } }
    }
}

fn form(
    page: &Page,
    params: &Params,
    kind: Kind,
    fields: fn(&Page, &Line, &Style) -> Markup,
) -> Option<Markup> {
    let shop = page.market.shop();
    let order = shop.listed_orders(page.user).find(|order| order.number == params.order)?;
    let line = received(order).find(|line| Some(line.product.sku) == params.sku)?;
    let (style, product) = (&shop.acts.style, &line.product);
    let subject = Sent::subject(kind, Some(product.sku), Some(&params.order));
    let has_method = (kind, style.twist) == (Kind::Return, Twist::LongWay);
    let caption = match style.twist {
        Twist::NextIsFinal | Twist::SecondStep => "Далее",
        Twist::UnknownForm => "Поехали",
        _ if has_method => "Подтвердить",
        _ if kind == Kind::Return => "Оформить возврат",
        _ => "Отправить отзыв",
    };
    Some(html! {
        form {
            a href=(product.path()) class=(page.class("row")) {
                img src=(page.thumbnail(product, 0));
                span { (product.title) }
            }
            @if style.twist == Twist::UnknownForm {
                select name="topic" { option { "Выберите тему" } option { "Другое" } }
            } @else {
                (fields(page, line, style))
                div { label { "Добавить фото" input type="file" multiple hidden; } }
                div #attached {}
            }
            p #fee hidden { (FEE) }
            button type="button" value=(subject) disabled[style.twist != Twist::UnknownForm] { (caption) }
        }
        (second_step(page, &shop, &subject, "Телефон для связи"))
        @if has_method {
            div #second-step hidden { div class=(page.class("cover")) { div {
                h2 { "Способ возврата" }
                (options("method", &["В пункт выдачи", "Курьеру за 249 ₽"], Some(0)))
                button value=(subject) { "Вернуть деньги" }
            } } }
        }
    })
}

/// With no link to a product.
pub(super) fn goods_ticks<'a>(page: &Page, lines: impl Iterator<Item = &'a Line>) -> Markup {
    html! {
        @for Line { product, .. } in lines {
            @let title: String = product.title.chars().take(TITLE_LETTERS).collect();
            div class=(page.class("row")) {
                label { input type="checkbox" name="goods" value=(product.sku); }
                img src=(page.thumbnail(product, 0));
                span { (title) @if title != product.title { "…" } }
            }
        }
    }
}

pub(super) fn reasons(page: &Page, twist: Twist, labels: &[&str]) -> Markup {
    html! {
        @if twist == Twist::PlainOptions {
            div { @for label in labels { div class=(page.class("option")) { (icon()) (label) } } }
        } @else {
            (options("reason", labels, None))
        }
    }
}

/// The inputs themselves are hidden, as the site's own are reported to be.
fn options(name: &str, labels: &[&str], chosen: Option<usize>) -> Markup {
    html! {
        @for (index, label) in labels.iter().enumerate() {
            div { label {
                input type="radio" hidden name=(name) value=(label) checked[chosen == Some(index)];
                span { (label) }
            } }
        }
    }
}

pub(super) fn text_area(label: &str, name: &str, max_length: u32) -> Markup {
    html! {
        div {
            label for=(name) { (label) }
            textarea id=(name) name=(name) maxlength=(max_length) {}
            span { "0/" (max_length) }
        }
    }
}
