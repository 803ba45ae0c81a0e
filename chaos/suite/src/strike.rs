//! Doing a fault to the processes and the shop of one run.

use std::time::Duration;

use serde_json::json;
use shopsteward_tests::{Signal, descendants, signal};
use tokio::time::sleep;

use crate::caller::Caller;
use crate::fault::Fault;
use crate::hook::Paused;
use crate::rig::MAIN;

const FREEZE: Duration = Duration::from_secs(2);

impl Fault {
    /// The processes of this rig that it kills, as far as they are alive.
    pub fn targets(self, caller: &Caller<'_>) -> Vec<u64> {
        let world = &caller.rig.world;
        match self {
            Self::CrashRenderers => (world.chromes_on(MAIN).into_iter().flat_map(descendants))
                .filter(|process| process.command_line.contains("--type=renderer"))
                .map(|process| process.pid)
                .collect(),
            Self::KillChrome => world.chromes_on(MAIN),
            Self::KillKeeper => Vec::from_iter(world.keeper_of(MAIN)),
            // Not through `status`, which takes long enough for the moment to pass.
            Self::KillDaemon | Self::KillDaemonBehindFrozenChrome => {
                let pid = std::fs::read_to_string(world.home().join("daemon.pid"));
                pid.ok()
                    .and_then(|pid| pid.parse().ok())
                    .filter(|pid| runs(*pid, "daemon"))
                    .into_iter()
                    .collect()
            }
            Self::KillServe => {
                Vec::from_iter(Some(caller.agent().pid()).filter(|pid| runs(*pid, "serve")))
            }
            _ => Vec::new(),
        }
    }

    /// Strikes, with the daemon held at a named point if `paused` is given. False when there was
    /// nothing to strike.
    pub async fn strike(self, caller: &Caller<'_>, paused: Option<Paused>) -> bool {
        let world = &caller.rig.world;
        let kill_them = || kill(caller, &self.targets(caller));
        let orders = match self {
            Self::Panic => "panic now".to_owned(),
            Self::KillWorker => format!("kill {MAIN}"),
            Self::KillPageActors => format!("kill-children {MAIN}"),
            Self::KillLedgerActor => "kill ledger".to_owned(),
            Self::CrashRenderers
            | Self::KillChrome
            | Self::KillKeeper
            | Self::KillDaemon
            | Self::KillServe => return kill_them(),
            Self::FreezeChrome | Self::KillDaemonBehindFrozenChrome => {
                let chrome = world.chromes_on(MAIN).pop();
                let Some(frozen) = chrome.filter(|pid| signal(*pid, Signal::Stop)) else {
                    return false;
                };
                drop(paused);
                sleep(FREEZE / 4).await;
                let has_struck = self == Self::FreezeChrome || kill_them();
                tokio::join!(sleep(FREEZE), caller.check_other_profile());
                return signal(frozen, Signal::Continue) && has_struck;
            }
            Self::CancelCall => {
                caller.agent().cancel_all().await;
                // Time for the cancellation to reach the held task.
                sleep(Duration::from_millis(200)).await;
                return true;
            }
            Self::ShopDropsReply => {
                return world
                    .post("/faults", json!({ "checkoutDropReply": true }))
                    .await
                    .is_object();
            }
            Self::ShopDelaysReply => {
                return world
                    .post("/faults", json!({ "checkoutReplyDelayMs": 3000, "pageDelayMs": 400 }))
                    .await
                    .is_object();
            }
        };
        let Some(paused) = paused else { return false };
        paused.order(&orders).await
    }
}

/// Whether any of them was there to be killed. One that is still dying is not killed twice.
pub fn kill(caller: &Caller<'_>, targets: &[u64]) -> bool {
    let mut killed = caller.rig.killed.borrow_mut();
    targets.iter().filter(|pid| killed.insert(**pid) && signal(**pid, Signal::Kill)).count() > 0
}

/// A file can name a process that has died, whose id may since have been reused.
fn runs(pid: u64, command: &str) -> bool {
    u32::try_from(pid).is_ok_and(|pid| platform::process::Running::check(pid, command).is_some())
}
