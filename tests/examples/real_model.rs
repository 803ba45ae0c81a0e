//! The wire formats against a real local server. CONTRIBUTING.md gives the command.

use serde_json::json;
use shopsteward_tests::World;

#[tokio::main]
async fn main() {
    let base_url =
        std::env::var("SHOPSTEWARD_MODEL_URL").expect("SHOPSTEWARD_MODEL_URL is not set");
    let world = World::start(0).await;
    world.shorten_waits();
    world.set("model", "base_url", base_url);
    world.set("model", "max_steps", 2);
    world.set("model", "snapshot_max_chars", 1000);
    world.set("model", "max_output_tokens", 160);
    world.post("/faults", json!({ "ozonLayout": "redesigned" })).await;
    for api in ["responses", "chat"] {
        world.set("model", "api", api);
        let probe = world.run(&["probe"]).await.unwrap();
        println!("{probe}");
        assert!(probe["agent"]["usage"]["outputTokens"].as_u64() > Some(0), "{probe}");

        drop(std::fs::remove_dir_all(world.home().join("repairs")));
        let read = json!({ "url": "1700100101", "sections": ["summary"] });
        let reply = world.call("ozon_product", read).await.unwrap();
        println!("{}", json!([reply["repaired"], reply["repairError"], reply["agent"]]));
        // However weak the model, the server takes each request and no wrong price comes out.
        assert_ne!(reply["repairError"]["code"], "provider_error", "{reply}");
        assert!(reply["agent"]["steps"].as_u64() > Some(0), "{reply}");
        assert!([json!(null), json!(1290)].contains(&reply["priceRub"]), "{reply}");
    }
}
