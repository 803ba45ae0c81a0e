//! Chrome behind its keeper: who can reach it, and what outlives a caller or a closing.

mod consent;
mod leftovers;

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use shopsteward_tests::{DevTools, Signal, World, descendants, eventually, signal};

use crate::chrome::chrome_pid;

const SECRET: &str = "kept-until-the-browser-ends";

async fn check_signed_in(world: &World) {
    assert_eq!(world.call("ozon_auth_status", json!({})).await.unwrap()["authenticated"], true);
}

/// The TCP ports on which the process or any below it listens.
fn listening_ports(root: u64) -> BTreeSet<u16> {
    let family = descendants(root).into_iter().map(|process| process.pid).chain([root]);
    let open = family.flat_map(|pid| std::fs::read_dir(format!("/proc/{pid}/fd"))).flatten();
    let open: BTreeSet<_> = open.flatten().flat_map(|fd| fd.path().read_link()).collect();
    assert!(!open.is_empty(), "process {root} cannot be looked at");
    let tables = ["tcp", "tcp6"].map(|name| std::fs::read_to_string(format!("/proc/net/{name}")));
    let port = |line: &str| {
        let cells: Vec<_> = line.split_whitespace().collect();
        let is_ours = open.contains(Path::new(&format!("socket:[{}]", cells[9])));
        (cells[3] == "0A" && is_ours)
            .then(|| u16::from_str_radix(cells[1].rsplit(':').next().unwrap(), 16).unwrap())
    };
    tables.iter().flatten().flat_map(|table| table.lines().skip(1)).filter_map(port).collect()
}

async fn set_session_cookie(world: &World, profile: &str) {
    let cookie = json!({ "name": "visit", "value": SECRET, "url": world.products[0] });
    let mut chrome = world.devtools(profile).await;
    chrome.call("Storage.setCookies", json!({ "cookies": [cookie] })).await;
}

async fn has_session_cookie(world: &World, profile: &str) -> bool {
    let jar = world.devtools(profile).await.call("Storage.getCookies", json!({})).await;
    jar["cookies"]
        .as_array()
        .unwrap()
        .iter()
        .any(|it| it["value"] == SECRET && it["session"] == true)
}

fn any_file_holds(folder: &Path, text: &str) -> bool {
    folder.read_dir().unwrap().flatten().any(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => any_file_holds(&entry.path(), text),
        Ok(kind) if kind.is_file() => std::fs::read(entry.path())
            .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text)),
        _ => false,
    })
}

async fn tabs_at(chrome: &mut DevTools, part: &str) -> Vec<Value> {
    let mut tabs = chrome.tabs().await;
    tabs.retain(|tab| tab["url"].as_str().unwrap().contains(part));
    tabs
}

fn id(tab: &Value) -> &str {
    tab["targetId"].as_str().unwrap()
}

#[tokio::test]
async fn only_the_keeper_reaches_chrome_and_our_closing_keeps_every_login() {
    let world = World::start(1).await;
    let shop = &world.shops[0];
    let check_shop = async || {
        let session = world.call("pdd_session_status", json!({ "profileId": shop })).await;
        assert_eq!(session.unwrap()["status"], "authenticated");
    };
    world.set("browser", "connection", "auto");
    tokio::join!(check_signed_in(&world), check_shop());
    for profile in ["ozon", shop] {
        assert_eq!(world.worker(profile).await["connection"], "pipe");
        assert_eq!(listening_ports(world.keeper_of(profile).unwrap()), BTreeSet::new());
        set_session_cookie(&world, profile).await;
    }

    a_caller_leaves_nothing_to_the_next(&world).await;
    an_idle_tab_keeps_its_dialog(&world).await;

    world.set("pdd", "idle_close_seconds", 1);
    world.kill_daemon().await;
    check_signed_in(&world).await;
    eventually("the idle shop closes", async || world.keeper_of(shop).is_none().then_some(()))
        .await;
    world.set("pdd", "idle_close_seconds", 900);
    assert_eq!(world.run(&["stop", "--browsers"]).await.unwrap()["browsersClosed"], 1);
    assert_eq!((world.keeper_of("ozon"), world.chromes_on("ozon")), (None, vec![]));
    assert!(!any_file_holds(world.home(), SECRET));
    tokio::join!(check_signed_in(&world), check_shop());
    assert!(has_session_cookie(&world, "ozon").await && has_session_cookie(&world, shop).await);

    // Without its keeper, a Chrome with an open port is what an older release leaves behind.
    world.set("browser", "connection", "open_port");
    check_signed_in(&world).await;
    let open = chrome_pid(&world, "ozon").await;
    assert_eq!(listening_ports(open).len(), 1);
    world.run(&["stop"]).await.unwrap();
    signal(world.keeper_of("ozon").unwrap(), Signal::Kill);
    eventually("the keeper is gone", async || world.keeper_of("ozon").is_none().then_some(()))
        .await;
    world.set("browser", "connection", "auto");
    assert_eq!(world.chromes_on("ozon"), [open]);
    world.call("steward_status", json!({})).await.unwrap();
    eventually("a new daemon closes it", async || {
        world.chromes_on("ozon").is_empty().then_some(())
    })
    .await;
    check_signed_in(&world).await;
    assert!(has_session_cookie(&world, "ozon").await);
}

