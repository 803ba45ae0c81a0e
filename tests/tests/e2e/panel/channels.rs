//! The owner's channels, from the command line and through the panel's port. No Chrome is started.

use sandbox::Sandbox;
use serde_json::json;
use shopsteward_tests::{Outcome, PASSPHRASE, World, code};

use super::support::Api;

const SECRET: &str = "SEC8c41f07be2d95a36c1e0b7f4a92d6e35";

#[tokio::test]
async fn only_the_owner_sets_a_channel_and_its_address_never_comes_back() {
    let (mut world, sandbox) = (World::empty(), Sandbox::start(0).await.unwrap());
    world.control.clone_from(&sandbox.control);
    world.set("ozon", "origin", sandbox.ozon.origin.as_str());
    std::fs::write(world.home().join("sandbox.json"), "{}").unwrap();
    world.owner(&["init"]).await.unwrap();
    let groups = world.get("/groups").await;
    let address = |service: &str| groups[service]["address"].as_str().unwrap();
    let key = address("feishu").rsplit('/').next().unwrap();
    let check = |text: &str| assert!(!text.contains(key) && !text.contains(SECRET), "{text}");
    let add = async |lines: &[&str]| -> Outcome {
        let command = ["owner", "channels", "add", "--label", "客服群", "--passphrase-stdin"];
        let (outcome, stderr) = world.run_with_input(&command, &lines.join("\n")).await;
        check(&format!("{outcome:?}{stderr}"));
        outcome
    };

    let dingtalk = format!(" \"{}\" ", address("dingtalk"));
    assert_eq!(code(&add(&["not the passphrase", &dingtalk]).await), "wrong_passphrase");
    assert_eq!(code(&add(&[PASSPHRASE, &dingtalk, PASSPHRASE]).await), "invalid_request");
    assert_eq!(code(&add(&[PASSPHRASE, key]).await), "invalid_request");
    let added = add(&[PASSPHRASE, &dingtalk, SECRET]).await.unwrap();
    assert_eq!((&added["service"], &added["label"]), (&json!("dingtalk"), &json!("客服群")));
    let id = added["id"].as_str().unwrap();
    world.post("/groups/dingtalk", json!({ "secret": SECRET, "keyword": "提醒" })).await;
    world.owner(&["channels", "test", id]).await.unwrap();
    world.post("/groups/dingtalk", json!({ "keyword": "警报" })).await;
    assert_eq!(code(&world.owner(&["channels", "test", id]).await), "delivery_failed");
    let (bot, chat) = address("telegram").split_once("?chat_id=").unwrap();
    let telegram = add(&[PASSPHRASE, bot, chat]).await.unwrap()["id"].take();

    world.kill_daemon().await;
    let api = Api::of(&world).await;
    let session = api.sign_in().await;
    let ask = async |act: &str, with| {
        let outcome = api.ask("channels", &session, json!({ "act": act, "with": with })).await;
        check(&format!("{outcome:?}"));
        outcome
    };
    assert_eq!(code(&api.ask("channels", "", json!({ "act": "list" })).await), "signed_out");
    let failure = ask("list", json!(null)).await.unwrap()[0]["failure"].take();
    assert!(failure["words"]["zh"].as_str().unwrap().contains("关键词"), "{failure}");
    let refusal = ask("add", json!({ "address": bot })).await.unwrap_err();
    assert!(refusal["words"]["zh"].as_str().unwrap().contains("聊天 ID"), "{refusal}");
    let mended =
        json!({ "address": dingtalk, "secret": SECRET, "keyword": "警报", "language": "en" });
    assert_eq!(ask("add", mended).await.unwrap()["id"], id);
    assert!(ask("test", json!(id)).await.unwrap()["failure"].is_null());
    ask("test", telegram.clone()).await.unwrap();
    ask("remove", telegram).await.unwrap();
    assert_eq!(
        world.get("/groups").await["dingtalk"]["messages"],
        json!([
            "shopsteward 测试消息\n以后的提醒会发到这里。",
            "警报 shopsteward: a test\nNotices will arrive here."
        ])
    );

    world.owner(&["channels", "remove", id]).await.unwrap();
    assert_eq!(code(&world.owner(&["channels", "test", id]).await), "unknown_channel");
    assert_eq!(world.owner(&["channels"]).await.unwrap(), json!({ "channels": [] }));
    let log = std::fs::read_to_string(world.home().join("daemon.log")).unwrap();
    assert!(log.contains("a message was not delivered"), "{log}");
    check(&log);
}
