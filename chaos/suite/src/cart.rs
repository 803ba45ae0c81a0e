//! Black-box runs whose caller wants one product both by Buy now and with another from the cart.

use std::cell::Cell;

use fastrand::Rng;
use serde_json::json;

use crate::ask::Ask;
use crate::black_box::{kill, shop_faults, strikes};
use crate::caller::Caller;
use crate::judge;
use crate::rig::Rig;
use crate::verdict::Verdict;

pub const RUNS: u64 = 12;

pub async fn play(rig: &mut Rig, seed: u64) -> Verdict {
    let mut dice = Rng::with_seed(seed);
    let (shop_faults, strikes) = (shop_faults(&mut dice), strikes(&mut dice));
    let (product, companion) = (rig.take_product(), rig.take_product());
    // The shared product is the second line, so a fence on the first alone would not hold it.
    let lines = [companion, product].map(|line| json!({ "sku": rig.world.sku(line) }));
    rig.world.post("/ozon/cart", json!({ "items": lines })).await;
    let buy_now = if dice.bool() { Ask::Same } else { Ask::OtherProfile };
    let mut asks = [Ask::FromCartWith(companion), buy_now];
    asks.rotate_left(usize::from(seed % 2 == 1));

    let caller = Caller::new(rig, product).await;
    let mut plans = Vec::new();
    for ask in asks {
        plans.extend(caller.approved_plan(ask).await);
    }
    rig.world.post("/faults", shop_faults).await;

    let (counts, is_calling) = (rig.requests().await, Cell::new(true));
    let first_client = async {
        for (plan, other_way) in plans.iter().zip(asks.into_iter().rev()) {
            drop(caller.insist(plan).await);
            caller.start_over(other_way).await;
        }
        is_calling.set(false);
    };
    let second_client = async {
        for plan in plans.iter().rev() {
            caller.note("second client", &rig.world.confirm(plan).await);
        }
    };
    let ((), (), faults) =
        tokio::join!(first_client, second_client, kill(&caller, strikes, &counts, &is_calling));

    caller.check_other_profile().await;
    let verdict = Verdict { faults, ..judge::settle_and_judge(&caller).await };
    rig.explained_orders += verdict.orders;
    verdict
}
