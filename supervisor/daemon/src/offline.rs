//! Looking at the ledger without starting a daemon, which could open a Chrome to settle an attempt.

use domain::Result;
use gate::{Gate, Moment, Overview};
use ipc::{Client, Listener, OwnerRequest, Request};
use ledger::{Disk, Ledger, Storage};
use platform::{Home, files};

/// `None` for a home that has never had a ledger.
pub async fn ledger_overview(home: &Home) -> Result<Option<Overview>> {
    let disk = Disk::new(home);
    if !disk.exists() && disk.witness()?.is_none() {
        return Ok(None);
    }
    // Holding the daemon's place keeps one from opening the file meanwhile.
    let Some(_place) = Listener::claim(home)? else {
        return Client::new(home.clone())?.ask(Request::Owner(OwnerRequest::Overview)).await;
    };
    let fingerprint =
        home.fingerprint().map_err(|error| files::failure("use", home.state_dir(), &error))?;
    let mut gate = Gate::new(Ledger::new(disk), fingerprint, Box::new(Moment::now));
    gate.overview().map(Some)
}
