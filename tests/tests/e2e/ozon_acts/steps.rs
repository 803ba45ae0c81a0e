//! Acts of several steps: walked to the end, stopped for the owner, or the owner's from the start.

use serde_json::{Value, json};
use shopsteward_tests::{Plan, World};

use super::{approved, start, twist};
use crate::ozon_reading::support::assert_holds;

/// An approved act on a new order of two pieces, and what the shop must then have in its book.
struct ApprovedAct {
    plan: Plan,
    expected: Value,
}

impl ApprovedAct {
    async fn new(world: &World, act: &str, product: usize) -> Self {
        let (sku, mut order) = (world.sku(product), json!(null));
        let (mut arguments, fields) = match act {
            "cancel" => {
                order = world.order_by_hand(product, 2).await.into();
                let reason = json!({ "reason": "нашел дешевле" });
                (reason, json!({ "reason": "Нашёл дешевле" }))
            }
            "return" => (
                json!({ "productTitle": sku, "quantity": 2, "reason": "Товар повреждён" }),
                json!({ "quantity": "2", "reason": "Товар повреждён" }),
            ),
            _ => (
                json!({ "productTitle": sku, "stars": 3, "text": "Так себе" }),
                json!({ "stars": "3", "text": "Так себе" }),
            ),
        };
        let sku = order.is_null().then_some(sku);
        if sku.is_some() {
            order = world.received_order(product, 2).await.into();
        }
        arguments["orderUrl"] = order.clone();
        let expected = json!({ "kind": act, "sku": sku, "orderNumber": order, "fields": fields });
        Self { plan: approved(world, act, arguments).await, expected }
    }

    /// Confirms, and gives the reply with the number of submissions that it made.
    async fn confirm(&self, world: &World) -> (Value, usize) {
        let before = world.submissions().await.len();
        let reply = world.confirm(&self.plan).await.unwrap();
        let sent = world.submissions().await.split_off(before);
        for it in &sent {
            for key in ["kind", "sku", "orderNumber"] {
                assert_eq!(it[key], self.expected[key], "{it}");
            }
            for (name, value) in self.expected["fields"].as_object().unwrap() {
                assert_eq!(it["fields"][name], *value, "{it}");
            }
        }
        (reply, sent.len())
    }

    async fn finish_by_hand(&self, world: &World) {
        world.post("/submissions", self.expected.clone()).await;
        assert_eq!(world.state(&self.plan).await, "succeeded", "{}", self.expected);
    }
}

#[tokio::test]
async fn known_steps_are_walked_and_the_rest_is_the_owners() {
    let world = start().await;
    for (act, style) in [
        ("review", json!({})),
        ("return", json!({ "twist": "long_way", "openers": "redirect" })),
        ("cancel", json!({ "twist": "long_way" })),
        ("cancel", json!({ "twist": "plain_options" })),
        ("cancel", json!({ "twist": "next_is_final" })),
    ] {
        world.post("/ozon/forms", style.clone()).await;
        let it = ApprovedAct::new(&world, act, 1).await;
        assert_eq!(it.plan.reply["preview"]["finish"], "shopsteward", "{act} {style}");
        let (reply, sent) = it.confirm(&world).await;
        assert_eq!((&reply["state"], sent), (&json!("succeeded"), 1), "{act} {style} {reply}");
    }

    world.post("/ozon/forms", json!({ "openers": "links" })).await;
    let order = json!({ "orderUrl": world.order_by_hand(1, 1).await });
    let one_click = approved(&world, "cancel", order.clone()).await;
    assert_eq!(world.confirm(&one_click).await.unwrap()["state"], "succeeded");
    let again = world.prepare_act("cancel", order).await.unwrap_err();
    assert_eq!(again["status"], "prepare_incomplete");

    an_unknown_status_proves_nothing(&world).await;
    a_step_that_does_not_fit_stops_the_walk(&world).await;
    an_unknown_button_is_never_pressed(&world).await;
}

