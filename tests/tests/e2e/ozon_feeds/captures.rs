//! Reviews, questions and galleries on real saved pages and states.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::Html;
use browser::Offline;
use config::Settings;
use serde_json::{Value, json};
use shopsteward_tests::{Era, capture, code};

use super::column;
use crate::ozon_inspect::InspectKind::{self, Media, Questions, Reviews};
use crate::ozon_reading::support::{assert_holds, serve, world_at};

const VACUUM: &str = "product-2026-06-vacuum-signedin.html";
const TABLETS: &str = "product-2025-04-tablets-reviews.html";
const SHOES: &str = "product-2025-04-shoes-sizes-byn.html";
const NO_REVIEWS: &str = "error-2026-11-no-reviews.html";
const IPHONE: &str = "state-2026-06-reviews-iphone.json";

/// A JSON capture becomes a page that embeds its states as the site does, and draws nothing.
fn saved(name: &str) -> String {
    let text = std::fs::read_to_string(capture(&format!("ozon/{name}"))).unwrap();
    let Ok(json) = text.parse::<Value>() else { return text };
    let states = json["widgetStates"].as_object().unwrap().iter().map(|(id, state)| {
        let state = state.as_str().unwrap().replace('&', "&amp;").replace('"', "&quot;");
        format!(r#"<div id="state-{id}" data-state="{state}"></div>"#)
    });
    format!(r#"<meta charset="utf-8"><div data-widget="row"></div>{}"#, states.collect::<String>())
}

async fn inspect(chrome: &Offline, kind: InspectKind, html: String) -> Value {
    kind.read(&chrome.read(html).await.unwrap(), &Settings::default()).unwrap()
}

fn count(values: &[Value], wanted: impl Into<Value>) -> usize {
    let wanted = wanted.into();
    values.iter().filter(|value| **value == wanted).count()
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn drawn_reviews_give_their_values() {
    let chrome = Offline::start(&Settings::default().browser).await.unwrap();
    let vacuum = json!({
        "/sku": "3457742237",
        "/reviewScope/label": "Все отзывы",
        "/coverage/totalCount": 491,
        "/items/0/author": "Покупатель 1",
        "/items/0/date": "2026-04-10",
        "/items/0/dateLabel": "10 апреля 2026",
        "/items/0/helpfulCount": 38,
        "/items/0/variant": "Цвет товара: черный",
        "/items/0/fullTextExpanded": false,
        "/items/0/mediaCount": 6,
        "/items/0/media/0/url": "https://ir-2.ozonstatic.cn/s3/rp-photo-14/wc1000/6c7d71ee-a465-4656-b073-5ea590c8b854.jpeg",
        "/items/1/fullTextExpanded": true,
        "/items/1/repliesCount": 2,
        "/items/3/dateLabel": "изменен 7 апреля 2026",
        "/coverage/missing": ["text", "replies"],
    });
    let tablets = json!({
        "/coverage/totalCount": 32582,
        "/items/0/text": "Моют хорошо, а что ещё надо",
        "/items/18/mediaCount": 0,
        "/coverage/missing": ["replies"],
    });
    let shoes = json!({
        "/coverage/totalCount": 454,
        "/items/0/sku": "1585136558",
        "/items/4/aspects": ["Соответствие размеру: Большемерит"],
        "/items/9/text": "мужу понравились.",
        "/coverage/missing": [],
    });
    for (name, shown, low, expected) in [
        (VACUUM, 6, &[][..], vacuum),
        (TABLETS, 24, &[(20, 2)], tablets),
        (SHOES, 21, &[(11, 2), (20, 4)], shoes),
    ] {
        let reply = inspect(&chrome, Reviews, saved(name)).await;
        assert_holds(&reply, &expected, name);
        let stars = |place| low.iter().find(|(at, _)| *at == place).map_or(5, |(_, stars)| *stars);
        assert_eq!(column(&reply, "stars"), (1..=shown).map(stars).collect::<Vec<u8>>(), "{name}");
        let view = json!({ "/reviewScope/requested": "all", "/sort": "useful", "/coverage/hasMore": true });
        assert_holds(&reply, &view, name);
    }

    // Were this variant's chip the one with a class more, its count would be the total.
    let chosen = saved(VACUUM)
        .replace("b1c5_6_12-a5 b1c5_6_12-a8", "chip")
        .replace("b1c5_6_12-a5\"", "chip on\"");
    let expected = json!({ "/reviewScope/requested": "current", "/reviewScope/count": 309 });
    assert_holds(&inspect(&chrome, Reviews, chosen).await, &expected, VACUUM);
    let unstyled = saved(VACUUM).replace("a5d5_4_1-a9\"", "\"");
    let reply = inspect(&chrome, Reviews, unstyled).await;
    assert_eq!(count(&column(&reply, "stars"), Value::Null), 6);
    assert!(reply["coverage"]["missing"].as_array().unwrap().contains(&json!("stars")));
    chrome.close().await;
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn states_and_galleries_give_their_values() {
    let chrome = Offline::start(&Settings::default().browser).await.unwrap();
    let reply = inspect(&chrome, Reviews, saved(IPHONE)).await;
    let expected = json!({ "/items#": 30, "/coverage/totalCount": 819, "/sort": "useful", "/items/17/mediaCount": 8, "/items/17/repliesCount": 2 });
    assert_holds(&reply, &expected, IPHONE);
    assert_eq!([5, 3, 1].map(|stars| count(&column(&reply, "stars"), stars)), [27, 2, 1]);
    assert_eq!(["1185261285", "1185261102"].map(|sku| count(&column(&reply, "sku"), sku)), [27, 3]);
    assert_eq!(reply["ratingCounts"], json!({ "5": 782, "4": 22, "3": 6, "2": 2, "1": 7 }));
    assert!(!column(&reply, "date").iter().rev().map(Value::as_str).is_sorted());

    let reply = inspect(&chrome, Questions, saved("state-2026-06-questions-phone.json")).await;
    let id = |key: &str| format!("question_{}", &domain::Digest::of(key.as_bytes()).as_str()[..20]);
    assert_eq!(column(&reply, "id"), ["189309660", "179124857"].map(id));
    let expected = json!({
        "/items/0/text": "образец вопроса",
        "/items/0/date": "2022-11-21",
        "/items/0/answers#": 1,
        "/items/0/answers/0/author": "Магазин",
        "/items/0/answersExpanded": false,
        "/items/1/answers#": 1,
        "/items/1/answersExpanded": false,
        "/coverage/missing/0": "answers",
    });
    assert_holds(&reply, &expected, "questions");

    for (name, pictures, videos) in [
        (VACUUM, 9, 1),
        (TABLETS, 10, 1),
        (SHOES, 7, 0),
        ("product-2024-10-blanket-wantdiscount.html", 1, 0),
        ("state-2026-06-product-iphone.json", 8, 0),
        ("product-2025-12-phone-variants.html", 12, 0),
    ] {
        let reply = inspect(&chrome, Media, saved(name)).await;
        let kinds: Vec<_> =
            reply["media"].as_array().unwrap().iter().map(|it| it["kind"].clone()).collect();
        assert_eq!([count(&kinds, "image"), count(&kinds, "video")], [pictures, videos], "{name}");
        assert_eq!(reply["coverage"]["complete"], true, "{name}");
    }
    chrome.close().await;
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn served_captures_never_give_another_variants_reviews_as_this_ones() {
    let file = capture(&format!("ozon/{NO_REVIEWS}"));
    let page = Arc::new(Mutex::new(saved(IPHONE)));
    let shown = Arc::clone(&page);
    let site = Router::new().fallback(async move || Html(shown.lock().unwrap().clone()));
    let world = world_at(&serve(site).await);
    let agent = world.agent(Era::Handshake).await;
    let reviews = async |arguments| agent.call("ozon_reviews", arguments).await;

    let refused = reviews(json!({ "url": "1185261285" })).await.unwrap();
    let expected = json!({ "/status": "review_scope_unavailable", "/reviewScope/verified": false, "/items": [], "/nextCursor": null });
    assert_holds(&refused, &expected, IPHONE);
    let all = json!({ "url": "1185261285", "scope": "all", "limit": 50 });
    let expected = json!({ "/items#": 30, "/paginationStalled": true, "/nextCursor": null });
    assert_holds(&reviews(all).await.unwrap(), &expected, IPHONE);
    assert_eq!(code(&reviews(json!({ "url": "123" })).await), "target_changed");

    *page.lock().unwrap() = saved(NO_REVIEWS);
    let none = json!({ "/items": [], "/coverage/totalCount": 0, "/coverage/hasMore": false, "/reviewScope/verified": true });
    let reply = reviews(json!({ "url": "123" })).await.unwrap();
    assert_holds(&reply, &none, NO_REVIEWS);
    assert_eq!(reply["coverage"]["complete"], true);
    let inspected = world.run(&["inspect", "ozon-reviews", file.to_str().unwrap()]).await;
    assert_holds(&inspected.unwrap(), &none, NO_REVIEWS);
}
