//! Real replies of Shopify and Tesco, replayed from loopback, give their right values.

use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use shopsteward_tests::{capture, code};

use super::support::{Mall, column, list, serve, text};

fn read(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(capture(path)).unwrap()).unwrap()
}

/// Adds a store that has the captured profile, with its own origin in place of the real one.
async fn replay_shopify(mall: &Mall, search: &str, cart: &str) -> String {
    let profile = read("shopify/athleticbrewing.well-known-ucp.json").to_string();
    let payload = |name| read(&format!("shopify/{name}.json"))["payload"].take();
    let (search, cart) = (payload(search), payload(cart));
    let answer = async move |Json(request): Json<Value>| {
        let agent_profile = &request["params"]["arguments"]["meta"]["ucp-agent"]["profile"];
        assert!(text(agent_profile).contains("/2026-04-08/"));
        let payload = if request["params"]["name"] == "create_cart" { cart } else { search };
        Json(
            json!({ "jsonrpc": "2.0", "id": request["id"], "result": { "structuredContent": payload } }),
        )
    };
    let origin = serve(|origin| {
        let profile = profile
            .replace("https://athletic-brewing-company.myshopify.com", &format!("{origin}/far"));
        Router::new()
            .route("/.well-known/ucp", get(profile))
            .route("/far/api/ucp/mcp", post(answer))
    });
    let store = mall.run(&["stores", "add", &origin.await]).await.unwrap();
    assert_eq!(store["capabilities"], json!(["discovery", "detail", "cart", "handoff"]));
    text(&store["id"]).to_owned()
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn shopifys_replies_give_their_right_values() {
    let mall = Mall::without_stores().await;
    for (shop, name, variants, price, variant, total) in [
        (
            "deathwishcoffee",
            "Dark Roast Coffee - Ground / 1 lb",
            8,
            19.99,
            "2413985169421",
            json!(14),
        ),
        (
            "chubbies",
            "The Navy Babys (Everywear Performance Jogger) - S",
            5,
            94.5,
            "54559640256585",
            json!(94.5),
        ),
    ] {
        let (search, cart) =
            (format!("{shop}.search.first-product"), format!("{shop}.cart.redacted"));
        let store = replay_shopify(&mall, &search, &cart).await;
        let found = mall
            .search(json!({ "query": "x", "stores": [store], "response_format": "detailed" }))
            .await;
        let [row] = list(&found["results"]) else { panic!("{found}") };
        assert_eq!(
            json!([row["name"], row["attrs"]["variants"], row["rating"]]),
            json!([name, variants, null])
        );
        assert_eq!(row["price"], json!({ "value": price, "currency": "USD" }));
        assert!(
            text(&row["image"]).starts_with("https://cdn.shopify.com/")
                && found["_meta"]["flags"].is_null()
        );

        assert_eq!(code(&mall.cart(text(&row["id"]), 2).await), "cart_refused");
        let cart = mall.allowed_cart(text(&row["id"]), 1).await;
        assert_eq!(
            json!([cart["total"]["value"], cart["line_items"][0]["sku"]]),
            json!([total, variant])
        );
        assert!(
            !cart.to_string().contains("REDACTED") && !cart.to_string().contains("Item Discounts")
        );
        let done = mall.buy(&cart).await.unwrap();
        assert_eq!(
            done["handoff_url"],
            format!("https://{shop}.myshopify.com/cart/c/REDACTED?key=REDACTED")
        );
    }
    let store =
        replay_shopify(&mall, "tonyschocolonely.search-empty", "chubbies.cart.redacted").await;
    let found = mall.search(json!({ "query": "x", "stores": [store] })).await;
    assert_eq!(json!([found["results"], found["stores_failed"]]), json!([[], null]));
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn tescos_replies_give_their_right_values() {
    let uk = read("tesco/uk-products.json");
    let czech = read("tesco/cz-promotions-page2.json")[0]["data"]["promotions"]["products"].take();
    let nutrition = read("tesco/nutrition-oatly-barista.json");
    let answer = move |operation: &Value| {
        let nodes: Vec<_> = list(&czech).iter().map(|node| json!({ "node": node })).collect();
        let data = match (text(&operation["operationName"]), &operation["variables"]) {
            ("Search", variables) if variables["query"] == "milk" => return uk["search"].clone(),
            ("Search", _) => json!({ "search": { "results": nodes } }),
            ("GetBasket", _) => json!({ "basket": { "id": "b", "isInAmend": false, "items": [] } }),
            _ if text(&operation["query"]).contains("nutrition") => {
                json!({ "product": { "details": { "nutrition": nutrition } } })
            }
            (_, variables) if variables["tpnc"] == uk["gbMilk"]["id"] => {
                json!({ "product": uk["gbMilk"] })
            }
            _ => json!({ "product": uk["niMilk"] }),
        };
        json!({ "data": data })
    };
    let batch = async move |Json(batch): Json<Vec<Value>>| {
        Json(batch.iter().map(answer).collect::<Vec<_>>())
    };
    let mall = Mall::without_stores().await;
    mall.connect_tesco(&serve(|_| Router::new().route("/", post(batch))).await, true);

    let ids = ["bk_tsc-tesco_n254656543", "bk_tsc-tesco_n253656619"];
    assert_eq!(
        column(&mall.search(json!({ "query": "milk" })).await["results"], "/id"),
        json!([ids[0]])
    );
    let compared = mall.agent.call("basket_compare_products", json!({ "ids": ids })).await.unwrap();
    let products = &compared["products"];
    assert_eq!(column(products, "/price/value"), json!([1.75, 1.6]));
    assert_eq!(column(products, "/available"), json!([true, false]));
    assert_eq!(
        products[0]["unit_price"],
        json!({ "value": 0.77, "currency": "GBP", "unit": "litre", "basis": "store" })
    );
    assert_eq!(mall.cart(ids[0], 2).await.unwrap()["total"]["value"], 3.5);
    assert_eq!(code(&mall.cart(ids[1], 1).await), "cart_refused");

    let detail = json!({ "id": ids[0], "include": ["specs"] });
    let specs =
        mall.agent.call("basket_get_product_detail", detail).await.unwrap()["specs"].to_string();
    assert!(
        ["100", "61", r#""Fat","value":"3.0"#].iter().all(|value| specs.contains(value)),
        "{specs}"
    );

    // The Czech site's products have the same form. A Clubcard price is only words.
    let offers = mall.search(json!({ "query": "offers" })).await["results"].take();
    assert_eq!(column(&offers, "/price/value"), json!([13.9, 26.9, 54.9, 129.9]));
    assert_eq!(offers[1]["attrs"]["price_note"], "24,90 Kč s Clubcard");
}
