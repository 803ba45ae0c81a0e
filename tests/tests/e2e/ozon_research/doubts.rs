//! Small pages on which a result, a variant or a link is not what it seems.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::Path;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use serde_json::json;
use shopsteward_tests::{Agent, Era, code};

use crate::ozon_reading::support::{serve, world_at};
use crate::ozon_reading::{check, column};

const HEAD: &str = r#"<!doctype html><meta charset="utf-8">"#;
const FOLDED: &str = r#"<div data-widget="webDescription"><h2>Описание</h2><p>Начало</p>
    <button onclick="this.previousElementSibling.append(' и конец'); this.remove()">Показать полностью</button>
    </div><div data-widget="webCharacteristics"><dl><dt>Тип</dt><dd>Чай</dd></dl></div>"#;

/// Every tile says 90 ₽, and gives no last day.
fn results() -> Html<String> {
    let tiles = [1, 2, 3, 4, 5].map(|sku| {
        format!(r#"<div data-index="0"><p>90 ₽</p><a href="/product/{sku}/">Чай</a><button>С завтра</button></div>"#)
    });
    Html(format!(r#"{HEAD}<div data-widget="tileGridDesktop">{}</div>"#, tiles.concat()))
}

/// 2 is dearer than its tile, 3 shows another SKU, 4 is sold out and 5 has no last day here either.
fn product(sku: u8) -> Html<String> {
    let (shown, price, arrival) = match sku {
        2 => (2, "120 ₽", "Завтра"),
        3 => (9, "90 ₽", "Завтра"),
        4 => (4, "Товар закончился", "Завтра"),
        5 => (5, "85 ₽", "С завтра"),
        _ => (sku, "85 ₽", "Завтра"),
    };
    let option = |label, sku: u8, link| json!({ "sku": sku, "link": link, "data": { "searchableText": label } });
    let options = [option("Зелёный", 3, "/product/3/"), option("Белый", 6, "/product/7/")];
    let aspects =
        json!({ "aspects": [{ "descriptionRs": [{ "content": "Сорт:" }], "variants": options }] });
    Html(format!(
        r#"{HEAD}<div data-widget="webDetailSKU">Артикул: {shown}</div>
        <div data-widget="webPrice"><p>{price}</p><p>С банками</p><p>200 ₽</p><p>С другими банками</p></div>
        <div><h2>Доставка и возврат</h2><p>Курьером</p><p>{arrival}</p></div>{FOLDED}
        <div id="state-webAspects-1" data-state='{aspects}'></div>"#
    ))
}

#[tokio::test]
async fn what_cannot_be_verified_is_rejected_or_null() {
    let strays = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&strays);
    let count = async move || counted.fetch_add(1, Ordering::SeqCst).to_string();
    let elsewhere = serve(Router::new().fallback(count)).await + "/product/1/";
    let site = Router::new()
        .route("/search/", get(async || results()))
        .route("/product/{sku}/", get(async |Path(sku)| product(sku)))
        .route("/t/{way}", get(async move |Path::<String>(way)| leading_to(&elsewhere, &way)));
    let world = world_at(&serve(site).await);
    let agent = world.agent(Era::Handshake).await;

    let limited = json!({ "query": "чай", "maxPriceRub": 100, "deliveryWithinDays": 3 });
    let checked = json!({
        "/status": "partial", "/products#": 1, "/products/0/priceRub": 85,
        "/products/0/delivery/source": "product",
        "/rejected": [
            { "sku": "2", "reason": "above_max_price" },
            { "sku": "3", "reason": "price_verification_incomplete" },
            { "sku": "4", "reason": "sold_out" },
            { "sku": "5", "reason": "delivery_deadline_unverified" },
        ],
    });
    check(&agent, "ozon_search", limited.clone(), checked).await;

    world.set("ozon", "price_checks", 1);
    let reply =
        check(&agent, "ozon_search", json!({ "query": "чай", "limit": 2 }), json!({})).await;
    assert_eq!(column(&reply, "/priceRub"), json!([85, null]));
    world.set("ozon", "price_checks", 0);
    let spent =
        json!({ "/status": "constraints_unverified", "/rejected/0/reason": "operation_budget" });
    check(&agent, "ozon_search", limited, spent).await;

    let unfolded = json!({ "/description": "Начало и конец", "/descriptionExpanded": true });
    check(&agent, "ozon_product", json!({ "url": "1", "sections": ["description"] }), unfolded)
        .await;
    check_variants(&agent).await;

    for way in ["redirect", "twice", "header", "meta", "script", "form"] {
        let away = agent.call("ozon_product", json!({ "url": format!("ozon.ru/t/{way}") })).await;
        assert_eq!(code(&away), "invalid_url");
        assert!(away.unwrap_err().to_string().contains("not Ozon's Russian shop"), "{way}");
        assert_eq!(strays.load(Ordering::SeqCst), 0, "{way}");
    }
    assert_ne!(world.worker("ozon").await["authState"], "site_blocked");
}

fn leading_to(url: &str, way: &str) -> Response {
    let page = |html: String| Html(format!("{HEAD}{html}")).into_response();
    match way {
        "redirect" => Redirect::to(url).into_response(),
        "twice" => Redirect::to("/t/redirect").into_response(),
        "header" => ([("refresh", format!("0; url={url}"))], Html(HEAD)).into_response(),
        "meta" => page(format!(r#"<meta http-equiv="refresh" content="0; url={url}">"#)),
        "script" => page(format!("<script>location.replace('{url}')</script>")),
        _ => page(format!(
            r#"<form method="post" action="{url}"></form><script>document.forms[0].submit()</script>"#
        )),
    }
}

async fn check_variants(agent: &Agent) {
    let listed =
        json!({ "/groups/0/options/1/sku": null, "/coverage/missing": ["groups.options.sku"] });
    let reply = check(agent, "ozon_product_variants", json!({ "url": "1" }), listed).await;
    for (index, refusal) in [(0, "variant_changed"), (1, "variant_identity_unverified")] {
        let arguments =
            json!({ "url": "1", "variantId": reply["groups"][0]["options"][index]["id"] });
        assert_eq!(code(&agent.call("ozon_product_variant_select", arguments).await), refusal);
    }
    let other = agent.call("ozon_product_variants", json!({ "url": "3" })).await;
    assert_eq!(code(&other), "target_changed");
}
