//! 2,000 mixed calls must leave memory, tabs, processes and file descriptors flat.

use std::fmt;

use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, Plan, World, descendants, processes};

use crate::rig::{MAIN, Rig};
use crate::verdict::Verdict;

const CALLS: usize = 2000;
/// Caches and allocators have filled by then.
const WARM_UP_CALLS: usize = 500;
const CALLS_A_ROUND: usize = 50;
/// A purchase uses up the checkout tab, so tabs are counted after rounds without one.
const ROUNDS_A_PURCHASE: usize = 5;
const MEMORY_SLACK_KIB: u64 = 4 << 10;
/// Chrome keeps spare renderers, and a connection may be closing as we count.
const COUNT_SLACK: usize = 3;

struct Usage {
    /// Of the daemon and `serve` together.
    resident_kib: u64,
    descriptors: usize,
    tabs: usize,
    chrome_processes: usize,
}

pub async fn play(rig: &mut Rig) -> Verdict {
    let world = &rig.world;
    let agent = world.agent(Era::Handshake).await;
    let mut warm = None;
    for round in 0..CALLS / CALLS_A_ROUND {
        if round * CALLS_A_ROUND == WARM_UP_CALLS {
            warm = Some(usage(world, &agent).await);
        }
        play_round(world, &agent, round).await;
    }
    let (warm, end) = (warm.unwrap(), usage(world, &agent).await);
    rig.explained_orders += CALLS / CALLS_A_ROUND / ROUNDS_A_PURCHASE;
    rig.use_up_products();
    let is_flat = end.resident_kib <= warm.resident_kib + MEMORY_SLACK_KIB
        && end.descriptors <= warm.descriptors + COUNT_SLACK
        && end.chrome_processes <= warm.chrome_processes + COUNT_SLACK
        && end.tabs == warm.tabs;
    let finding = format!("Soak: after {WARM_UP_CALLS} calls {warm}; after {CALLS} calls {end}.");
    Verdict {
        problems: (!is_flat).then(|| finding.clone()).into_iter().collect(),
        finding: Some(finding),
        ..Verdict::default()
    }
}

/// Five calls that load pages, and the rest against the daemon and the ledger, some of them wrong.
async fn play_round(world: &World, agent: &Agent, round: usize) {
    let url = &world.products[round % world.products.len()];
    let reads = [
        ("ozon_product", json!({ "url": url, "sections": ["summary"] })),
        ("ozon_search", json!({ "query": "кофе", "limit": 2 })),
        ("ozon_orders", json!({})),
        ("ozon_auth_status", json!({})),
    ];
    for (tool, arguments) in &reads {
        agent.call(tool, arguments.clone()).await.unwrap();
    }
    let plan =
        Plan::from_reply(agent.call("ozon_checkout_prepare", json!({ "url": url })).await).unwrap();
    let others: [(&str, Value, bool); 5] = [
        ("steward_status", json!({}), true),
        ("ozon_action_status", json!({ "token": plan.token }), true),
        ("ozon_action_confirm", plan.confirmation.clone(), false),
        ("ozon_product", json!({ "url": "https://shop.example/1" }), false),
        ("pdd_profiles_list", json!({}), true),
    ];
    for (tool, arguments, should_work) in
        others.iter().cycle().take(CALLS_A_ROUND - reads.len() - 1)
    {
        assert_eq!(agent.call(tool, arguments.clone()).await.is_ok(), *should_work, "{tool}");
    }
    if round.is_multiple_of(ROUNDS_A_PURCHASE) {
        world.approve(&plan).await.unwrap();
        assert_eq!(
            agent.call("ozon_action_confirm", plan.confirmation).await.unwrap()["state"],
            "succeeded"
        );
    } else {
        world.owner(&["reject", &plan.token]).await.unwrap();
    }
}

async fn usage(world: &World, agent: &Agent) -> Usage {
    let ours = [world.daemon_pid().await.unwrap(), agent.pid()];
    let resident = processes()
        .into_iter()
        .filter(|process| ours.contains(&process.pid))
        .map(|process| process.resident_bytes);
    // Only Linux lists another process's descriptors as files.
    let descriptors = ours
        .iter()
        .filter_map(|pid| std::fs::read_dir(format!("/proc/{pid}/fd")).ok())
        .map(Iterator::count);
    Usage {
        resident_kib: resident.sum::<u64>() >> 10,
        descriptors: descriptors.sum(),
        tabs: world.tab_count(MAIN).await,
        chrome_processes: descendants(world.chromes_on(MAIN)[0]).len() + 1,
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resident_kib, descriptors, tabs, chrome_processes } = self;
        write!(
            f,
            "{resident_kib} KiB, {descriptors} descriptors, {tabs} tabs, {chrome_processes} Chrome processes"
        )
    }
}