async fn an_unknown_status_proves_nothing(world: &World) {
    world.set("gate", "settling_seconds", 0);
    twist(world, "none").await;
    let order = world.order_by_hand(6, 1).await;
    let parcel = world.prepare_act("cancel", json!({ "orderUrl": format!("{order}-1") })).await;
    assert_eq!(parcel.unwrap_err()["code"], "invalid_request");
    world.post(&format!("/ozon/orders/{order}"), json!({ "status": "Отменяется продавцом" })).await;
    let plan = approved(world, "cancel", json!({ "orderUrl": order })).await;
    assert!(plan.reply["preview"]["terms"].to_string().contains("Отменяется"), "{}", plan.reply);

    world.post("/faults", json!({ "orderListLagMs": 600_000 })).await;
    assert_eq!(world.confirm(&plan).await.unwrap()["state"], "unknown");
    assert_eq!(world.submissions().await.last().unwrap()["orderNumber"], order);
    let refusal = world.owner(&["resolve", &plan.token, "--not-placed"]).await.unwrap_err();
    assert!(refusal.to_string().contains("Отменяется"), "{refusal}");
    world.post("/faults", json!({ "orderListLagMs": 0 })).await;
}

async fn a_step_that_does_not_fit_stops_the_walk(world: &World) {
    let before = world.submissions().await.len();
    for (product, style, reason, words) in
        [(2, "late_fee", None, "199 ₽"), (3, "none", Some("Надоело"), "«Слишком долго ждать»")]
    {
        twist(world, style).await;
        let order = world.order_by_hand(product, 1).await;
        let mut arguments = json!({ "orderUrl": order });
        if let Some(reason) = reason {
            arguments["reason"] = reason.into();
        }
        let reply = world.confirm(&approved(world, "cancel", arguments).await).await.unwrap();
        assert_holds(&reply, &json!({ "/state": "unknown", "/leftForOwner": true }), style);
        assert!(reply["outcomeText"].as_str().unwrap().contains(words), "{reply}");
    }
    assert_eq!(world.submissions().await.len(), before);
}

async fn an_unknown_button_is_never_pressed(world: &World) {
    twist(world, "unknown_openers").await;
    let opened = world.get("/ozon/requests").await["actForm"].take();
    for act in ["cancel", "return", "review"] {
        let it = ApprovedAct::new(world, act, 4).await;
        assert_eq!(it.plan.reply["preview"]["finish"], "owner", "{act}");
        let (reply, sent) = it.confirm(world).await;
        assert_holds(&reply, &json!({ "/state": "unknown", "/leftForOwner": true }), act);
        assert_eq!(sent, 0);
        it.finish_by_hand(world).await;
    }
    assert_eq!(world.get("/ozon/requests").await["actForm"], opened);

    let on_its_way = world.order_by_hand(5, 1).await;
    let early = json!({ "orderUrl": on_its_way, "productTitle": world.sku(5), "reason": "Брак" });
    let refusal = world.prepare_act("return", early).await.unwrap_err();
    assert!(refusal["instruction"].as_str().unwrap().contains("not been received"), "{refusal}");
}

#[tokio::test]
async fn changed_pages_cost_at_most_the_owners_press() {
    let world = start().await;
    for (product, (act, changes, presses_by_us)) in [
        ("cancel", ["widgets_renamed", "texts_split", "state_missing"], 1),
        ("return", ["widgets_renamed", "roles_dropped", "lines_added"], 1),
        ("review", ["widgets_renamed", "state_reshaped", "texts_joined"], 1),
        ("cancel", ["links_to_buttons", "decoy_amounts", "captions_extended"], 0),
    ]
    .into_iter()
    .enumerate()
    {
        world.drift_fully(12, &changes).await;
        let it = ApprovedAct::new(&world, act, product).await;
        let (reply, sent) = it.confirm(&world).await;
        assert_eq!(sent, presses_by_us, "{act} {changes:?} {reply} {}", it.plan.reply);
        if sent == 0 {
            assert_eq!(reply["leftForOwner"], true, "{reply}");
            it.finish_by_hand(&world).await;
        } else {
            assert_eq!(reply["state"], "succeeded", "{act} {changes:?} {reply}");
        }
    }
    let presses = world.take_presses().await;
    let is_decoy = presses.iter().filter_map(|press| press["body"]["isDecoy"].as_bool());
    assert_eq!(is_decoy.max(), Some(false), "{presses:?}");
}
