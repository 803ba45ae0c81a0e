//! `status`, `stop` and `restart`.

use browser::Chrome;
use domain::{ProfileId, Result};
use ipc::{Client, Request, Status};
use platform::Home;
use serde::Serialize;
use serde_json::json;

use crate::output;

pub async fn status(home: Home) -> Result<()> {
    match Client::new(home.clone())?.status().await? {
        Some(status) => output::json(&status),
        None => output::json(&Status {
            daemon: None,
            workers: daemon::stopped_workers(&home)?,
            store_workers: Vec::new(),
        }),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    daemon_stopped: bool,
    browsers_closed: usize,
}

pub async fn stop(home: &Home, browsers: bool) -> Result<Stopped> {
    let daemon_stopped = Client::new(home.clone())?.stop().await?;
    let workers = if browsers { daemon::stopped_workers(home)? } else { Vec::new() };
    // A keeper whose Chrome is relaunching has none for a moment.
    let open = workers.iter().filter(|it| it.chrome_pid.is_some() || it.connection.is_some());
    let folders: Vec<_> = open.map(|worker| home.profile_dir(&worker.profile_id)).collect();
    futures::future::join_all(folders.iter().map(|folder| Chrome::close_on(folder))).await;
    if browsers {
        crate::login_window::discard_all(home).await?;
    }
    Ok(Stopped { daemon_stopped, browsers_closed: folders.len() })
}

pub async fn restart(home: Home, profile: ProfileId) -> Result<()> {
    Client::new(home)?.ask::<()>(Request::Restart(profile.clone())).await?;
    output::result(
        &format!("The worker of profile {profile} takes calls."),
        &json!({ "profileId": profile }),
    )
}
