//! Many Pinduoduo shops at once.

use std::time::{Duration, Instant};

use serde_json::json;
use shopsteward_tests::{Agent, Census, Era, Options, World};

use crate::report::{Memory, median, row, table, time, verdict, with_descendants};

const ROUNDS: usize = 3;
const PAGE_DELAY_MS: u32 = 500;
const CAP: u8 = 8;

pub async fn measure(options: &Options) {
    let world = patient_world(options, 10).await;
    world.set("pdd", "max_open_browsers", 10);
    world.run(&["stop", "--browsers"]).await.unwrap();
    world.post("/faults", json!({ "pageDelayMs": PAGE_DELAY_MS })).await;
    let agent = world.agent(Era::Handshake).await;

    let (one, one_holds) = warm_cost(&world, &agent, 1).await;
    let (eight, _) = warm_cost(&world, &agent, 8).await;
    let mut sums = vec![Duration::ZERO; ROUNDS];
    for sum in &mut sums {
        for shop in world.shops[..8].chunks(1) {
            *sum += time_overview(&agent, shop).await;
        }
    }
    let (ten, ten_hold) = warm_cost(&world, &agent, 10).await;

    let one_by_one = median(sums);
    let ratio = eight.div_duration_f64(one_by_one);
    let target = verdict(format!("{ratio:.2}, at most 1/3"), eight * 3 <= one_by_one);
    table("Eight warm shops with 500 ms pages", &["Together", "One by one", "Target"]);
    row(&[&time(eight), &time(one_by_one), &target]);

    table("Ten times the shops", &["Measure", "One", "Ten", "Target"]);
    row(&[&"Warm overview", &time(one), &time(ten), &verdict("linear", ten <= one * 10)]);
    let target = verdict("linear", ten_hold.bytes <= one_holds.bytes * 10);
    row(&[&"Memory of the daemon and its Chromes", &one_holds, &ten_hold, &target]);
}

/// Fifty shops are called at once, twice. A shop that fails or has lost its login ends the run.
pub async fn measure_cap(options: &Options) {
    let world = patient_world(options, 50).await;
    world.set("pdd", "max_open_browsers", CAP);
    let agent = world.agent(Era::Handshake).await;
    let (census, started) = (Census::start(&world), Instant::now());
    for _ in 0..2 {
        let check = |shop| agent.call("pdd_session_status", json!({ "profileId": shop }));
        for session in futures::future::join_all(world.shops.iter().map(check)).await {
            assert_eq!(session.unwrap()["status"], "authenticated");
        }
    }
    let most = census.most_alive();
    table("Fifty shops at once, twice", &["Time", "Most Chromes alive", "Target"]);
    row(&[&time(started.elapsed()), &most, &verdict(CAP, most <= CAP.into())]);
}

/// Long deadlines, so that a small machine gives a slow figure and not a time-out.
pub async fn patient_world(options: &Options, shops: usize) -> World {
    let world = World::start_with(Options { shops, ..options.clone() }).await;
    world.set("pdd", "page_seconds", 90);
    world.set("pdd", "operation_seconds", 300);
    world
}

/// Of the first `count` shops, after a call that has started their Chromes.
async fn warm_cost(world: &World, agent: &Agent, count: usize) -> (Duration, Memory) {
    let mut times = Vec::new();
    for _ in 0..=ROUNDS {
        times.push(time_overview(agent, &world.shops[..count]).await);
    }
    (median(times.split_off(1)), Memory::of(&with_descendants(world.daemon_pid().await.unwrap())))
}

async fn time_overview(agent: &Agent, shops: &[String]) -> Duration {
    let started = Instant::now();
    let overview = agent.call("pdd_overview", json!({ "profileIds": shops })).await.unwrap();
    let answers = overview["shops"].as_array().map(Vec::len);
    assert_eq!(answers, Some(shops.len()), "{}", overview["failures"]);
    started.elapsed()
}
