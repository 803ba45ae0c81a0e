//! The settings file, with every worker's tables.

use config::{Settings, TEMPLATE};
use domain::{Code, Result};
use platform::Home;

fn load(content: impl AsRef<[u8]>) -> Result<Settings> {
    load_in(tempfile::tempdir().unwrap().path(), content)
}

fn load_in(folder: &std::path::Path, content: impl AsRef<[u8]>) -> Result<Settings> {
    let home = Home::at(folder).unwrap();
    std::fs::write(home.settings_file(), content).unwrap();
    daemon::toolsets(shopsteward::workers()).settings(&home)
}

#[test]
fn the_template_shows_the_real_defaults() {
    let has_no_default =
        |line: &str| line.starts_with("executable") || line.starts_with("panel_port");
    let is_setting = |line: &&str| line.contains(" = ") && !has_no_default(line);
    let uncommented: Vec<&str> = TEMPLATE
        .lines()
        .map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line))
        .collect();
    assert!(uncommented.contains(&"settling_seconds = 600"));
    let folder = tempfile::tempdir().unwrap();
    let shown = |text: &str| format!("{:#?}", load_in(folder.path(), text).unwrap());
    assert_eq!(shown(&uncommented.join("\n")), shown(""));
}

#[test]
fn a_mistake_names_its_line() {
    for (text, expected) in [
        ("[browser]\n\nheadles = true", "line 3: unknown field `headles`"),
        ("# a\n[gate]\nsettling_seconds = \"ten\"", "line 3: invalid type"),
        ("[daemon]\nreply_seconds = 26", "line 2: expected 1 to 25"),
        ("\n[pdd]\npage_seconds = 0", "line 3: invalid value"),
        ("[ozon.preferences]\npayment = \"cash\"", "line 2: unknown variant `cash`"),
        ("[ozon.preferences]\npickup_point = \", \"", "line 2: expected words"),
        ("\n\n[ozon\n", "line 3"),
        ("\n[ozone]\n", "line 2: unknown field `ozone`"),
        ("version = \"one\"", "line 1: expected version = 1"),
    ] {
        let failure = load(text).unwrap_err();
        assert!(
            failure.is(&Code::INVALID_CONFIG) && failure.message.contains(expected),
            "{failure}"
        );
    }
}

#[test]
fn an_origin_is_the_real_site_or_loopback() {
    let accepts = |origin| load(format!("[ozon]\norigin = \"{origin}\"")).is_ok();
    for origin in
        ["https://www.ozon.ru/", "http://127.0.0.1:81", "http://[::1]:81", "http://localhost:81"]
    {
        assert!(accepts(origin), "{origin}");
    }
    for origin in [
        "http://www.ozon.ru",
        "https://ozon.example",
        "http://127.0.0.1.example",
        "http://u@127.0.0.1",
        "ftp://127.0.0.1",
    ] {
        assert!(!accepts(origin), "{origin}");
    }
}

#[test]
fn files_as_windows_editors_save_them_are_read() {
    let text = "\u{feff}[browser]\r\nheadless = true\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(load(text).unwrap().browser.headless);
    assert!(load(utf16).unwrap().browser.headless);
}

#[test]
fn a_newer_file_is_refused_before_its_keys_are_judged() {
    assert_eq!(load("version = 2\nnew_key = 1").unwrap_err().code, Code::NEWER_FORMAT);
}

#[test]
fn a_pack_override_changes_only_what_it_names() {
    #[derive(Debug, serde::Deserialize)]
    struct Pack {
        routes: std::collections::BTreeMap<String, String>,
    }
    let source = config::PackSource::<Pack>::new("ozon.toml", config::packs::OZON);
    let folder = tempfile::tempdir().unwrap();
    let (settings, file) =
        (load_in(folder.path(), "").unwrap(), folder.path().join("packs/ozon.toml"));
    let mut expected = source.load(&settings).unwrap().routes.clone();
    expected.insert("home".into(), "/start".into());

    std::fs::create_dir(file.parent().unwrap()).unwrap();
    std::fs::write(&file, "[routes]\nhome = \"/start\"").unwrap();
    assert_eq!(source.load(&settings).unwrap().routes, expected);
    assert!(daemon::toolsets(shopsteward::workers()).check_packs(&settings).is_ok());

    std::fs::write(&file, "[routes]\n\nhome = 5").unwrap();
    let failure = daemon::toolsets(shopsteward::workers()).check_packs(&settings).unwrap_err();
    assert!(failure.message.contains("ozon.toml, line 3"));
}
