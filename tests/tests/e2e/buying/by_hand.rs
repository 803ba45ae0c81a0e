//! Plans that the owner finishes, and calibrating a checkout.

use serde_json::{Value, json};
use shopsteward_tests::{Era, World, code};

use crate::model::agent::{answer, reference};
use crate::ozon_reading::support::assert_holds;

const SLIPPERS: &str = "1700580060";

async fn hurried_world() -> World {
    let world = World::for_buying().await;
    std::fs::create_dir(world.home().join("packs")).unwrap();
    let pack = "page.quiet_ms = 500\ncheckout.handlers_ms = 1500";
    std::fs::write(world.home().join("packs/ozon.toml"), pack).unwrap();
    world
}

pub(super) async fn spent(world: &World) -> Value {
    let limits = world.run(&["owner", "limits"]).await.unwrap();
    let mut all = limits["limits"].as_array().unwrap().iter();
    all.find(|limit| limit["currency"] == "RUB").unwrap()["spent"].clone()
}

#[tokio::test]
async fn an_unknown_button_or_total_is_left_to_the_owner_and_fenced_as_ever() {
    let world = hurried_world().await;

    world.post("/faults", json!({ "checkoutCaption": "Оформить заказ и подписку" })).await;
    let plan = world.prepare(json!({ "url": SLIPPERS, "quantity": 2 })).await.unwrap();
    let preview = &plan.reply["preview"];
    let left = json!({
        "/finish": "owner", "/ownerSteps": ["press_button"], "/finalButton": null,
        "/items/0/priceRub": preview["totalRub"],
    });
    assert_holds(preview, &left, "button");
    let variant = preview["items"][0]["variant"].as_str().unwrap();
    assert!(variant.contains("Синий") && variant.contains("40 RU"), "{variant}");
    let approve = ["owner", "approve", &plan.token, "--total", &plan.total, "--passphrase-stdin"];
    let (_, shown) = world.run_with_input(&approve, shopsteward_tests::PASSPHRASE).await;
    assert!(
        [variant, "line price", "YOU FINISH IT"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );

    let reply = world.confirm(&plan).await.unwrap();
    assert_holds(&reply, &json!({ "/state": "unknown", "/leftForOwner": true }), "confirm");
    let again = world.call("ozon_checkout_prepare", json!({ "url": SLIPPERS })).await;
    assert_eq!(code(&again), "previous_action_unresolved");
    assert_eq!(spent(&world).await, preview["totalRub"]);
    assert!(world.orders().await.is_empty());
    let order = world.press_as_owner().await;
    let status = world.call("ozon_action_status", json!({ "token": plan.token })).await.unwrap();
    let settled = json!({ "/state": "succeeded", "/result/orderNumber": order["orderNumber"] });
    assert_holds(&status, &settled, "status");
    assert_eq!(order["quantity"], 2);

    // Buy now is not pressed here, so nothing of the checkout is known.
    world.post("/faults", json!({ "entryOrders": "small_print" })).await;
    let refusal = world.prepare(json!({ "url": world.sku(0) })).await.unwrap_err();
    assert_eq!(refusal["missing"], json!(["maxTotalRub"]));
    let too_dear = json!({ "url": world.sku(0), "maxTotalRub": 50_001 });
    assert_eq!(code(&world.call("ozon_checkout_prepare", too_dear).await), "limit_exceeded");
    let plan = world.prepare(json!({ "url": world.sku(0), "maxTotalRub": 1500 })).await.unwrap();
    let unread = json!({
        "/finish": "owner", "/totalRub": null, "/maxTotalRub": 1500, "/payment": null,
        "/ownerSteps/0": "open_checkout",
    });
    assert_holds(&plan.reply["preview"], &unread, "ceiling");
    world.approve(&plan).await.unwrap();
    assert_eq!(world.confirm(&plan).await.unwrap()["state"], "unknown");
    assert_eq!(spent(&world).await.as_f64(), preview["totalRub"].as_f64().map(|it| it + 1500.0));
    world.buy_as_owner(json!([{ "sku": world.sku(0) }])).await;
    assert_eq!(world.state(&plan).await, "succeeded");
    assert_eq!(world.get("/ozon/requests").await["finalClick"], 0);
}

#[tokio::test]
async fn a_dead_quantity_field_or_a_repair_after_prepare_still_leaves_a_plan_to_finish() {
    let world = hurried_world().await;
    world.post("/faults", json!({ "quantityIgnoresEnter": true })).await;
    let two = json!({ "url": world.sku(1), "quantity": 2, "maxTotalRub": 800 });
    let plan = world.prepare(two).await.unwrap();
    let left = json!({ "/finish": "owner", "/ownerSteps/0": "check_goods", "/totalRub": null });
    assert_holds(&plan.reply["preview"], &left, "quantity");
    world.approve(&plan).await.unwrap();
    assert_eq!(world.confirm(&plan).await.unwrap()["leftForOwner"], true);

    let pack = world.home().join("packs/ozon.toml");
    let unknown_total = "checkout.total = { footer_label = '^Сумма$', state_total = '/sum', state_total_key = '^sum$' }";
    std::fs::write(&pack, std::fs::read_to_string(&pack).unwrap() + "\n" + unknown_total).unwrap();
    let prepare =
        async || world.prepare(json!({ "url": world.sku(0), "maxTotalRub": 1500 })).await.unwrap();
    let plan = prepare().await;
    let total = json!({ "total": reference(&plan.reply, "1 290 ₽") });
    answer(&world.agent(Era::Stateless).await, &plan.reply, total).await.unwrap();
    let totals = [&plan, &prepare().await].map(|plan| plan.reply["preview"]["totalRub"].clone());
    assert_eq!(totals, [Value::Null, json!(1290)]);
    world.approve(&plan).await.unwrap();
    assert_eq!(world.confirm(&plan).await.unwrap()["leftForOwner"], true);
    assert!(world.orders().await.is_empty());
}

#[tokio::test]
async fn calibrating_a_checkout_changes_nothing() {
    let world = hurried_world().await;
    let account = world.post("/ozon/account", json!({ "payment": "installment" })).await;
    world.post(&format!("/ozon/coupons/{}", world.sku(0)), json!({ "percent": 10 })).await;
    let calibrate =
        async || world.run(&["calibrate", "ozon", "--checkout", &world.products[0]]).await;

    assert_eq!(calibrate().await.unwrap()["outcome"], "all_found");
    world.post("/faults", json!({ "checkoutCaption": "Далее" })).await;
    let report = calibrate().await.unwrap_err();

    let mut missing = report["landmarks"].as_array().unwrap().clone();
    missing.retain(|landmark| landmark["status"] == "missing");
    assert_holds(&json!(missing), &json!({ "#": 1, "/0/name": "finalButton" }), "report");
    assert_eq!(world.post("/ozon/account", json!({})).await, account);
    let presses = world.take_presses().await;
    assert!(presses.iter().all(|press| press["path"] == "/sandbox/buy-now"), "{presses:?}");
}
