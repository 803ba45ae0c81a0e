//! Every reader on small pages: the site's other wordings, and people's text in each place for it.

use proptest::prelude::*;

use super::*;
use crate::page::markup::{page, seeded, typed};

const NUMBER: &str = "260708-000000000000001";

/// The shop's name, and then five texts that a page places as it likes.
type Texts<'a> = [&'a str; 6];
const PLAIN: Texts<'_> = ["甲店", "甲", "乙", "丙", "丁", "戊"];

fn read(kind: InspectKind, shop: &str, content: &str) -> Result<Value> {
    inspect(kind, &page(shop, content), &Settings::default())
}

fn blocks(lines: &str) -> String {
    format!("<p>{}</p>", lines.replace('|', "</p><p>"))
}

fn orders([_, title, spec, message, note, buyer]: Texts<'_>) -> String {
    format!(
        "<p>共查询到 1 个订单</p><table><tr><th>商品信息</th><th>订单状态</th><th>数量</th>\
         <th>商品总价</th><th>实收</th><th>买家</th><th>操作</th></tr>\
         <tr><td>订单编号：{NUMBER} 成交时间：2026-07-08 15:26</td></tr>\
         <tr><td><p>{title}</p><p>ID: 612000000000</p><p>商品编码: A 1</p><p>{spec}</p></td>\
         <td>待发货</td><td>2</td><td>3.00</td><td>2.50</td><td>{buyer}</td>\
         <td><p>查看详情</p><p>商家备注：{note}</p><p>买家留言：好{message}。</p></td></tr>\
         <tr><td><span>备注：</span><span>{note}</span></td></tr></table>"
    )
}

fn order([_, title, spec, message, note, _]: Texts<'_>) -> String {
    let top = blocks(&format!("提交订单|2026-07-08 15:26:00|订单信息 订单号：{NUMBER}"));
    let rest = blocks(&format!(
        "商家实收：2.50元|收货信息|收货人 **|手机号 **|联系地址 **|订单备注|{note}|买家留言|{message}|\
         包裹及物流信息|快递信息 韵达快递 4600001|服务信息|无"
    ));
    format!(
        "{top}<table><tr><th>商品信息</th><th>单价/数量</th></tr><tr><td><p>{title}</p>\
         <p>ID: 612000000000</p><p>规格编码: A</p><p>{spec}</p><p>查看商品快照</p></td>\
         <td>1.50 x 2</td></tr></table>{rest}"
    )
}

fn after_sales([_, title, spec, reason, talk, _]: Texts<'_>) -> String {
    let all = |class: &str, cells: &str| {
        let open = format!("<div class='after-sales-table_{class}_cell__a'>");
        format!("{open}{}</div>", cells.replace('|', &format!("</div>{open}")))
    };
    let header = all("header", "订单信息|金额|发货状态|售后类型|售后状态|售后协商|售后原因");
    let cells = format!(
        "<p class='order-info_main'>{title}</p><p class='order-info_sub'>{spec}</p>|\
         实收：¥5.00 退款：¥4.00|已发货|退款|待商家处理|{talk}|{reason}"
    );
    format!(
        "<p>共有 1 条</p>{header}<div class='after-sales-table_order_item__a'>\
         <p class='a_item_header__a'>{NUMBER} 申请时间：2026-07-09 10:00:00</p>{}</div>",
        all("item", &cells)
    )
}

/// `gap` stands between a label and its value.
fn after_sale([_, title, spec, description, note, chat]: Texts<'_>, gap: &str) -> String {
    blocks(&format!(
        "退款申请单|售后编码：{gap}19000000000001|售后类型：{gap}退货退款待商家处理|退款金额：{gap}¥4.00|\
         申请原因：{gap}其他|售后申请说明：{gap}{description}|发货物流公司：{gap}邮政|订单编号：{gap}{NUMBER}|\
         成团时间：{gap}2026-07-08 15:26:00|退货包运费：{gap}未赠送 去开通|{title}|{spec}|\
         共2件商品 实收：¥5.00(免运费)|收货信息|收货人 **|手机号 **|联系地址 **|\
         备注 添加备注|{note}|售后状态|买家已发货，待商家处理|超过1天0时0分5秒则申请达成|\
         协商详情|买家申请退款|聊天记录|{chat}|{description}"
    ))
}

