//! Ozon's reading tools, through the real binary.

mod drift;
mod faults;
pub mod support;

use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::get;
use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, World, code};

use self::support::{assert_holds, serve, world_at};

const COFFEE: &str = "1700100101";

async fn start() -> (World, Agent) {
    let world = World::start(0).await;
    let agent = world.agent(Era::Handshake).await;
    (world, agent)
}

/// Calls the tool and checks values by JSON pointer.
pub async fn check(agent: &Agent, tool: &str, arguments: Value, expected: Value) -> Value {
    let reply = agent.call(tool, arguments.clone()).await.unwrap();
    assert_holds(&reply, &expected, &arguments.to_string());
    reply
}

fn has_evidence(product: &Value) -> bool {
    let fields = ["/cardText", "/priceOzonCard/sourceText", "/priceOzonCard/sourceRef"];
    fields.iter().any(|field| product.pointer(field).is_some())
}

pub fn column(reply: &Value, pointer: &str) -> Value {
    let products = reply["products"].as_array().unwrap();
    products.iter().map(|product| product.pointer(pointer).unwrap().clone()).collect()
}

#[tokio::test]
async fn a_product_is_read_past_its_decoys() {
    let (_world, agent) = start().await;
    let product = async |url: &str, expected| {
        check(&agent, "ozon_product", json!({ "url": url }), expected).await
    };
    let whole = json!({
        "/sku": COFFEE, "/title": "Кофе в зёрнах Утро, арабика, 1 кг", "/signedIn": true,
        "/priceOzonCard/amount": 1290, "/regularPrice/amount": 1433, "/oldPrice/amount": 2400,
        "/rating": 4.8, "/reviewsCount": 14167, "/seller/name": "Кофейная лавка",
        "/characteristics#": 8, "/descriptionParts/0/title": "Комплектация",
        "/delivery/method": "pickup", "/delivery/otherOptions/0/feeLabel": "149 ₽",
        "/descriptionExpanded": true, "/delivery/pickupPoint": null, "/media#": 1,
        "/media/0/kind": "image", "/coupon": { "available": false, "checked": true },
        "/coverage/missing": [], "/coverage/complete": true,
    });
    let reply = product(&format!("ozon.ru/product/kofe-{COFFEE}/?at=x"), whole).await;
    assert!(reply["delivery"]["earliestDate"].is_string(), "{reply}");
    assert!(!has_evidence(&reply), "{reply}");

    product("1700160143", json!({ "/priceRub": 573.5, "/regularPrice/amount": 637.2 })).await;
    let one_price = json!({
        "/priceOzonCard/amount": null, "/priceOzonCard/displayedAmount": 540,
        "/coverage/missing": ["priceOzonCard"],
    });
    product("1700170150", one_price).await;
    let markup = "Кружка \"Tom & Jerry\" <script>alert('чай')</script>";
    product("1700350276", json!({ "/title": markup, "/coverage/missing": [] })).await;
    let sold_out = json!({
        "/sku": "1700390304", "/available": false, "/lastPrice/amount": 1989,
        "/priceOzonCard/amount": null, "/priceOzonCard/displayedAmount": null,
    });
    product("1700390304", sold_out).await;
    let in_place = json!({ "/available": false, "/lastPrice/amount": 1240, "/priceRub": null });
    product("1700600074", in_place).await;
    let brief = json!({
        "/sku": "1700610081", "/available": false, "/title": "Поднос бамбуковый с ручками",
    });
    product("1700610081", brief).await;
    let premium = json!({ "/seller/name": "Техника рядом", "/seller/rating": 4.7 });
    product("1700410318", premium).await;

    let summary = json!({ "url": COFFEE, "sections": ["summary"] });
    let reply = check(&agent, "ozon_product", summary, json!({ "/coverage/complete": true })).await;
    assert!(reply.get("characteristics").is_none() && reply.get("delivery").is_none(), "{reply}");
    assert_eq!(code(&agent.call("ozon_product", json!({ "url": "5" })).await), "product_not_found");
}

