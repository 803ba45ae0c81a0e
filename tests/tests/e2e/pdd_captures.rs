//! `inspect` gives the right values for the Pinduoduo captures.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};
use shopsteward_tests::{Outcome, World, capture, code};

use crate::pdd_shop::{assert_has, rows, text, yuan};

async fn inspect(kind: &str, file: &Path) -> Outcome {
    World::empty().run(&["inspect", kind, file.to_str().unwrap()]).await
}

async fn inspect_markup(kind: &str, html: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, html).unwrap();
    inspect(kind, file.path()).await
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn an_order_keeps_the_merchants_address_out() {
    let file = capture("pdd/order-detail-2023.excerpt.html");
    let read = inspect("pdd-order", &file).await.unwrap();
    let expected = json!({
        "shop": { "name": "示例旗舰店", "shopId": null },
        "item": {
            "orderNo": "220107-000000000000001",
            "received": 82,
            "parcels": [{ "carrier": "韵达快递", "trackingNo": "400000000000001" }],
            "receiver": { "name": "****", "phone": "****", "address": "**** **** **** ****" },
        },
        "coverage": { "complete": true },
    });
    assert_has(&read, &expected);
    let goods = json!({ "title": "示例商品", "unitPrice": 16.4, "quantity": 5 });
    assert_has(&read["item"]["items"][0], &goods);
    assert!(!read.to_string().contains("示例路1号"));
    assert_eq!(code(&inspect("pdd-after-sale", &file).await), "PAGE_CHANGED");
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn after_sales_read_the_same_as_text_and_as_markup() {
    let folder = capture("pdd");
    let returned = json!({
        "afterSaleId": "19000000000001", "type": "退货退款", "status": "买家已发货，待商家处理",
        "refund": 5.13, "received": 5.69, "returnTrackingNo": "460000000000001", "secondsLeft": 581_373,
    });
    let refunded = json!({
        "afterSaleId": "19000000000002", "type": "退款", "status": "买家申请退款，待卖家处理",
        "refund": 4.73, "received": 5.25, "returnTrackingNo": null, "secondsLeft": 97_882,
    });
    for (name, expected) in [("return", returned), ("refund", refunded)] {
        let file = folder.join(format!("after-sale-detail-2026-03.{name}.txt"));
        let read = inspect("pdd-after-sale", &file).await.unwrap();
        assert_has(&read, &json!({ "item": expected, "coverage": { "complete": true } }));
        assert!(!read.to_string().contains("]10000000000"), "the privacy number shows");

        // Each label and each value in a block of its own.
        let blocks = std::fs::read_to_string(&file).unwrap().replace('：', "：\n");
        let markup = format!("<div>{}</div>", blocks.replace('\n', "</div><div>"));
        assert_has(&inspect_markup("pdd-after-sale", &markup).await.unwrap()["item"], &expected);
    }
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn the_pager_is_on_page_one_of_two() {
    let file = capture("pdd/pager-2026-03.html");
    let expected = json!({
        "pagination": { "page": 1, "lastPage": 2, "hasPrevious": false, "hasMore": true },
        "coverage": { "missing": ["items"] },
    });
    assert_has(&inspect("pdd-after-sales", &file).await.unwrap(), &expected);
}

/// The capture holds only cell texts, so they are put into the barest tables of the reported shape.
#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn order_rows_line_up_with_one_header_too_many() {
    let file = capture("pdd/order-list-2026-07.cells.json");
    let cells: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
    let row = |texts: &Value| {
        let texts: Vec<_> = rows(texts).iter().map(text).collect();
        format!("<tr><td>{}</tr>", texts.join("<td>"))
    };
    let mut markup = format!("<table>{}</table>", row(&cells["header_table"]));
    for order in rows(&cells["order_tables"]) {
        let (heading, body) = (row(&order["row1"]), row(&order["row2"]));
        let after = order["after_table"].as_str().unwrap_or_default();
        write!(markup, "<table>{heading}{body}</table><div>{after}</div>").unwrap();
    }
    let read = inspect_markup("pdd-orders", &markup).await.unwrap();
    let got = rows(&read["items"]).iter().map(|item| {
        json!({
            "order_no": item["orderNo"], "status": item["status"], "quantity": item["quantity"],
            "received": yuan(&item["received"]), "carrier": item["parcels"][0]["carrier"],
            "tracking_no": item["parcels"][0]["trackingNo"],
        })
    });
    let expected = rows(&cells["order_tables"]).iter().map(|order| order["expect"].clone());
    assert_eq!(got.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    let goods = json!({ "title": "示例商品乙", "code": "1688-800000000002", "spec": "袋装一对（花形）,（均码）" });
    assert_has(&read["items"][1], &json!({ "goods": goods, "buyerMessage": "1000000" }));
    let event = text(&read["items"][1]["parcels"][0]["latestEvent"]);
    assert!(event.contains("【某某：***********】"), "{event}");
}
