//! Independent checkers judge our UCP requests, and the sandbox's replies.

use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use shopsteward_tests::capture;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::support::{BEAN, HARBOUR, Mall, PANTRY, list};

/// Fails unless the checker takes every exchange, and refuses one whose quantity is a string.
async fn check(environment: &str, script: &str, file: Option<&Path>, mut exchanges: Vec<Value>) {
    for tool in ["search_catalog", "get_product", "create_cart"] {
        assert!(exchanges.iter().any(|exchange| exchange["tool"] == tool), "no {tool}");
    }
    let mut spoiled =
        exchanges.iter().find(|exchange| exchange["tool"] == "create_cart").unwrap().clone();
    spoiled["arguments"]["cart"]["line_items"][0]["quantity"] = "1".into();
    exchanges.push(spoiled);

    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let program = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    let mut python = Command::new(tests.join("../target/tools").join(environment).join(program));
    python.arg(tests.join("ucp").join(script)).args(file).kill_on_drop(true);
    let python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut python = python.expect("the UCP checkers are not installed: run scripts/test");
    python.stdin.take().unwrap().write_all(json!(exchanges).to_string().as_bytes()).await.unwrap();
    let output = python.wait_with_output().await.unwrap();

    let mut verdicts: Vec<Option<String>> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(verdicts.len(), exchanges.len());
    assert!(verdicts.pop().unwrap().is_some(), "{script} takes anything");
    assert_eq!(verdicts.into_iter().flatten().collect::<Vec<_>>(), [""; 0]);
}

/// A search, and a detail and a cart in each store, as the stores recorded them.
async fn exchanges() -> Vec<Value> {
    let mall = Mall::open().await;
    mall.search(json!({ "query": "coffee & \"tea\"", "price_max": 20, "max_results": 2 })).await;
    for (store, variant) in [(HARBOUR, 1012), (BEAN, 2011), (PANTRY, 3011)] {
        let id = mall.product(store, variant);
        mall.agent.call("basket_get_product_detail", json!({ "id": id })).await.unwrap();
        mall.cart(&id, 2).await.unwrap();
    }
    list(&mall.get("/stores/exchanges").await["exchanges"]).to_vec()
}

#[tokio::test]
async fn both_versions_pass_the_official_models() {
    let exchanges = exchanges().await;
    for (environment, version) in [("venv", "2026-08-25"), ("venv-ucp-2026-04-08", "2026-04-08")] {
        let those = exchanges.iter().filter(|exchange| exchange["version"] == version);
        check(environment, "check_models.py", None, those.cloned().collect()).await;
    }
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn both_versions_pass_shopifys_schemas() {
    let tools = capture("shopify/athleticbrewing.tools-list.json");
    let mut calls = exchanges().await;
    calls.retain(|exchange| exchange["tool"] != "profile");
    check("venv", "check_schemas.py", Some(&tools), calls).await;
}
