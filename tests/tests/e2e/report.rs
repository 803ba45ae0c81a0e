//! `shopsteward report`: the page that failed, with nothing personal left, which `inspect` replays.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::header::SET_COOKIE;
use axum::response::{AppendHeaders, Html};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::{Value, json};
use shopsteward_tests::{Era, World, capture};

use crate::ozon_reading::support::{assert_holds, serve, world_at};

const ORDER: &str = "48151623-0042";
pub const PERSONAL: [&str; 24] = [
    "агла",
    "звягинцев",
    "aglaya",
    "zvyagintseva",
    "прохор",
    "тихомиров",
    "кинешм",
    "вичугск",
    "%d0%92%d0%b8%d1%87%d1%83%d0%b3",
    "кв. 219",
    "345-67-89",
    "48151623",
    "-0042",
    "** 4417",
    "марта 1987",
    "1987-03",
    "203.0.113.77",
    "442531",
    "168914",
    "соседки",
    "k9xw2lqp7vtz4rbn8myc",
    "9f86d081884c",
    "q7vd3kpz0xwm5tnb8rlc2yhf",
    "window.user",
];
const PRODUCT: &str = r#"<div data-widget="webProductHeading"><h1>Кофе в зёрнах Утро, 1 кг</h1></div>
    <div data-widget="webPrice"><span>1 290 ₽</span> <span>С банками</span> <span class="gone">9 ₽</span></div>
    <script type="application/ld+json">{"@type":"Product","sku":"1700100101","brand":"\u003c/script>"}</script>"#;

pub fn framed(body: &str) -> String {
    let payload = STANDARD.encode(json!({ "postings": [format!("{ORDER}-1")] }).to_string());
    include_str!("report/frame.html").replace("PAYLOAD", &payload).replace("<!-- BODY -->", body)
}

/// A signed-in home, and the page that its Ozon gives at every address.
pub async fn one_page_site() -> (World, Arc<Mutex<String>>) {
    let page = Arc::new(Mutex::new(String::new()));
    let shown = Arc::clone(&page);
    let cookies = ["__Secure-user-id=48151623; Path=/; Secure"].map(|it| (SET_COOKIE, it));
    let show = async move || (AppendHeaders(cookies), Html(shown.lock().unwrap().clone()));
    let world = world_at(&serve(Router::new().fallback(show)).await);
    world.shorten_waits();
    world.set("ozon", "price_checks", 0);
    (world, page)
}

/// What the command printed, and the file.
async fn report(world: &World, name: &str) -> (Value, String) {
    let path = world.home().join(name);
    let saved = world.run(&["report", "--out", path.to_str().unwrap()]).await.unwrap();
    (saved, std::fs::read_to_string(path).unwrap())
}

async fn replay(world: &World, saved: &Value) -> Value {
    let [kind, path] = ["kind", "path"].map(|key| saved[key].as_str().unwrap());
    assert_eq!(saved["inspect"], format!("shopsteward inspect {kind} \"{path}\""));
    world.run(&["inspect", kind, path]).await.unwrap()
}

#[track_caller]
pub fn assert_lacks(html: &str, words: &[&str]) {
    let lower = html.to_lowercase();
    let left: Vec<_> = words.iter().filter(|word| lower.contains(**word)).collect();
    assert!(left.is_empty(), "{left:?} in {html}");
}

