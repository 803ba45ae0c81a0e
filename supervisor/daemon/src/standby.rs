//! A small process that starts a daemon again if the one with watches dies unasked.
//!
//! The daemon's id stays in a file for as long as it should be replaced. Stopping it deletes that file.

use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use domain::Result;
use ipc::{Client, DAEMON_COMMAND};
use platform::desktop::Display;
use platform::process::{self, Running};
use platform::{Home, files};

/// The hidden subcommand, which takes the daemon's id.
pub const STANDBY_COMMAND: &str = "standby";

/// Also the least time between the starts of a daemon that keeps dying.
const BETWEEN_LOOKS: Duration = Duration::from_secs(3);
const BETWEEN_STARTS: Duration = Duration::from_mins(1);

pub async fn stand_by(home: Home, daemon: u32) -> Result<()> {
    let client = Client::new(home.clone())?;
    loop {
        tokio::time::sleep(BETWEEN_LOOKS).await;
        let is_dead = Running::check(daemon, DAEMON_COMMAND).is_none();
        if std::fs::read_to_string(file(&home)).ok() != Some(daemon.to_string()) {
            return Ok(());
        }
        if is_dead {
            if client.ensure_daemon().await.is_ok() {
                return Ok(());
            }
            // What killed it, such as a lack of memory, may last a while.
            tokio::time::sleep(BETWEEN_STARTS).await;
        }
    }
}

pub(crate) fn dismiss(home: &Home) {
    drop(std::fs::remove_file(file(home)));
}

fn file(home: &Home) -> PathBuf {
    home.state_dir().join("standby.pid")
}

/// The daemon's hold on its standby.
pub(crate) struct Standby {
    home: Home,
    /// Taken early: once an upgrade replaces the file, the system no longer tells its path.
    program: Option<PathBuf>,
    child: Option<Child>,
    started_at: Option<Instant>,
}

impl Standby {
    pub fn new(home: &Home) -> Self {
        let program = std::env::current_exe().ok();
        Self { home: home.clone(), program, child: None, started_at: None }
    }

    pub fn keep(&mut self, display: Option<&Display>) {
        let is_alive = self.child.as_mut().is_some_and(|it| matches!(it.try_wait(), Ok(None)));
        let is_too_soon = self.started_at.is_some_and(|it| it.elapsed() < BETWEEN_STARTS);
        let Some(program) = self.program.as_ref().filter(|_| !is_alive && !is_too_soon) else {
            return;
        };
        let (mut command, pid) = (Command::new(program), std::process::id().to_string());
        command.args([STANDBY_COMMAND, &pid]);
        self.home.pass_to(&mut command);
        if let Some(display) = display {
            display.pass_to(&mut command);
        }
        let started = files::write_private(&file(&self.home), pid.as_bytes())
            .and_then(|()| process::spawn_detached(&mut command, None));
        self.child = started.inspect_err(|error| tracing::warn!(%error, "no standby")).ok();
        self.started_at = Some(Instant::now());
    }

    pub fn release(&mut self) {
        if self.started_at.take().is_some() {
            dismiss(&self.home);
        }
        if let Some(mut child) = self.child.take() {
            drop(child.kill());
            process::reap_later(child);
        }
    }
}
