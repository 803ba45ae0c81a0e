//! What confirm and status say of an order is what the shop has.

use serde_json::{Value, json};
use shopsteward_tests::{Plan, World, code, eventually};

use super::by_hand::spent;
use crate::ozon_reading::support::assert_holds;

async fn status(world: &World, plan: &Plan) -> Value {
    world.call("ozon_action_status", json!({ "token": plan.token })).await.unwrap()
}

async fn tasks(world: &World) -> Value {
    world.call("steward_status", json!({})).await.unwrap()["waitingForOwner"].take()
}

async fn set_status(world: &World, order: &Value, words: &str) {
    let path = format!("/ozon/orders/{}", order.as_str().unwrap());
    world.post(&path, json!({ "status": words })).await;
}

#[tokio::test]
async fn duplicates_payments_and_cancellations_are_reported_and_counted() {
    let world = World::for_buying().await;
    let plan = world.approved_plan(0).await;
    world.post("/faults", json!({ "checkoutExtraOrders": 1 })).await;
    let reply = world.confirm(&plan).await.unwrap();
    // The same click, arriving once more after the reply.
    world.order_by_hand(0, 1).await;
    let numbers =
        world.orders().await.iter().map(|it| it["orderNumber"].clone()).collect::<Vec<_>>();
    let twice =
        json!({ "/orderNumber": numbers[0], "/duplicates": [numbers[1]], "/payment": "paid" });
    assert_holds(&reply, &twice, "confirm");
    assert!(!reply["instruction"].as_str().unwrap().contains("The order is placed"), "{reply}");
    assert_eq!(status(&world, &plan).await["duplicates"], json!(numbers[1..]));
    let task = json!({ "#": 1, "/0/type": "cancel_duplicates", "/0/duplicates": numbers[1..] });
    assert_holds(&tasks(&world).await, &task, "tasks");
    assert_eq!(spent(&world).await, 3 * 1290);

    let cancel = world.prepare_act("cancel", json!({ "orderUrl": numbers[1] })).await.unwrap();
    world.approve(&cancel).await.unwrap();
    assert_eq!(world.confirm(&cancel).await.unwrap()["state"], "succeeded");
    assert_eq!(spent(&world).await, 2 * 1290);
    let mine = numbers[2].as_str().unwrap();
    world.owner(&["resolve", &plan.token, "--placed", "--not-ours", mine]).await.unwrap();
    assert_eq!((spent(&world).await, tasks(&world).await), (json!(1290), json!([])));

    for (words, payment, task) in [
        ("Не оплачен", "awaiting", json!("finish_payment")),
        ("Проверяем заказ", "not_read", Value::Null),
        ("Отменён", "cancelled", Value::Null),
    ] {
        set_status(&world, &numbers[0], words).await;
        let stands = json!({ "/state": "succeeded", "/payment": payment, "/orderStatus": words });
        assert_holds(&status(&world, &plan).await, &stands, words);
        assert_eq!(tasks(&world).await[0]["type"], task);
    }
    assert_eq!(spent(&world).await, 0);
}

#[tokio::test]
async fn an_order_made_since_prepare_stops_confirm() {
    let world = World::for_buying().await;
    let plan = world.approved_plan(0).await;
    let number = world.order_by_hand(0, 2).await;
    let refusal = world.confirm(&plan).await.unwrap_err();
    assert_eq!(refusal["code"], "ordered_meanwhile");
    assert!(refusal["message"].as_str().unwrap().contains(&number), "{refusal}");
    assert_eq!(world.state(&plan).await, "failed_before_submit");

    let plan = world.approved_plan(0).await;
    world.order_by_hand(1, 1).await;
    assert_eq!(world.confirm(&plan).await.unwrap()["state"], "succeeded");

    // A look takes this one for a duplicate of the order above.
    let again = world.approved_plan(0).await;
    let number = world.order_by_hand(0, 1).await;
    assert_eq!(status(&world, &plan).await["duplicates"], json!([number]));
    assert_eq!(code(&world.confirm(&again).await), "ordered_meanwhile");
    assert_eq!(world.get("/ozon/requests").await["finalClick"], 1);

    let plan = world.approved_plan(2).await;
    world.post("/faults", json!({ "orderListLagMs": 600_000 })).await;
    pay_in_the_open_checkout(&world).await;
    assert_eq!(code(&world.confirm(&plan).await), "ordered_meanwhile");
    assert_eq!(world.get("/ozon/requests").await["finalClick"], 2);
}