#[tokio::test]
async fn made_up_personal_data_is_replaced_in_every_form() {
    let (world, page) = one_page_site().await;
    let nothing =
        world.run(&["report", "--out", &format!("{}/none", world.home().display())]).await;
    assert_eq!(nothing.unwrap_err()["code"], "nothing_to_report");

    *page.lock().unwrap() = framed(PRODUCT);
    let agent = world.agent(Era::Handshake).await;
    let summary = json!({ "url": "1700100101", "sections": ["summary"] });
    let live = agent.call("ozon_product", summary).await.unwrap();
    let (saved, html) = report(&world, "product.html").await;
    assert_holds(&saved, &json!({ "/kind": "ozon-product", "/failure": null }), "product");
    assert_lacks(&html, &PERSONAL);
    assert_lacks(&html, &["/elsewhere", "onload", "refresh"]);
    assert!(html.contains("default-src 'none'") && html.contains("Электроника"), "{html}");
    let replayed = replay(&world, &saved).await;
    assert_holds(&replayed, &json!({ "/priceRub": 1290, "/sku": "1700100101" }), "replayed");
    for field in ["title", "brand", "priceOzonCard", "regularPrice", "oldPrice"] {
        assert_eq!(replayed[field], live[field], "{field}");
    }
    let again = world.run(&["report", "--out", saved["path"].as_str().unwrap()]).await;
    assert_eq!(again.unwrap_err()["code"], "file_exists");

    *page.lock().unwrap() = framed(include_str!("report/account.html"));
    world.set("ozon", "page_seconds", 1);
    drop(world.call("ozon_order_detail", json!({ "url": ORDER })).await);
    let (saved, html) = report(&world, "order.html").await;
    assert_eq!(saved["kind"], "ozon-order");
    assert_lacks(&html, &PERSONAL);
    for kept in [
        "Кофе в зёрнах Утро, 1 кг",
        "2 шт",
        "2 580 ₽",
        "Подтвердить и купить",
        "Получатель",
        "кв. ",
    ] {
        assert!(html.contains(kept), "no {kept} in {html}");
    }
    let found = |pattern: &str| Regex::new(pattern).unwrap().captures(&html).unwrap()[1].to_owned();
    let (order, telephone) = (found(r"№ (\d{8}-\d{4})<"), found(r"8 \(\d{3}\) (\d{3}-\d\d-\d\d)"));
    assert!(html.contains(&format!("?order={order}")) && html.contains(&format!(">{telephone}<")));
    let payload = found(r"receipt\?data=([^&]+)").replace("%3D", "=");
    let payload = String::from_utf8(STANDARD.decode(payload).unwrap()).unwrap();
    assert!(payload.contains(&order), "{payload}");
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn real_pages_replay_with_the_same_readings() {
    let (world, page) = one_page_site().await;
    let product = json!({ "url": "3457742237", "sections": ["summary"] });
    let path = capture("ozon/product-2026-06-vacuum-signedin.html");
    // Without its rating, so that the page has a gap.
    let html = std::fs::read_to_string(path).unwrap().replace("4.8", "").replace("4,8", "");
    let original = world.home().join("original.html");
    std::fs::write(&original, &html).unwrap();
    *page.lock().unwrap() = html;
    world.call("ozon_product", product).await.unwrap();

    let (saved, _) = report(&world, "report.html").await;
    let mut replayed = replay(&world, &saved).await;
    let mut expected =
        world.run(&["inspect", "ozon-product", original.to_str().unwrap()]).await.unwrap();
    assert_holds(&replayed, &json!({ "/priceRub": 5679, "/reviewsCount": 491 }), "replayed");
    let city = |reply: &mut Value| reply["delivery"]["destination"].take();
    assert_eq!(city(&mut expected), "Москва");
    assert!(city(&mut replayed).as_str().is_some_and(|city| city != "Москва"));
    for reply in [&mut replayed, &mut expected] {
        // It ends in the seller's user id.
        reply["seller"]["url"].take();
        reply.as_object_mut().unwrap().retain(|name, _| !name.ends_with("At"));
    }
    assert_eq!(replayed, expected);
}

#[tokio::test]
async fn the_sandboxs_checkout_keeps_its_readings_and_none_of_its_buyer() {
    let world = World::for_buying().await;
    world.shorten_waits();
    world.post("/faults", json!({ "checkoutCaption": "Оформить заказ и подписку" })).await;
    let plan = world.prepare(json!({ "url": world.sku(0) })).await.unwrap();
    assert_eq!(plan.reply["preview"]["finish"], "owner");

    let (saved, html) = report(&world, "checkout.html").await;
    assert_eq!(saved["kind"], "ozon-checkout");
    let buyer = ["покупатель", "учебная", "москва", "садовая", "900 000-00-00", "12345678"];
    assert_lacks(&html, &buyer);
    assert!(html.contains("Оформить заказ и подписку"), "{html}");
    let replayed = replay(&world, &saved).await;
    assert_eq!(replayed["totalRub"], plan.reply["preview"]["totalRub"], "{replayed}");
}
