//! A month's summary of one busy Pinduoduo shop, beside a Chrome that only turns the same pages.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use shopsteward_tests::{Era, Options, World};

use crate::bare_load::BareChrome;
use crate::report::{Memory, row, table, time, tokens, verdict};
use crate::shops::patient_world;

/// The largest that the pager offers, which a summary chooses.
const PAGE_SIZE: usize = 50;
/// The pager is drawn again when a page's rows have come.
const NEXT_ROWS: &str = "new Promise((done) => {
    const next = document.querySelector('[data-testid=beast-core-pagination-next]');
    if (turns && next) next.click();
    else if (next) return done();
    const holder = document.querySelector('[class*=list-footer_pager]');
    new MutationObserver(() => done()).observe(holder, { childList: true });
})";

struct Run {
    took: Duration,
    pages: usize,
    bare: Duration,
    peak: Memory,
    tokens: usize,
}

pub async fn measure(options: &Options, orders: u32) {
    let mut runs = Vec::new();
    for count in [orders, orders * 10] {
        runs.push(run(options, count).await);
    }
    let [one, ten] = &runs[..] else { unreachable!() };
    let ratio = |run: &Run| {
        let ratio = run.took.div_duration_f64(run.bare);
        verdict(format!("{ratio:.2}, at most 1.3"), ratio <= 1.3)
    };
    let sizes = [orders, orders * 10].map(|count| format!("{count} orders"));
    table("A summary, with pacing lifted", &["Measure", &sizes[0], &sizes[1]]);
    row(&[&"Pages of both lists", &one.pages, &ten.pages]);
    row(&[&"Summary", &time(one.took), &time(ten.took)]);
    row(&[&"Bare page turns", &time(one.bare), &time(ten.bare)]);
    row(&[&"Ratio", &ratio(one), &ratio(ten)]);
    let is_flat = ten.peak.bytes * 10 <= one.peak.bytes * 11;
    let flat = verdict(format!("{}, within a tenth", ten.peak), is_flat);
    row(&[&"The daemon's peak memory", &one.peak, &flat]);
    let cost = |run: &Run| verdict(format!("{}, at most 600", run.tokens), run.tokens <= 600);
    row(&[&"Tokens for the shop", &cost(one), &cost(ten)]);
}

async fn run(options: &Options, count: u32) -> Run {
    let world = patient_world(options, 1).await;
    world.run(&["stop", "--browsers"]).await.unwrap();
    let id = world.get("/pdd/shops").await["shops"][0]["id"].as_str().unwrap().to_owned();
    world.post(&format!("/pdd/shops/{id}/history"), json!({ "count": 0 })).await;
    world.post(&format!("/pdd/shops/{id}/sales"), json!({ "count": count, "days": 28 })).await;
    let agent = world.agent(Era::Handshake).await;
    agent.call("pdd_session_status", json!({})).await.unwrap();

    let started = Instant::now();
    let summary = agent.call("pdd_summary", json!({ "startDate": "近30天" })).await.unwrap();
    let (took, shop) = (started.elapsed(), &summary["shops"][0]);
    assert_eq!(summary["complete"], true, "{summary}");
    let peak = Memory::peak(world.daemon_pid().await.unwrap());
    world.run(&["stop", "--browsers"]).await.unwrap();

    let rows = |name: &str| usize::try_from(shop[name].as_u64().unwrap()).unwrap();
    let orders = rows("paidOrders") + rows("unpaidOrCancelled");
    assert_eq!(orders, count as usize);
    let pages = [orders, rows("afterSales")].map(|rows| rows.div_ceil(PAGE_SIZE));
    let bare = turn_bare(&world, &id, pages).await;
    Run { took, pages: pages.iter().sum(), bare, peak, tokens: tokens(&shop.to_string()) }
}

/// Opens each list and turns its pages as fast as they come. It sets no filter and reads nothing.
async fn turn_bare(world: &World, shop: &str, pages: [usize; 2]) -> Duration {
    let origin =
        world.settings()["pdd"]["origin"].as_str().unwrap().trim_end_matches('/').to_owned();
    let mut chrome = BareChrome::start(world).await;
    chrome.load(&format!("{origin}/sandbox/sign-in?shop={shop}")).await;
    // Large pages, and no quick filter, without the clicks that they take.
    let source = format!(
        "const plain = fetch;
        window.fetch = (url, more) =>
            plain(`${{url}}`.replace(/size=\\d+/, 'size={PAGE_SIZE}').replace(/quick=\\d+/, ''), more);"
    );
    chrome.tab.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source })).await;
    let started = Instant::now();
    for (route, pages) in ["/orders/list?tab=0", "/aftersales/aftersale_list"].iter().zip(pages) {
        chrome.load(&format!("{origin}{route}")).await;
        for page in 0..pages {
            let expression = format!("((turns) => {NEXT_ROWS})({})", page > 0);
            let wait = json!({ "expression": expression, "awaitPromise": true });
            let outcome = chrome.tab.call("Runtime.evaluate", wait).await;
            assert_eq!(outcome["exceptionDetails"], Value::Null);
        }
        let shown = "document.querySelector('[class*=PGT_pagerItemActive]')?.textContent ?? '0'";
        assert_eq!(chrome.tab.evaluate(shown).await, pages.to_string());
    }
    started.elapsed()
}
