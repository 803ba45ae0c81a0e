//! Starting, showing and adopting Chrome, and what is said when that cannot be done.

use std::process::Stdio;

use serde_json::json;
use shopsteward_tests::{Era, Outcome, Signal, World, eventually, signal};
use tokio::process::Command;

pub async fn chrome_pid(world: &World, profile: &str) -> u64 {
    world.worker(profile).await["chromePid"].as_u64().expect("no Chrome runs")
}

async fn check_sign_in(world: &World) -> Outcome {
    world.call("ozon_auth_status", json!({})).await
}

#[track_caller]
fn assert_refused(outcome: Outcome, code: &str, advice: &str) {
    let failure = outcome.unwrap_err();
    assert_eq!(failure["code"], code, "{failure}");
    assert!(failure["message"].as_str().unwrap().contains(advice), "{failure}");
}

#[tokio::test]
async fn chrome_is_adopted_after_each_kill_of_the_daemon_and_gains_no_tabs() {
    let world = World::start(0).await;
    let agent = world.agent(Era::Handshake).await;
    let mut seen = Vec::new();
    for _ in 0..4 {
        assert_eq!(agent.call("ozon_auth_status", json!({})).await.unwrap()["authenticated"], true);

        seen.push((world.chromes_on("ozon"), world.tab_count("ozon").await));
        world.kill_daemon().await;
    }
    assert_eq!(seen, vec![(vec![chrome_pid(&world, "ozon").await], seen[0].1); 4]);
}

#[tokio::test]
async fn a_missing_chrome_or_a_foreign_one_gets_an_error_that_says_what_to_do() {
    let world = World::start(0).await;
    world.set("browser", "executable", world.home().join("no-chrome").to_str().unwrap());
    assert_refused(check_sign_in(&world).await, "browser_unavailable", "Set `executable`");

    let chrome = platform::desktop::find_chrome().unwrap();
    world.set("browser", "executable", chrome.to_str().unwrap());
    let mut foreign = Command::new(chrome);
    foreign.args(["--headless", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    if platform::process::is_root() || std::env::var_os("SHOPSTEWARD_NO_SANDBOX").is_some() {
        foreign.arg("--no-sandbox");
    }
    foreign.args([&world.folder_argument("ozon"), "--remote-debugging-port=0", "about:blank"]);
    let mut foreign = foreign.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let port_file = world.home().join("profiles/ozon/chrome/DevToolsActivePort");
    eventually("the foreign Chrome runs", async || port_file.exists().then_some(())).await;

    assert_refused(check_sign_in(&world).await, "profile_in_use", "Close it");
    let stopped = world.run(&["stop", "--browsers"]).await.unwrap();
    assert_eq!(stopped["browsersClosed"], 0);
    assert!(foreign.try_wait().unwrap().is_none(), "a Chrome that is not ours was ended");

    let pid = foreign.id().unwrap().into();
    assert!(signal(pid, Signal::Term) || signal(pid, Signal::Kill));
    foreign.wait().await.unwrap();
    assert_eq!(check_sign_in(&world).await.unwrap()["authenticated"], true);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::PermissionsExt;

    use shopsteward_tests::{Agent, Options, Xvfb};

    use super::*;

    #[tokio::test]
    async fn a_daemon_without_a_display_opens_a_window_on_that_of_a_later_client() {
        let screen = Xvfb::start().await;
        let world = World::start(0).await;
        world.set("browser", "headless", false);
        assert_refused(check_sign_in(&world).await, "browser_unavailable", "pass it DISPLAY");
        let daemon = world.daemon_pid().await;

        let mut serve = world.command(&["serve"]);
        serve.env("DISPLAY", "not-a-display").env_remove("XDG_SESSION_TYPE");
        let agent = Agent::connect(serve, Era::Handshake).await;
        let outcome = agent.call("ozon_auth_status", json!({})).await;
        assert_refused(outcome, "browser_unavailable", "cannot open the display");

        let mut serve = world.command(&["serve"]);
        serve.env("DISPLAY", &screen.display).env_remove("XDG_SESSION_TYPE");
        let agent = Agent::connect(serve, Era::Stateless).await;
        let found = agent.call("ozon_search", json!({ "query": "кофе", "limit": 2 })).await;

        assert_eq!(found.unwrap()["products"].as_array().unwrap().len(), 2);
        assert_eq!(world.daemon_pid().await, daemon);
        let version = world.devtools("ozon").await.call("Browser.getVersion", json!({})).await;
        let user_agent = version["userAgent"].to_string();
        assert!(user_agent.contains(" Chrome/"), "{user_agent} is headless");
        eventually("the window shows", async || {
            screen.shows_window("Ozon (ozon)").await.then_some(())
        })
        .await;
    }

    #[tokio::test]
    async fn a_denied_sandbox_is_explained_and_can_be_waived_on_loopback() {
        // A test cannot take namespaces away, so a stand-in ends the way that Chrome then does.
        let programs = tempfile::tempdir().unwrap();
        let stand_in = programs.path().join("google-chrome");
        let script = "#!/bin/sh\ncase $* in *--log-level=3*) ;; *) echo 'No usable sandbox!' >&2;; esac\nexit 1\n";
        std::fs::write(&stand_in, script).unwrap();
        std::fs::set_permissions(&stand_in, std::fs::Permissions::from_mode(0o700)).unwrap();
        let variables = vec![("PATH", programs.path().display().to_string())];
        let denied = World::empty_with(Options { variables, ..Options::default() });
        let page = stand_in.to_str().unwrap();
        // `sandbox` comes twice, since its failure must leave the home fit for another try.
        for command in
            [&["sandbox"][..], &["sandbox"], &["demo"], &["inspect", "ozon-search", page]]
        {
            let outcome = denied.run(command).await;
            assert_refused(outcome.clone(), "browser_unavailable", "`no_sandbox = true`");
            assert_refused(outcome, "browser_unavailable", "SHOPSTEWARD_NO_SANDBOX=1");
        }

        let variables = vec![("SHOPSTEWARD_NO_SANDBOX", "1".to_owned())];
        let waived = World::start_with(Options { variables, ..Options::default() }).await;
        let settings = std::fs::read_to_string(waived.home().join("settings.toml")).unwrap();
        assert!(settings.contains("\nno_sandbox = true\n"), "{settings}");
    }
}
