//! Whether another user of this machine could get at the home.

use std::path::PathBuf;

use platform::{Home, files};

use super::{Check, Verdict};

pub(super) fn check(home: &Home) -> Check {
    let state = home.state_dir();
    let inside = std::fs::read_dir(state).into_iter().flatten().flatten().map(|entry| entry.path());
    let open = |path: &PathBuf| path.metadata().is_ok_and(|found| files::is_open_to_others(&found));
    // The folder alone shields what is in it.
    if open(&state.to_owned()) {
        let exposed = inside.filter(open).count();
        let status = if exposed == 0 { Verdict::Warning } else { Verdict::Failed };
        let advice =
            format!("Other users can open {0}. Run `chmod -R go-rwx {0}`.", state.display());
        return status.of("permissions", advice);
    }
    match inside.chain([home.settings_file().to_owned()]).find(open) {
        Some(path) => Verdict::Warning.of(
            "permissions",
            format!("{0} is not private. Run `chmod go-rwx {0}`.", path.display()),
        ),
        None if !files::HAS_MODES => Verdict::Ok.of("permissions", "Not checked on Windows."),
        None => Verdict::Ok.of("permissions", "Only you can open the home."),
    }
}