async fn pay_in_the_open_checkout(world: &World) {
    let mut chrome = world.devtools("ozon").await;
    let mut tabs = chrome.tabs().await.into_iter();
    let tab = tabs.find(|tab| tab["url"].as_str().unwrap().contains("checkout")).unwrap();
    let mut owner = chrome.attach(tab["targetId"].as_str().unwrap()).await;
    let press = "[...document.querySelectorAll('button')].find((it) => /Оплатить/.test(it.textContent)).click()";
    owner.evaluate(press).await;
    eventually("the page thanks for the order", async || {
        let tabs = world.devtools("ozon").await.tabs().await;
        tabs.iter()
            .any(|it| it["targetId"] == tab["targetId"] && it["url"] != tab["url"])
            .then_some(())
    })
    .await;
}

#[tokio::test]
async fn with_an_unknown_order_list_the_owner_presses_and_can_still_say_not_placed() {
    let world = World::for_buying().await;
    world.set("gate", "settling_seconds", 0);
    world.set("ozon", "page_seconds", 4);
    let ours = world.approved_plan(0).await;
    crate::ozon_acts::override_pack(&world, "orders.current_route = '/sandbox/no-such-list'");
    assert_eq!(code(&world.confirm(&ours).await), "preview_changed");

    let plan = world.approved_plan(0).await;
    assert_eq!(plan.reply["preview"]["finish"], "owner");
    assert_eq!(world.confirm(&plan).await.unwrap()["leftForOwner"], true);
    let not_placed = ["resolve", &plan.token, "--not-placed", "--not-ours", "unclear"];
    assert_eq!(code(&world.owner(&not_placed[..3]).await), "cannot_settle");
    assert_eq!(world.owner(&not_placed).await.unwrap()["state"], "not_placed");
}

#[tokio::test]
async fn the_owners_answer_is_held_against_the_site_and_a_true_one_gets_through() {
    let world = World::for_buying().await;
    world.post("/faults", json!({ "checkoutRefuse": true })).await;
    let (lost, other) = (world.approved_plan(0).await, world.approved_plan(1).await);
    for plan in [&lost, &other] {
        assert_eq!(world.confirm(plan).await.unwrap()["state"], "unknown");
    }
    let product = format!("/ozon/products/{}", world.sku(0));
    world.post(&product, json!({ "cardPriceRub": 1190 })).await;
    let mine = world.order_by_hand(0, 1).await;
    let wrong = world.order_by_hand(1, 2).await;

    let placed = async |number: &str| {
        world.owner(&["resolve", &other.token, "--placed", "--order", number]).await
    };
    for (number, refusal) in [
        ("12345678-0099", "cannot_settle"),
        ("12345678-0001", "cannot_settle"),
        (&mine, "cannot_settle"),
        ("вчерашний", "invalid_request"),
    ] {
        assert_eq!(code(&placed(number).await), refusal, "{number}");
    }
    assert_eq!(placed(&format!("№ {wrong}-1")).await.unwrap()["orderNumber"], wrong);
    let right = world.order_by_hand(1, 3).await;
    assert_eq!(placed(&right).await.unwrap()["orderNumber"], right);
    let audit = world.owner(&["audit"]).await.unwrap().to_string();
    assert!(audit.contains("corrected"), "{audit}");

    world.set("gate", "settling_seconds", 0);
    let not_placed = ["resolve", &lost.token, "--not-placed", "--not-ours", &mine];
    let refusal = world.owner(&not_placed[..3]).await.unwrap_err();
    assert!(
        refusal["message"].as_str().unwrap().contains(&format!("--not-ours {mine}")),
        "{refusal}"
    );
    assert_eq!(world.owner(&not_placed).await.unwrap()["state"], "not_placed");
}
