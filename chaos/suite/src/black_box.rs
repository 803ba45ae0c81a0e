//! Layer 2: the shipped binary, killed at random moments while its caller retries everything.

use std::cell::Cell;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use shopsteward_tests::Plan;
use tokio::time::sleep;

use crate::acts::Act;
use crate::ask::Ask;
use crate::caller::Caller;
use crate::fault::Fault;
use crate::judge;
use crate::rig::Rig;
use crate::verdict::Verdict;

const ASKS: [Ask; 4] = [Ask::Same, Ask::OtherQuantity, Ask::OtherSpelling, Ask::OtherProfile];
const KILLS: [Fault; 9] = [
    Fault::KillDaemon,
    Fault::KillDaemon,
    Fault::KillDaemon,
    Fault::KillDaemon,
    Fault::KillServe,
    Fault::KillKeeper,
    Fault::KillChrome,
    Fault::CrashRenderers,
    Fault::KillDaemonBehindFrozenChrome,
];

/// A kill, some time after the shop next sees a kind of request. Anchoring keeps the kills near the
/// click on a machine of any speed.
pub struct Strike {
    fault: Fault,
    anchor: &'static str,
    delay: Duration,
}

pub async fn play(rig: &mut Rig, act: Option<Act>, seed: u64) -> Verdict {
    let mut dice = Rng::with_seed(seed);
    let (shop_faults, strikes) = (shop_faults(&mut dice), strikes(&mut dice));
    let asks: [Ask; 2] = std::array::from_fn(|_| ASKS[dice.usize(..ASKS.len())]);
    let (has_second_plan, owner_buys_too) = (dice.u8(..3) == 0, dice.u8(..4) == 0);

    let product = rig.take_product();
    let caller = Caller::new(rig, product).await.set_on(act).await;
    let mut plans: Vec<Plan> = caller.approved_plan(Ask::Same).await.into_iter().collect();
    if has_second_plan {
        plans.extend(caller.approved_plan(asks[0]).await);
    }
    rig.world.post("/faults", shop_faults).await;

    let (counts, is_calling) = (rig.requests().await, Cell::new(true));
    let first_client = async {
        for plan in &plans {
            drop(caller.insist(plan).await);
            caller.start_over(asks[1]).await;
        }
        is_calling.set(false);
    };
    let second_client = async {
        for plan in plans.iter().rev() {
            caller.note("second client", &rig.world.confirm(plan).await);
        }
    };
    let owner = async {
        if owner_buys_too {
            // Earlier, it would only stop the confirm.
            while is_calling.get() && rig.requests().await["checkout"] == counts["checkout"] {
                sleep(Duration::from_millis(50)).await;
            }
            caller.buy_by_hand(5).await;
            sleep(Duration::from_secs(2)).await;
            caller.buy_by_hand(3).await;
        }
    };
    let ((), (), (), faults) = tokio::join!(
        first_client,
        second_client,
        owner,
        kill(&caller, strikes, &counts, &is_calling)
    );

    caller.check_other_profile().await;
    let verdict = Verdict { faults, ..judge::settle_and_judge(&caller).await };
    rig.explained_orders += verdict.orders;
    verdict
}

/// Gives the kills that found their target while the caller was still at work.
pub async fn kill(
    caller: &Caller<'_>,
    strikes: Vec<Strike>,
    counts: &Value,
    is_calling: &Cell<bool>,
) -> Vec<Fault> {
    let mut struck = Vec::new();
    for Strike { fault, anchor, delay } in strikes {
        let anchor =
            caller.act_request.as_ref().map_or(anchor, |request| request.act.anchor(anchor));
        while is_calling.get() && caller.rig.requests().await[anchor] == counts[anchor] {
            sleep(Duration::from_millis(20)).await;
        }
        sleep(delay).await;
        if is_calling.get() && fault.strike(caller, None).await {
            caller.history.borrow_mut().push(format!("{} {delay:?} after {anchor}", fault.name()));
            struck.push(fault);
        }
    }
    struck
}

pub fn strikes(dice: &mut Rng) -> Vec<Strike> {
    let anchors = [
        ("orderList", 1500),
        ("checkout", 1200),
        ("checkout", 600),
        ("finalClick", 200),
        ("finalClick", 700),
    ];
    let mut chosen: Vec<usize> =
        (0..dice.usize(2..=3)).map(|_| dice.usize(..anchors.len())).collect();
    chosen.sort_unstable();
    let strike = |index: usize| {
        let (anchor, most_ms) = anchors[index];
        Strike {
            fault: KILLS[dice.usize(..KILLS.len())],
            anchor,
            delay: Duration::from_millis(dice.u64(..most_ms)),
        }
    };
    chosen.into_iter().map(strike).collect()
}

pub fn shop_faults(dice: &mut Rng) -> Value {
    let mut sometimes = |most_ms: u64| if dice.u8(..3) == 0 { dice.u64(..most_ms) } else { 0 };
    json!({
        "clickLagMs": sometimes(1500),
        "checkoutBookingDelayMs": sometimes(1200),
        "orderListLagMs": sometimes(2000),
        "checkoutReplyDelayMs": sometimes(2000),
        "checkoutDropReply": sometimes(100) > 50,
    })
}
