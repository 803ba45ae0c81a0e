//! A home that the first release wrote opens whole. `tests/fixtures/format-1/make` wrote this one.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use shopsteward_tests::{World, code};

use crate::ozon_reading::support::assert_holds;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().flatten() {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

#[tokio::test]
async fn its_attempts_fences_limits_stop_and_audit_chain_are_all_there() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1");
    let said: Value =
        serde_json::from_slice(&fs::read(fixture.join("said.json")).unwrap()).unwrap();
    let token = |name: &str| said["tokens"][name].as_str().unwrap();
    let world = World::start(0).await;
    world.run(&["stop"]).await.unwrap();
    copy(&fixture.join("home"), world.home());

    let audit = world.owner(&["audit"]).await.unwrap();
    let older = said["audit"]["entries"].as_array().unwrap();
    assert_eq!(audit["verified"], true);
    assert_eq!(audit["entries"].as_array().unwrap()[..older.len()], older[..]);
    // Only the unsettled amounts are still counted, since the home is over a day old.
    let limits =
        json!({ "/2/perOrder": 30_000, "/2/perDay": 70_000, "/2/spent": 1140, "/3/spent": 12.5 });
    assert_holds(&world.owner(&["limits"]).await.unwrap()["limits"], &limits, "limits");

    let prepare = async |product: usize| {
        world.call("ozon_checkout_prepare", json!({ "url": world.products[product] })).await
    };
    assert_eq!(code(&prepare(5).await), "unexpected_order");
    world.owner(&["resume"]).await.unwrap();
    assert_eq!(code(&prepare(2).await), "previous_action_unresolved");
    assert_eq!(prepare(0).await.unwrap()["status"], "prepared");

    for (name, expected) in [
        ("paid", json!({ "/state": "succeeded", "/result/orderNumber": "12345678-0006" })),
        ("unpaid", json!({ "/state": "succeeded", "/payment": "awaiting" })),
        ("declared", json!({ "/state": "succeeded", "/result/orderNumber": null })),
        ("unknown", json!({ "/state": "unknown", "/preview/totalRub": 1140 })),
    ] {
        let status = world.call("ozon_action_status", json!({ "token": token(name) })).await;
        assert_holds(&status.unwrap(), &expected, name);
    }
    let approval = world.owner(&["approve", token("open"), "--total", "1"]).await;
    assert_eq!(code(&approval), "confirmation_missing", "it expired long ago");
    world.set("gate", "settling_seconds", 0);
    for (name, answer, state) in
        [("unknown", "--not-placed", "not_placed"), ("handedOff", "--placed", "succeeded")]
    {
        assert_eq!(world.owner(&["resolve", token(name), answer]).await.unwrap()["state"], state);
    }
    assert_eq!(prepare(2).await.unwrap()["status"], "prepared");
}
