//! What is done to a home without starting its daemon, which could open a Chrome to settle an attempt.

use std::path::{Path, PathBuf};

use browser::Chrome;
use domain::{Result, RetailerId};
use gate::Overview;
use ipc::{Client, Listener, OwnerRequest, Request};
use ledger::{Disk, Storage, Traces};
use platform::{Home, files};
use serde::Serialize;
use tool::Toolsets;

use crate::guard::Guard;
use crate::stopped_workers;

const LOGIN_WINDOW_PREFIX: &str = "login-";

/// `None` for a home that has never had a ledger.
pub async fn ledger_overview(home: &Home, toolsets: Toolsets) -> Result<Option<Overview>> {
    let disk = Disk::new(home);
    let guard = || Guard::new(home, toolsets);
    let has_traces = || if home.state_dir().exists() { guard()?.exist() } else { Ok(false) };
    if !disk.exists() && disk.witness()?.is_none() && !has_traces()? {
        return Ok(None);
    }
    // Holding the daemon's place keeps one from opening the file meanwhile.
    let Some(_place) = Listener::claim(home)? else {
        return Client::new(home.clone())?.ask(Request::Owner(OwnerRequest::Overview)).await;
    };
    guard()?.gate().overview().map(Some)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    daemon_stopped: bool,
    browsers_closed: usize,
}

pub async fn stop(home: &Home, browsers: bool) -> Result<Stopped> {
    let daemon_stopped = Client::new(home.clone())?.stop().await?;
    let workers = if browsers { stopped_workers(home)? } else { Vec::new() };
    // A keeper whose Chrome is relaunching has none for a moment.
    let open = workers.iter().filter(|it| it.chrome_pid.is_some() || it.connection.is_some());
    let folders: Vec<_> = open.map(|worker| home.profile_dir(&worker.profile_id)).collect();
    futures::future::join_all(folders.iter().map(|folder| Chrome::close_on(folder))).await;
    // A killed `owner connect` leaves its window behind.
    let entries = std::fs::read_dir(home.state_dir()).into_iter().flatten().flatten();
    for entry in entries
        .filter(|it| browsers && it.file_name().to_string_lossy().starts_with(LOGIN_WINDOW_PREFIX))
    {
        discard_login_window(&entry.path()).await?;
    }
    Ok(Stopped { daemon_stopped, browsers_closed: folders.len() })
}

pub fn login_window_folder(home: &Home, store: RetailerId) -> PathBuf {
    home.state_dir().join(format!("{LOGIN_WINDOW_PREFIX}{store}"))
}

pub async fn discard_login_window(folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        return Ok(());
    }
    Chrome::erase(folder).await?;
    files::delete_folder(folder)
}
