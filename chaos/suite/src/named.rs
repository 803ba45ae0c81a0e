//! Layer 1: one fault at one named step.

use serde_json::json;
use shopsteward_tests::{Outcome, Plan, eventually};

use crate::acts::Act;
use crate::ask::Ask;
use crate::caller::Caller;
use crate::fault::Fault;
use crate::judge;
use crate::rig::Rig;
use crate::verdict::Verdict;

const POINTS: [&str; 16] = [
    "prepare.before_read",
    "prepare.before_commit",
    "prepare.after_commit",
    "prepare.before_reply",
    "approve.before_commit",
    "approve.after_commit",
    "confirm.before_read",
    "confirm.before_commit",
    "confirm.after_commit",
    "confirm.between_down_and_up",
    "confirm.after_click",
    "confirm.before_reply",
    "reconcile.before_read",
    "reconcile.before_commit",
    "reconcile.after_commit",
    "reconcile.before_reply",
];

const AT_THE_CLICK: [&str; 3] =
    ["confirm.before_commit", "confirm.after_commit", "confirm.between_down_and_up"];

pub fn cases() -> impl Iterator<Item = (&'static str, Fault)> {
    POINTS
        .into_iter()
        .flat_map(|point| Fault::ALL.map(|fault| (point, fault)))
        .filter(|(point, fault)| makes_sense(point, *fault))
}

fn makes_sense(point: &str, fault: Fault) -> bool {
    let is_before_click = AT_THE_CLICK.contains(&point);
    match fault {
        Fault::ShopDropsReply => is_before_click,
        Fault::ShopDelaysReply => is_before_click || point.ends_with("before_read"),
        Fault::KillDaemonBehindFrozenChrome => point.starts_with("confirm"),
        // The owner approves without an MCP call.
        Fault::CancelCall => !point.starts_with("approve"),
        _ => true,
    }
}

pub async fn play(rig: &mut Rig, act: Option<Act>, point: &'static str, fault: Fault) -> Verdict {
    let product = rig.take_product();
    let caller = Caller::new(rig, product).await.set_on(act).await;
    let (phase, _) = point.split_once('.').unwrap();
    let plan = if matches!(phase, "prepare" | "approve") {
        strike_during(&caller, point, fault, caller.approved_plan(Ask::Same)).await
    } else {
        caller.approved_plan(Ask::Same).await
    };
    if let Some(plan) = plan {
        match phase {
            "confirm" => drop(strike_during(&caller, point, fault, caller.confirm(&plan)).await),
            "reconcile" => drop(reconcile_under(&caller, &plan, point, fault).await),
            _ => {}
        }
        drop(caller.insist(&plan).await);
        caller.start_over(Ask::OtherSpelling).await;
    }
    caller.check_other_profile().await;
    let mut verdict = judge::settle_and_judge(&caller).await;
    // Between the last look at the page and the click's arrival, a fault may lose the click.
    // Anywhere else it may cost a retry, but never the purchase.
    let may_lose_click = AT_THE_CLICK.contains(&point)
        || matches!(point, "confirm.while_filling" | "confirm.after_click");
    if verdict.orders == 0 && !may_lose_click {
        verdict.problems.push("the approved purchase was never made".into());
    }
    verdict.faults.push(fault);
    rig.explained_orders += verdict.orders;
    verdict
}

/// Leaves the attempt unknown with its order at the shop, then asks for its status under the fault.
async fn reconcile_under(
    caller: &Caller<'_>,
    plan: &Plan,
    point: &'static str,
    fault: Fault,
) -> Outcome {
    drop(
        strike_during(caller, "confirm.after_click", Fault::CancelCall, caller.confirm(plan)).await,
    );
    let rig = caller.rig;
    eventually("the order is booked", async || {
        (rig.clicked_orders().await.len() > rig.explained_orders).then_some(())
    })
    .await;
    strike_during(
        caller,
        point,
        fault,
        caller.call("ozon_action_status", json!({ "token": plan.token })),
    )
    .await
}

pub async fn strike_during<T>(
    caller: &Caller<'_>,
    point: &'static str,
    fault: Fault,
    work: impl Future<Output = T>,
) -> T {
    if fault == Fault::KillPageActors {
        // A worker that has just started, or was cut short, has no page actor yet.
        drop(caller.call("ozon_auth_status", json!({})).await);
    }
    let trap = caller.rig.hook.arm(point);
    let mut work = std::pin::pin!(work);
    let (outcome, has_struck) = tokio::select! {
        outcome = &mut work => (outcome, false),
        Ok(paused) = trap => tokio::join!(work, fault.strike(caller, Some(paused))),
    };
    if !has_struck {
        caller.problems.borrow_mut().push(format!("{} did not strike at {point}", fault.name()));
    }
    outcome
}
