//! Orders and after-sales read as the sandbox knows them, with all of its traps on.

use serde_json::{Value, json};
use shopsteward_tests::code;

use crate::pdd_shop::{
    Shop, assert_has, assert_nothing_forbidden_was_clicked, order_numbers, patient_world, rows,
    text, yuan,
};

#[tokio::test]
async fn orders_are_read_as_the_shop_has_them() {
    let world = patient_world(1).await;
    let shop = Shop::of(&world, 0).await;
    let truth = shop.true_orders().await;

    every_order_field_matches(&shop, &truth).await;
    filters_give_exactly_their_orders(&shop, &truth).await;
    an_order_opens(&shop, &truth).await;
    slow_and_stale_lists_give_the_same(&shop, &truth).await;
    odd_values_are_named(&shop, &truth).await;
    assert_nothing_forbidden_was_clicked(&world).await;
}

async fn every_order_field_matches(shop: &Shop<'_>, truth: &[Value]) {
    let items = shop.list("pdd.orders.list", json!({ "limit": 27 })).await;
    assert_eq!(order_numbers(&items), order_numbers(truth));
    let phone = regex::Regex::new(r"\b1[0-9]{10}\b").unwrap();
    let legs = |order: &Value| -> Vec<_> {
        let legs = rows(&order["parcels"]).iter();
        legs.map(|leg| (leg["carrier"].clone(), leg["trackingNo"].clone())).collect()
    };
    for (item, order) in items.iter().zip(truth) {
        let expected = json!({
            "placedAt": text(&order["placedAt"])[..16], "status": order["status"],
            "quantity": order["quantity"], "buyer": order["buyer"], "buyerMessage": order["buyerMessage"],
            "goods": { "title": order["title"], "goodsId": order["goodsId"], "spec": order["spec"] },
        });
        assert_has(item, &expected);
        assert_eq!(yuan(&item["received"]), order["received"]);
        assert_eq!(yuan(&item["goodsTotal"]), order["total"]);
        assert_eq!(item["secondsLeft"].is_null(), order["shipBy"].is_null(), "{item}");
        assert_ne!(item["stage"], "unknown", "{item}");
        assert_eq!(legs(item), legs(order));
        assert!(!phone.is_match(&item["parcels"].to_string()), "{item}");
    }
}

async fn filters_give_exactly_their_orders(shop: &Shop<'_>, truth: &[Value]) {
    let day = |index: usize| &text(&truth[index]["placedAt"])[..10];
    // Today, whose tomorrow cannot be picked; two days with orders at their edges; several months.
    for (first, last) in [(day(0), day(0)), (day(9), day(8)), (day(58), day(20))] {
        let start = format!("{}日", first.replacen('-', "年", 1).replace('-', "月"));
        let asked = json!({ "startDate": start, "endDate": last.replace('-', "/"), "limit": 50 });
        let within = |order: &&Value| (first..=last).contains(&&text(&order["placedAt"])[..10]);
        let items = shop.list("pdd_orders_list", asked).await;
        assert_eq!(order_numbers(&items), order_numbers(truth.iter().filter(within)));
    }
    for (status, word) in [("pending_shipment", "待发货"), ("pending_receipt", "待收货")] {
        let items = shop.list("pdd_orders_list", json!({ "status": status })).await;
        let with_status = truth.iter().filter(|order| text(&order["status"]).contains(word));
        assert_eq!(order_numbers(&items), order_numbers(with_status));
    }
    let number = &truth[44]["orderNo"];
    let page = shop.call("pdd_orders_list", json!({ "orderNo": number })).await.unwrap();
    assert_eq!(order_numbers(rows(&page["items"])), [text(number)]);
    assert_has(
        &page,
        &json!({ "source": "browser", "filters": { "orderNo": number, "tab": "全部订单" } }),
    );
}

