//! A checkout that is not drawn like the sandbox's, with no widget, role or state.

use browser::Offline;
use config::Settings;
use serde_json::{Value, json};

use crate::ozon_inspect::InspectKind;
use crate::ozon_reading::support::assert_holds;

const PAGE: &str = include_str!("checkout.html");
const TOTAL: &str = "<b>Итого</b><b><span>1 4</span><span>49</span> <span>₽</span></b>";

#[tokio::test]
async fn a_checkout_is_read_by_its_words_and_sums_and_a_doubt_gives_no_value() {
    let chrome = Offline::start(&Settings::default().browser).await.unwrap();
    let state = |name: &str, state: Value| {
        format!("</main><div hidden id='state-{name}-1-default-1' data-state='{state}'></div>")
    };
    let payments = json!({ "payments": [
        { "title": { "text": " " }, "automatizationDescription": "OzonCard" },
        { "title": { "text": "** 5898" }, "automatizationDescription": "Sberpay", "isSelected": true },
    ] });
    let whole = json!({
        "/totalRub": 1449, "/goodsCount": 2, "/payment": "Ozon Карта", "/finalButton": "Оплатить онлайн",
        "/additionalCharges": [{ "label": "Стоимость доставки", "amountRub": 149 }],
        "/delivery/pickupPoint": "Постамат Ozon, Тула, проспект Мира, 14",
        "/delivery/sourceText": "Доставим 10 – 19 сентября", "/coverage/complete": true,
    });
    let unread = || json!({ "/totalRub": null, "/coverage/missing": ["totalRub"] });
    let unknown_button = || json!({ "/finalButton": null, "/totalRub": 1449 });
    let today = "Итого 0 ₽ сегодня";
    for (old, new, expected) in [
        ("", String::new(), whole),
        (TOTAL, "Итого 1 549 ₽".into(), unread()),
        (TOTAL, "Итого 1 300 ₽".into(), unread()),
        (TOTAL, today.into(), unread()),
        (
            TOTAL,
            format!("{today}</div><div>Стоимость всего заказа 1 449 ₽"),
            json!({ "/totalRub": 1449, "/paymentTerms": "0 ₽ сегодня" }),
        ),
        (TOTAL, "Итого с подпиской 1 199 ₽ Итого 1 449 ₽".into(), json!({ "/totalRub": 1449 })),
        (TOTAL, "Итого <s>1 549 ₽</s> 1 449 ₽".into(), json!({ "/totalRub": 1449 })),
        (TOTAL, "Итого 1 449 ₽</div><div>194 ₽ × 4 776 ₽".into(), json!({ "/totalRub": 1449 })),
        (
            "<button>Оплатить онлайн",
            "<h2>Оформить заказ</h2><button>Завершить покупку".into(),
            unknown_button(),
        ),
        (
            "<button>Оплатить онлайн</button>",
            "<div><button>Завершить покупку · 2 товара</button><p>Доставим завтра</p></div>".into(),
            json!({ "/finalButton": null, "/delivery/sourceText": "Доставим 10 – 19 сентября" }),
        ),
        ("</main>", state("total", json!({ "totalPrice": 1450 })), unread()),
        (
            "</main>",
            state("renamed", json!({ "model": payments })),
            json!({ "/payment": "** 5898" }),
        ),
        (r#"class="a b""#, r#"class="a""#.into(), json!({ "/payment": null })),
        (
            "Оплатить онлайн",
            "Оплатить онлайн 1 449 ₽".into(),
            json!({ "/finalButton": "Оплатить онлайн 1 449 ₽" }),
        ),
        ("Оплатить онлайн", "Оплатить онлайн 1 648 ₽".into(), unknown_button()),
        ("Оплатить онлайн", "Оплатить частями".into(), unknown_button()),
        ("<button>Оплатить", "<button disabled>Оплатить".into(), unknown_button()),
        (
            "<div>Иван",
            "<div>Тула, улица Лесная, 2</div><div>Иван".into(),
            json!({ "/delivery/pickupPoint": null }),
        ),
    ] {
        assert!(PAGE.contains(old), "{old}");
        let snapshot = chrome.read(PAGE.replacen(old, &new, 1)).await.unwrap();
        let read = InspectKind::Checkout.read(&snapshot, &Settings::default());
        assert_holds(&read.unwrap(), &expected, &new);
    }
    for (kind, html, expected) in payment_cases().into_iter().chain(cart_controls()) {
        let snapshot = chrome.read(html.clone()).await.unwrap();
        assert_holds(&kind.read(&snapshot, &Settings::default()).unwrap(), &expected, &html);
    }
    for (html, is_missing) in variants() {
        let snapshot = chrome.read(html.clone()).await.unwrap();
        let read = InspectKind::Product.read(&snapshot, &Settings::default()).unwrap();
        let missing = read["coverage"]["missing"].as_array().unwrap();
        assert_eq!(missing.contains(&json!("variant")), is_missing, "{html}: {read}");
        assert!(!is_missing || read["variant"].is_null(), "{html}: {read}");
    }
    chrome.close().await;
}

type Case = (InspectKind, String, Value);

/// A payment is named only where the page leaves no doubt of which is chosen, and of what it is.
fn payment_cases() -> Vec<Case> {
    let (start, end) = (PAGE.find("<ul>").unwrap(), PAGE.find("</ul>").unwrap());
    let tiles = |classes: [&str; 3], chosen: &str| {
        let [one, two, three] = classes;
        format!(
            "<li class='{one}'>СБП</li><li class='{two}'>{chosen}</li><li class='{three}'>** 5898</li>"
        )
    };
    let ringed = |chosen: &str| tiles(["a", "a b", "a"], chosen);
    let radios = |first: &str, chosen: &str| {
        format!(
            "<li role=radio aria-checked={first}>СБП</li><li role=radio aria-checked=true>{chosen}</li>"
        )
    };
    let with_box = |state: &str, words: &str| {
        format!(
            "{}</ul><label><input type=checkbox {state}>{words}</label><ul>",
            ringed("Ozon Карта")
        )
    };
    let cases = [
        (with_box("", "Защита покупки"), Some("Ozon Карта")),
        (with_box("checked", "Защита покупки"), None),
        (with_box("checked", ""), None),
        (ringed("<img alt='SberPay' src='/1.svg'>"), Some("SberPay")),
        (ringed("<img src='/types/credit_card/1.svg'>"), Some("Кредитная карта")),
        (ringed("Ozon Карта кредитная"), Some("Ozon Карта кредитная")),
        (ringed("<img src='/types/new_pay/1.svg'>Скидка 5%"), None),
        (ringed("<img src='/1.svg'>Выгоднее, чем Ozon Карта"), None),
        (radios("false", "Оплата частями"), Some("Оплата частями")),
        (radios("false", "Кошелёк Плюс"), None),
        (radios("true", "Ozon Карта"), None),
        (tiles(["a", "b", "a"], "Ozon Карта"), None),
        (tiles(["a c", "a b", "a"], "Ozon Карта"), None),
        (tiles(["a b", "a", "a b"], "Ozon Карта"), None),
        ("<li class=a>СБП</li><li class='a b'>Ozon Карта</li>".into(), None),
    ];
    let case = |(tiles, name): (String, Option<&str>)| {
        let html = format!("{}<ul>{tiles}{}", &PAGE[..start], &PAGE[end..]);
        (InspectKind::Checkout, html, json!({ "/payment": name }))
    };
    cases.map(case).into()
}

/// Options that are offered but not told apart are named as missing, which leaves the goods to the owner.
fn variants() -> Vec<(String, bool)> {
    let case = |(options, is_missing): (&str, bool)| {
        let html = format!(
            "<meta charset=utf-8><div data-widget=webProductHeading><h1>Тапочки</h1></div>
             <div data-widget=webDetailSKU>Артикул: 11</div>{options}
             <div data-widget=webSale><div data-widget=webPrice><p>90 ₽</p></div></div>"
        );
        (html, is_missing)
    };
    [
        ("", false),
        ("<div data-widget=webAspects><p>Размер: 40</p></div>", false),
        ("<div data-widget=webAspects><p>Размер:</p><p>40</p><p>42</p></div>", true),
        ("<div data-widget=webAspects><p>Цвет: синий</p><div><p>Размер:</p><p>40</p><p>42</p></div></div>", true),
        ("<div data-widget=webAspects><img src=/1.png><img src=/2.png></div>", true),
    ]
    .map(case)
    .into()
}

/// A tick or a quantity that is drawn in an unknown way is null, and never clear or 1.
fn cart_controls() -> Vec<Case> {
    let case = |(tick, quantity, expected): (&str, &str, Value)| {
        let html = format!(
            "<meta charset=utf-8><h1>Корзина (1)</h1><div>{tick}<a href='/product/tea-11/'>Чай</a>
             <p>320 ₽</p>{quantity}</div><p>Итого: 320 ₽</p>"
        );
        let expected =
            json!({ "/items/0/selected": expected[0], "/items/0/quantity": expected[1] });
        (InspectKind::Cart, html, expected)
    };
    let (ticked, two) = ("<input type=checkbox checked>", "<input type=number value=2>");
    [
        ("<input type=checkbox>", two, json!([false, 2])),
        ("<div class=on><svg></svg></div>", two, json!([null, 2])),
        ("<input type=checkbox checked><input type=checkbox>", two, json!([null, null])),
        (ticked, "<button>−</button><span>2</span><button>+</button>", json!([true, null])),
        (ticked, "<select><option>1<option selected>2</select>", json!([true, null])),
        (ticked, "<input type=number value=2><input type=number value=3>", json!([null, null])),
    ]
    .map(case)
    .into()
}
