//! Repair on real saved pages that have lost their landmarks and gained a second row of prices.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::Html;
use serde_json::json;
use shopsteward_tests::{Era, capture};

use super::provider::{Act, Provider};
use crate::ozon_captures::changes::without_landmarks;
use crate::ozon_reading::support::{assert_holds, serve, world_at};

const RIVAL: &str = "</h1><section><h3>Набор</h3><p><b>19 000 ₽</b> с Ozon Картой</p>\
                     <p><b>19 900 ₽</b> без Ozon Карты</p></section>";

fn ambiguous(name: &str) -> String {
    let html = std::fs::read_to_string(capture(&format!("ozon/{name}.html"))).unwrap();
    without_landmarks(&html).replacen("</h1>", RIVAL, 1)
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn real_pages_without_landmarks_are_repaired_and_their_decoys_refused() {
    let page = Arc::new(Mutex::new(String::new()));
    let shown = Arc::clone(&page);
    let world = world_at(
        &serve(Router::new().fallback(async move || Html(shown.lock().unwrap().clone()))).await,
    );
    world.shorten_waits();
    world.set("model", "api", "chat");
    world.set("model", "max_steps", 5);
    world.set("ozon", "price_checks", 0);
    let ((provider, _), agent) = (Provider::start(&world).await, world.agent(Era::Handshake).await);

    let summary = |sku: &str| ("ozon_product", json!({ "url": sku, "sections": ["summary"] }));
    let cases = [
        (
            "product-2026-06-vacuum-signedin",
            summary("3457742237"),
            vec![
                json!({ "cardPrice": "от 4 219 ₽" }),
                json!({ "cardPrice": "Рекомендуем также|1 336 ₽" }),
                json!({ "cardPrice": "5 679 ₽", "regularPrice": "6 242 ₽", "oldPrice": "10 900 ₽" }),
            ],
            json!({
                "/sku": "3457742237", "/priceRub": 5679, "/regularPrice/amount": 6242, "/oldPrice/amount": 10900,
                "/rating": 4.8, "/reviewsCount": 491, "/questionsCount": 33,
            }),
        ),
        (
            "product-2025-12-phone-variants",
            summary("1998926903"),
            // This build nests the card price differently. The rest is read from memory.
            vec![json!({ "cardPrice": "6 747 ₽" })],
            json!({ "/priceRub": 6747, "/regularPrice/amount": 6815, "/oldPrice/amount": 7990, "/reviewsCount": 16970 }),
        ),
    ];
    for (name, (tool, arguments), answers, values) in cases {
        *page.lock().unwrap() = ambiguous(name);
        let steps = answers.len();
        provider.will(answers.into_iter().map(Act::Point));
        let reply = agent.call(tool, arguments).await.unwrap();
        let requests = provider.take();
        assert_holds(&reply, &values, name);
        assert_eq!(requests.len(), steps, "{name}: {reply}");
        for request in requests {
            let is_private = |word| request.input().contains(word);
            assert!(
                !["Москва", "Санкт-Петербург", "Корзина", "<"].into_iter().any(is_private),
                "{}",
                request.input()
            );
        }
    }
}
