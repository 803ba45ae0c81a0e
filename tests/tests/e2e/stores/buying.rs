//! A UCP cart's way through the gate, judged at the merchant.

use serde_json::{Value, json};
use shopsteward_tests::{PASSPHRASE, code};

use super::support::{BEAN, HARBOUR, Mall, column, list, text};

/// More than the plans that may be open for one store.
const FLOOD: usize = 25;

/// Everything that an agent with a shell could read.
async fn all_that_is_readable(mall: &Mall) -> String {
    let mut seen = mall.agent.call("steward_status", json!({})).await.unwrap().to_string();
    seen += &mall.run(&["owner", "audit"]).await.unwrap().to_string();
    for file in std::fs::read_dir(mall.home()).unwrap() {
        seen += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default());
    }
    seen
}

fn holds_a_key(seen: &str, carts: &[Value]) -> bool {
    carts
        .iter()
        .any(|cart| seen.contains(text(&cart["token"])) || seen.contains(text(&cart["key"])))
}

#[tokio::test]
async fn a_hand_off_needs_approval_happens_once_and_is_never_success() {
    let mall = Mall::open().await;
    let coffee = mall.product(HARBOUR, 1012);
    let (cart, rival) = (mall.cart(&coffee, 2).await.unwrap(), mall.allowed_cart(&coffee, 1).await);
    assert_eq!(cart["total"], json!({ "value": 29.98, "currency": "USD" }), "{cart}");
    assert_eq!(cart["line_items"][0]["name"], "Night Shift Dark Coffee - Ground / 1 lb");
    assert_eq!(cart["may_add_delivery_or_tax"], true);
    let early = mall.buy(&cart).await;
    assert_eq!(code(&early), "approval_required");
    let guess = json!({ "approval_id": cart["approval_id"], "code": "000000" });
    assert_eq!(code(&mall.agent.call("basket_purchase_confirm", guess).await), "wrong_code");
    assert_eq!(code(&mall.buy(&json!({ "approval_id": "apr_x" })).await), "confirmation_missing");

    let approve =
        ["owner", "approve", text(&cart["approval_id"]), "--passphrase-stdin", "--total", "37.98"];
    let (undiscounted, screen) = mall.run_with_input(&approve, PASSPHRASE).await;
    assert_eq!(code(&undiscounted), "total_mismatch");
    assert!(
        screen.contains("-8 USD") && screen.contains("in 4 min") && !screen.contains("PAID"),
        "{screen}"
    );
    assert!(screen.contains("29.98 USD, plus any delivery or tax"), "{screen}");
    let seen = format!("{cart}{early:?}{screen}{}", all_that_is_readable(&mall).await);
    assert!(
        seen.contains(text(&cart["approval_id"]))
            && !holds_a_key(&seen, &mall.carts(HARBOUR).await)
    );

    mall.allow(&cart).await;
    let done = mall.buy(&cart).await.unwrap();
    assert_eq!(
        json!([done["ok"], done["state"], done["outcome"]]),
        json!([true, "HANDED_OFF", "unknown"])
    );
    assert_eq!(column(&done["guardrails"], "/passed"), json!([true, true, true, null, null]));
    let made = mall.carts(HARBOUR).await;
    assert!(holds_a_key(text(&done["handoff_url"]), &made[2..]), "{done}");
    assert_eq!(made[2]["lines"], json!([[1012, 2]]));

    mall.kill_daemon().await;
    let again = mall.buy(&cart).await.unwrap();
    assert_eq!((&again["ok"], &again["handoff_url"]), (&json!(false), &done["handoff_url"]));
    assert_eq!(again["guardrails"], json!([]));
    assert_eq!(code(&mall.buy(&rival).await), "plan_closed");
    assert_eq!(code(&mall.cart(&coffee, 3).await), "previous_action_unresolved");
    assert_eq!((mall.carts(HARBOUR).await.len(), mall.spent("USD").await), (3, json!(29.98)));
    let status = mall.agent.call("steward_status", json!({})).await.unwrap();
    assert_eq!(column(&status["waitingForOwner"], "/state"), json!(["handed_off"]));

    let id = text(&cart["approval_id"]);
    let refused =
        mall.owner(&["resolve", id, "--placed", "--order", "A1", "--not-ours", "A2"]).await;
    assert_eq!(code(&refused), "cannot_settle");
    assert!(!mall.owner(&["audit"]).await.unwrap().to_string().contains("placed as A1"));
    mall.owner(&["resolve", id, "--placed", "--paid", "35.50"]).await.unwrap();
    let order = mall.agent.call("basket_get_order_status", json!({ "order_id": done["order_id"] }));
    let order = order.await.unwrap();
    assert_eq!(
        json!([order["outcome"], order["handoff_url"], order["paid_value"]]),
        json!(["confirmed_by_human", null, 35.5])
    );

    let repeat = mall.allowed_cart(&coffee, 1).await;
    assert!(text(&repeat["warnings"][0]).starts_with("Repeat"));
    mall.buy(&repeat).await.unwrap();
    mall.resolve(&repeat, "--not-placed").await.unwrap();
    assert_eq!(mall.newest_order().await["state"], "CANCELLED");
    assert_eq!(mall.spent("USD").await, 35.5);
    a_flood_leaves_few_plans_and_no_cart_for_a_refusal(&mall).await;
}

