//! `inspect` on the account's pages: real states, and small pages. The right values are model-labelled.

use browser::Offline;
use config::Settings;
use serde_json::{Value, json};
use shopsteward_tests::capture;

use crate::ozon_inspect::InspectKind::{self, Cart, Order, Orders};
use crate::ozon_reading::support::assert_holds;

fn embedded(id: &str, state: &Value) -> String {
    let escaped = state.to_string().replace('&', "&amp;").replace('"', "&quot;");
    format!(r#"<div id="state-{id}" data-state="{escaped}"></div>"#)
}

fn excerpt(name: &str) -> String {
    let file = capture(&format!("ozon/state-2026-11-{name}.excerpt.json"));
    let reply: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
    let states = reply["widgetStates"].as_object().unwrap();
    states.iter().map(|(id, state)| embedded(id, state)).collect()
}

fn excerpts() -> Vec<(InspectKind, String, Value)> {
    let cart = json!({
        "/items#": 1, "/items/0/sku": "3100000002", "/items/0/title": "Перчатки термо, 1 пара",
        "/items/0/variant": "Универсальный RU / Mru • Черный", "/items/0/quantity": 1,
        "/items/0/selected": false, "/items/0/priceOzonCard/amount": 360, "/total/amount": 286,
        "/coverage/hasMore": true,
    });
    let list = json!({
        "/items#": 1, "/items/0/orderNumber": "90000000-0005", "/items/0/status": "Получен 15 ноября",
        "/items/0/media#": 1, "/coverage/hasMore": false,
    });
    let order = json!({
        "/total/amount": 516, "/items#": 1, "/items/0/orderNumber": "90000000-0001",
        "/items/0/date": "17 октября", "/items/0/status": "В службе доставки",
        "/items/0/deliveryLabel": "Ожидаем 24 – 27 ноября", "/items/0/products#": 1,
        "/items/0/products/0/sku": "3100000001", "/items/0/products/0/title": "2шт Интегральная схема",
        "/items/0/products/0/quantity": 1, "/items/0/products/0/price/amount": 220,
        "/coverage/hasMore": true,
    });
    let cases = [(Cart, "cart", cart), (Orders, "orderlist", list), (Order, "orderdetails", order)];
    cases.into_iter().map(|(kind, name, values)| (kind, excerpt(name), values)).collect()
}

/// No widget has a name, and the shelf's title is not one that the pack knows.
fn plain_pages() -> Vec<(InspectKind, String, Value)> {
    let order = |summary: &str| {
        format!(
            "<h1>Заказ № 5550001-0007 от 03.12.2025</h1><div><section><h2>Ждёт паром</h2>
             <div><a href='/product/tea-11/'>Итого 5 ₽, чай</a><p>3 x 160 ₽</p></div>
             <div><a href='/product/cup-12/'>Чашка</a><p><s>900 ₽</s></p><p>100 ₽</p></div></section></div>
             <aside><p>№ 5550001-0007 • 4 товара</p><p>Товары 580 ₽</p><p>Доставка 20 ₽</p>{summary}</aside>
             <div><h2>Берут вместе</h2><div><a href='/product/jam-13/'>Джем</a><p>70 ₽</p></div></div>"
        )
    };
    let whole = json!({
        "/total/amount": 600, "/items#": 1, "/items/0/status": "Ждёт паром", "/items/0/date": "03.12.2025",
        "/items/0/products#": 2, "/items/0/products/0/quantity": 3, "/items/0/products/1/quantity": 1,
        "/items/0/products/1/price/amount": 100, "/coverage/hasMore": false,
    });
    let other_total =
        embedded("x-1", &json!({ "total": { "right": { "price": { "text": "601 ₽" } } } }));
    let list = "<div><div><h3>Ждёт паром</h3><p>Ожидаем 3 мая</p>
        <button data-to='/my/orderdetails/?order=1-3'><img></button>
        <button data-to='/my/orderdetails/?order=1-2'><img></button></div>
        <a href='/my/orderdetails/?order=1-1'><p>Получен 1 мая • Пункт Ozon</p><img></a></div>
        <aside><img><p>Доставка в подарок</p><p>Только сегодня</p></aside>";
    let listed = json!({
        "/items#": 3, "/items/1/orderNumber": "1-2", "/items/1/status": "Ждёт паром",
        "/items/2/status": "Получен 1 мая", "/coverage/hasMore": true,
    });
    let cart = |count: u32| {
        format!(
            "<h1>Корзина ({count})</h1><div><input type=checkbox checked><a href='/product/tea-11/'>Чай</a>
             <p>Скидка до 3 мая</p><p>Кешбэк 9 ₽</p><p>320 ₽</p><input type=number value=2></div><p>Итого: 320 ₽</p>"
        )
    };
    let line = json!({
        "/items#": 1, "/items/0/sku": "11", "/items/0/quantity": 2, "/total/amount": 320,
        "/items/0/deliveryLabel": null,
        "/items/0/priceOzonCard/displayedAmount": 320, "/coverage/hasMore": false,
    });
    vec![
        (Order, order("<p>Вернём баллами 30 ₽</p><p>Оплачено 600 ₽</p>"), whole),
        (Order, order("<p>Сумма с подпиской 540 ₽</p>"), json!({ "/total": null })),
        (Order, order("<p>Сумма 600 ₽</p>") + &other_total, json!({ "/total": null })),
        (Orders, list.to_owned(), listed),
        (Cart, cart(1), line),
        (Cart, cart(5), json!({ "/coverage/hasMore": true })),
    ]
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn real_states_of_the_account_give_their_values() {
    check(excerpts()).await;
}

#[tokio::test]
async fn plain_pages_of_the_account_give_their_values() {
    check(plain_pages()).await;
}

async fn check(pages: Vec<(InspectKind, String, Value)>) {
    let settings = Settings::default();
    let chrome = Offline::start(&settings.browser).await.unwrap();
    for (index, (kind, html, expected)) in pages.into_iter().enumerate() {
        let reply = kind.read(&chrome.read(html).await.unwrap(), &settings).unwrap();
        assert_holds(&reply, &expected, &format!("page {index}"));
    }
    chrome.close().await;
}
