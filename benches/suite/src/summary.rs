//! A month's summary of one busy Pinduoduo shop, beside a Chrome that only turns the same pages.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use shopsteward_tests::{Era, Options};

use crate::bare_load::BareChrome;
use crate::report::{Memory, row, table, time, tokens, verdict};
use crate::shops::patient_world;

/// Rows on a page of orders, and of after-sales.
const USUAL_SIZES: [usize; 2] = [20, 10];
const LARGEST_SIZE: usize = 50;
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
    usual: Turns,
    large: Turns,
    peak: Memory,
    tokens: usize,
}

struct Turns {
    pages: usize,
    took: Duration,
}

pub async fn measure(options: &Options, orders: u32) {
    let mut runs = Vec::new();
    for count in [orders, orders * 10] {
        runs.push(run(options, count).await);
    }
    let [one, ten] = &runs[..] else { unreachable!() };
    let against = |run: &Run, bare: &Turns| {
        let (ratio, pages) = (run.took.div_duration_f64(bare.took), bare.pages);
        verdict(
            format!("{pages} pages, {}. {ratio:.2}, at most 1.3", time(bare.took)),
            ratio <= 1.3,
        )
    };
    let sizes = [orders, orders * 10].map(|count| format!("{count} orders"));
    table("A summary, with pacing lifted", &["Measure", &sizes[0], &sizes[1]]);
    row(&[&"Summary", &time(one.took), &time(ten.took)]);
    let measure = "Bare turns of the site's usual pages";
    row(&[&measure, &against(one, &one.usual), &against(ten, &ten.usual)]);
    let measure = "Bare turns of its largest pages, which a summary uses";
    row(&[&measure, &against(one, &one.large), &against(ten, &ten.large)]);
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
    world.post(&format!("/pdd/shops/{id}/sales"), json!({ "count": count, "days": 28 })).await;
    let agent = world.agent(Era::Handshake).await;
    agent.call("pdd_session_status", json!({})).await.unwrap();

    let started = Instant::now();
    let summary = agent.call("pdd_summary", json!({ "startDate": "近30天" })).await.unwrap();
    let (took, shop) = (started.elapsed(), &summary["shops"][0]);
    assert_eq!(summary["complete"], true, "{summary}");
    let peak = Memory::peak(world.daemon_pid().await.unwrap());
    world.run(&["stop", "--browsers"]).await.unwrap();

    let count_of = |name: &str| usize::try_from(shop[name].as_u64().unwrap()).unwrap();
    let rows = [count_of("paidOrders") + count_of("unpaidOrCancelled"), count_of("afterSales")];
    assert!(rows[0] >= count as usize);
    let settings = world.settings();
    let origin = settings["pdd"]["origin"].as_str().unwrap().trim_end_matches('/');
    let mut chrome = BareChrome::start(&world).await;
    chrome.load(&format!("{origin}/sandbox/sign-in?shop={id}")).await;
    rewrite_requests(&mut chrome, r"quick=\d+", "").await;
    let usual = turn_bare(&mut chrome, origin, rows, USUAL_SIZES).await;
    rewrite_requests(&mut chrome, r"size=\d+", &format!("size={LARGEST_SIZE}")).await;
    let large = turn_bare(&mut chrome, origin, rows, [LARGEST_SIZE; 2]).await;
    Run { took, usual, large, peak, tokens: tokens(&shop.to_string()) }
}

/// Changes what the lists ask for, without the clicks that it would take.
async fn rewrite_requests(chrome: &mut BareChrome, pattern: &str, replacement: &str) {
    let source = format!(
        "{{ const plain = fetch;
        window.fetch = (url, more) => plain(`${{url}}`.replace(/{pattern}/, '{replacement}'), more); }}"
    );
    chrome.tab.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source })).await;
}

/// Opens each list and turns its pages as fast as they come. It sets no dates and reads nothing.
async fn turn_bare(
    chrome: &mut BareChrome,
    origin: &str,
    rows: [usize; 2],
    sizes: [usize; 2],
) -> Turns {
    let (started, pages) = (Instant::now(), [0, 1].map(|list| rows[list].div_ceil(sizes[list])));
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
    Turns { pages: pages.iter().sum(), took: started.elapsed() }
}