#[tokio::test]
async fn a_search_gives_results_within_its_limits_and_never_a_shelf() {
    let (world, agent) = start().await;
    let search =
        async |arguments, expected| check(&agent, "ozon_search", arguments, expected).await;
    let first_five = json!({
        "/status": "complete", "/products#": 5, "/coverage/hasMore": true, "/signedIn": true,
        "/products/0/sku": COFFEE, "/products/0/priceOzonCard/amount": 1290,
        "/products/0/sellerName": null, "/products/0/storeRating": null, "/products/0/coupon": null,
        "/products/0/media#": 1,
        "/appliedFilters": { "sort": "relevance", "minPriceRub": null, "maxPriceRub": null, "chips": [] },
    });
    let reply = search(json!({ "query": "кофе" }), first_five).await;
    assert!(!has_evidence(&reply["products"][0]), "{reply}");
    for (id, length) in
        [("/evidenceId", "card_".len() + 20), ("/media/0/mediaId", "media_".len() + 24)]
    {
        let ids = column(&reply, id);
        assert_eq!(ids[0].as_str().unwrap().len(), length);
        assert_ne!(ids[0], ids[1]);
    }

    // Two pages, in two categories, and then a shelf.
    let all = json!({ "/status": "complete", "/products#": 12, "/coverage/hasMore": false });
    let reply = search(json!({ "query": "кофе", "limit": 30 }), all).await;
    let titles = column(&reply, "/title").to_string().to_lowercase();
    assert_eq!(titles.matches("кофе ").count() + titles.matches("кофе\"").count(), 12, "{titles}");

    let within =
        json!({ "query": "кофе", "sort": "cheaper", "minPriceRub": 400, "maxPriceRub": 700 });
    let rejected = json!({
        "/sort": "cheaper", "/status": "complete", "/coverage/missing": ["priceOzonCard"],
        "/appliedFilters": { "sort": "cheaper", "minPriceRub": 400, "maxPriceRub": 700, "chips": [] },
        "/rejected": [
            { "sku": "1700110108", "reason": "below_min_price" },
            { "sku": "1700150136", "reason": "above_max_price" },
        ],
    });
    let reply = search(within, rejected).await;
    assert_eq!(column(&reply, "/priceOzonCard/displayedAmount"), json!([540, 573.5, 615]));
    assert_eq!(column(&reply, "/priceOzonCard/amount"), json!([null, 573.5, 615]));

    let mug = json!({ "/products#": 1, "/products/0/sku": "1700350276", "/query": "H&M" });
    assert!(search(json!({ "query": "H&M" }), mug).await.get("pageQuery").is_none());
    search(json!({ "query": "тунец" }), json!({ "/status": "no_results", "/products": [] })).await;

    world.post("/faults", json!({ "gridDelayMs": 3000 })).await;
    // A late grid has no state, so only a result's own page can vouch for its price.
    let late = json!({
        "/status": "complete", "/products#": 2, "/products/0/priceOzonCard/amount": 1290,
        "/products/0/priceOzonCard/evidenceType": "text", "/coverage/missing": [],
        "/products/0/sellerName": "Кофейная лавка", "/products/0/coupon/available": false,
    });
    search(json!({ "query": "кофе", "limit": 2 }), late).await;

    world.post("/faults", json!({ "gridDelayMs": 600_000 })).await;
    world.set("ozon", "page_seconds", 1);
    let never = json!({ "/status": "adapter_incomplete", "/coverage/missing": ["products"] });
    search(json!({ "query": "кофе" }), never).await;
}

