//! The owner's screen and Chrome.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::System;

const SCREEN_VARIABLES: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];
/// Without the session bus Chrome cannot reach the keyring that unlocks its cookies.
const SESSION_VARIABLES: [&str; 5] = [
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
];

/// What a program needs to open a window on the owner's screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Display(BTreeMap<String, String>);

impl Display {
    /// This process's screen, if it has one. macOS and Windows always do.
    pub fn from_env() -> Option<Self> {
        let value = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let has_screen = System::CURRENT != System::Linux
            || SCREEN_VARIABLES.into_iter().any(|name| value(name).is_some());
        let variables = variables().filter_map(|name| Some((name.to_owned(), value(name)?)));
        has_screen.then(|| Self(variables.collect()))
    }

    /// Starts the program that `BROWSER` names, or else the system's default browser.
    pub fn open_in_browser(&self, address: &str) -> std::io::Result<()> {
        let named = std::env::var_os("BROWSER").and_then(|name| find_program(Path::new(&name)));
        let (mut named, mut usual) = (named.map(Command::new), open::commands(address));
        let mut openers = named.iter_mut().map(|named| named.arg(address)).chain(&mut usual);
        let started = openers.find_map(|opener| {
            self.pass_to(opener);
            crate::process::spawn_detached(opener, None).ok()
        });
        started.map(crate::process::reap_later).ok_or(std::io::ErrorKind::NotFound.into())
    }

    pub fn pass_to(&self, command: &mut Command) {
        for name in variables() {
            match self.0.get(name) {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
}

/// The names of the variables that a [`Display`] holds.
pub fn variables() -> impl Iterator<Item = &'static str> {
    SCREEN_VARIABLES.into_iter().chain(SESSION_VARIABLES)
}

/// Chrome or Chromium, from `PATH` or where its installers put it.
pub fn find_chrome() -> Option<PathBuf> {
    let names = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"];
    let on_path = names.into_iter().find_map(|name| which::which(name).ok());
    on_path.or_else(|| usual_places().into_iter().find(|path| path.is_file()))
}

/// The program that this path or bare name would start.
pub fn find_program(name: &Path) -> Option<PathBuf> {
    which::which(name).ok()
}

fn usual_places() -> Vec<PathBuf> {
    match System::CURRENT {
        System::Windows => {
            let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"];
            let roots = roots.into_iter().filter_map(std::env::var_os).map(PathBuf::from);
            // An MCP client may have stripped those variables.
            let roots =
                roots.chain([r"C:\Program Files", r"C:\Program Files (x86)"].map(PathBuf::from));
            let programs =
                [r"Google\Chrome\Application\chrome.exe", r"Chromium\Application\chrome.exe"];
            roots.flat_map(|root| programs.map(|program| root.join(program))).collect()
        }
        System::Mac => {
            let roots = [Some(PathBuf::from("/")), std::env::home_dir()].into_iter().flatten();
            let apps = ["Google Chrome", "Chromium"];
            roots
                .flat_map(|root| {
                    apps.map(|app| {
                        root.join(format!("Applications/{app}.app/Contents/MacOS/{app}"))
                    })
                })
                .collect()
        }
        System::Linux => [
            "/opt/google/chrome/chrome",
            "/usr/bin/google-chrome",
            "/usr/bin/chromium",
            "/snap/bin/chromium",
        ]
        .map(PathBuf::from)
        .into(),
    }
}
