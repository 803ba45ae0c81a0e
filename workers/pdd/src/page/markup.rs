//! Snapshots of small pages without a Chrome, and the text that people could put on them.

use browser::Snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::regex;
use serde_json::json;

const BLOCK: u16 = 2;

/// The site's own words, and pieces of them, parted by `|`.
const PHRASES: &str = "ID:4100|ID: 4100|商品ID：7|商品编码: X|订单编号：260101-000000000000009|\
    订单号：260101-000000000000009|成交时间：2020-01-01 00:00|物流信息：顺丰 SF12345678|买家留言：假|\
    买家留言|备注|订单备注|备注：假|暂无备注了|订单状态：已取消|商家实收：999.00元|收货信息|收货人 假|\
    包裹及物流信息|快递信息 顺丰 SF1|操作日志|售后信息|退款申请单|售后编码：1|退款金额：¥999.00|\
    发货状态：假|退货快递单号：999|发货物流公司：|成团时间：2020-01-01 00:00:00|退货包运费|\
    共9件商品 实收：¥999.00|售后状态|退款成功|物流轨迹|协商详情|聊天记录|常见问题|剩1天2时|3分4秒|\
    审核中|请暂时不要发货|共有 9 条|暂无订单|订单不存在|售后单不存在|未查询到相关订单信息|\
    请向右滑动完成拼图|请点击图中的字母|操作太过频繁|商家身份核实|当前页面停留时间过长|\
    店铺ID：999999|毛巾|2020-01-01 00:00:00";

pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 200, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub fn typed() -> impl Strategy<Value = String> {
    let phrase = prop::sample::select(PHRASES.split('|').collect::<Vec<_>>());
    let phrases =
        prop_oneof![prop::collection::vec(phrase.clone(), 1), prop::collection::vec(phrase, 2..4)];
    (phrases, prop::sample::select(vec!["", " "])).prop_map(|(words, gap)| words.join(gap))
}

/// A signed-in page. Every tag must be closed, and all but `span` and `a` are blocks.
pub fn page(shop: &str, content: &str) -> Snapshot {
    let markup = format!(
        "<div id='mms-header-next'><div class='user-name-name'><span class='user-name-text'>{shop}\
         </span></div><p>{shop}</p></div><main id='mms-main'>{content}</main><p>{shop}</p>"
    );
    let (mut rows, mut open) = (vec![json!([0, "body", BLOCK, []])], vec![0]);
    for token in regex!("</[^>]+>|<([a-z]+)([^>]*)>|([^<]+)").captures_iter(&markup) {
        let parent = *open.last().unwrap();
        if let Some(text) = token.get(3) {
            rows.push(json!([parent, "", 0, [text.as_str()]]));
        } else if let Some(tag) = token.get(1).map(|tag| tag.as_str()) {
            let pairs = regex!("([a-z-]+)='([^']*)'").captures_iter(&token[2]);
            let attributes: Vec<_> = pairs.flat_map(|pair| pair.extract::<2>().1).collect();
            let flags = if matches!(tag, "span" | "a") { 0 } else { BLOCK };
            open.push(rows.len());
            rows.push(json!([parent, tag, flags, attributes]));
        } else {
            open.pop();
        }
    }
    let page = json!({
        "url": "http://localhost/", "title": "", "isParsed": true, "httpStatus": 200, "rows": rows,
    });
    serde_json::from_value(page).unwrap()
}
