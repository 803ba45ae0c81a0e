//! With no model set up, the calling agent points. And no outline of an account's page is personal.

use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, World};

use super::provider::{Act, Provider};
use crate::ozon_reading::support::assert_holds;
use crate::report::{PERSONAL, assert_lacks, framed, one_page_site};

/// All `div` and `span`, with labels that the pack does not know and the owner's data among the sums.
fn cart(lines: &[(&str, u32)], sums: &[(&str, &str)]) -> String {
    let line = |(sku, quantity): &(&str, u32)| {
        format!(
            r#"<div><input type="checkbox" checked><a href="/product/{sku}/"><img src="/{sku}.png"></a>
            <div><a href="/product/{sku}/">Чай номер {sku}</a></div><div><span>410 ₽</span></div>
            <div><div>{quantity}</div><div>99</div></div></div>"#
        )
    };
    let sum =
        |(label, sum): &(&str, &str)| format!("<div><div>{label}</div><div>{sum}</div></div>");
    let lines: String = lines.iter().map(line).collect();
    let sums: String = sums.iter().map(sum).collect();
    framed(&format!(
        "<h1>Корзина</h1><div>{lines}</div><div><div>Заказ 48151623-0042 заберёт Прохор Тихомиров</div>
        <div>Кинешма, Вичугская, 134, кв. 219</div><div>Мир ** 4417, +7 912 345-67-89</div>{sums}
        <div>звягинцева аглая, 19 марта 1987</div><div>aglaya.z@example.org</div></div>"
    ))
}

/// The ref of the outline's first line with this quoted text.
pub fn reference(reply: &Value, text: &str) -> String {
    let outline = reply["repair"]["outline"].as_str().unwrap_or_else(|| panic!("{reply}"));
    let line = outline.lines().find(|line| line.contains(&format!("\"{text}\"")));
    line.unwrap_or_else(|| panic!("no {text} in {outline}"))
        .split_whitespace()
        .nth(1)
        .unwrap()
        .into()
}

pub async fn answer(agent: &Agent, reply: &Value, refs: Value) -> Result<Value, Value> {
    let refs = refs.as_object().unwrap().iter();
    let refs: Vec<_> = refs.map(|(field, it)| json!({ "field": field, "ref": it })).collect();
    agent.call("ozon_repair", json!({ "id": reply["repair"]["id"], "refs": refs })).await
}

