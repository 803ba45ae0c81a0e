//! Summaries and searches, against what the test works out from the sandbox's raw records.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use jiff::civil::DateTime;
use jiff::{Timestamp, ToSpan, tz};
use serde_json::{Value, json};
use shopsteward_tests::{World, code};

use crate::pdd_shop::{
    Shop, assert_has, assert_nothing_forbidden_was_clicked, order_numbers, patient_world, rows,
    text,
};

const NO_SALE: [&str; 4] = ["待付款", "已取消", "已取消，退款成功", "未成交，退款成功"];

/// Gives the first shop 2,000 more orders in the month, and checks every shop's figures.
pub async fn the_summary_is_the_sandboxes_own(world: &World) {
    let busy = Shop::of(world, 0).await;
    busy.post("sales", json!({ "count": 2000, "days": 28 })).await;
    busy.fault(json!({ "lingerMs": 30 })).await;
    let (start, end) = (day(-30), day(0));
    let summary = world.call("pdd_summary", json!({ "startDate": start, "endDate": end })).await;
    let summary = summary.unwrap();

    assert_has(&summary, &json!({ "failures": [], "complete": true, "startDate": start }));
    assert_eq!(rows(&summary["shops"]).len(), world.shops.len());
    for (index, got) in rows(&summary["shops"]).iter().enumerate() {
        let shop = Shop::of(world, index).await;
        let orders = within(shop.true_orders().await, "placedAt", &start, &end);
        assert!(index > 0 || orders.len() > 2000);
        assert_eq!(got["profileId"], shop.profile);
        assert_figures(
            got,
            &orders,
            &within(shop.true_after_sales().await, "appliedAt", &start, &end),
        );
    }
    let total: u64 = rows(&summary["shops"]).iter().map(|shop| fen(&shop["paidAmount"])).sum();
    assert_eq!(fen(&summary["total"]["paidAmount"]), total);
}

#[tokio::test]
async fn questions_about_many_orders_take_one_call() {
    let world = patient_world(2).await;
    let (first, second) = (Shop::of(&world, 0).await, Shop::of(&world, 1).await);
    for shop in [&first, &second] {
        shop.fault(json!({ "lingerMs": 30, "renderDelayMs": 10, "popups": false })).await;
    }
    let name = world.get("/pdd/shops").await["shops"][1]["name"].clone();
    orders_are_found_by_what_their_rows_say(&world, &second, &name).await;

    first.post("sales", json!({ "count": 400, "days": 5 })).await;
    second.fault(json!({ "spiderFont": true })).await;
    let arrive = async {
        for count in [3, 50, 1, 20].into_iter().cycle() {
            tokio::time::sleep(Duration::from_millis(900)).await;
            first.post("orders", json!({ "count": count })).await;
        }
    };
    let summary = tokio::select! {
        summary = world.call("pdd_summary", json!({ "startDate": "近7天" })) => summary.unwrap(),
        () = arrive => unreachable!(),
    };
    let (start, end) = (text(&summary["startDate"]), text(&summary["endDate"]));
    let (got, unreadable) = (&summary["shops"][0], &summary["shops"][1]);
    // The orders as they stood when its reading began, whenever that was.
    let orders = within(first.true_orders().await, "placedAt", start, end);
    let counted = ["paidOrders", "unpaidOrCancelled"].map(|name| got[name].as_u64().unwrap());
    let arrived_later = orders.len() - usize::try_from(counted[0] + counted[1]).unwrap();
    assert!(orders[..arrived_later].iter().all(|order| order["status"] == "待发货"));
    let cases = within(first.true_after_sales().await, "appliedAt", start, end);
    assert_figures(got, &orders[arrived_later..], &cases);

    assert_has(unreadable, &json!({ "complete": false, "paidAmount": null, "topGoods": null }));
    assert!(rows(&unreadable["missing"]).contains(&json!("paidAmount")), "{unreadable}");
    assert_has(&summary, &json!({ "complete": false, "total": null }));

    second.fault(json!({ "signedOut": true })).await;
    let ask = json!({ "startDate": "昨天", "profileIds": [name, second.profile] });
    let summary = world.call("pdd_summary", ask).await.unwrap();
    assert_has(
        &summary,
        &json!({ "complete": false, "shops": [], "endDate": summary["startDate"] }),
    );
    assert_eq!(rows(&summary["failures"]).len(), 1);
    assert_eq!(summary["failures"][0]["code"], "AUTH_REQUIRED");

    for (tool, arguments, refusal) in [
        ("pdd_summary", json!({ "startDate": "7/8" }), "VALIDATION_FAILED"),
        ("pdd_summary", json!({ "startDate": day(-2) }), "VALIDATION_FAILED"),
        ("pdd_summary", json!({ "startDate": "今天", "endDate": "上周" }), "VALIDATION_FAILED"),
        ("pdd_summary", json!({ "startDate": "上周", "profileIds": ["别家"] }), "UNKNOWN_PROFILE"),
        ("pdd_orders_find", json!({}), "VALIDATION_FAILED"),
        ("pdd_orders_find", json!({ "text": " ", "hasNote": true }), "VALIDATION_FAILED"),
        (
            "pdd_orders_find",
            json!({ "stuckHours": 1, "status": "after_sale" }),
            "VALIDATION_FAILED",
        ),
    ] {
        assert_eq!(code(&world.call(tool, arguments.clone()).await), refusal, "{arguments}");
    }
    assert_nothing_forbidden_was_clicked(&world).await;
}

