//! Variants, filters and the captured JSON states. The right values are model-labelled.

use serde_json::{Value, json};
use shopsteward_tests::{capture, code};

use super::changes::without_state;
use super::values::{PHONE, SOLD_OUT};
use super::{inspect, saved, start_chrome};
use crate::ozon_inspect::InspectKind::{Filters, Product, Search, Variants};
use crate::ozon_reading::support::assert_holds;

/// A page that embeds a reply's states as the site does. It draws only a bare link for each tile,
/// so every value comes from a state.
pub fn page_of(name: &str) -> String {
    let file = capture(&format!("ozon/state-{name}.json"));
    let reply: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
    let delivery = json!({ "webDelivery-1": reply["state"].to_string() });
    let states = reply.get("widgetStates").unwrap_or(&delivery).as_object().unwrap();
    let written = |state: &Value| state.as_str().map_or_else(|| state.to_string(), str::to_owned);
    let escape = |text: &Value| written(text).replace('&', "&amp;").replace('"', "&quot;");
    let mut parts = Vec::new();
    for (id, text) in states {
        parts.push(format!(r#"<div id="state-{id}" data-state="{}"></div>"#, escape(text)));
        if id.starts_with("tileGridDesktop-") {
            let grid: Value = text.as_str().unwrap().parse().unwrap();
            let link = |tile: &Value| {
                format!(r#"<p><a href="{}"></a></p>"#, escape(&tile["action"]["link"]))
            };
            let links: String = grid["items"].as_array().unwrap().iter().map(link).collect();
            parts.push(format!(r#"<div data-widget="tileGridDesktop">{links}</div>"#));
        }
    }
    parts.concat()
}

fn searches() -> [(&'static str, Value); 2] {
    let phones = json!({
        "/products#": 8, "/appliedFilters/category": "Смартфоны",
        "/appliedFilters/chips": [{ "name": "Бренд", "values": ["Apple"] }],
        "/products/0/sku": "1681720585", "/products/0/priceOzonCard/displayedAmount": 47307,
        "/products/0/priceRub": null, "/products/0/oldPrice/amount": 67412, "/products/0/rating": 5.0,
        "/products/0/reviewsCount": 3244, "/products/0/delivery/label": "12 июня",
        "/products/1/sku": "1185261285", "/products/1/priceRub": 53022, "/products/1/reviewsCount": 819,
    });
    let laptops = json!({
        "/products#": 3,
        "/products/0/sku": "3497076095", "/products/0/priceOzonCard/displayedAmount": 39534,
        "/products/0/oldPrice/amount": 66888,
        "/products/1/sku": "2796072502", "/products/1/priceRub": 32296, "/products/1/oldPrice": null,
        "/products/2/sku": "4695873085", "/products/2/priceOzonCard/displayedAmount": 26838,
        "/products/2/oldPrice/amount": 203_500,
    });
    [("2026-06-search-iphone", phones), ("2026-08-search-laptops", laptops)]
}

fn products() -> [(&'static str, Value); 4] {
    let upper = json!({
        "/title": "Apple Смартфон iPhone 15 SIM+eSIM 128 ГБ, Nano-SIM, синий", "/sku": "1185261285",
        "/priceRub": 53022, "/regularPrice/amount": 53558, "/oldPrice/amount": 119_990,
        "/rating": 4.9, "/reviewsCount": 819, "/questionsCount": 342, "/mediaCount/images": 8,
        "/characteristicsExpanded": false, "/buyNowShown": false,
    });
    let lower = json!({
        "/characteristics#": 40, "/characteristics/39/name": "Встроенные датчики",
        // Of its two descriptions, one is only pictures.
        "/description": null, "/descriptionParts#": 1, "/descriptionParts/0/title": "Комплектация",
    });
    let features =
        json!({ "/sku": "2608235411", "/characteristics#": 35, "/characteristicsExpanded": true });
    let delivery = json!({
        "/delivery/method": "pickup", "/delivery/label": "Завтра, 26 сентября",
        "/delivery/feeLabel": "Входит в заказ", "/delivery/otherOptions#": 2,
        "/delivery/otherOptions/0/label": "Сегодня, 25 сентября",
        "/delivery/otherOptions/1/label": "28 сентября", "/delivery/otherOptions/1/method": "courier",
        "/delivery/returnTerms": "Можно вернуть в течение 15 дней",
        "/delivery/destination": "Екатеринбург, Свердловская область",
    });
    [
        ("2026-06-product-iphone", upper),
        ("2026-06-product-iphone-part2", lower),
        ("2026-06-features-phone", features),
        ("2026-09-delivery", delivery),
    ]
}

fn variants() -> [(&'static str, Value); 3] {
    let phone = json!({
        "/groups#": 2, "/groups/0/label": "Цвет", "/groups/0/options#": 4, "/groups/1/options#": 2,
        "/groups/0/options/0/selected": true, "/groups/0/options/1/selected": false,
        "/groups/0/options/1/label": "Lake Green", "/groups/0/options/1/sku": "1998927043",
        "/groups/1/options/1/label": "64 ГБ", "/groups/1/options/1/sku": "1998926950",
    });
    let shoes = json!({
        "/groups/0/options#": 4, "/groups/1/options#": 7, "/groups/1/options/3/selected": true,
        "/groups/1/options/0/sku": "1585136558", "/groups/1/options/0/displayedPrice/currency": "BYN",
        "/coverage/complete": true,
    });
    let blanket = json!({
        "/groups/0/options/1/changesOtherGroups": true, "/groups/0/options/1/disabled": false,
    });
    [
        (PHONE, phone),
        ("product-2025-04-shoes-sizes-byn", shoes),
        ("product-2024-10-blanket-wantdiscount", blanket),
    ]
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn states_give_their_values_variants_and_filters() {
    let phone = saved(PHONE);
    let chrome = start_chrome().await;
    let holds = async |kind, html, expected: &Value, name: &str| {
        let reply = inspect(&chrome, kind, html).await.unwrap();
        assert_holds(&reply, expected, name);
        reply
    };
    for (name, expected) in searches() {
        holds(Search, page_of(name), &expected, name).await;
    }
    for (name, expected) in products() {
        holds(Product, page_of(name), &expected, name).await;
    }
    for (name, expected) in variants() {
        holds(Variants, saved(name), &expected, name).await;
    }
    holds(Variants, without_state(&phone), &variants()[0].1, "the phone's drawn links").await;

    let phones = json!({
        "/groups/2/type": "delivery", "/groups/2/options#": 6, "/groups/3/min": 2675.45,
        "/groups/4/type": "brand", "/groups/4/options/0": { "label": "Apple", "selected": true },
        "/groups/11/name": "Цвет", "/groups/11/options/0/label": "Черный",
    });
    holds(Filters, page_of("2026-06-search-iphone"), &phones, "filters").await;
    let pictures = json!({ "/sorts#": 6, "/groups/4/options#": 7, "/groups/4/expanded": false });
    let reply = holds(Filters, saved(SOLD_OUT), &pictures, SOLD_OUT).await.to_string();
    for promo in ["Рассрочка", "Баллы", "морковок"] {
        assert!(!reply.contains(promo), "{reply}");
    }

    // A page that says a product has no reviews is neither a block nor results.
    let nothing = inspect(&chrome, Search, saved("error-2026-11-no-reviews")).await;
    assert_eq!(code(&nothing), "page_changed");
    chrome.close().await;
}
