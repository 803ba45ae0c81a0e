//! One purchase under many kills of real processes, at every stage from prepare to the found order.

use std::pin::pin;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use shopsteward_tests::{Outcome, Plan};
use tokio::time::sleep;

use crate::ask::Ask;
use crate::black_box::shop_faults;
use crate::caller::Caller;
use crate::fault::Fault;
use crate::hook::Paused;
use crate::judge;
use crate::rig::Rig;
use crate::strike;
use crate::verdict::{Stage, Verdict};

const KILLS: [Fault; 8] = [
    Fault::KillDaemon,
    Fault::KillDaemon,
    Fault::KillDaemon,
    Fault::KillKeeper,
    Fault::KillChrome,
    Fault::CrashRenderers,
    Fault::CrashRenderers,
    Fault::KillServe,
];
/// Confirms that are struck near the click. Each that does not get to commit is followed by another.
const TRIES_AT_THE_CLICK: usize = 4;
const LOOKS: usize = 3;

/// What a kill waits for, with the most milliseconds that it waits after that.
#[derive(Clone, Copy, Debug)]
enum Cue {
    /// The daemon is at this named point. With no wait, it is held there.
    Point(&'static str, u64),
    /// The shop gets such a request.
    Request(&'static str, u64),
    /// Nothing, so that it meets the recovery from the kill before.
    Now(u64),
}

const IN_RECOVERY: &[Cue] = &[Cue::Now(600)];
const IN_PREPARE: &[Cue] = &[
    Cue::Request("product", 300),
    Cue::Request("checkoutEntry", 100),
    Cue::Request("checkout", 500),
    Cue::Point("prepare.before_commit", 10),
    Cue::Point("prepare.after_commit", 0),
];
const IN_READING: &[Cue] =
    &[Cue::Request("orderList", 200), Cue::Request("product", 300), Cue::Now(300)];
const AT_THE_CLICK: &[Cue] = &[
    Cue::Request("checkout", 1500),
    Cue::Request("checkout", 700),
    Cue::Request("finalClick", 100),
];
const AT_POINTS_OF_THE_CLICK: &[Cue] = &[
    Cue::Point("confirm.before_commit", 0),
    Cue::Point("confirm.before_commit", 10),
    Cue::Point("confirm.before_commit", 100),
    Cue::Point("confirm.after_commit", 0),
    Cue::Point("confirm.between_down_and_up", 0),
    Cue::Point("confirm.between_down_and_up", 20),
    Cue::Point("confirm.after_click", 20),
];
const IN_LOOKING: &[Cue] = &[
    Cue::Now(400),
    Cue::Request("orderList", 200),
    Cue::Request("orderDetails", 200),
    Cue::Point("reconcile.before_commit", 10),
];

/// Every second storm is on the shipped binary, which has no named points.
pub fn needs_hooks(seed: u64) -> bool {
    seed % 2 == 1
}

struct Storm<'a> {
    caller: &'a Caller<'a>,
    dice: Rng,
    has_hooks: bool,
    clicks_before: Value,
    kills: Vec<(Fault, Stage)>,
    misses: usize,
}

pub async fn play(rig: &mut Rig, seed: u64) -> Verdict {
    let product = rig.take_product();
    let caller = Caller::new(rig, product).await;
    let (spent, clicks_before) = (rig.spent().await, rig.requests().await["finalClick"].take());
    let (dice, has_hooks) = (Rng::with_seed(seed), needs_hooks(seed));
    let mut storm =
        Storm { caller: &caller, dice, has_hooks, clicks_before, kills: Vec::new(), misses: 0 };
    if let Some(plan) = storm.approved_plan().await {
        rig.world.post("/faults", shop_faults(&mut storm.dice)).await;
        storm.confirm(&plan).await;
    }
    let Storm { kills, misses, .. } = storm;
    let mut verdict = judge::settle_and_judge(&caller).await;
    verdict.check_spent(rig.spent().await - spent);
    (verdict.faults, verdict.stages) = kills.into_iter().unzip();
    verdict.misses = misses;
    rig.explained_orders += verdict.orders;
    verdict
}

impl Storm<'_> {
    async fn approved_plan(&mut self) -> Option<Plan> {
        let (tool, arguments) = self.caller.request(Ask::Same);
        let mut made = None;
        for cues in [IN_PREPARE, IN_RECOVERY] {
            if made.is_none() {
                made = self.caller.note_plan(self.call(&tool, &arguments, &[cues]).await).ok();
            }
        }
        self.caller.approve_or_prepare(made, Ask::Same).await
    }

