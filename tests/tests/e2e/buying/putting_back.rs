//! The account's payment, address and ticks stay the owner's until an order is attempted.

use serde_json::{Value, json};
use shopsteward_tests::{Era, Plan, World, code, eventually};

use crate::ozon_reading::support::assert_holds;

const FLAT: &str = "Москва, Садовая улица, 3, кв. 41";
const POINT: &str = "Москва, Речной проспект, 12";

async fn choices(world: &World) -> Value {
    json!([world.post("/ozon/account", json!({})).await, world.get("/ozon/cart").await])
}

async fn fill_cart(world: &World, ticks: [bool; 2]) {
    let line = |product: usize| json!({ "sku": world.sku(product), "selected": ticks[product] });
    world.post("/ozon/cart", json!({ "items": [line(0), line(1)] })).await;
}

fn on_credit_by_courier(world: &World) -> Value {
    json!({ "fromCart": [world.sku(0)], "payment": "ozon_installment", "courierAddress": FLAT })
}

/// Holds the prepare that is running, once it has made all its changes.
async fn hold_on_credit(world: &World) {
    eventually("prepare has chosen the payment", async || {
        (choices(world).await[0]["payment"] == "installment").then_some(())
    })
    .await;
    world.post("/faults", json!({ "ozonHang": true })).await;
}

async fn until_back(world: &World, expected: &Value) {
    world.post("/faults", json!({ "ozonHang": false })).await;
    eventually("the choices are back", async || (choices(world).await == *expected).then_some(()))
        .await;
}

#[tokio::test]
async fn a_prepare_that_is_cancelled_or_killed_is_undone_but_not_what_the_owner_did_since() {
    let world = World::for_buying().await;
    fill_cart(&world, [false, true]).await;
    let (agent, mut before) = (world.agent(Era::Handshake).await, choices(&world).await);
    let prepare = async || agent.call("ozon_checkout_prepare", on_credit_by_courier(&world)).await;

    let (reply, ()) = tokio::join!(prepare(), async {
        hold_on_credit(&world).await;
        agent.cancel_all().await;
    });
    assert_eq!(code(&reply), "client_cancelled");
    until_back(&world, &before).await;

    let (reply, ()) = tokio::join!(prepare(), async {
        hold_on_credit(&world).await;
        // For the next daemon, whose first try at putting back meets the hanging site.
        world.set("ozon", "operation_seconds", 4);
        world.kill_daemon().await;
    });
    assert_eq!(code(&reply), "daemon_lost");
    let left = json!({ "/0/payment": "installment", "/0/courierAddress": FLAT, "/1/items/0/selected": true });
    assert_holds(&choices(&world).await, &left, "killed");
    world.post("/ozon/account", json!({ "pickupPoint": POINT })).await;
    before[0]["pickupPoint"] = POINT.into();
    let entries = world.get("/ozon/requests").await["checkoutEntry"].take();
    let is_reminded = async || {
        let status = world.call("steward_status", json!({})).await.unwrap();
        status["waitingForOwner"].to_string().contains("check_choices")
    };
    eventually("the owner is told", async || is_reminded().await.then_some(())).await;
    world.set("ozon", "operation_seconds", 240);
    until_back(&world, &before).await;
    eventually("that is taken back", async || (!is_reminded().await).then_some(())).await;
    assert_holds(
        &world.get("/ozon/requests").await,
        &json!({ "/checkoutEntry": entries, "/finalClick": 0 }),
        "presses",
    );
}

#[tokio::test]
async fn two_open_plans_each_buy_with_their_own_choices_and_an_owners_tick_stops_one() {
    let world = World::for_buying().await;
    fill_cart(&world, [true, true]).await;
    let before = choices(&world).await;
    let approved = async |arguments| {
        let plan = world.prepare(arguments).await.unwrap();
        assert_eq!(choices(&world).await, before);
        world.approve(&plan).await.unwrap();
        plan
    };
    let plain = json!({ "fromCart": [world.sku(1)] });

    let unticked = approved(plain.clone()).await;
    fill_cart(&world, [true, false]).await;
    let by_hand = choices(&world).await;
    assert_eq!(code(&world.confirm(&unticked).await), "preview_changed");
    assert_eq!(choices(&world).await, by_hand);

    fill_cart(&world, [true, true]).await;
    for plan in [approved(on_credit_by_courier(&world)).await, approved(plain).await] {
        assert_eq!(world.confirm(&plan).await.unwrap()["state"], "succeeded");
    }
    let orders = json!({
        "#": 2, "/0/items#": 1, "/0/payment": "installment", "/0/address": FLAT,
        "/1/sku": world.sku(1), "/1/payment": "ozon_card", "/1/address": before[0]["pickupPoint"],
    });
    assert_holds(&json!(world.orders().await), &orders, "orders");
}

#[tokio::test]
async fn a_full_cap_refuses_before_any_page_is_opened_but_lets_a_twin_through() {
    let world = World::for_buying().await;
    world.post("/faults", json!({ "hydrationDelayMs": 0 })).await;
    let agent = world.agent(Era::Handshake).await;
    let ask = async |price: u32| {
        let arguments = json!({ "url": world.sku(0), "requestedPriceRub": price });
        Plan::from_reply(agent.call("ozon_discount_prepare", arguments).await)
    };
    let first = ask(1000).await.unwrap();
    for price in 1001..1020 {
        ask(price).await.unwrap();
    }
    let requests = world.get("/ozon/requests").await;
    assert_eq!(ask(999).await.unwrap_err()["code"], "service_busy");
    assert_eq!(world.get("/ozon/requests").await, requests);
    ask(1000).await.unwrap();
    assert_eq!(world.state(&first).await, "voided");
}