#[tokio::test]
async fn a_cart_in_an_unknown_layout_is_repaired_by_the_agent_or_the_model() {
    let (world, page) = one_page_site().await;
    let agent = world.agent(Era::Handshake).await;
    agent.call("ozon_auth_open", json!({})).await.unwrap();
    let read = async |lines: &[(&str, u32)], sums: &[(&str, &str)]| {
        *page.lock().unwrap() = cart(lines, sums);
        agent.call("ozon_cart", json!({})).await.unwrap()
    };
    let teas = [("1700100101", 2), ("1700100102", 3)];
    let sums = [("Было бы", "2 400 ₽"), ("С вас", "1 290 ₽")];

    let first = read(&teas, &sums).await;
    assert_holds(&first, &json!({ "/total": null, "/items/1/quantity": null }), "unrepaired");
    let fields: Vec<_> = first["repair"]["fields"].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["lineQuantity", "total"], "{first}");
    assert_lacks(&first["repair"]["outline"].to_string(), &PERSONAL);
    assert_lacks(&first["repair"]["outline"].to_string(), &["134", "219", "4417", "912", "марта"]);
    let (total, quantity) = (reference(&first, "1 290 ₽"), reference(&first, "2"));

    for (refs, code) in [
        (json!({ "total": "1290" }), "repair_rejected"),
        (json!({ "total": "e99999" }), "repair_rejected"),
        (json!({ "total": total, "lineQuantity": total }), "repair_rejected"),
        (json!({ "finalButton": total }), "invalid_request"),
    ] {
        assert_eq!(answer(&agent, &first, refs).await.unwrap_err()["code"], code);
    }
    let stranger = json!({ "repair": { "id": "../repairs" } });
    assert_eq!(answer(&agent, &stranger, json!({})).await.unwrap_err()["code"], "unknown_repair");
    assert!(!world.home().join("repairs").exists());

    // A second answer corrects the first, and the field that it leaves out is not offered again.
    answer(&agent, &first, json!({ "total": reference(&first, "2 400 ₽") })).await.unwrap();
    let kept = answer(&agent, &first, json!({ "total": total })).await.unwrap();
    assert_holds(
        &kept,
        &json!({ "/remembered": ["total"], "/declined": ["lineQuantity"] }),
        "kept",
    );
    let second = read(&teas, &sums).await;
    assert_holds(&second, &json!({ "/total/amount": 1290, "/repaired": ["total"] }), "repaired");
    assert!(second.get("repair").or(second.get("repairError")).is_none(), "{second}");

    // One row's place serves other goods, and the total's follows its label.
    answer(&agent, &first, json!({ "total": total, "lineQuantity": quantity })).await.unwrap();
    let others = [("1700200201", 7), ("1700200202", 1), ("1700200203", 4)];
    let third =
        read(&others, &[("Вернём", "50 ₽"), ("С вас", "870 ₽"), ("Было бы", "900 ₽")]).await;
    let values = json!({ "/total/amount": 870, "/items/0/quantity": 7, "/items/2/quantity": 4 });
    assert_holds(&third, &values, "other goods");

    // Two amounts under that label are no value, and a model is asked as the agent was.
    let (provider, _) = Provider::start(&world).await;
    provider.will([Act::Say(json!({ "total": "e0" })), Act::Point(json!({ "total": "640 ₽" }))]);
    let fourth = read(&teas, &[("С вас", "10 ₽"), ("С вас", "640 ₽")]).await;
    assert_holds(&fourth, &json!({ "/total/amount": 640, "/agent/steps": 2 }), "by the model");
    assert!(fourth.get("repair").is_none(), "{fourth}");
    for request in provider.take() {
        assert_lacks(&request.body.to_string(), &PERSONAL);
    }
    assert_lacks(
        &std::fs::read_to_string(world.home().join("repairs/ozon-cart.json")).unwrap(),
        &["вас"],
    );
}

#[tokio::test]
async fn a_redesigned_product_and_search_are_repaired_by_the_agent() {
    let world = World::start(0).await;
    world.shorten_waits();
    world.set("ozon", "price_checks", 0);
    let agent = world.agent(Era::Handshake).await;
    let product = async |sku: &str| {
        agent.call("ozon_product", json!({ "url": sku, "sections": ["summary"] })).await.unwrap()
    };
    assert_eq!(product("1700100101").await.get("repair"), None);
    world.post("/faults", json!({ "ozonLayout": "redesigned" })).await;

    let first = product("1700100101").await;
    let outline = first["repair"]["outline"].as_str().unwrap();
    assert!(first["priceRub"].is_null() && outline.chars().count() <= 3000, "{first}");
    assert_lacks(outline, &["учебная", "покупатель"]);
    let refs = |card| json!({ "cardPrice": reference(&first, card), "regularPrice": reference(&first, "1 433 ₽") });
    assert_eq!(
        answer(&agent, &first, refs("1 433 ₽")).await.unwrap_err()["code"],
        "repair_rejected"
    );
    answer(&agent, &first, refs("1 290 ₽")).await.unwrap();
    let other = product("1700160143").await;
    assert_holds(&other, &json!({ "/priceRub": 573.5, "/regularPrice/amount": 637.2 }), "other");
    assert_eq!(other.get("repair"), None);

    let search = async || agent.call("ozon_search", json!({ "query": "кофе" })).await.unwrap();
    let first = search().await;
    let title = reference(&first, "Кофе в зёрнах Утро, арабика, 1 кг");
    let refs = json!({ "resultTitle": title, "resultPrice": reference(&first, "1 290 ₽") });
    answer(&agent, &first, refs).await.unwrap();
    let values = json!({ "/products/0/sku": "1700100101", "/products/0/priceOzonCard/displayedAmount": 1290 });
    assert_holds(&search().await, &values, "search");
}