#[tokio::test]
async fn a_challenge_is_waited_out_and_a_block_goes_to_the_owner() {
    let (world, agent) = start().await;
    let coffee = json!({ "url": COFFEE, "sections": ["summary"] });
    world.post("/faults", json!({ "ozonBlock": "challenge_clears" })).await;
    check(&agent, "ozon_product", coffee.clone(), json!({ "/priceRub": 1290 })).await;

    world.set("ozon", "page_seconds", 1);
    for block in ["challenge", "access_limited", "captcha"] {
        world.post("/faults", json!({ "ozonBlock": block })).await;
        let before = world.get("/ozon/requests").await["search"].as_u64().unwrap_or(0);
        let failure = agent.call("ozon_search", json!({ "query": "кофе" })).await.unwrap_err();
        let expected =
            json!({ "/code": "site_blocked", "/actionRequired/type": "manual_verification" });
        assert_holds(&failure, &expected, block);
        for advice in ["VPN", r#"profile_connections = { ozon = "consent" }"#] {
            assert!(failure["message"].as_str().unwrap().contains(advice), "{failure}");
        }
        assert_eq!(world.get("/ozon/requests").await["search"], before + 1, "it was retried");
    }
    assert_eq!(world.worker("ozon").await["authState"], "site_blocked");
    check(&agent, "ozon_auth_status", json!({}), json!({ "/authState": "site_blocked" })).await;

    world.set("ozon", "page_seconds", 30);
    world.post("/faults", json!({ "ozonBlock": "none" })).await;
    let signed_in = json!({
        "/authenticated": true, "/authState": "session_present",
        "/evidence": { "positiveUserIdCookie": true, "profileLinkPresent": true },
    });
    check(&agent, "ozon_auth_status", json!({}), signed_in).await;
    assert_eq!(world.worker("ozon").await["authState"], "authenticated");
}

#[tokio::test]
async fn a_new_profile_is_signed_out_and_can_still_read() {
    let (world, agent) = start().await;
    let guest = json!({ "profileId": "guest" });
    assert_eq!(code(&agent.call("ozon_auth_status", guest.clone()).await), "unknown_profile");

    let signed_out = json!({ "/authenticated": false, "/authState": "login_required" });
    check(&agent, "ozon_auth_open", guest.clone(), signed_out.clone()).await;
    let product = json!({ "profileId": "guest", "url": COFFEE });
    check(&agent, "ozon_product", product, json!({ "/signedIn": false, "/priceRub": 1290 })).await;
    let search = json!({ "profileId": "guest", "query": "кофе" });
    check(&agent, "ozon_search", search, json!({ "/signedIn": false, "/products#": 5 })).await;

    let loads = world.get("/ozon/requests").await["home"].take();
    check(&agent, "ozon_auth_open", guest.clone(), signed_out.clone()).await;
    assert_eq!(world.get("/ozon/requests").await["home"], loads, "the sign-in tab was reloaded");
    let reply = check(&agent, "ozon_auth_status", guest, signed_out).await;
    let folder = std::path::Path::new(reply["profileDir"].as_str().unwrap());
    assert!(folder.is_dir() && folder.ends_with("guest"), "{reply}");
    assert_eq!(reply.get("savedAt"), Some(&Value::Null));
    assert_eq!(world.worker("guest").await["authState"], "login_required");
}

#[tokio::test]
async fn small_pages_show_scrolling_refusals_coupons_and_chips() {
    let page = get(async || Html(include_str!("ozon_reading/lazy.html")));
    let abroad = serve(Router::new().fallback(page.clone())).await;
    let coupon = |sku, state| {
        let page = include_str!("ozon_reading/coupon.html").replace("{sku}", sku);
        get(async move || Html(page.replace("{state}", state)))
    };
    let age_check = r#"<div data-widget="userAdultModal">Подтвердите возраст</div>"#;
    let site = Router::new()
        .route("/product/7/", page)
        .route("/product/10/", coupon("10", "Применён"))
        .route("/product/11/", coupon("11", "Применить"))
        .route("/product/12/", coupon("12", ""))
        .route("/product/18/", get(async move || Html(age_check)))
        .route("/search/", get(async || Html(include_str!("ozon_reading/chips.html"))))
        .route("/product/8/", get(async move || Redirect::to(&abroad)))
        .route("/product/9/", get(async || (StatusCode::BAD_GATEWAY, "Bad gateway")));
    let world = world_at(&serve(site).await);
    let agent = world.agent(Era::Stateless).await;

    let lazy = json!({ "url": "7", "sections": ["characteristics"] });
    check(&agent, "ozon_product", lazy, json!({ "/characteristics/0/value": "untouched" })).await;
    assert_eq!(code(&agent.call("ozon_product", json!({ "url": "8" })).await), "site_blocked");
    assert_eq!(code(&agent.call("ozon_product", json!({ "url": "9" })).await), "site_unreachable");
    let failure = agent.call("ozon_product", json!({ "url": "18" })).await.unwrap_err();
    let expected = json!({
        "/code": "age_confirmation_required", "/actionRequired/type": "manual_verification",
    });
    assert_holds(&failure, &expected, "the age check");

    check_coupons(&agent).await;
    check_chips(&world, &agent).await;
}