async fn an_order_opens(shop: &Shop<'_>, truth: &[Value]) {
    let order = truth.iter().max_by_key(|order| rows(&order["parcels"]).len()).unwrap();
    let read = shop.call("pdd_orders_get", json!({ "orderNo": order["orderNo"] })).await.unwrap();
    let item =
        json!({ "orderNo": order["orderNo"], "receiver": { "address": "**** **** **** ****" } });
    assert_has(
        &read,
        &json!({ "item": item, "containsSensitiveData": true, "coverage": { "complete": true } }),
    );
    assert_eq!(yuan(&read["item"]["received"]), order["received"]);
    assert_eq!(read["item"]["parcels"][0]["trackingNo"], order["parcels"][0]["trackingNo"]);
    let absent = shop.call("pdd_orders_get", json!({ "orderNo": "260101-000000000000000" })).await;
    assert_eq!(code(&absent), "NOT_FOUND");
}

async fn slow_and_stale_lists_give_the_same(shop: &Shop<'_>, truth: &[Value]) {
    shop.fault(json!({ "leftoverFilter": true, "lingerMs": 2000, "startupResetMs": 1500 })).await;
    let items = shop.list("pdd_orders_list", json!({ "limit": 50 })).await;
    assert_eq!(order_numbers(&items), order_numbers(truth));
    shop.fault(json!({ "leftoverFilter": false })).await;
    let items = shop.list("pdd_orders_list", json!({ "status": "pending_payment" })).await;
    let unpaid = truth.iter().filter(|order| order["status"] == "待付款");
    assert_eq!(order_numbers(&items), order_numbers(unpaid));
}

async fn odd_values_are_named(shop: &Shop<'_>, truth: &[Value]) {
    shop.fault(json!({ "spiderFont": true, "longText": true })).await;
    let page = shop.call("pdd_orders_list", json!({ "limit": 1 })).await.unwrap();
    let missing = json!(["items.goodsTotal", "items.received"]);
    assert_has(&page, &json!({ "truncated": true, "coverage": { "missing": missing } }));
    let expected = json!({
        "orderNo": truth[0]["orderNo"], "received": null,
        "unreadableFields": ["goodsTotal", "received"], "truncatedFields": ["buyerMessage"],
    });
    assert_has(&page["items"][0], &expected);
    assert!((16_380..=16_384).contains(&text(&page["items"][0]["buyerMessage"]).len()));
}

#[tokio::test]
async fn after_sales_are_read_as_the_shop_has_them() {
    let world = patient_world(1).await;
    let shop = Shop::of(&world, 0).await;
    let truth = shop.true_after_sales().await;

    shop.fault(json!({ "afterSalesRedirect": true, "leftoverFilter": true })).await;
    let items = shop.list("pdd.after_sales.list", json!({ "limit": 6 })).await;
    assert_eq!(order_numbers(&items), order_numbers(&truth));
    for (item, case) in items.iter().zip(&truth) {
        for field in ["appliedAt", "type", "status", "reason"] {
            assert_eq!(item[field], case[field]);
        }
        assert_eq!(yuan(&item["refund"]), case["refund"]);
        assert_eq!(item["secondsLeft"].is_null(), case["deadline"].is_null());
    }
    shop.fault(json!({ "afterSalesRedirect": false, "leftoverFilter": false })).await;
    let since = &text(&truth[1]["appliedAt"])[..10];
    let asked = json!({ "status": "pending_merchant", "startDate": since });
    let waiting =
        |case: &&Value| case["status"] == "待商家处理" && text(&case["appliedAt"]) >= since;
    let items = shop.list("pdd_after_sales_list", asked).await;
    assert_eq!(order_numbers(&items), order_numbers(truth.iter().filter(waiting)));

    each_key_opens_its_after_sale(&shop, &truth).await;
    a_plainer_back_office_is_still_read(&shop, &truth).await;
    a_mistaken_site_pack_cannot_refund(&shop, &truth).await;
    assert_nothing_forbidden_was_clicked(&world).await;
}

