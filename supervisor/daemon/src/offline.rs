//! Looking at the ledger without starting a daemon, which could open a Chrome to settle an attempt.

use domain::Result;
use gate::Overview;
use ipc::{Client, Listener, OwnerRequest, Request};
use ledger::{Disk, Storage, Traces};
use platform::Home;
use profiles::Profiles;

use crate::guard::Guard;

/// `None` for a home that has never had a ledger.
pub async fn ledger_overview(home: &Home) -> Result<Option<Overview>> {
    let disk = Disk::new(home);
    let guard = || Guard::new(home, &Profiles::new(home.clone()));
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
