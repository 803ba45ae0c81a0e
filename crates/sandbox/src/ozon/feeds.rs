//! Reviews and questions: their own pages, the feed on a product's card, and the parts that load later.

mod opinions;
mod params;
mod questions;
mod review_rows;
mod reviews;

use axum::extract::{Path, Query};
use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};
use serde_json::json;

use self::opinions::Line;
use self::params::Params;
use super::catalogue::Product;
use super::home;
use super::page::Page;
use crate::faults::FeedFault;

pub async fn reviews(
    page: Page,
    Path(name): Path<String>,
    Query(params): Query<Params>,
) -> Response {
    let line = Line::named(&page, &name);
    let is_gone = page.market.faults.now().feed_fault == FeedFault::NoOwnPage;
    match line.filter(|_| !is_gone || params.ruuid.is_some()) {
        Some(line) => finish(&page, &line, "Отзывы", &reviews::own_page(&page, &line, &params)),
        None => home::missing(&page),
    }
}

pub async fn questions(
    page: Page,
    Path(name): Path<String>,
    Query(params): Query<Params>,
) -> Response {
    let is_gone = page.market.faults.now().feed_fault == FeedFault::NoOwnPage;
    match Line::named(&page, &name).filter(|_| !is_gone) {
        Some(line) => finish(&page, &line, "Вопросы", &questions::own_page(&page, &line, &params)),
        None => home::missing(&page),
    }
}

/// What a click or a scroll asks for. None of it has embedded state.
pub async fn part(
    page: Page,
    Path((sku, part)): Path<(String, String)>,
    Query(params): Query<Params>,
) -> Response {
    let Some(line) = Line::named(&page, &sku) else { return home::missing(&page) };
    let markup = match part.as_str() {
        "card" => reviews::on_card(&page, &line, &params),
        "reviews" => reviews::card_rows(&page, &line, &params),
        "text" => review_rows::whole_text(params.number),
        "replies" => review_rows::replies(&line, params.number, params.from),
        "questions" => questions::card_rows(&line, params.from),
        "answers" => questions::answers(&line, params.number, 1..u32::MAX),
        _ => return home::missing(&page),
    };
    Html(markup.into_string()).into_response()
}

/// The place of the feed on a product's card. It fills only under `?tab=`, once scrolled to.
pub fn slot(page: &Page, product: &Product) -> Markup {
    page.script("feeds.js", &json!({}));
    html! { div data-feed={ "/sandbox/feed/" (product.sku) "/card" } {} }
}

fn finish(page: &Page, line: &Line, title: &str, body: &Markup) -> Response {
    page.script("feeds.js", &json!({}));
    let tab = |title, count: u32| json!({ "title": title, "counter": count.to_string() });
    let tabs = [tab("Отзывы", line.product.reviews), tab("Вопросы", line.question_count())];
    let heading = html! { a href=(line.product.path()) { (line.product.title) } };
    let body = html! { (page.widget("webProductTabs", &json!({ "tabs": tabs }), &heading)) (body) };
    page.finish(&format!("{title}: {}", line.product.title), &body)
}
