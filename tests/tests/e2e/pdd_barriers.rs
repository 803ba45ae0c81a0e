//! Challenges and dialogs in every shape, the rest after a rate limit, and the pace.

use browser::Offline;
use config::Settings;
use pdd::InspectKind;
use serde_json::json;
use shopsteward_tests::code;

use crate::pdd_shop::{
    Shop, assert_has, assert_nothing_forbidden_was_clicked, order_numbers, patient_world, rows,
    text,
};

const LIST: &str = "<main id=mms-main><table><tr><th>商品信息<th>订单状态<th>数量<th>实收
    <tr><td>订单编号：260708-000000000000001<tr><td>茶 ID: 7<td>待发货<td>1<td>1.00</table>INSIDE</main>";
const PICTURE: &str = "<div style='width:200px;height:99px;background:url(data:,)'></div>";
const SLIDER: &str = "<canvas></canvas><p>请向右<b>滑动</b>完成拼图</p>";

fn masked(content: &str) -> String {
    format!("<div style='position:fixed;inset:0'>{content}</div>")
}

fn shadow(mode: &str, content: &str) -> String {
    format!("<div><template shadowrootmode={mode}>{content}</template></div>")
}

/// Each page with a word of its refusal, or with none if it is read.
fn pages() -> Vec<(String, Option<&'static str>)> {
    let (puzzle, unknown) = (Some("puzzle"), Some("not a known notice"));
    let spent = |style: &str| {
        format!("<div style='{style}'><div class=captcha-wrapper>{SLIDER}</div></div>")
    };
    let frame = |content: &str| format!("<iframe srcdoc=\"{content}\"></iframe>");
    let box_beside = "<div style='position:fixed;top:99px;left:99px'>沿用模板？</div>";
    let over = [
        (masked(&format!("<button>×</button>请点击最大的数字{PICTURE}")), puzzle),
        (masked("<canvas></canvas>把小船送回家"), puzzle),
        (masked("正在进行安全验证"), puzzle),
        (masked(&frame("")), puzzle),
        (shadow("open", &masked(SLIDER)), puzzle),
        (shadow("closed", &masked(SLIDER)), unknown),
        (masked("商家身份核实<button>去核实</button>"), Some("商家身份核实")),
        (masked("当前页面停留时间过长<button>刷新</button>"), Some("too long")),
        (masked("操作太过频繁<button>我知道了</button>"), Some("risk control")),
        (masked(&format!("<button>×</button>{PICTURE}")), unknown),
        (masked("活动通知<input><button>知道了</button>"), unknown),
        (masked(&format!("温馨提示<button>×</button>按顺序点选文字{PICTURE}")), puzzle),
        (masked("温馨提示<button>×</button>请点击最大的数字"), unknown),
        (format!("{}{}", masked(""), box_beside.replace('？', "？<input>")), unknown),
        (format!("{}{box_beside}", masked("")), None),
        (masked("公告：请勿泄露验证码，请点击规则中心<img><button>我知道了</button>"), None),
        (masked(&format!("{PICTURE}请点击领取<span>暂不参与</span>")), None),
        (box_beside.to_owned(), None),
        (masked("加载中…"), None),
        (masked(&format!("{PICTURE}请点击下方按钮<span>暂不参与</span>")), None),
        (masked("260708-000000000000001 买家：请完成安全验证"), None),
        ("<div style='position:fixed;inset:0;pointer-events:none'>水印</div>".to_owned(), None),
        (spent("opacity:0"), None),
        (spent("position:absolute;left:-9999px"), None),
        (spent("height:0;overflow:hidden"), None),
        (spent("transform:scale(0)"), None),
        (format!("<div style='opacity:0'>{}</div>", frame(SLIDER)), None),
    ];
    let inside = [(frame(SLIDER), puzzle), (frame("买家：请完成安全验证"), None)];
    let over = over.map(|(layer, word)| (LIST.replace("INSIDE", "") + &layer, word));
    over.into_iter()
        .chain([(masked("系统繁忙<button>重试</button>"), unknown)])
        .chain(inside.map(|(part, word)| (LIST.replace("INSIDE", &part), word)))
        .collect()
}