async fn check_coupons(agent: &Agent) {
    for (sku, applied, price, missing) in [
        ("10", json!(true), json!(90), json!([])),
        ("11", json!(false), json!(null), json!(["priceRub"])),
        ("12", json!(null), json!(null), json!(["applied", "priceRub"])),
    ] {
        let expected = json!({
            "/coupon/available": true, "/coupon/label": "Скидка по купону до 17 ноября",
            "/coupon/applied": applied, "/coupon/alreadyIncludedInDisplayedPrice": applied,
            "/coupon/priceRub": price, "/coupon/missing": missing, "/priceRub": 90,
            "/priceOzonCard/sourceText": "90 ₽ · С банками · 100 ₽ · С другими банками",
            "/priceOzonCard/sourceRef": "webPrice",
            "/delivery/pickupPoint": "Пункт Ozon: ул. Чайная, 5",
        });
        let arguments = json!({ "url": sku, "sections": ["delivery"], "evidence": true });
        let reply = check(agent, "ozon_product", arguments, expected).await;
        assert!(reply["coupon"]["promotionUrl"].as_str().unwrap().ends_with("/highlight/tea-1/"));
        assert!(reply["cardText"].as_str().unwrap().contains("до 17 ноября"), "{reply}");
    }
}

async fn check_chips(world: &World, agent: &Agent) {
    let opened = json!({ "/products/0/coupon/applied": true, "/products/0/coupon/priceRub": 90 });
    let arguments = json!({ "query": "чай", "limit": 1, "maxPriceRub": 100 });
    let reply = check(agent, "ozon_search", arguments, opened).await;
    let missing = reply["coverage"]["missing"].as_array().unwrap();
    assert!(missing.contains(&json!("appliedFilters.maxPriceRub")), "{reply}");

    world.set("ozon", "price_checks", 0);
    let expected = json!({
        "/appliedFilters/chips": [{ "name": "Бренд", "values": ["Утро"] }],
        "/appliedFilters/maxPriceRub": null, "/products/1/coupon": null,
        "/products/0/coupon": {
            "available": true, "applied": null, "priceRub": null, "inspectionRequired": true,
        },
        "/products/0/cardText": "90 ₽ · −10% по купону · Чай",
        "/products/1/priceOzonCard/sourceText": "80 ₽",
    });
    let arguments = json!({ "query": "чай", "limit": 2, "evidence": true });
    check(agent, "ozon_search", arguments, expected).await;
}

#[tokio::test]
async fn bad_input_is_refused_before_any_profile_exists() {
    let world = world_at(&serve(Router::new()).await);
    let agent = world.agent(Era::Handshake).await;
    let elsewhere = json!({ "url": "https://shop.invalid/product/1/" });
    assert_eq!(code(&agent.call("ozon_product", elsewhere).await), "invalid_url");
    for (arguments, named) in [
        (json!({ "query": "я" }), "query"),
        (json!({ "query": "\u{200b}\u{200b}" }), "query"),
        (json!({ "query": "чай", "limit": 31 }), "limit"),
        (json!({ "query": "чай", "maxPriceRub": 0 }), "maxPriceRub"),
        (json!({ "query": "чай", "minPriceRub": 9, "maxPriceRub": 8 }), "minPriceRub"),
        (json!({ "query": "до 500 руб" }), "query"),
        (json!({ "query": "чай", "brands": [" "] }), "brands[0]"),
        (json!({ "query": "чай", "filters": [{ "name": "Цвет", "values": [] }] }), "values"),
        (json!({ "query": "чай", "deliveryWithinDays": -1 }), "deliveryWithinDays"),
        (json!({ "query": "чай", "colour": "red" }), "colour"),
    ] {
        let failure = agent.call("ozon_search", arguments).await.unwrap_err();
        assert_eq!(failure["code"], "invalid_request");
        assert!(failure["message"].as_str().unwrap().contains(named), "{failure}");
    }
    assert_eq!(world.run(&["status"]).await.unwrap()["workers"], json!([]));
}
