//! One account in two homes, and a home that has lost its ledger.

use std::fs;

use serde_json::json;
use shopsteward_tests::{Outcome, World, code};

async fn prepare(home: &World, url: &str) -> Outcome {
    home.call("ozon_checkout_prepare", json!({ "url": url })).await
}

async fn assert_names(home: &World, url: &str, words: &str) {
    let refusal = prepare(home, url).await.unwrap_err();
    assert_eq!(refusal["code"], "account_in_other_home");
    assert!(refusal["message"].as_str().unwrap().contains(words), "{refusal}");
}

fn name(home: &World) -> String {
    platform::files::real_path(home.home()).unwrap().display().to_string()
}

#[tokio::test]
async fn an_account_has_one_home_and_never_a_blank_ledger() {
    let (first, second) = (World::for_buying().await, World::empty());
    let url = &first.products[0];
    first.set("gate", "settling_seconds", 0);
    for file in ["settings.toml", "sandbox.json"] {
        fs::copy(first.home().join(file), second.home().join(file)).unwrap();
    }
    // A really new home signs in before it has a ledger or a passphrase.
    second.sign_in("ozon", 12_345_678).await;
    second.owner(&["init"]).await.unwrap();

    prepare(&first, url).await.unwrap();
    assert_names(&second, url, &name(&first)).await;
    assert_eq!(first.owner(&["release"]).await.unwrap()["released"], 1);
    prepare(&second, url).await.unwrap();
    assert_names(&first, url, &name(&second)).await;

    second.run(&["stop"]).await.unwrap();
    for file in ["ledger.redb", "witness.json"] {
        fs::remove_file(second.home().join(file)).unwrap();
    }
    let moved = World::empty();
    fs::create_dir_all(moved.home().join("profiles/ozon")).unwrap();
    for file in ["profiles/ozon/profile.json", "settings.toml", "sandbox.json"] {
        fs::copy(second.home().join(file), moved.home().join(file)).unwrap();
    }
    assert_eq!(code(&moved.owner(&["init"]).await), "ledger_damaged");
    assert_eq!(code(&second.owner(&["init"]).await), "ledger_damaged");
    assert_eq!(code(&prepare(&second, url).await), "ledger_damaged");
    second.call("ozon_cart", json!({})).await.unwrap();

    // Without its profile's record too, the home is new, and the register still knows the account.
    second.run(&["stop"]).await.unwrap();
    fs::remove_file(second.home().join("profiles/ozon/profile.json")).unwrap();
    second.owner(&["init"]).await.unwrap();
    assert_names(&second, url, "owner take-over").await;

    first.owner(&["take-over", &name(&second)]).await.unwrap();
    assert_eq!(code(&prepare(&first, url).await), "login_required");
    first.sign_in("ozon", 12_345_678).await;
    assert_eq!(code(&prepare(&first, url).await), "gate_shut");
    first.owner(&["reopen", "--spent", "none"]).await.unwrap();
    prepare(&first, url).await.unwrap();
}
