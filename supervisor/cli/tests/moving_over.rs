//! The settings, variables and commands of ozon-mcp.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use config::Settings;
use platform::Home;
use serde_json::{Value, json};

/// A user's folder with that server's files in their usual place.
struct User(tempfile::TempDir);

impl User {
    fn with(files: &[(&str, &str)]) -> Self {
        let user = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let file = user.path(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        user
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Each variable names a path in the user's folder.
    fn run(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Result<Value, Value> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shopsteward"));
        for name in ["SHOPSTEWARD_HOME", "PDD_MCP_HOME", "OZON_MCP_STATE_DIR"] {
            command.env_remove(name);
        }
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.0.path())));
        command.envs(variables.iter().map(|(name, path)| (name, self.path(path))));
        let output = command.args(arguments).current_dir(self.0.path()).output().unwrap();
        let printed =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        if output.status.success() { Ok(printed) } else { Err(printed) }
    }
}

const HOME: [(&str, &str); 1] = [("SHOPSTEWARD_HOME", "home")];
const SETTINGS: &str = r#"{
  "provider": {"baseURL": "http://127.0.0.1:9/v1", "timeoutMs": 1500.0, "apiKey": "sk-secret"},
  "models": {"browserAgent": {"model": "my \"model\"", "reasoningEffort": "loud"}},
  "browser": {"viewportWidth": 1600, "viewportHeight": 900, "disableQuic": true, "profileDir": "/x"},
  "consumer": {"payment": "ozon_bank"}
}"#;
const PREFERENCES: &str = r#"{"payment": "ozon_installment", "pickupPoint": " Чайная,\u00a05\n"}"#;

fn settings(home: &Path) -> Settings {
    daemon::toolsets(shopsteward::workers()).settings(&Home::at(home).unwrap()).unwrap()
}

#[test]
fn an_import_keeps_what_the_owner_wrote_and_names_what_it_left() {
    let own = "# mine\r\n[browser]\r\nwindow_width = 1234 # wide enough\r\n\r\n# the end\r\n";
    let user = User::with(&[
        (".config/ozon-mcp/settings.json", SETTINGS),
        (".config/ozon-mcp/preferences.json", PREFERENCES),
        (".config/ozon-mcp/provider.key", "sk-secret"),
        ("home/settings.toml", own),
    ]);
    let report = user.run(&HOME, &["config", "import"]).unwrap();
    let left: Vec<_> =
        report["notCarried"].as_array().unwrap().iter().map(|it| &it["from"]).collect();
    let effort = "models.browserAgent.reasoningEffort";
    assert_eq!(left, ["provider.apiKey", effort, "browser.viewportWidth", "browser.profileDir"]);

    let text = fs::read_to_string(user.path("home/settings.toml")).unwrap();
    assert!(own.split_inclusive('\n').all(|line| text.contains(line)), "{text}");
    assert!(text.contains("request_seconds = 2\r\n"), "{text}");
    assert!(!format!("{text}{report}").contains("sk-secret"));
    let settings = settings(&user.path("home"));
    let (Settings { browser, model, .. }, ozon) = (&settings, ozon::OzonSettings::of(&settings));
    assert_eq!((browser.window_width.get(), browser.window_height.get()), (1234, 900));
    assert_eq!(browser.extra_args, ["--disable-quic"]);
    assert_eq!(model.choice(model::Purpose::BrowserAgent).model, "my \"model\"");
    let key_file = model.key_file(&Home::at(&user.path("home")).unwrap());
    assert_eq!(key_file, user.path(".config/ozon-mcp/provider.key"));
    assert_eq!(ozon.preferences.payment, Some(ozon::PaymentChoice::OzonBank));
    assert_eq!(ozon.preferences.pickup_point.as_ref().unwrap(), "Чайная, 5");

    assert_eq!(user.run(&HOME, &["config", "import"]).unwrap()["carried"], json!([]));
    assert_eq!(fs::read_to_string(user.path("home/settings.toml")).unwrap(), text);
}

#[test]
fn a_failed_import_writes_nothing() {
    let user = User::with(&[
        ("cut.json", "{\n\"browser\": {"),
        ("key", "\"sk-secret\""),
        ("ok.json", SETTINGS),
    ]);
    for (file, words) in
        [("cut.json", "line 2"), ("key", "not an object"), ("absent", "no settings")]
    {
        let failure = user.run(&HOME, &["config", "import", file]).unwrap_err().to_string();
        assert!(failure.contains(words) && !failure.contains("sk-secret"), "{failure}");
    }
    assert!(!user.path("home").exists());

    user.run(&HOME, &["config", "import", "ok.json"]).unwrap();
    assert_eq!(settings(&user.path("home")).browser.window_width.get(), 1600);
    fs::write(user.path("home/settings.toml"), "version = 2").unwrap();
    let newer = user.run(&HOME, &["config", "import", "ok.json"]).unwrap_err();
    assert_eq!(newer["code"], "newer_format");
    assert_eq!(fs::read_to_string(user.path("home/settings.toml")).unwrap(), "version = 2");
}

#[test]
fn the_older_variables_reach_the_daemon_unless_ours_is_set() {
    let user = User::with(&[
        ("state/settings.toml", "[browser]\nheadless = true\nexecutable = \"no-such-chrome\""),
        ("used/auth/storage-state.json", "{}"),
    ]);
    let older = [("OZON_MCP_STATE_DIR", "state")];
    let failure = user.run(&older, &["login"]).unwrap_err();
    user.run(&older, &["stop"]).unwrap();
    assert!(failure["message"].as_str().unwrap().contains("no-such-chrome"), "{failure}");
    assert!(user.path("state/daemon.log").exists());

    let ours = user.run(&[older[0], HOME[0]], &["config", "check"]).unwrap();
    assert_eq!(ours["settingsFile"], json!(user.path("home").join("settings.toml")));

    user.run(&[("OZON_MCP_STATE_DIR", "used")], &["config", "init"]).unwrap();
    assert!(user.path("used/shopsteward/settings.toml").exists());
    assert_eq!(user.run(&HOME, &["search"]).unwrap_err()["code"], "query_missing");
}
