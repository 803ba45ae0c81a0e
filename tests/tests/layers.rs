//! Imports between the crates run one way, as docs/architecture.md says.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

const SANDBOX: &str = "crates/sandbox";
const BINARY: &str = "supervisor/cli";

/// A crate may import only what stands below it. A folder names every crate in it, and those may not
/// import each other.
const LAYERS: &[&str] = &[
    "benches",
    "chaos/suite",
    "chaos/simulation",
    "tests",
    BINARY,
    "supervisor/mcp",
    "supervisor/daemon",
    "supervisor/panel",
    "workers",
    "crates/tool",
    "config",
    "crates/clients",
    "crates/ipc",
    "crates/browser",
    "crates/model",
    "crates/gate",
    "crates/ledger",
    "crates/media",
    "crates/vault",
    "crates/profiles",
    "crates/platform",
    "crates/web",
    "crates/domain",
    "crates/waypoint",
    SANDBOX,
];

fn layer(folder: &Path) -> usize {
    let found = LAYERS.iter().position(|layer| folder.starts_with(layer));
    found.unwrap_or_else(|| panic!("give {} its place in LAYERS", folder.display()))
}

/// The sandbox judges the product, so no part of the product but the binary may know it.
fn may_import(from: &Path, to: &Path) -> bool {
    let may_know_sandbox = layer(from) <= layer(Path::new(BINARY));
    layer(from) < layer(to) && (may_know_sandbox || to != Path::new(SANDBOX))
}

#[test]
fn every_import_runs_downwards() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let root = metadata["workspace_root"].as_str().unwrap();
    let inside =
        |path: &Value| Some(Path::new(path.as_str()?).strip_prefix(root).unwrap().to_owned());

    let mut imports = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let manifest = inside(&package["manifest_path"]).unwrap();
        let from = manifest.parent().unwrap();
        // What only a crate's tests use is not in the product.
        let shipped =
            package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev");
        let ours = shipped.filter_map(|it| inside(&it["path"]));
        imports.extend(ours.map(|to| (from.to_owned(), to)));
    }
    assert!(imports.contains(&("crates/gate".into(), "crates/ledger".into())), "{imports:?}");
    imports.retain(|(from, to)| !may_import(from, to));
    assert!(imports.is_empty(), "these imports are not allowed: {imports:?}");
}

#[test]
fn each_kind_of_wrong_import_is_refused() {
    for (from, to) in [
        ("crates/ledger", "crates/gate"),
        ("workers/stores", "workers/ozon"),
        ("workers/ozon", "workers/stores"),
        (SANDBOX, "crates/domain"),
        ("workers/pdd", SANDBOX),
    ] {
        assert!(!may_import(Path::new(from), Path::new(to)), "{from}: {to}");
    }
}
