//! A checkout whose final button we do not know, under kills before and after the owner's press.

use std::fmt;

use serde_json::{Value, json};
use shopsteward_tests::Plan;

use crate::ask::Ask;
use crate::caller::Caller;
use crate::fault::Fault;
use crate::judge;
use crate::named::strike_during;
use crate::rig::Rig;
use crate::verdict::Verdict;

const UNKNOWN_CAPTION: &str = "Поехали";
const KILLS: [Fault; 4] =
    [Fault::KillDaemon, Fault::KillKeeper, Fault::KillChrome, Fault::KillServe];

/// When the kill comes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    InConfirm(&'static str),
    BeforePress,
    AfterPress,
    InReconcile(&'static str),
    /// While the window waits, and then the owner walks away.
    NeverPressed,
}

pub fn cases() -> impl Iterator<Item = (Moment, Fault)> {
    let moments = [
        Moment::InConfirm("confirm.after_commit"),
        Moment::InConfirm("confirm.before_commit"),
        Moment::InConfirm("confirm.before_reply"),
        Moment::BeforePress,
        Moment::AfterPress,
        Moment::InReconcile("reconcile.before_commit"),
        Moment::NeverPressed,
    ];
    moments.into_iter().flat_map(|moment| KILLS.map(|fault| (moment, fault)))
}

pub async fn play(rig: &mut Rig, moment: Moment, fault: Fault) -> Verdict {
    let product = rig.take_product();
    let world = &rig.world;
    world.post("/faults", json!({ "checkoutCaption": UNKNOWN_CAPTION })).await;
    let clicks = async || world.get("/ozon/requests").await["finalClick"].take();
    let (clicks_before, caller) = (clicks().await, Caller::new(rig, product).await);
    if let Some(plan) = caller.approved_plan(Ask::Same).await {
        finish(&caller, &plan, moment, fault).await;
    }
    caller.check_other_profile().await;
    let mut verdict = judge::settle_and_judge(&caller).await;
    if clicks().await != clicks_before {
        verdict.problems.push("we clicked for a plan that was the owner's to finish".into());
    }
    if verdict.not_placed != usize::from(moment == Moment::NeverPressed) {
        verdict.problems.push(format!("{} attempts ended as not placed", verdict.not_placed));
    }
    world.post("/faults", json!({ "checkoutCaption": Value::Null })).await;
    verdict.faults.push(fault);
    rig.explained_orders += verdict.orders;
    verdict
}

async fn finish(caller: &Caller<'_>, plan: &Plan, moment: Moment, fault: Fault) {
    let strike =
        async || caller.require(fault.strike(caller, None).await, "there was nothing to kill");
    caller.require(
        plan.reply["preview"]["finish"] == "owner",
        "the plan is not the owner's to finish",
    );

    if let Moment::InConfirm(point) = moment {
        drop(strike_during(caller, point, fault, caller.confirm(plan)).await);
    }
    drop(caller.insist(plan).await);
    if matches!(moment, Moment::BeforePress | Moment::NeverPressed) {
        strike().await;
    }
    drop(caller.insist(plan).await);
    caller.require(
        caller.unsettled().await.contains(&json!(plan.token)),
        "no attempt waits for the owner",
    );
    for ask in [Ask::OtherSpelling, Ask::OtherProfile] {
        caller.start_over(ask).await;
    }
    if moment == Moment::NeverPressed {
        return;
    }

    caller.rig.world.press_as_owner().await;
    match moment {
        Moment::AfterPress => strike().await,
        Moment::InReconcile(point) => {
            let status = caller.call("ozon_action_status", json!({ "token": plan.token }));
            drop(strike_during(caller, point, fault, status).await);
        }
        _ => {}
    }
    drop(caller.insist(plan).await);
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InConfirm(point) | Self::InReconcile(point) => point,
            Self::BeforePress => "before-press",
            Self::AfterPress => "after-press",
            Self::NeverPressed => "never-pressed",
        })
    }
}
