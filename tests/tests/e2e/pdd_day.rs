//! A merchant's day with eight shops, one of them busy. Eight Chromes are dear, so this one world
//! serves every question that spans shops.

use jiff::civil::DateTime;
use serde_json::{Value, json};
use shopsteward_tests::World;

use crate::pdd_shop::{
    Shop, assert_has, assert_nothing_forbidden_was_clicked, patient_world, rows, text, yuan,
};

const SHOPS: usize = 8;
const BUSY: usize = 0;
const MANY_RETURNS: usize = 1;

#[tokio::test]
async fn eight_shops_answer_as_their_own_records_have_it() {
    let world = patient_world(SHOPS).await;
    let mut shops = Vec::new();
    for index in 0..SHOPS {
        shops.push(Shop::of(&world, index).await);
    }
    shops[BUSY].post("history", json!({ "count": 460, "days": 28, "waiting": 400 })).await;
    // It adds the busy shop's 2,000 finished orders.
    crate::pdd_figures::the_summary_is_the_sandboxes_own(&world).await;

    give_each_shop_its_difficulty(&shops).await;
    the_soonest_deadlines_are_the_true_soonest(&world, &shops).await;
    a_shipment_is_marked_when_it_must_wait(&world, &shops[2]).await;
    an_unread_list_is_said_and_its_urgent_rows_are_still_given(&world, &shops[MANY_RETURNS]).await;
    a_challenge_half_way_keeps_what_was_read(&world, &shops[BUSY]).await;
    shops[2].fault(json!({ "signedOut": true })).await;
    an_order_is_found_in_its_shop(&world, &shops[6]).await;
    two_shops_fail_and_six_answer(&world, &shops).await;
    assert_nothing_forbidden_was_clicked(&world).await;
}