    async fn confirm(&mut self, plan: &Plan) {
        let click = if self.has_hooks { AT_POINTS_OF_THE_CLICK } else { AT_THE_CLICK };
        let (early, late) = ([[IN_READING], [IN_RECOVERY]], [click, IN_LOOKING]);
        let tries = early.iter().map(|cues| &cues[..]).chain([&late[..]; TRIES_AT_THE_CLICK]);
        let mut is_unknown = false;
        for cues in tries {
            let reply = self.call("ozon_action_confirm", &plan.confirmation, cues).await;
            is_unknown = reply.as_ref().is_ok_and(is_unsettled);
            if Caller::is_final(&reply) {
                break;
            }
        }
        if !is_unknown {
            return drop(self.caller.insist(plan).await);
        }
        if self.dice.u8(..3) == 0 {
            self.caller.start_over(Ask::OtherSpelling).await;
        }
        for _ in 0..LOOKS {
            let token = json!({ "token": plan.token });
            let reply = self.call("ozon_action_status", &token, &[IN_LOOKING]).await;
            if reply.is_ok_and(|status| !is_unsettled(&status)) {
                break;
            }
        }
    }

    /// One call, with a kill at one cue of each list for as long as it is in flight.
    async fn call(&mut self, tool: &str, arguments: &Value, lists: &[&[Cue]]) -> Outcome {
        let (caller, agent) = (self.caller, self.caller.agent());
        let at_start = caller.rig.requests().await;
        let (mut call, mut reply) = (pin!(agent.call(tool, arguments.clone())), None);
        for cues in lists {
            let is_usable = |cue: &&Cue| self.has_hooks || !matches!(cue, Cue::Point(..));
            let cues: Vec<Cue> = cues.iter().filter(is_usable).copied().collect();
            let (cue, fault) =
                (cues[self.dice.usize(..cues.len())], KILLS[self.dice.usize(..KILLS.len())]);
            let (Cue::Point(_, most) | Cue::Request(_, most) | Cue::Now(most)) = cue;
            let wait = Duration::from_millis(self.dice.u64(0..=most));
            let (targets, held) = tokio::select! {
                biased;
                outcome = &mut call => {
                    reply = Some(outcome);
                    break;
                }
                aimed = aim(caller, cue, wait, fault) => aimed,
            };
            let has_hit = strike::kill(caller, &targets);
            drop(held);
            if has_hit {
                let stage = self.stage(tool, &at_start).await;
                caller
                    .history
                    .borrow_mut()
                    .push(format!("{} {wait:?} after {cue:?}", fault.name()));
                self.kills.push((fault, stage));
            } else {
                self.misses += 1;
            }
            // The call has ended with them, whether or not its client knows yet.
            if has_hit && matches!(fault, Fault::KillDaemon | Fault::KillServe) {
                break;
            }
        }
        let reply = match reply {
            Some(reply) => reply,
            None => call.await,
        };
        caller.recover(tool, &reply).await;
        reply
    }

    async fn stage(&self, tool: &str, at_start: &Value) -> Stage {
        let now = self.caller.rig.requests().await;
        match tool {
            "ozon_checkout_prepare" => Stage::Prepare,
            "ozon_action_status" => Stage::Looking,
            _ if now["finalClick"] != self.clicks_before => Stage::Clicked,
            _ if now["checkout"] != at_start["checkout"] => Stage::CommitAndClick,
            _ => Stage::Reading,
        }
    }
}

/// Waits for the moment, and gives the processes to kill then.
async fn aim(
    caller: &Caller<'_>,
    cue: Cue,
    wait: Duration,
    fault: Fault,
) -> (Vec<u64>, Option<Paused>) {
    match cue {
        Cue::Point(point, _) => {
            let mut held = caller.rig.hook.arm(point).await.ok();
            // Finding them takes longer than a commit does.
            let targets = fault.targets(caller);
            if !wait.is_zero() {
                held = None;
                sleep(wait).await;
            }
            return (targets, held);
        }
        Cue::Request(kind, _) => {
            let before = caller.rig.requests().await;
            while caller.rig.requests().await[kind] == before[kind] {
                sleep(Duration::from_millis(20)).await;
            }
        }
        Cue::Now(_) => {}
    }
    sleep(wait).await;
    let targets = fault.targets(caller);
    // A reply that came meanwhile is seen first.
    sleep(Duration::from_millis(1)).await;
    (targets, None)
}

fn is_unsettled(reply: &Value) -> bool {
    reply["state"] == "unknown" || reply["state"] == "attempting"
}
