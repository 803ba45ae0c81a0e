//! `status`, `stop` and `restart`.

use domain::{ProfileId, Result};
use ipc::{Client, Request, Status};
use platform::Home;
use serde_json::json;
use terminal::output;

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

pub async fn stop(home: &Home, browsers: bool) -> Result<()> {
    let stopped = daemon::stop(home, browsers).await?;
    if browsers {
        crate::login_window::discard_all(home).await?;
    }
    output::json(&stopped)
}

pub async fn restart(home: Home, profile: ProfileId) -> Result<()> {
    Client::new(home)?.ask::<()>(Request::Restart(profile.clone())).await?;
    output::result(
        &format!("The worker of profile {profile} takes calls."),
        &json!({ "profileId": profile }),
    )
}