async fn a_caller_leaves_nothing_to_the_next(world: &World) {
    let tab = world.devtools("ozon").await.open_tab("about:blank").await;
    let mut first = world.devtools("ozon").await;
    first.call("Fetch.enable", json!({})).await;
    let (mut first, mut next) = (first.attach(&tab).await, world.devtools("ozon").await);
    next.session.clone_from(&first.session);
    next.send("Runtime.evaluate", json!({ "expression": "1" })).await;
    assert_eq!(next.reply().await["error"]["code"], -32001, "it used another's session");

    // The caller dies with a command on its way, as a daemon can with a click.
    let keeper = world.keeper_of("ozon").unwrap();
    signal(keeper, Signal::Stop);
    eventually("the keeper is stopped", async || {
        std::fs::read_to_string(format!("/proc/{keeper}/stat"))
            .unwrap()
            .contains(") T ")
            .then_some(())
    })
    .await;
    first.send("Runtime.evaluate", json!({ "expression": "window.late = true" })).await;
    drop(first);
    // A child that another test is just starting keeps the socket open until it runs its program.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    signal(keeper, Signal::Continue);

    next.session = None;
    eventually("its session is detached", async || {
        next.tabs().await.iter().any(|it| id(it) == tab && it["attached"] == false).then_some(())
    })
    .await;
    let mut next = next.attach(&tab).await;
    assert_eq!(next.evaluate("'late' in window").await, false);
    // Its interception would hold this page for ever.
    let loaded = next.call("Page.navigate", json!({ "url": world.products[1] })).await;
    assert!(loaded["errorText"].is_null(), "{loaded}");
}

async fn an_idle_tab_keeps_its_dialog(world: &World) {
    let read = async || world.call("ozon_product", json!({ "url": world.products[0] })).await;
    read().await.unwrap();
    let mut chrome = world.devtools("ozon").await;
    let ours = tabs_at(&mut chrome, world.sku(0)).await.remove(0);
    let mut owner = chrome.attach(id(&ours)).await;
    owner.call("Page.enable", json!({})).await;
    owner.send("Runtime.evaluate", json!({ "expression": "window.said = confirm('Sure?')" })).await;
    owner.event("Page.javascriptDialogOpening").await;

    read().await.unwrap();

    owner.call("Page.handleJavaScriptDialog", json!({ "accept": true })).await;
    assert_eq!(owner.evaluate("window.said").await, true);
}

#[tokio::test]
async fn an_attempts_tab_neither_comes_back_with_chrome_nor_hides_as_a_copy() {
    let world = World::for_buying().await;
    let file = world.home().join("profiles/ozon/chrome/Default/Preferences");
    let mut preferences: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    // "Continue where you left off".
    preferences["session"] = json!({ "restore_on_startup": 1 });
    std::fs::write(&file, preferences.to_string()).unwrap();
    let plan = world.approved_plan(0).await;
    world.post("/faults", json!({ "paymentStep": "passcode" })).await;
    assert_eq!(world.confirm(&plan).await.unwrap()["state"], "unknown");

    let mut chrome = world.devtools("ozon").await;
    let attempt = tabs_at(&mut chrome, "checkout").await.remove(0);
    let checkout = attempt["url"].as_str().unwrap();
    let (copy, other) =
        (chrome.open_tab(checkout).await, chrome.open_tab(&world.products[1]).await);
    chrome.call("Target.closeTarget", json!({ "targetId": id(&attempt) })).await;
    let only_the_copy = async |chrome: &mut DevTools| {
        (tabs_at(chrome, "checkout").await.iter().map(id).eq([copy.as_str()])).then_some(())
    };
    eventually("only the copy is open", async || only_the_copy(&mut chrome).await).await;
    world.owner(&["resolve", &plan.token, "--not-placed"]).await.unwrap_err();
    assert!(tabs_at(&mut chrome, "checkout").await.is_empty(), "the copy was left open");
    assert!(chrome.tabs().await.iter().any(|tab| id(tab) == other), "the owner's tab was closed");

    let mut again =
        world.devtools("ozon").await.attach(&chrome.open_tab("about:blank").await).await;
    again.call("Page.navigate", json!({ "url": checkout })).await;
    world.run(&["stop", "--browsers"]).await.unwrap();
    check_signed_in(&world).await;
    let restored = tabs_at(&mut world.devtools("ozon").await, "checkout").await;
    assert!(restored.is_empty(), "{restored:?}");
}