/// The page reads as it does with plain texts, but for the `own` fields, which hold their texts.
fn check(
    kind: InspectKind,
    build: impl Fn(Texts<'_>) -> String,
    texts: Texts<'_>,
    own: &[(&str, &str)],
) {
    let mut expected = read(kind, PLAIN[0], &build(PLAIN)).unwrap();
    assert_eq!(expected["coverage"]["missing"], json!([]));
    for (pointer, text) in own.iter().chain(&[("/shop/name", texts[0])]) {
        *expected.pointer_mut(pointer).unwrap_or_else(|| panic!("no {pointer}")) = json!(text);
    }
    assert_eq!(read(kind, texts[0], &build(texts)).unwrap(), expected);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn peoples_text_stays_in_its_own_field_of_a_list(texts in prop::array::uniform6(typed())) {
        let texts @ [_, title, spec, third, fourth, buyer] = texts.each_ref().map(String::as_str);
        let message = format!("好{third}。");
        check(InspectKind::Orders, orders, texts, &[
            ("/items/0/goods/title", title), ("/items/0/goods/spec", spec),
            ("/items/0/buyerMessage", &message), ("/items/0/buyer", buyer),
        ]);
        check(InspectKind::AfterSales, after_sales, texts, &[
            ("/items/0/title", title), ("/items/0/spec", spec),
            ("/items/0/reason", third), ("/items/0/negotiation", fourth),
        ]);
    }

    #[test]
    fn peoples_text_stays_in_its_own_field_of_an_order(texts in prop::array::uniform6(typed())) {
        let texts @ [_, title, spec, message, note, _] = texts.each_ref().map(String::as_str);
        check(InspectKind::Order, order, texts, &[
            ("/item/items/0/title", title), ("/item/items/0/spec", spec),
            ("/item/buyerMessage", message), ("/item/note", note),
        ]);
    }

    #[test]
    fn peoples_text_stays_in_its_own_field_of_an_after_sale(
        texts in prop::array::uniform6(typed()),
        gap in prop::sample::select(vec!["", "|"]),
    ) {
        let texts @ [_, title, spec, description, ..] = texts.each_ref().map(String::as_str);
        check(InspectKind::AfterSale, |texts| after_sale(texts, gap), texts, &[
            ("/item/title", title), ("/item/spec", spec), ("/item/description", description),
        ]);
    }

    #[test]
    fn a_shops_name_fakes_no_barrier_and_no_absence(name in typed()) {
        let failure = read(InspectKind::Order, &name, &blocks(&name)).err();
        prop_assert!(failure.is_none_or(|it| it.code == domain::Code::new("PAGE_CHANGED")));
    }
}

#[test]
fn an_after_sale_is_read_in_its_other_wordings() {
    let headline = "<p>买家已发货，待商家处理</p>";
    let clock = "超过1天0时0分5秒则申请达成";
    for (old, new, field, value, missing) in [
        ("售后编码", "售后编号", "afterSaleId", json!("19000000000001"), json!([])),
        (headline, "<p>同意退款</p>", "status", json!("待商家处理"), json!([])),
        (headline, "<button>已收到货</button>", "status", json!("待商家处理"), json!([])),
        (headline, "", "status", json!("待商家处理"), json!([])),
        (clock, "商家剩1天2时未处理", "secondsLeft", json!(93_600), json!([])),
        (clock, "还剩半天", "secondsLeft", json!(null), json!(["secondsLeft"])),
        (clock, "\u{e6a1}天0时0分5秒", "secondsLeft", json!(null), json!(["secondsLeft"])),
        ("<p>退货包运费：未赠送 去开通</p>", "", "title", json!("甲"), json!([])),
        ("退货包运费：未赠送 去开通", "发货时间：今天", "spec", json!("乙"), json!([])),
    ] {
        let page = after_sale(PLAIN, "").replace(old, new);
        let got = read(InspectKind::AfterSale, "甲店", &page).unwrap();
        assert_eq!((&got["item"][field], &got["coverage"]["missing"]), (&value, &missing), "{new}");
    }
}

#[test]
fn a_note_is_read_under_either_heading_or_is_named_as_missing() {
    for (heading, note, missing) in
        [("备注", json!("丁"), json!([])), ("店家手记", json!(null), json!(["note"]))]
    {
        let got =
            read(InspectKind::Order, "甲店", &order(PLAIN).replace("订单备注", heading)).unwrap();
        assert_eq!((&got["item"]["note"], &got["coverage"]["missing"]), (&note, &missing));
    }
}

#[test]
fn a_hold_is_seen_wherever_the_site_writes_it() {
    let hold = "此订单需要平台人工审核，请暂时不要发货";
    for (old, new) in [
        ("15:26", format!("15:26 {hold}")),
        ("<td>待发货", format!("<td><p>{hold}</p>待发货")),
        ("</table>", format!("<tr><td>{hold}</td></tr></table>")),
    ] {
        let got = read(InspectKind::Orders, "甲店", &orders(PLAIN).replace(old, &new)).unwrap();
        let row = &got["items"][0];
        let got = json!([row["status"], row["badges"], row["doNotShip"]]);
        assert_eq!(got, json!(["待发货", ["审核中"], true]), "{new}");
    }
}

#[test]
fn a_goods_id_in_doubt_is_not_read() {
    let cell = "<p>甲</p><p>ID: 612000000000</p><p>商品编码: A 1</p><p>乙</p>";
    for (new, id) in [
        ("卡 ID:4100 扣 ID: 612 商品编码: A 红", json!("612")),
        ("<span>卡 ID:4100</span><span>ID: 612</span>", json!("612")),
        ("卡 ID:4100 扣 ID: 612 红", json!(null)),
        ("<p>卡 ID:4100 扣</p><p>红</p>", json!(null)),
    ] {
        let got = read(InspectKind::Orders, "甲店", &orders(PLAIN).replace(cell, new)).unwrap();
        assert_eq!(got["items"][0]["goods"]["goodsId"], id, "{new}");
        assert_eq!(got["coverage"]["complete"], !id.is_null());
    }
}

#[test]
fn only_the_pages_own_word_makes_a_record_absent() {
    for (kind, content, code) in [
        (InspectKind::Order, "未查询到相关订单信息", "NOT_FOUND"),
        (InspectKind::Order, "订单号：260708-000000000000001|订单不存在", "NOT_FOUND"),
        (InspectKind::AfterSale, "售后单不存在", "NOT_FOUND"),
        (InspectKind::AfterSale, "售后详情", "PAGE_CHANGED"),
        (InspectKind::AfterSale, "售后单不存在|操作太过频繁", "PDD_RISK_CONTROL"),
    ] {
        assert_eq!(read(kind, "甲店", &blocks(content)).unwrap_err().code, domain::Code::new(code));
    }
}
