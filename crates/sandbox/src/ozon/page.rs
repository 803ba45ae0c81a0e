//! The frame around every page: header, embedded state, late blocks and the cookie notice.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header::{CACHE_CONTROL, HOST};
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use serde_json::{Value, json};

use super::catalogue::{Group, Product};
use super::late::LateBlock;
use super::market::Market;
use super::session::{self, UserId};

/// One page being drawn for one visitor.
pub struct Page {
    pub market: Market,
    pub user: Option<UserId>,
    pub origin: String,
    /// What the search bar holds.
    pub search_text: String,
    cookies_accepted: bool,
    head: RefCell<Vec<Markup>>,
    states: RefCell<Vec<(&'static str, String)>>,
    late_blocks: RefCell<Vec<LateBlock>>,
    late_delay_ms: Cell<u64>,
}

impl FromRequestParts<Market> for Page {
    type Rejection = Infallible;

    fn from_request_parts(
        parts: &mut Parts,
        market: &Market,
    ) -> impl Future<Output = Result<Self, Infallible>> {
        let host = parts.headers.get(HOST).and_then(|host| host.to_str().ok());
        std::future::ready(Ok(Self {
            market: market.clone(),
            user: session::user(&parts.headers),
            origin: format!("http://{}", host.unwrap_or("127.0.0.1")),
            search_text: String::new(),
            cookies_accepted: session::cookie(&parts.headers, "cookies_accepted").is_some(),
            head: RefCell::default(),
            states: RefCell::default(),
            late_blocks: RefCell::default(),
            late_delay_ms: Cell::new(150),
        }))
    }
}

impl Page {
    pub fn class(&self, name: &str) -> String {
        self.market.classes.of(name)
    }

    /// Embeds a widget's data at the end of the page, apart from what is drawn.
    pub fn state(&self, widget: &'static str, state: &Value) {
        self.states.borrow_mut().push((widget, state.to_string()));
    }

    /// A widget with embedded state.
    pub fn widget(&self, name: &'static str, state: &Value, body: &Markup) -> Markup {
        self.state(name, state);
        html! { div data-widget=(name) class=(self.class(name)) { (body) } }
    }

    /// An empty slot that a later request fills with `block`.
    pub fn late(&self, block: Markup) -> Markup {
        let mut blocks = self.late_blocks.borrow_mut();
        let slot = self.class(&format!("late{}", blocks.len()));
        let empty = html! { div class=(slot) {} };
        blocks.push(LateBlock { slot, html: block.into_string() });
        empty
    }

    pub fn delay_late_blocks(&self, delay_ms: u64) {
        self.late_delay_ms.set(delay_ms);
    }

    pub fn add_to_head(&self, element: Markup) {
        self.head.borrow_mut().push(element);
    }

    /// Loads a file from `assets/`, which reads `data` from its own element.
    pub fn script(&self, name: &str, data: &Value) {
        self.add_to_head(html! {
            script type="module" src={ "/assets/" (name) } data-config=(data) {}
        });
    }

    /// The full-size picture; `thumbnail` adds a size segment.
    pub fn picture(&self, product: &Product, index: u64) -> String {
        format!("{}/s3/multimedia-1-a/{}.png", self.origin, product.picture_id(index))
    }

    pub fn thumbnail(&self, product: &Product, index: u64) -> String {
        format!("{}/s3/multimedia-1-a/wc100/{}.png", self.origin, product.picture_id(index))
    }

    pub fn finish(&self, title: &str, body: &Markup) -> Response {
        let late_blocks = self.late_blocks.take();
        let late_url = (!late_blocks.is_empty()).then(|| self.market.late.keep(late_blocks));
        self.script(
            "site.js",
            &json!({
                "hydrationDelayMs": self.market.faults.now().hydration_delay_ms,
                "lateUrl": late_url,
                "lateDelayMs": self.late_delay_ms.get(),
            }),
        );
        let header = self.header();
        let document = html! {
            (DOCTYPE)
            html lang="ru" {
                head {
                    meta charset="utf-8";
                    title { (title) }
                    link rel="icon" href="data:,";
                    link rel="stylesheet" href="/assets/site.css";
                    @if let Some(drift) = self.market.faults.now().drift {
                        script src="/assets/drift.js" data-config=(json!(drift)) {}
                    }
                    @for element in self.head.take() { (element) }
                }
                body {
                    div #__ozon {
                        div data-widget="blockVertical" {
                            (header)
                            div data-widget="container" class=(self.class("content")) { (body) }
                            footer data-widget="footer" { "Учебный магазин: заказы ненастоящие." }
                        }
                        @if !self.cookies_accepted { (self.cookie_bubble()) }
                    }
                    div.client-state style="display:none" {
                        @for (index, (name, state)) in self.states.take().iter().enumerate() {
                            div id={ "state-" (name) "-" (3_100_007 + index * 53) "-default-1" }
                                data-state=(state) {}
                        }
                    }
                }
            }
        };
        ([(CACHE_CONTROL, "no-store")], Html(document.into_string())).into_response()
    }

    fn header(&self) -> Markup {
        let no_state = json!({});
        html! {
            header data-widget="header" class=(self.class("row")) {
                a href="/" { b { "Учебный магазин" } }
                (self.widget("searchBarDesktop", &no_state, &html! {
                    form action="/search" {
                        input.tsBody500Medium type="text" name="text" maxlength="255"
                            placeholder="Искать на Ozon" value=(self.search_text);
                        button type="submit" aria-label="Поиск" { (icon()) }
                    }
                }))
                @if self.user.is_some() {
                    (self.widget("profileLogo", &no_state, &html! {
                        a href="/my/orderlist" { span.tsCompact300XSmall { "Покупатель" } }
                    }))
                } @else {
                    (self.widget("profileMenuAnonymous", &no_state, &html! {
                        a href=(session::FORM_PATH) { span.tsCompact300XSmall { "Войти" } }
                    }))
                }
                div data-widget="orderInfo" { a href="/my/orderlist" { "Заказы" } }
                a data-widget="headerIcon" href="/cart" { "Корзина" }
                div data-widget="horizontalMenu" class=(self.class("row")) {
                    span { "Ozon Банк" }
                    @for group in Group::ALL { a href=(group.path()) { (group.name()) } }
                }
            }
        }
    }

    fn cookie_bubble(&self) -> Markup {
        html! {
            div data-widget="blockVertical" {
                div data-widget="cookieBubble" class=(self.class("bubble")) {
                    div.tsHeadline500Medium { "Используем куки" }
                    button { div { div.tsBodyControl500Medium { "ОК" } } }
                }
            }
        }
    }
}

/// Icons carry no text on the real site either.
pub fn icon() -> Markup {
    html! { svg width="12" height="12" { circle cx="6" cy="6" r="4" fill="currentColor" {} } }
}
