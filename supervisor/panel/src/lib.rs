//! The owner's web page, on loopback.
//!
//! Any program on the machine can reach the port and forge any header, so the port itself opens
//! nothing: every request for data needs a session, and only the passphrase makes one.

mod api;
mod assets;
mod desk;
mod guard;
mod kept;
mod listener;
mod opening;
mod sessions;
mod setup;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use domain::{Failure, ProfileId, Result, Token};
use futures::future::BoxFuture;
use gate::{GateHandle, Observation, Owner};
use ipc::{OwnerAct, PanelAddress, PanelChoice, WorkerStatus};
use parking_lot::Mutex;
use platform::Home;
use platform::desktop::Display;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tool::{Context, Toolsets};
use url::Url;
use vault::Vault;

use crate::desk::Desk;
use crate::opening::Tab;
use crate::sessions::Sessions;
use crate::setup::Setup;

/// The daemon, as the panel sees it.
pub trait Steward: Send + Sync {
    /// Does the act as the command line would.
    fn act(&self, owner: Owner, act: OwnerAct) -> BoxFuture<'_, Result<Value>>;

    /// Runs a tool or a command to its end.
    fn run(&self, tool: &'static str, arguments: Value) -> BoxFuture<'_, Result<Value>>;

    /// What a worker's own functions run with.
    fn context(&self) -> Result<Context>;

    /// Reads the site for signs of an attempt, which may settle it.
    fn look(&self, attempt: Token) -> BoxFuture<'_, Result<Observation>>;

    /// Puts one of the attempt's orders before the owner, or else the attempt's own page.
    fn show(&self, attempt: Token, order: Option<String>) -> BoxFuture<'_, Result<()>>;

    fn workers(&self) -> BoxFuture<'_, Result<Vec<WorkerStatus>>>;

    fn restart(&self, profile: ProfileId) -> Result<()>;

    fn display(&self) -> Option<Display>;
}

/// What the daemon shares with the panel.
pub struct Parts {
    pub home: Home,
    pub toolsets: Toolsets,
    pub gate: GateHandle,
    pub vault: Vault,
    pub steward: Box<dyn Steward>,
    pub stopping: CancellationToken,
}

/// It listens only once someone needs its address.
pub struct Panel {
    home: Home,
    toolsets: Toolsets,
    gate: GateHandle,
    vault: Vault,
    steward: Box<dyn Steward>,
    stopping: CancellationToken,
    /// Taken early: once an upgrade replaces the file, the system no longer tells its path.
    program: Result<PathBuf>,
    address: Mutex<Option<Url>>,
    sessions: Mutex<Sessions<Owner>>,
    setup: Mutex<Setup>,
    tab: Mutex<Tab>,
    desk: Mutex<Desk>,
    /// Reading more shops at once than Chromes may be open would reopen one for every page.
    readers: OnceLock<Semaphore>,
}

impl Panel {
    pub fn new(Parts { home, toolsets, gate, vault, steward, stopping }: Parts) -> Arc<Self> {
        Arc::new(Self {
            home,
            toolsets,
            gate,
            vault,
            steward,
            stopping,
            program: std::env::current_exe().map_err(Failure::internal),
            address: Mutex::default(),
            sessions: Mutex::default(),
            setup: Mutex::default(),
            tab: Mutex::default(),
            desk: Mutex::default(),
            readers: OnceLock::new(),
        })
    }

    /// Listens again if an earlier daemon did, so that an open tab and old links keep working.
    pub fn resume(self: &Arc<Self>) {
        if self.wished_port().is_some() || listener::last_port(&self.home).is_some() {
            drop(self.listen());
        }
    }

    pub fn approval_url(self: &Arc<Self>, plan: &Token) -> Result<Url> {
        self.listen()?.join(&format!("approvals/{plan}")).map_err(Failure::internal)
    }

    /// Gives a new plan's page, and opens it unless a tab is open already.
    pub fn announce(self: &Arc<Self>, plan: &Token, choice: PanelChoice) -> Result<Url> {
        let url = self.approval_url(plan)?;
        self.open(&url, choice.opening);
        Ok(url)
    }

    /// The caller vouches that a set-up code would be shown on a terminal and nowhere else.
    pub fn show(self: &Arc<Self>, choice: PanelChoice, with_code: bool) -> Result<PanelAddress> {
        let url = self.listen()?;
        let setup_code = with_code.then(|| self.setup.lock().issue(jiff::Timestamp::now()));
        let setup_code = setup_code.transpose()?;
        Ok(PanelAddress { opened: self.open(&url, choice.opening), url, setup_code })
    }
}