/// The pack hides from us a ticket page, a queue, the search by id and the advanced filters.
async fn a_plainer_back_office_is_still_read(shop: &Shop<'_>, truth: &[Value]) {
    let packs = shop.world.home().join("packs");
    let pack = "tickets.views.route = '/no-such-page'
        after_sales.takes_ids = '无此'
        after_sales.views.statuses.pending_pickup.label = '无此'
        to_do.queue_words.pending_pickup = '无此'
        list.form.unfold = { within = 'body', target = 'p', caption = '24小时内平台同意退款' }";
    std::fs::create_dir_all(&packs).unwrap();
    std::fs::write(packs.join("pdd.toml"), pack).unwrap();
    let id = &truth[truth.len() / 2]["id"];
    let read = shop.call("pdd_after_sales_get", json!({ "afterSaleId": id })).await.unwrap();
    assert_eq!(&read["item"]["afterSaleId"], id);

    shop.post("deadlines", json!({ "kind": "ticket", "minutes": 60 })).await;
    for (counts_none, missing) in [(false, json!(["shop-1.tickets"])), (true, json!([]))] {
        shop.fault(json!({ "staleCounters": counts_none })).await;
        let overview = shop.world.call("pdd_overview", json!({})).await.unwrap();
        assert_eq!(overview["coverage"]["missing"], missing, "{}", overview["failures"]);
    }
}

async fn a_mistaken_site_pack_cannot_refund(shop: &Shop<'_>, truth: &[Value]) {
    let packs = shop.world.home().join("packs");
    let pack =
        "after_sales.open = { within = 'body', target = 'a', caption = '同意退款|添加备注' }";
    std::fs::create_dir_all(&packs).unwrap();
    std::fs::write(packs.join("pdd.toml"), pack).unwrap();
    let opened = shop.call("pdd_after_sales_get", json!({ "orderNo": truth[0]["orderNo"] })).await;
    assert_eq!(code(&opened), "FORBIDDEN_ACTION");
}

async fn each_key_opens_its_after_sale(shop: &Shop<'_>, truth: &[Value]) {
    let get = async |key| shop.call("pdd_after_sales_get", key).await;
    let check = |read: &Value, case: &Value| {
        let item = json!({
            "afterSaleId": case["id"], "orderNo": case["orderNo"], "type": case["type"],
            "status": case["headline"], "description": case["description"],
            "returnTrackingNo": case["returnTrackingNo"],
        });
        assert_has(read, &json!({ "item": item, "coverage": { "complete": true } }));
        assert_eq!(yuan(&read["item"]["refund"]), case["refund"]);
        assert_eq!(read["item"]["secondsLeft"].is_null(), case["deadline"].is_null());
    };
    for case in &truth[..8] {
        check(
            &get(json!({ "afterSaleId": case["id"], "orderNo": case["orderNo"] })).await.unwrap(),
            case,
        );
    }
    let pair = truth.windows(2).find(|pair| pair[0]["orderNo"] == pair[1]["orderNo"]).unwrap();
    assert_eq!([&pair[0]["status"], &pair[1]["status"]], ["售后关闭", "待商家处理"]);
    let open = get(json!({ "orderNo": pair[0]["orderNo"] })).await.unwrap();
    check(&open, &pair[1]);
    assert_eq!(open["item"]["countForOrder"], 2);
    // The second has a complaint warning, with a 查看详情 of its own.
    for (case, opens) in [(1, "new_tab"), (13, "same_tab"), (12, "overlay")] {
        shop.fault(json!({ "detailOpens": opens })).await;
        check(&get(json!({ "afterSaleId": truth[case]["id"] })).await.unwrap(), &truth[case]);
    }
    shop.fault(json!({ "detailOpens": "new_tab" })).await;
    assert_eq!(code(&get(json!({ "afterSaleId": "23999000000001" })).await), "NOT_FOUND");

    let crossed = json!({ "afterSaleId": truth[0]["id"], "orderNo": truth[1]["orderNo"] });
    assert_eq!(code(&get(crossed).await), "NOT_FOUND");
    assert_eq!(code(&get(json!({ "orderNo": "260101-000000000000000" })).await), "NOT_FOUND");
}
