//! `doctor`: whether this machine and home are ready. It starts no Chrome and no daemon.

mod clients;
mod permissions;

use std::process::ExitCode;

use config::Settings;
use domain::{Code, Result, Site};
use ipc::{Client, WorkerState};
use platform::desktop::{self, Display};
use platform::{Home, files};
use profiles::{CalibrationState, Profile, Profiles};
use serde::Serialize;
use serde_json::json;

use crate::output;

const CHECKS_FAILED: Code = Code::new("checks_failed");

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Failed,
}

impl Status {
    fn of(self, name: &str, message: impl Into<String>) -> Check {
        Check { name: name.to_owned(), status: self, message: message.into() }
    }
}

pub async fn run(home: &Home) -> Result<ExitCode> {
    let loaded = daemon::toolsets().settings(home);
    let browser = loaded.as_ref().map(|settings| settings.browser.clone()).unwrap_or_default();
    let mut checks =
        vec![chrome(&browser), display(&browser), connection(&browser), path_length(home)];
    let model = loaded.as_ref().ok().map(|settings| model(home, &settings.model));
    checks.extend(settings(home, loaded));
    checks.extend(model);
    checks.push(daemon(home).await);
    checks.extend(ledger(home).await);
    checks.push(connections(home));
    checks.push(permissions::check(home));
    checks.extend(profiles(home));
    checks.extend(clients::check_all(home).await);

    let failed = checks.iter().filter(|check| check.status == Status::Failed);
    let failed: Vec<_> = failed.map(|check| check.name.as_str()).collect();
    let problem = (!failed.is_empty())
        .then(|| CHECKS_FAILED.because(format!("These checks failed: {}.", failed.join(", "))));
    let lines: Vec<_> = checks.iter().map(describe).collect();
    output::verdict(&lines.join("\n"), &json!({ "checks": checks }), problem.as_ref())
}

fn describe(Check { name, status, message }: &Check) -> String {
    let status = match status {
        Status::Ok => "ok",
        Status::Warning => "warning",
        Status::Failed => "FAILED",
    };
    format!("{status:8} {name}: {message}")
}

fn chrome(settings: &browser::Settings) -> Check {
    let advice =
        "Install Google Chrome or Chromium, or set `executable` under [browser] in the settings.";
    let found = match &settings.executable {
        Some(named) => desktop::find_program(&files::expand_tilde(named))
            .ok_or_else(|| format!("{} is not a program. {advice}", named.display())),
        None => desktop::find_chrome().ok_or_else(|| format!("Chrome was not found. {advice}")),
    };
    match found {
        Ok(path) => Status::Ok.of("chrome", path.display().to_string()),
        Err(problem) => Status::Failed.of("chrome", problem),
    }
}

fn display(settings: &browser::Settings) -> Check {
    let (status, message) = match Display::from_env() {
        _ if settings.headless => (
            Status::Warning,
            "Chrome is set to run headless, so you cannot sign in to a real site.",
        ),
        Some(_) => (Status::Ok, "There is a display for Chrome's windows."),
        None => (
            Status::Failed,
            "There is no display. Set DISPLAY or WAYLAND_DISPLAY; on a server, use Xvfb.",
        ),
    };
    status.of("display", message)
}

fn connection(settings: &browser::Settings) -> Check {
    let mut all = settings.profile_connections.values().chain([&settings.connection]);
    if all.any(|connection| *connection == browser::Connection::OpenPort) {
        let risk = "`open_port` is set, so any program of any user here can use your logins.";
        return Status::Warning.of("connection", risk);
    }
    Status::Ok.of("connection", "No setting opens Chrome's debugging port.")
}

fn path_length(home: &Home) -> Check {
    let mut ids = Profiles::new(home.clone()).ids().unwrap_or_default();
    // The first login makes this one.
    ids.extend("ozon".parse());
    match ids.iter().try_for_each(|id| browser::check_folder_length(&home.profile_dir(id))) {
        Ok(()) => Status::Ok.of("home", home.state_dir().display().to_string()),
        Err(failure) => Status::Failed.of("home", failure.message),
    }
}

fn settings(home: &Home, loaded: Result<Settings>) -> [Check; 2] {
    let settings = match loaded {
        Ok(settings) => settings,
        Err(failure) => {
            return [
                Status::Failed.of("settings", failure.message),
                Status::Warning.of("packs", "Not checked, since the settings cannot be read."),
            ];
        }
    };
    let file = home.settings_file();
    let state = if file.exists() { "is valid" } else { "does not exist, so the defaults apply" };
    let packs = match daemon::toolsets().check_packs(&settings) {
        Ok(_) => Status::Ok.of("packs", "The site packs are valid."),
        Err(failure) => Status::Failed.of("packs", failure.message),
    };
    [Status::Ok.of("settings", format!("{} {state}.", file.display())), packs]
}

