//! Visible Chromes: the owner's Allow, the switch between connections, and a relaunch in each.

use browser::{Launch, PrivateWindow};
use shopsteward_tests::{Options, Xvfb, code};

use super::*;

async fn connection(world: &World, profile: &str) -> Value {
    world.worker(profile).await["connection"].take()
}

async fn allow(world: &World, screen: &Xvfb, profile: &str) {
    eventually("the owner has allowed it", async || {
        screen.press_allow(&format!("[(]{profile}[)]")).await;
        (connection(world, profile).await == "consent").then_some(())
    })
    .await;
}

async fn sites_see_a_program(world: &World) -> Value {
    let mut chrome = world.devtools("ozon").await;
    let tab = chrome.open_tab("about:blank").await;
    chrome.attach(&tab).await.evaluate("navigator.webdriver").await
}

/// Presses Relaunch with a tab open, and waits until the keeper has a Chrome of its own again.
async fn relaunch(world: &World, then: &str) {
    let (before, keeper) = (chrome_pid(world, "ozon").await, world.keeper_of("ozon").unwrap());
    let mut chrome = world.devtools("ozon").await;
    let tab = chrome.open_tab("chrome://flags").await;
    let mut flags = chrome.attach(&tab).await;
    eventually("the page has loaded", async || {
        (flags.evaluate("typeof chrome.send").await == "function").then_some(())
    })
    .await;
    flags.send("Runtime.evaluate", json!({ "expression": "chrome.send('restartBrowser')" })).await;
    eventually("the keeper has followed", async || {
        let now = world.worker("ozon").await["chromePid"].as_u64().filter(|pid| *pid != before)?;
        let is_kept = descendants(keeper).iter().any(|process| process.pid == now);
        (is_kept && connection(world, "ozon").await == then).then_some(())
    })
    .await;
}

async fn check_came_back(world: &World) {
    check_signed_in(world).await;
    assert!(has_session_cookie(world, "ozon").await);
    assert!(tabs_at(&mut world.devtools("ozon").await, "flags").await.is_empty());
}

#[tokio::test]
async fn a_buying_chrome_asks_once_for_each_start_and_a_relaunch_is_followed() {
    let screen = Xvfb::start().await;
    let variables = vec![("DISPLAY", screen.display.clone()), ("XDG_SESSION_TYPE", "x11".into())];
    let world = World::start_with(Options { variables, ..Options::default() }).await;

    // A sandbox home needs nobody.
    world.owner(&["init"]).await.unwrap();
    assert_eq!(world.confirm(&world.approved_plan(0).await).await.unwrap()["state"], "succeeded");
    assert_eq!(sites_see_a_program(&world).await, true);
    set_session_cookie(&world, "ozon").await;
    relaunch(&world, "pipe").await;
    check_came_back(&world).await;

    world.set("browser", "connection", "auto");
    let open = async |profile| world.call("ozon_auth_open", json!({ "profileId": profile })).await;
    for profile in ["ozon", "second"] {
        let failure = open(profile).await.unwrap_err();
        assert_eq!(failure["code"], "consent_required", "{failure}");
        assert_eq!(failure["actionRequired"]["type"], "allow_connection");
    }
    let status = world.call("steward_status", json!({})).await.unwrap();
    let tasks = status["waitingForOwner"].as_array().unwrap();
    assert_eq!(tasks.iter().filter(|task| task["type"] == "allow_connection").count(), 2);
    crate::panel::check_shows_consent(&world, &["ozon", "second"]).await;

    let second = world.home().join("profiles/second");
    eventually("the owner has refused", async || {
        screen.press_escape("second").await;
        let refusal = browser::keeper::join(&second).await.err().unwrap();
        refusal.is(&domain::Code::CANCELLED).then_some(())
    })
    .await;
    assert_eq!(code(&open("second").await), "consent_required");
    for profile in ["second", "ozon"] {
        allow(&world, &screen, profile).await;
        open(profile).await.unwrap();
    }
    assert_eq!(sites_see_a_program(&world).await, false);
    let chrome = chrome_pid(&world, "ozon").await;
    let [port] = Vec::from_iter(listening_ports(chrome))[..] else { panic!("not one port") };
    let listing =
        web::loopback_client().build().unwrap().get(format!("http://127.0.0.1:{port}/json/list"));
    assert!(listing.send().await.unwrap().status().is_client_error());

    world.kill_daemon().await;
    assert_eq!(world.confirm(&world.approved_plan(1).await).await.unwrap()["state"], "succeeded");
    assert_eq!(chrome_pid(&world, "ozon").await, chrome);

    relaunch(&world, "awaiting_consent").await;
    assert_eq!(code(&open("ozon").await), "consent_required");
    allow(&world, &screen, "ozon").await;
    check_came_back(&world).await;

    world.set("browser", "profile_connections", toml::toml! { ozon = "open_port" });
    check_signed_in(&world).await;
    relaunch(&world, "open_port").await;
    check_came_back(&world).await;
    assert_eq!(connection(&world, "second").await, "consent");

    world.run(&["stop", "--browsers"]).await.unwrap();
    a_stores_window_waits_for_allow(&world, &screen).await;

    let mut flags = world.browser_settings().extra_args;
    flags.push("--disable-features=DevToolsAcceptDebuggingConnections".into());
    world.set("browser", "extra_args", flags);
    open("second").await.unwrap();
    assert_eq!(connection(&world, "second").await, "pipe", "a browser without consent mode");
}

async fn a_stores_window_waits_for_allow(world: &World, screen: &Xvfb) {
    let display = serde_json::from_value(json!({ "DISPLAY": screen.display })).unwrap();
    let (folder, settings) = (world.home().join("store"), world.browser_settings());
    let launch = Launch { settings: &settings, display: Some(&display), label: "Store" };
    let (page, mut has_asked) = (world.products[0].parse().unwrap(), false);
    let pressing = eventually("the window opens", async || {
        screen.press_allow("Store").await;
        None::<()>
    });
    let window = tokio::select! {
        window = PrivateWindow::open(&folder, &launch, &page, || has_asked = true) => window,
        () = pressing => unreachable!(),
    };
    window.unwrap().cookies(&page).await.unwrap();
    assert!(has_asked);
    browser::Chrome::close_on(&folder).await;
}
