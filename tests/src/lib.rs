//! Drives the real binary, a real Chromium and the sandbox from outside, for tests and for chaos.

mod acting;
mod agent;
mod buying;
mod census;
mod devtools;
mod drifting;
mod processes;
mod schemas;
mod spare_chrome;
mod world;
mod xvfb;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;
pub use sysinfo::Signal;

pub use crate::agent::{Agent, Era};
pub use crate::buying::Plan;
pub use crate::census::Census;
pub use crate::devtools::DevTools;
pub use crate::drifting::DRIFT_CHANGES;
pub use crate::processes::{Process, descendants, processes, signal};
pub use crate::schemas::schema_violation;
pub use crate::spare_chrome::SpareChrome;
pub use crate::world::{Options, PASSPHRASE, World};
pub use crate::xvfb::Xvfb;

/// A tool's or a command's result, or its `{code, message}`.
pub type Outcome = Result<Value, Value>;

/// Far above what anything takes, so that a slow machine does not fail a test.
pub const PATIENCE: Duration = Duration::from_mins(3);

/// The `shopsteward` that was built beside the running program.
pub fn binary() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    let name = format!("shopsteward{}", std::env::consts::EXE_SUFFIX);
    let found = program
        .ancestors()
        .skip(1)
        .take(2)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file());
    found.expect("shopsteward is not built: run `cargo build` first")
}

/// A file or folder of the real captures, or `None` after saying that the test was skipped.
pub fn capture(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("SHOPSTEWARD_CAPTURES").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        // Straight to the stream, since the test runner hides what a passing test prints.
        let notice = format!("skipped: {path} needs SHOPSTEWARD_CAPTURES\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    // A relative path is from the repository's root.
    folder
        .map(|folder| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join(path))
}

/// Polls until `probe` gives something.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// The error code of a failure.
#[track_caller]
pub fn code(outcome: &Outcome) -> &str {
    match outcome {
        Ok(result) => panic!("expected a failure, got {result}"),
        Err(failure) => failure["code"].as_str().unwrap(),
    }
}