async fn orders_are_found_by_what_their_rows_say(world: &World, shop: &Shop<'_>, name: &Value) {
    let orders = shop.true_orders().await;
    let find = async |mut arguments: Value, is_wanted: &dyn Fn(&Value) -> bool| {
        arguments["profileIds"] = json!([name]);
        let search = world.call("pdd_orders_find", arguments).await.unwrap();
        assert_has(&search, &json!({ "found": true, "complete": true, "profileId": shop.profile }));
        let mut got = order_numbers(rows(&search["items"]));
        let mut expected = order_numbers(orders.iter().filter(|order| is_wanted(order)));
        got.sort_unstable();
        expected.sort_unstable();
        assert_eq!(got, expected);
        search
    };

    let parcel = orders.iter().find(|order| rows(&order["parcels"]).len() == 2).unwrap();
    let pasted = format!("快递单号：{}", text(&parcel["parcels"][1]["trackingNo"]).to_lowercase());
    let search = world.call("pdd_orders_find", json!({ "trackingNo": pasted })).await.unwrap();
    assert_eq!(order_numbers(rows(&search["items"])), [text(&parcel["orderNo"])]);
    assert_has(&search, &json!({ "complete": true, "rowsRead": 1, "searched": world.shops }));

    let pasted = format!("订单编号：{} 复制", text(&orders[2]["orderNo"]));
    let ask = json!({ "orderNo": pasted, "fields": ["orderNo"], "profileIds": [name] });
    let search = world.call("pdd_orders_find", ask).await.unwrap();
    assert_has(
        &search["item"],
        &json!({ "paid": false, "stage": "pending_payment", "goods": null }),
    );
    assert_eq!(search["searched"], json!([shop.profile]));

    let is_waiting = |order: &Value| order["status"] == "待发货";
    let has_note = |order: &Value| order["remark"].is_string() || order["buyerMessage"].is_string();
    let ask = json!({ "hasNote": true, "status": "pending_shipment" });
    let search = find(ask, &|order| is_waiting(order) && has_note(order)).await;
    assert!(rows(&search["items"]).iter().any(|item| item["note"] == "老客户，随单送小样"));
    assert_eq!(search["items"][0]["sourceText"], Value::Null);

    let noted = orders.iter().find(|order| is_waiting(order) && order["remark"].is_string());
    let title = &noted.unwrap()["title"];
    let words = format!("小样 {}", text(title).split(' ').next_back().unwrap());
    let fits = |it: &Value| is_waiting(it) && it["remark"].is_string() && it["title"] == *title;
    find(json!({ "text": words, "status": "pending_shipment" }), &fits).await;

    let shipped = || orders.iter().filter(|order| order["status"] == "已发货，待收货");
    let moved = |order: &Value| text(&order["parcels"][0]["eventAt"]).parse::<DateTime>().unwrap();
    let limit = shipped().map(moved).nth(5).unwrap();
    let hours = in_china().duration_since(limit).as_hours();
    let is_stuck = |order: &Value| shipped().any(|it| it == order) && moved(order) <= limit;
    let search = find(json!({ "stuckHours": hours }), &is_stuck).await;
    assert_eq!(search["items"][0]["orderNo"], shipped().next_back().unwrap()["orderNo"]);
}

