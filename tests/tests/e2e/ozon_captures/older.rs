//! Layouts of 2022 to 2025 against `right-values.json`, whose values are model-labelled.

use serde_json::{Value, json};
use shopsteward_tests::{capture, code};

use super::changes::without_landmarks;
use super::{inspect, saved, start_chrome};
use crate::ozon_inspect::InspectKind::{Product, Reviews, Search};
use crate::ozon_reading::support::assert_holds;

const WASHER: &str = "product-2025-03-washer";
const SOMTI: &str = "product-2023-11-somti";
const GRIDS: [&str; 2] = ["category-2022-12-catfood", "search-2022-07-milk-under-block-title"];

/// What the reply gives for a key of `right-values.json` that is a price, a rating or a count.
fn figure(reply: &Value, key: &str) -> Option<Value> {
    let (product, field) = match key.split_once('.') {
        Some((sku, field)) => {
            let mut products = reply["products"].as_array()?.iter();
            (products.find(|it| it["sku"] == sku).unwrap_or(&Value::Null), field)
        }
        None => (reply, key),
    };
    let pointer = match field {
        "price" => "/priceOzonCard/displayedAmount",
        "card" => "/priceOzonCard/amount",
        "regular" => "/regularPrice/amount",
        "old" => "/oldPrice/amount",
        "rating" => "/rating",
        "reviews" => "/reviewsCount",
        "questions" => "/questionsCount",
        "sellerRating" => "/seller/rating",
        _ => return None,
    };
    Some(product.pointer(pointer).cloned().unwrap_or_default())
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn older_layouts_give_most_figures_and_no_wrong_one() {
    let file = capture("ozon/right-values.json");
    let right: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
    let chrome = start_chrome().await;
    for is_stripped in [false, true] {
        let (mut read, mut all) = (0, 0);
        for name in [WASHER, SOMTI, GRIDS[0], GRIDS[1]] {
            let (html, right) = (saved(name), &right[format!("{name}.html")]);
            let html = if is_stripped { without_landmarks(&html) } else { html };
            let kind = if GRIDS.contains(&name) { Search } else { Product };
            let reply = inspect(&chrome, kind, html).await.unwrap();
            for (key, value) in right.as_object().unwrap() {
                let Some(found) = figure(&reply, key) else { continue };
                assert!(
                    found.is_null() || found.as_f64() == value.as_f64(),
                    "{name} {key} {found}"
                );
                all += usize::from(!value.is_null());
                read += usize::from(!found.is_null());
            }
            if kind == Search {
                let products = reply["products"].as_array().unwrap();
                assert_eq!(products.len(), 36, "{name}");
                for product in products {
                    let key = format!("{}.title", product["sku"].as_str().unwrap());
                    assert_eq!(product["title"], right[key], "{name}");
                }
            } else {
                let expected = json!({
                    "/sku": right["sku"], "/title": right["title"], "/available": right["available"],
                    "/seller/name": right["seller"], "/buyNowShown": right["buyNow"],
                });
                assert_holds(&reply, &expected, name);
            }
        }
        println!("Read {read} of {all} figures; without names, states and JSON-LD: {is_stripped}");
        assert!(read * 100 >= all * 80, "{read} of {all}");
    }

    let somti = inspect(&chrome, Product, saved(SOMTI)).await.unwrap();
    let delivery =
        json!({ "/delivery/label": "Послезавтра, 12 ноября", "/delivery/feeLabel": "бесплатно" });
    assert_holds(&somti, &delivery, SOMTI);
    let reviews = inspect(&chrome, Reviews, saved(SOMTI)).await.unwrap();
    let answered = reviews["items"].as_array().unwrap().iter();
    let answered: Vec<_> = answered.filter(|it| it["replies"] != json!([])).collect();
    assert_eq!(answered.len(), 11);
    for review in answered {
        assert_holds(review, &json!({ "/repliesCount": 1, "/replies/0/author": "SOMTI" }), SOMTI);
        let text = review["replies"][0]["text"].as_str().unwrap();
        assert!(!text.ends_with(|c: char| c.is_ascii_digit()), "{text}");
    }

    let missing = super::states::page_of("2026-09-product-missing.excerpt");
    assert_eq!(code(&inspect(&chrome, Product, missing).await), "product_not_found");
    chrome.close().await;
}
