//! Pages that are not what they seem.

use serde_json::{Value, json};
use shopsteward_tests::{World, code};

use super::{approved, order_url, override_pack, start, twist};
use crate::ozon_reading::support::assert_holds;

fn a_return(order: &str, title: &str) -> Value {
    json!({ "orderUrl": order, "productTitle": title, "reason": "Товар не подошёл" })
}

fn a_review(order: &str) -> Value {
    json!({ "orderUrl": order, "productTitle": "Кофе", "stars": 2, "text": "Горчит" })
}

#[tokio::test]
async fn nothing_unknown_is_pressed_and_what_is_unfinished_is_left_to_the_owner() {
    let world = start().await;
    world.set("gate", "settling_seconds", 0);
    let order = world.received_order(4, 1).await;
    nothing_is_pressed_before_the_gate(&world, &order).await;
    a_second_step_is_the_owners(&world).await;
    a_fee_stops_the_return(&world, &order).await;

    twist(&world, "choice_sends").await;
    let plan = approved(&world, "review", a_review(&order)).await;
    assert_eq!(world.submissions().await.len(), 2);
    let reply = world.confirm(&plan).await.unwrap();
    assert!(reply["outcomeText"].as_str().unwrap().contains("was not pressed"), "{reply}");
    assert_eq!(reply["state"], "succeeded");
    let expected = json!({ "#": 3, "/2/fields/stars": "2", "/2/fields/text": "Горчит" });
    assert_holds(&json!(world.submissions().await), &expected, "a star that publishes");

    let mut review = a_review(&world.received_order(5, 1).await);
    review["productTitle"] = world.sku(5).into();
    let plan = approved(&world, "review", review).await;
    world.post("/faults", json!({ "orderListLagMs": 600_000 })).await;
    let reply = world.confirm(&plan).await.unwrap();
    let expected = json!({ "/state": "unknown", "/leftForOwner": true });
    assert_holds(&reply, &expected, "a star that publishes, and a list that lags");
    assert_eq!(world.submissions().await.len(), 4, "{reply}");
}

async fn nothing_is_pressed_before_the_gate(world: &World, order: &str) {
    for (style, finish) in [
        (json!({ "twist": "unknown_form", "openers": "links" }), "owner"),
        (json!({ "twist": "opener_sends" }), "shopsteward"),
    ] {
        world.post("/ozon/forms", style).await;
        let plan = world.prepare_act("review", a_review(order)).await.unwrap();
        assert_eq!(plan.reply["preview"]["finish"], finish, "{}", plan.reply);
    }
    override_pack(
        world,
        r#"checkout.buy_now = { within = "body", target = "button", caption = "Хочу скидку" }"#,
    );
    let refusal = world.prepare(json!({ "url": world.products[0] })).await.unwrap_err();
    assert_holds(
        &refusal,
        &json!({ "/preview/ownerSteps/0": "open_checkout" }),
        "a pack that names a final button",
    );
    assert!(refusal.to_string().contains("was not pressed"), "{refusal}");
    override_pack(world, "");
    assert!(world.submissions().await.is_empty());
}

async fn a_second_step_is_the_owners(world: &World) {
    twist(world, "second_step").await;
    let order = world.order_by_hand(5, 1).await;
    let discount = approved(world, "discount", json!({ "url": world.products[5] })).await;
    let cancel = approved(world, "cancel", json!({ "orderUrl": order })).await;
    for plan in [&discount, &cancel] {
        let reply = world.confirm(plan).await.unwrap();
        assert_holds(&reply, &json!({ "/state": "unknown", "/leftForOwner": true }), "a pop-up");
    }
    assert!(world.submissions().await.is_empty());
    for (act, retry) in [
        ("discount", json!({ "url": format!("ozon.ru/product/0{}/?at=x", world.sku(5)) })),
        ("cancel", json!({ "orderUrl": order_url(&format!("{order}&from=share")) })),
    ] {
        let refusal = world.prepare_act(act, retry).await.unwrap_err();
        assert_eq!(refusal["code"], "previous_action_unresolved");
    }

    world.post("/submissions", json!({ "kind": "cancel", "orderNumber": order })).await;
    assert_eq!(world.state(&cancel).await, "succeeded");
    let resolved = world.owner(&["resolve", &discount.token, "--placed"]).await.unwrap();
    assert_eq!(resolved["state"], "succeeded");
}

async fn a_fee_stops_the_return(world: &World, order: &str) {
    twist(world, "late_fee").await;
    let earlier = json!({ "kind": "return", "sku": world.sku(4), "orderNumber": order });
    world.post("/submissions", earlier).await;
    let plan = approved(world, "return", a_return(order, "Кофе")).await;
    assert!(plan.reply["warnings"].to_string().contains("12345678-R1"), "{}", plan.reply);

    let reply = world.confirm(&plan).await.unwrap();

    assert_holds(&reply, &json!({ "/state": "unknown", "/leftForOwner": true }), "a fee");
    assert_eq!(world.submissions().await.len(), 2);
    let another_order = world.received_order(4, 1).await;
    for retry in [a_return(&order_url(order), world.sku(4)), a_return(&another_order, "95 г")] {
        let refusal = world.prepare_act("return", retry).await.unwrap_err();
        assert_eq!(refusal["code"], "previous_action_unresolved");
    }
    let claim_earlier = ["resolve", &plan.token, "--placed", "--order", "12345678-R1"];
    assert_eq!(code(&world.owner(&claim_earlier).await), "cannot_settle");
    let resolved = world.owner(&["resolve", &plan.token, "--not-placed"]).await.unwrap();
    assert_eq!(resolved["state"], "not_placed");
}