fn assert_figures(got: &Value, orders: &[Value], cases: &[Value]) {
    let paid: Vec<_> = orders.iter().filter(|it| !NO_SALE.contains(&text(&it["status"]))).collect();
    let refunded = paid.iter().filter(|it| text(&it["status"]).ends_with("退款成功")).count();
    let refunds: Vec<_> = cases.iter().filter(|case| case["status"] == "退款成功").collect();
    let counts = json!({
        "complete": true, "paidOrders": paid.len(), "unpaidOrCancelled": orders.len() - paid.len(),
        "refundedOrders": refunded, "afterSales": cases.len(), "refunds": refunds.len(),
    });
    assert_has(got, &counts);
    let sum =
        |records: &[&Value], field: &str| records.iter().map(|it| fen(&it[field])).sum::<u64>();
    assert_eq!(fen(&got["paidAmount"]), sum(&paid, "received"));
    assert_eq!(fen(&got["refundAmount"]), sum(&refunds, "refund"));
    let rate = (refunded * 20_000 / paid.len()).div_ceil(2);
    assert_eq!(got["refundRate"].as_f64(), format!("{rate}e-4").parse().ok());

    let goods = top(paid.iter().copied(), "goodsId", |sold| sum(sold, "received"));
    assert_eq!(rows(&got["topGoods"]).len(), goods.len());
    for (got, (id, sold)) in rows(&got["topGoods"]).iter().zip(goods) {
        let quantity: u64 = sold.iter().map(|order| order["quantity"].as_u64().unwrap()).sum();
        assert_has(got, &json!({ "goodsId": id, "orders": sold.len(), "quantity": quantity }));
        assert_eq!(fen(&got["amount"]), sum(&sold, "received"));
        assert_starts(text(&sold[0]["title"]), &got["title"]);
    }
    let reasons = top(cases.iter(), "reason", |cases| cases.len() as u64);
    assert_eq!(rows(&got["topReasons"]).len(), reasons.len());
    for (got, (reason, cases)) in rows(&got["topReasons"]).iter().zip(reasons) {
        assert_eq!(got["count"], cases.len());
        assert_starts(reason, &got["reason"]);
    }
}

/// The five heaviest groups of records that share a field.
fn top<'a>(
    records: impl Iterator<Item = &'a Value>,
    field: &str,
    weight: impl Fn(&[&Value]) -> u64,
) -> Vec<(&'a str, Vec<&'a Value>)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for record in records {
        groups.entry(text(&record[field])).or_default().push(record);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, group)| Reverse(weight(group)));
    groups.truncate(5);
    groups
}

#[track_caller]
fn assert_starts(whole: &str, shown: &Value) {
    let start = text(shown).strip_suffix('…').filter(|start| start.chars().count() >= 10);
    assert!(shown == whole || start.is_some_and(|start| whole.starts_with(start)), "{shown}");
}

fn within(mut records: Vec<Value>, field: &str, start: &str, end: &str) -> Vec<Value> {
    records.retain(|record| (start..=end).contains(&&text(&record[field])[..10]));
    records
}

/// Of the sandbox's text or a reply's number, by its digits.
fn fen(amount: &Value) -> u64 {
    let digits = amount.as_str().map_or_else(|| amount.to_string(), str::to_owned);
    let (yuan, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    assert!(fraction.len() <= 2, "{amount}");
    format!("{yuan}{fraction:0<2}").parse().unwrap_or_else(|_| panic!("not an amount: {amount}"))
}

fn in_china() -> DateTime {
    tz::offset(8).to_datetime(Timestamp::now())
}

fn day(from_today: i32) -> String {
    (in_china().date() + from_today.days()).to_string()
}