#[tokio::test]
async fn a_challenge_is_known_by_its_shape_and_only_while_it_is_seen() {
    let settings = Settings::default();
    let chrome = Offline::start(&settings.browser).await.unwrap();
    for (html, word) in pages() {
        let page = chrome.read(format!("<!doctype html>{html}")).await.unwrap();
        match (pdd::inspect(InspectKind::Orders, &page, &settings), word) {
            (Ok(read), None) => assert_eq!(rows(&read["items"]).len(), 1),
            (Err(refusal), Some(word)) if refusal.message.contains(word) => {}
            (outcome, _) => panic!("{html}\nexpected {word:?}, got {outcome:?}"),
        }
    }
    chrome.close().await;
}

#[tokio::test]
async fn only_notices_are_closed_and_a_warned_shop_rests() {
    let world = patient_world(1).await;
    let shop = Shop::of(&world, 0).await;
    let case = shop.true_after_sales().await.into_iter().find(|it| !it["deadline"].is_null());
    let case = case.unwrap();
    let key = json!({ "afterSaleId": case["id"], "orderNo": case["orderNo"] });

    for (challenge, word) in [
        ("picture", "puzzle"),
        ("frame", "puzzle"),
        ("foreign_frame", "puzzle"),
        ("shadow_root", "puzzle"),
        ("identity_check", "商家身份核实"),
        ("unknown_dialog", "not a known notice"),
    ] {
        shop.fault(json!({ "challenge": challenge })).await;
        let absent = json!({ "orderNo": "260101-000000000000000" });
        let refusal = shop.call("pdd_orders_get", absent).await.expect_err(challenge);
        assert_eq!(refusal["code"], "USER_VERIFICATION_REQUIRED", "{challenge}: {refusal}");
        assert!(text(&refusal["message"]).contains(word), "{challenge}: {refusal}");
    }

    // The page behind a question is read, but the question is not closed to make way for a click.
    shop.call("pdd_after_sales_get", key.clone()).await.unwrap();
    let refusal = shop.call("pdd_orders_list", json!({ "orderNo": case["orderNo"] })).await;
    assert_eq!(code(&refusal), "USER_VERIFICATION_REQUIRED");

    shop.fault(json!({ "challenge": "expired", "terseDetail": true })).await;
    let read = shop.call("pdd_after_sales_get", key).await.unwrap();
    let item = json!({ "afterSaleId": case["id"], "status": case["status"] });
    assert_has(&read, &json!({ "item": item, "coverage": { "complete": true } }));
    assert!(read["item"]["secondsLeft"].is_u64(), "{read}");

    shop.fault(json!({ "challenge": "none", "adverts": 3 })).await;
    let order = shop.true_orders().await.into_iter().find(|it| rows(&it["badges"]).len() == 2);
    let number = &order.unwrap()["orderNo"];
    let page = shop.call("pdd_orders_list", json!({ "orderNo": number })).await.unwrap();
    assert_eq!(order_numbers(rows(&page["items"])), [text(number)]);
    assert_eq!(page["items"][0]["doNotShip"], true);

    a_warned_shop_rests_across_a_restart(&shop).await;
    assert_nothing_forbidden_was_clicked(&world).await;
}

async fn a_warned_shop_rests_across_a_restart(shop: &Shop<'_>) {
    shop.world.set("pdd", "actions_per_minute", 30);
    shop.fault(json!({ "challenge": "rate_limit" })).await;
    let refusal = shop.call("pdd_orders_list", json!({})).await.unwrap_err();
    assert!(text(&refusal["message"]).contains("another 300 s"), "{refusal}");

    shop.fault(json!({ "challenge": "none" })).await;
    shop.world.run(&["stop"]).await.unwrap();
    let resting = shop.call("pdd_orders_list", json!({})).await;
    assert_eq!(code(&resting), "PDD_RISK_CONTROL");
    assert!(text(&resting.unwrap_err()["message"]).contains("is paused for another"));

    shop.world.set("pdd", "actions_per_minute", 0);
    assert_eq!(
        shop.call("pdd_session_status", json!({})).await.unwrap()["status"],
        "authenticated"
    );
}