/// It sends nothing, since a call can cost money.
fn model(home: &Home, settings: &model::Settings) -> Check {
    let name = &settings.choice(model::Purpose::BrowserAgent).model;
    let (status, message) = match model::Key::read(settings, home) {
        Ok(key) => {
            let (address, key) = (&settings.base_url, if key.is_some() { "a" } else { "no" });
            (
                Status::Ok,
                format!("{name} at {address}, with {key} key. `shopsteward probe` tests it."),
            )
        }
        Err(failure) if failure.is(&model::codes::KEY_MISSING) => {
            (Status::Ok, format!("Known layouts need none. {}", failure.message))
        }
        Err(failure) => (Status::Failed, failure.message),
    };
    status.of("model", message)
}

async fn daemon(home: &Home) -> Check {
    let status = match async { Client::new(home.clone())?.status().await }.await {
        Ok(status) => status,
        Err(failure) => return Status::Failed.of("daemon", failure.message),
    };
    let Some(ipc::Status { daemon: Some(daemon), workers, .. }) = status else {
        return Status::Ok.of("daemon", "Not running. The first tool call starts it.");
    };
    let running = format!("Release {} runs as process {}.", daemon.version, daemon.pid);
    let parked = workers.iter().find(|worker| worker.state == WorkerState::Parked);
    let advice = match parked.map(|worker| &worker.profile_id) {
        Some(id) => format!("A worker is parked: run `shopsteward restart {id}`."),
        None if daemon.version != env!("CARGO_PKG_VERSION") => {
            "This is another release: run `shopsteward stop`.".to_owned()
        }
        None => return Status::Ok.of("daemon", running),
    };
    Status::Warning.of("daemon", format!("{running} {advice}"))
}

async fn ledger(home: &Home) -> [Check; 2] {
    let overview = match daemon::ledger_overview(home).await {
        Ok(overview) => overview,
        Err(failure) => {
            return [
                Status::Failed.of("ledger", failure.message),
                Status::Warning.of("passphrase", "Not checked, since the ledger cannot be read."),
            ];
        }
    };
    let (status, message) = match &overview {
        None => (Status::Ok, "There is none yet."),
        Some(overview) if overview.hold.is_some() => (
            Status::Warning,
            "It was restored. Check your orders, then run `shopsteward owner reopen`.",
        ),
        Some(overview) if overview.live.iter().any(|plan| plan.state.is_unsettled()) => {
            (Status::Warning, "An attempt is unsettled. See `shopsteward call steward_status`.")
        }
        Some(_) => (Status::Ok, "It opens, and every attempt is settled."),
    };
    let passphrase = if overview.is_some_and(|overview| overview.has_owner) {
        Status::Ok.of("passphrase", "It is set.")
    } else {
        Status::Warning.of("passphrase", "Before buying anything, run `shopsteward owner init`.")
    };
    [status.of("ledger", message), passphrase]
}

/// Only a warning, since everything but store connections works without the vault.
fn connections(home: &Home) -> Check {
    let vault = vault::Vault::new(home);
    let stored = vault::Store::ALL.into_iter().map(|store| vault.connection(store));
    match stored.filter_map(Result::transpose).collect::<Result<Vec<_>>>() {
        Ok(stored) => Status::Ok.of("vault", format!("Stores connected: {}.", stored.len())),
        Err(failure) => Status::Warning.of("vault", failure.message),
    }
}

fn profiles(home: &Home) -> Vec<Check> {
    let profiles = Profiles::new(home.clone());
    let check = |id| match profiles.get(&id) {
        Ok(profile) => (profile.site == Site::Pdd).then(|| calibration(&profile)),
        Err(failure) if failure.is(&Code::UNKNOWN_PROFILE) => None,
        Err(failure) => Some(Status::Failed.of(&format!("profile:{id}"), failure.message)),
    };
    match profiles.ids() {
        Ok(ids) => ids.into_iter().filter_map(check).collect(),
        Err(failure) => vec![Status::Failed.of("profiles", failure.message)],
    }
}

fn calibration(profile: &Profile) -> Check {
    let command = format!("`shopsteward calibrate pdd --profile {}`", profile.id);
    let day = profile.calibration.map(|last| last.ran_at.strftime("%Y-%m-%d").to_string());
    let day = day.unwrap_or_default();
    let (status, message) = match profile.calibration_state() {
        CalibrationState::NotRun => {
            (Status::Warning, format!("Not run. Run {command} before first real use."))
        }
        CalibrationState::AllFound => (Status::Ok, format!("No landmark was missing on {day}.")),
        CalibrationState::PartlyChecked => (
            Status::Warning,
            format!(
                "The shop had too few records to check everything on {day}. Run {command} again later."
            ),
        ),
        CalibrationState::LandmarksMissing => (
            Status::Failed,
            format!("Landmarks were missing on {day}. Run {command} to see which."),
        ),
    };
    status.of(&format!("calibration:{}", profile.id), message)
}