async fn a_flood_leaves_few_plans_and_no_cart_for_a_refusal(mall: &Mall) {
    let tea = mall.product(BEAN, 2021);
    let waiting = async || {
        list(&mall.agent.call("steward_status", json!({})).await.unwrap()["waitingForOwner"]).len()
    };
    for _ in 0..FLOOD {
        mall.cart(&tea, 1).await.unwrap();
    }
    assert_eq!(waiting().await, 1);

    let together =
        futures::future::join_all((2..=30).map(|quantity| mall.cart(&tea, quantity))).await;
    let refusals: Vec<_> = together.iter().filter(|it| it.is_err()).map(code).collect();
    assert_eq!((refusals, waiting().await), (vec!["service_busy"; 10], 20));
    let named = json!({ "items": [{ "id": mall.product(HARBOUR, 1012), "quantity": 1 }], "address_id": "far" });
    let at_harbour = mall.carts(HARBOUR).await.len();
    assert_eq!(code(&mall.agent.call("basket_cart_prepare", named).await), "address_not_allowed");
    assert_eq!(
        (mall.carts(BEAN).await.len(), mall.carts(HARBOUR).await.len()),
        (FLOOD + 19, at_harbour)
    );

    let elsewhere = mall.allowed_cart(&mall.product(HARBOUR, 1012), 1).await;
    mall.owner(&["limits", "--stores", &mall.ids[HARBOUR]]).await.unwrap();
    let store_list = &mall.buy(&elsewhere).await.unwrap()["guardrails"][3];
    assert_eq!(json!([store_list["name"], store_list["passed"]]), json!(["store_allowlist", true]));
}

#[tokio::test]
async fn a_cart_that_the_merchant_changes_or_the_owner_forbids_is_refused() {
    let mall = Mall::open().await;
    let (tea, coffee) = (mall.product(BEAN, 2021), mall.product(BEAN, 2011));
    let cart = mall.allowed_cart(&tea, 1).await;
    mall.change(BEAN, json!({ "fault": "unauthorized" })).await;
    assert_eq!(code(&mall.buy(&cart).await), "store_refused");
    mall.change(BEAN, json!({ "fault": "none", "price": [2021, 751] })).await;
    let dearer = mall.buy(&cart).await;
    assert_eq!(code(&dearer), "preview_changed");
    assert!(format!("{dearer:?}").contains("7.50 USD, now 7.51 USD"), "{dearer:?}");
    mall.change(BEAN, json!({ "price": [2021, 750] })).await;
    assert_eq!(code(&mall.buy(&cart).await), "plan_closed");

    let prepare = async |ids: &[&String], address: Option<&str>| {
        let items: Vec<_> = ids.iter().map(|id| json!({ "id": id, "quantity": 1 })).collect();
        let arguments = json!({ "items": items, "account_handle": "guest", "address_id": address });
        mall.agent.call("basket_cart_prepare", arguments).await
    };
    let mut seen = format!("{dearer:?}");
    for fault in ["drop_line", "wrong_sum"] {
        mall.change(BEAN, json!({ "fault": "none" })).await;
        let both = prepare(&[&tea, &coffee], None).await.unwrap();
        mall.allow(&both).await;
        mall.change(BEAN, json!({ "fault": fault })).await;
        let refusals = [prepare(&[&tea, &coffee], None).await, mall.buy(&both).await];
        assert_eq!(refusals.each_ref().map(code), ["cart_refused", "preview_changed"]);
        seen += &json!(refusals).to_string();
    }
    mall.change(BEAN, json!({ "fault": "none" })).await;
    seen += &all_that_is_readable(&mall).await;
    assert!(!holds_a_key(&seen, &mall.carts(BEAN).await));

    let machine = mall.product(HARBOUR, 1041);
    assert_eq!(code(&prepare(&[&machine], None).await), "limit_exceeded");
    assert_eq!(code(&prepare(&[&machine, &tea], None).await), "invalid_request");
    assert_eq!(code(&prepare(&[&tea], Some("home")).await), "address_not_allowed");
    let set = mall.owner(&["limits", "--addresses", "home,office"]).await.unwrap();
    assert_eq!(set["allowedAddresses"], json!(["home", "office"]));
    let cart = prepare(&[&tea], Some("Home")).await.unwrap();
    mall.allow(&cart).await;
    mall.owner(&["limits", "--stores", &mall.ids[HARBOUR]]).await.unwrap();
    assert_eq!(code(&mall.buy(&cart).await), "store_not_allowed");
    mall.owner(&["limits", "--stores", "any"]).await.unwrap();
    mall.owner(&["reject", text(&cart["approval_id"])]).await.unwrap();
    assert_eq!(code(&mall.buy(&cart).await), "plan_closed");
    assert_eq!((mall.newest_order().await, mall.spent("USD").await), (Value::Null, json!(0)));
}
