//! The small pages: the front page, the sign-in form and "no such page".

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde_json::json;

use super::page::Page;
use super::session::SIGN_IN_PATH;
use super::tiles;

pub async fn show(page: Page) -> Response {
    let shop = page.market.shop();
    let goods: Vec<_> = shop.in_stock().step_by(5).collect();
    let shelf = tiles::shelf(&page, &shop, "skuGrid", "Подобрали для вас", &goods);
    page.finish("OZON: учебный магазин", &shelf)
}

pub async fn not_found(page: Page) -> Response {
    missing(&page)
}

pub fn missing(page: &Page) -> Response {
    let title = "Такой страницы не существует";
    let body = page.widget(
        "error",
        &json!({ "title": title }),
        &html! {
            h2 { (title) }
            div { a href="/" { "Вернуться на главную" } }
        },
    );
    (StatusCode::NOT_FOUND, page.finish("OZON", &body)).into_response()
}

pub async fn sign_in_form(page: Page) -> Response {
    let body = html! {
        h1 { "Вход в учебный магазин" }
        p { "Телефон и пароль здесь не нужны." }
        form action=(SIGN_IN_PATH) { button type="submit" { "Войти в учебный аккаунт" } }
    };
    page.finish("Вход", &body)
}
