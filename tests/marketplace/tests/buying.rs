//! One line of registration gives a marketplace the gate, the settings and the command line.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::Html;
use axum::routing::get;
use serde_json::json;
use shopsteward_tests::{Options, World, code};

/// Gives the shop's origin, and its count of orders.
async fn open_kiosk() -> (String, Arc<AtomicUsize>) {
    let orders = Arc::new(AtomicUsize::new(0));
    let (listed, taken) = (Arc::clone(&orders), Arc::clone(&orders));
    let page = async move || {
        let numbers: Vec<_> =
            (1..=listed.load(Ordering::SeqCst)).rev().map(|it| format!("<li>K-{it}")).collect();
        Html(format!(
            "<p id=buyer>77</p><h1>Tea</h1><p id=sku>5</p><p id=total>120</p><ul>{}</ul>\
             <form method=post><button>Buy</button></form>",
            numbers.concat()
        ))
    };
    let buy = async move || {
        taken.fetch_add(1, Ordering::SeqCst);
        Html("<p id=thanks>Thank you</p>")
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/", get(page).post(buy))).into_future(),
    );
    (origin, orders)
}

#[tokio::test]
async fn a_marketplace_that_is_registered_in_one_line_buys_once_through_the_gate() {
    let binary = Some(env!("CARGO_BIN_EXE_shopsteward-with-kiosk").into());
    let world = World::start_with(Options { binary, ..Options::default() }).await;
    // While the kiosk is the real one, money is at stake, and only a terminal sets the passphrase.
    assert_eq!(code(&world.owner(&["init"]).await), "terminal_required");
    let (origin, orders) = open_kiosk().await;
    world.set("kiosk", "origin", origin);
    world.owner(&["init"]).await.unwrap();

    let profile = json!({ "profileId": "kiosk" });
    assert_eq!(world.call("kiosk_open", profile.clone()).await.unwrap()["buyer"], "77");
    assert_eq!(world.worker("kiosk").await["site"], "kiosk");
    world.call("steward_status", json!({})).await.unwrap();
    let plan = world.call("kiosk_prepare", profile).await.unwrap();
    let confirm = json!({ "token": plan["token"], "digest": plan["digest"] });
    assert_eq!(code(&world.call("kiosk_confirm", confirm.clone()).await), "approval_required");
    assert_eq!(orders.load(Ordering::SeqCst), 0);

    world.owner(&["approve", plan["token"].as_str().unwrap(), "--total", "120"]).await.unwrap();
    for _ in 0..2 {
        let confirmed = world.call("kiosk_confirm", confirm.clone()).await.unwrap();
        assert_eq!((&confirmed["state"], orders.load(Ordering::SeqCst)), (&json!("succeeded"), 1));
    }

    let saved = world.home().join("saved.html");
    std::fs::write(&saved, "<ul><li>K-9</ul>").unwrap();
    let inspected = world.run(&["inspect", "kiosk-orders", saved.to_str().unwrap()]).await;
    assert_eq!(inspected, Ok(json!(["K-9"])));
    world.set("kiosk", "orign", "x");
    assert_eq!(code(&world.run(&["config", "check"]).await), "invalid_config");
}
