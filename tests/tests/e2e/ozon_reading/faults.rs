//! Small pages for what has been misread on real ones, and for pages that are not the one asked for.

use axum::Router;
use axum::response::{Html, Redirect};
use axum::routing::get;
use serde_json::{Value, json};
use shopsteward_tests::{Era, code};

use super::support::{assert_holds, serve, world_at};
use crate::ozon_captures::{inspect, start_chrome};
use crate::ozon_inspect::InspectKind::{Product, Reviews, Search};

const SUPPORT: &str = "<title>Поддержка</title><h1>Произошёл сбой</h1><p>Напишите нам.</p>";
const HOME: &str = r#"<div data-widget="header">Каталог</div><h1>Миллионы товаров</h1>
    <div><a href="/product/5/"><img><p>Чайник электрический белый</p></a><p>900 ₽</p></div>"#;

fn state(name: &str, state: &Value) -> String {
    format!("<div id='state-{name}-1-default-1' data-state='{state}'></div>")
}

fn product(rest: &str) -> String {
    format!("<div><h1>Фляга стальная</h1><p>Артикул: 77</p></div>{rest}")
}

fn grid(rest: &str) -> String {
    let link = r#"<a href="/product/5/" target="_blank">Чайник</a>"#;
    format!(
        r#"<div data-widget="tileGridDesktop"><div data-index="0"><p>900 ₽</p>{link}{rest}</div></div>"#
    )
}

fn products() -> Vec<(String, Value)> {
    let price = r#"<div data-widget="webPrice"><p>700 ₽</p></div>"#;
    let offer = |stock: &str| {
        let data = json!({ "@type": "Product", "offers": { "availability": stock } });
        format!(r#"<script type="application/ld+json">{data}</script>"#)
    };
    let chosen =
        json!({ "aspects": [{ "variants": [{ "active": true, "availability": "outOfStock" }] }] });
    let gone = json!({ "/available": false });
    let seller =
        |name: &str| format!(r#"{price}<div><p>Магазин</p><a href="/seller/1/" {name}</a></div>"#);
    let pages = [
        (format!(r#"{price}<div data-widget="webAddToCart"><p>Нет в наличии</p></div>"#), gone.clone()),
        ("<p>700 ₽</p><button>Узнать о поступлении</button>".to_owned(), gone.clone()),
        (format!("{price}{}", offer("https://schema.org/OutOfStock")), gone.clone()),
        (format!("{price}{}", state("webAspects", &chosen)), gone),
        (format!("{price}{}", state("webPrice", &json!({ "price": "700 ₽" }))), json!({ "/available": null })),
        (
            format!("{price}<button>В корзину</button>{}", offer("OutOfStock")),
            json!({ "/available": null, "/coverage/conflicts": ["available"] }),
        ),
        (
            "<div><p>Размер:</p><p>XL</p></div><p>Нет в наличии: S</p><p>700 ₽</p><button>В корзину</button>".to_owned(),
            json!({ "/available": true, "/variant": "Размер: XL", "/regularPrice/amount": 700, "/sku": "77" }),
        ),
        (
            "<p>700 ₽</p><p>Вместе выгоднее</p><p>1 300 ₽</p><button>В корзину</button>".to_owned(),
            json!({ "/regularPrice": null, "/priceOzonCard/displayedAmount": null }),
        ),
        (seller(">Товары для по..."), json!({ "/seller/nameTruncated": true })),
        (seller(r#"title="Товары для похода">Товары для по…"#), json!({ "/seller/name": "Товары для похода" })),
    ];
    pages.into_iter().map(|(page, expected)| (product(&page), expected)).collect()
}

fn tiles() -> [(&'static str, Value); 6] {
    let ordinary = json!({ "/products/0/delivery/label": "20 марта" });
    [
        ("<div><div>2.5</div><div>3.2</div></div>", json!({ "/products/0/rating": null })),
        (
            "<div><div>1.5</div><div>2</div></div>",
            json!({ "/products/0/rating": null, "/products/0/reviewsCount": null }),
        ),
        (
            "<div><i>1.5</i><i>2.5</i></div><p>9 отзывов</p>",
            json!({ "/products/0/rating": null, "/products/0/reviewsCount": 9 }),
        ),
        (
            "<p>4.6 • 1 200 отзывов</p>",
            json!({ "/products/0/rating": 4.6, "/products/0/reviewsCount": 1200 }),
        ),
        ("<button>20 марта</button><button>+300 ₽ сегодня</button>", ordinary.clone()),
        ("<p>20 марта</p><p>+300 ₽</p><p>сегодня</p>", ordinary),
    ]
}

#[tokio::test]
async fn stock_ratings_dates_and_names_are_not_misread() {
    let chrome = start_chrome().await;
    for (page, expected) in products() {
        assert_holds(&inspect(&chrome, Product, page.clone()).await.unwrap(), &expected, &page);
    }
    for (tile, expected) in tiles() {
        assert_holds(&inspect(&chrome, Search, grid(tile)).await.unwrap(), &expected, tile);
    }
    for kind in [Product, Search, Reviews] {
        assert_eq!(code(&inspect(&chrome, kind, SUPPORT.to_owned()).await), "page_changed");
    }
    chrome.close().await;
}

#[tokio::test]
async fn another_page_in_place_of_the_one_asked_for_is_an_error() {
    let line = json!({ "aspects": [{ "descriptionRs": [{ "content": "Цвет:" }], "variants": [
        { "link": "/product/4/", "data": { "searchableText": "хаки" } },
    ] }] });
    let other =
        product(&format!("<p>700 ₽</p><button>В корзину</button>{}", state("webAspects", &line)));
    let other = get(async move || Html(format!("<meta charset=utf-8>{other}")));
    let home = get(async || Redirect::to("/"));
    let site = Router::new()
        .route("/", get(async || Html(HOME)))
        .route("/product/2/", home.clone())
        .route("/search/", home)
        .route("/product/3/", other.clone())
        .route("/product/4/", other)
        .fallback(async || Html(SUPPORT));
    let world = world_at(&serve(site).await);
    world.shorten_waits();
    let agent = world.agent(Era::Stateless).await;
    for (tool, arguments, expected) in [
        ("ozon_product", json!({ "url": "1" }), "page_changed"),
        ("ozon_product", json!({ "url": "2" }), "page_changed"),
        ("ozon_product", json!({ "url": "3" }), "target_changed"),
        ("ozon_search", json!({ "query": "чайник" }), "page_changed"),
        ("ozon_reviews", json!({ "url": "1" }), "page_changed"),
    ] {
        assert_eq!(code(&agent.call(tool, arguments.clone()).await), expected, "{arguments}");
    }
    let variant = agent.call("ozon_product", json!({ "url": "4" })).await.unwrap();
    assert_holds(&variant, &json!({ "/sku": "77", "/requestedSku": "4" }), "a variant");
}