async fn give_each_shop_its_difficulty(shops: &[Shop<'_>]) {
    // In each long list, the one row that cannot wait lies in the middle.
    for (shop, kind, minutes) in [(MANY_RETURNS, "after_sale", 41), (6, "ticket", 53)] {
        shops[shop].post("history", json!({ "count": 260 })).await;
        for n in 0..110 {
            let minutes = if n == 45 { minutes } else { 68 * 60 + n };
            shops[shop].post("deadlines", json!({ "kind": kind, "minutes": minutes })).await;
        }
    }
    for (shop, kind, minutes) in [
        (3, "evidence", 67),
        (3, "shipment", 30),
        (3, "ticket", 71),
        (4, "complaint_warning", 83),
        (7, "evidence", 4000),
    ] {
        shops[shop].post("deadlines", json!({ "kind": kind, "minutes": minutes })).await;
    }
    shops[3].fault(json!({ "staleCounters": true })).await;
    shops[4].fault(json!({ "lateRedirect": true })).await;
    shops[7].fault(json!({ "leftoverFilter": true })).await;
    for shop in [MANY_RETURNS, 6] {
        shops[shop].fault(json!({ "lingerMs": 30 })).await;
    }
}

async fn the_soonest_deadlines_are_the_true_soonest(world: &World, shops: &[Shop<'_>]) {
    let overview = world.call("pdd_overview", json!({ "limit": 50 })).await.unwrap();
    let truth = true_deadlines(shops).await;

    let coverage = json!({ "missing": [], "hasMore": true, "totalCount": truth.len() });
    assert_has(&overview, &json!({ "failures": [], "total": truth.len(), "coverage": coverage }));
    let deadlines = rows(&overview["deadlines"]);
    assert_are_the_soonest(deadlines, &truth[..50], &truth);
    for kind in ["shipment", "after_sale", "evidence", "complaint_warning", "ticket"] {
        assert!(deadlines.iter().any(|it| it["kind"] == kind), "no {kind}");
    }
    let homes = world.get("/pdd/shops").await;
    assert_eq!(rows(&overview["shops"]).len(), SHOPS);
    for (answer, home) in rows(&overview["shops"]).iter().zip(rows(&homes["shops"])) {
        assert_eq!(answer["today"]["paidOrders"], home["today"]["paidOrders"]);
        let fen = answer["today"]["paidAmount"].as_f64().map(|yuan| (yuan * 100.0).round());
        assert_eq!(fen, home["today"]["paidFen"].as_f64());
        assert!(answer["today"]["updatedAt"].is_string(), "{answer}");
        let mut own = deadlines.iter().filter(|it| it["profileId"] == answer["profileId"]);
        assert!(own.all(|it| it["shopName"] == home["name"]));
    }
    assert_eq!(overview["shops"][3]["counters"]["pendingShipment"], 0);
}

async fn a_shipment_is_marked_when_it_must_wait(world: &World, shop: &Shop<'_>) {
    let asked = json!({ "profileIds": [shop.profile], "dueWithinHours": 25, "limit": 50 });
    let overview = world.call("pdd_overview", asked).await.unwrap();
    let truth = true_deadlines(std::slice::from_ref(shop)).await;

    // The shop's first deadline is 2 hours away, and it has none between 23 and 27.
    let horizon = time(&truth[0]["dueAt"]).saturating_add(jiff::Span::new().hours(23));
    let within: Vec<_> = truth.iter().filter(|it| time(&it["dueAt"]) < horizon).cloned().collect();
    assert!(within.len() < truth.len());
    let deadlines = rows(&overview["deadlines"]);
    assert_are_the_soonest(deadlines, &within, &truth);
    assert_has(&overview, &json!({ "total": within.len(), "coverage": { "complete": true } }));
    assert_eq!(overview["shops"][0]["due"]["complaint_warning"], 1);
    assert!(deadlines.iter().any(|it| it["doNotShip"] == "under_review"));

    // Its refund is due beyond the horizon.
    let held = deadlines.iter().find(|it| it["doNotShip"] == "refund_pending").unwrap();
    let after_sales = shop.true_after_sales().await;
    let refund = after_sales.iter().find(|it| it["orderNo"] == held["orderNo"]).unwrap();
    assert_eq!(yuan(&held["pendingRefund"]["amount"]), refund["refund"]);
    assert_is_near(&held["pendingRefund"]["dueAt"], &refund["deadline"]);
}

async fn an_unread_list_is_said_and_its_urgent_rows_are_still_given(
    world: &World,
    shop: &Shop<'_>,
) {
    let pack = world.home().join("packs/pdd.toml");
    std::fs::create_dir_all(pack.parent().unwrap()).unwrap();
    std::fs::write(&pack, "list.pager.next = { within = 'body', target = 'li', caption = '无' }")
        .unwrap();
    let overview =
        world.call("pdd_overview", json!({ "profileIds": [shop.profile] })).await.unwrap();
    std::fs::remove_file(pack).unwrap();

    assert_eq!(overview.as_object().unwrap().keys().next().unwrap(), "failures");
    let failure = json!({ "profileId": shop.profile, "code": "DEADLINES_INCOMPLETE" });
    assert_has(&overview["failures"][0], &failure);
    let coverage = json!({ "missing": ["shop-2.afterSales"], "totalCount": null });
    assert_has(&overview["coverage"], &coverage);
    let truth = true_deadlines(std::slice::from_ref(shop)).await;
    assert_are_the_soonest(&rows(&overview["deadlines"])[..3], &truth[..3], &truth);
}

async fn a_challenge_half_way_keeps_what_was_read(world: &World, shop: &Shop<'_>) {
    shop.fault(json!({ "sliderAtPage": 3 })).await;
    let overview =
        world.call("pdd_overview", json!({ "profileIds": [shop.profile] })).await.unwrap();
    shop.fault(json!({ "sliderAtPage": null })).await;

    assert_eq!(overview["failures"][0]["code"], "USER_VERIFICATION_REQUIRED");
    assert_eq!(overview["coverage"]["missing"], json!(["shop-1.shipments"]));
    // Two pages of the urgent orders, and the first of all.
    let shipments = overview["shops"][0]["due"]["shipment"].as_u64().unwrap();
    assert!((100..=120).contains(&shipments), "{shipments}");
}

async fn an_order_is_found_in_its_shop(world: &World, shop: &Shop<'_>) {
    let number = shop.true_orders().await[30]["orderNo"].clone();
    let others: Vec<_> = world.shops.iter().filter(|other| *other != shop.profile).collect();
    let search = world.call("pdd_orders_find", json!({ "orderNo": number, "profileIds": others }));
    let search = search.await.unwrap();
    assert_eq!((&search["found"], rows(&search["searched"]).len()), (&json!(false), 6), "{search}");
    assert_eq!(search["failures"][0]["profileId"], "shop-3");

    let search = world.call("pdd_orders_find", json!({ "orderNo": number })).await.unwrap();
    assert_has(
        &search,
        &json!({ "found": true, "profileId": "shop-7", "item": { "orderNo": number } }),
    );
}

async fn two_shops_fail_and_six_answer(world: &World, shops: &[Shop<'_>]) {
    shops[5].fault(json!({ "hang": true })).await;
    shops[3].fault(json!({ "staleCounters": false })).await;
    for shop in [BUSY, MANY_RETURNS, 6] {
        shops[shop].post("history", json!({ "count": 60 })).await;
    }
    world.set("pdd", "page_seconds", 30);
    let overview = world.call("pdd_overview", json!({ "limit": 50 })).await.unwrap();

    let failures: Vec<_> = (rows(&overview["failures"]).iter())
        .map(|failed| [&failed["profileId"], &failed["code"], &failed["actionRequired"]["type"]])
        .collect();
    assert_eq!(
        failures,
        [["shop-3", "AUTH_REQUIRED", "login"], ["shop-6", "TIMEOUT", "reopen_browser"]]
    );
    // The page's own deadline named it, not the operation's far longer one.
    assert!(text(&overview["failures"][1]["message"]).contains("did not finish loading"));
    assert_eq!(overview["coverage"]["missing"], json!(["shop-3", "shop-6"]));
    assert_eq!(rows(&overview["shops"]).len(), 6);
    let homes = world.get("/pdd/shops").await;
    for (answer, index) in rows(&overview["shops"]).iter().zip([0, 1, 3, 4, 6, 7]) {
        let counters = &homes["shops"][index]["counters"];
        let counters = json!({
            "pendingShipment": counters["待发货"], "shipmentsNearDeadline": counters["即将逾期发货"],
            "afterSales": counters["退款/售后"], "afterSalesNearDeadline": counters["售后过期预警"],
        });
        assert_has(answer, &json!({ "shop": { "shopId": shops[index].id }, "counters": counters }));
    }
    let mut truth = true_deadlines(shops).await;
    truth.retain(|it| it["profileId"] != "shop-3" && it["profileId"] != "shop-6");
    assert_are_the_soonest(rows(&overview["deadlines"]), &truth[..50], &truth);
}

/// Soonest first.
async fn true_deadlines(shops: &[Shop<'_>]) -> Vec<Value> {
    let mut all = Vec::new();
    for shop in shops {
        let own = shop.world.get(&format!("/pdd/shops/{}/deadlines", shop.id)).await;
        for mut deadline in rows(&own["deadlines"]).iter().cloned() {
            deadline["profileId"] = shop.profile.into();
            all.push(deadline);
        }
    }
    all.sort_by_key(|deadline| time(&deadline["dueAt"]));
    all
}

/// Deadlines that fall in the same minute may come in any order, so their times are compared.
#[track_caller]
fn assert_are_the_soonest(got: &[Value], soonest: &[Value], truth: &[Value]) {
    let (mut unused, mut times) = (truth.to_vec(), Vec::new());
    for entry in got {
        let is_it = |it: &Value| ["profileId", "kind", "orderNo"].iter().all(|f| it[f] == entry[f]);
        let record =
            unused.remove(unused.iter().position(is_it).unwrap_or_else(|| panic!("{entry}")));
        assert_eq!(entry["doNotShip"], record["doNotShip"], "{entry}");
        assert_is_near(&entry["dueAt"], &record["dueAt"]);
        times.push(record["dueAt"].clone());
    }
    assert_eq!(times, soonest.iter().map(|it| it["dueAt"].clone()).collect::<Vec<_>>());
}

/// A due time is a countdown plus the moment at which it was read.
#[track_caller]
fn assert_is_near(got: &Value, truth: &Value) {
    assert!(time(got).duration_since(time(truth)).as_secs().abs() < 60, "{got} for {truth}");
}

#[track_caller]
fn time(value: &Value) -> DateTime {
    text(value).parse().unwrap()
}
