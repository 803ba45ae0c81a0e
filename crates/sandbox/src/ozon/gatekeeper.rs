//! What stands before every page: the request count, delays and the robot check.

use std::time::Duration;

use axum::extract::{Request as HttpRequest, State};
use axum::http::header::{CACHE_CONTROL, SET_COOKIE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::market::Market;
use super::session;
use super::shop::Request;
use crate::faults::OzonBlock;

const INCIDENT: &str = "fab_chlg_20260101000000_PRACTICE";

pub async fn admit(
    State((market, kind)): State<(Market, Request)>,
    request: HttpRequest,
    next: Next,
) -> Response {
    market.shop().count(kind);
    market.faults.delay_page().await;
    while market.faults.now().ozon_hang {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let passed = session::cookie(request.headers(), "challenge_passed").is_some();
    match market.faults.now().ozon_block {
        OzonBlock::None => next.run(request).await,
        OzonBlock::ChallengeClears if passed => spend_pass(next.run(request).await),
        OzonBlock::ChallengeClears => {
            challenge(&html! { script type="module" src="/assets/challenge.js" {} })
        }
        OzonBlock::Challenge => challenge(&html! {}),
        OzonBlock::AccessLimited => block_page(
            "Доступ ограничен",
            &html! {
                h1 { "Доступ ограничен" }
                p { "Инцидент: " (INCIDENT) }
                button #reload-button { "Обновить" }
            },
        ),
        OzonBlock::Captcha => block_page(
            "Antibot Captcha",
            &html! {
                p { "Передвиньте ползунок, чтобы собрать картинку." }
                input type="range" value="0";
                p { "ID: " (INCIDENT) }
            },
        ),
    }
}

/// A pass is good for one page, so that every page meets the challenge while the fault is on.
fn spend_pass(mut response: Response) -> Response {
    if !response.status().is_redirection() {
        let spent = HeaderValue::from_static("challenge_passed=; Path=/; Max-Age=0");
        response.headers_mut().append(SET_COOKIE, spent);
    }
    response
}

fn challenge(script: &Markup) -> Response {
    block_page(
        "Antibot Challenge Page",
        &html! {
            input #challenge type="hidden" value="practice";
            input #incident type="hidden" value=(INCIDENT);
            div { span { (INCIDENT) } }
            div { span #run-status {} }
            (script)
        },
    )
}

fn block_page(title: &str, body: &Markup) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="ru" {
            head { meta charset="utf-8"; title { (title) } link rel="icon" href="data:,"; }
            body {
                noscript { span { "Включите JavaScript: надо убедиться, что вы не робот." } }
                div { (body) }
            }
        }
    };
    let headers = [(CACHE_CONTROL, "no-store")];
    (StatusCode::FORBIDDEN, headers, Html(document.into_string())).into_response()
}
