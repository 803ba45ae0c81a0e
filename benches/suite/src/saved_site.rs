//! Real saved Ozon pages, served on loopback.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::get;
use shopsteward_tests::captures;

/// The newest whole pair of pages.
const LISTING: &str = "search-2025-12-soldout-redirect";
const PRODUCT: Saved = Saved { name: "product-2026-06-vacuum-signedin", sku: "3457742237" };
pub const QUERY: &str = "Картина";

/// The first is the one that the targets are set on.
pub const PRODUCTS: [Saved; 3] = [
    PRODUCT,
    Saved { name: "product-2025-12-phone-variants", sku: "1998926903" },
    Saved { name: "product-2025-04-tablets-reviews", sku: "153929230" },
];
/// The first product, on a page ten times the size.
pub const TENFOLD_SKU: &str = "1000000010";

pub struct Saved {
    pub name: &'static str,
    pub sku: &'static str,
}

struct Pages {
    listing: String,
    products: Vec<(&'static str, String)>,
}

/// Gives the origin, or `None` without the captures.
pub async fn serve() -> Option<String> {
    let folder = captures()?.join("ozon");
    let read = |name| std::fs::read_to_string(folder.join(format!("{name}.html"))).unwrap();
    let mut products: Vec<_> = PRODUCTS.iter().map(|saved| (saved.sku, read(saved.name))).collect();
    products.push((TENFOLD_SKU, tenfold(&products[0].1).replace(PRODUCT.sku, TENFOLD_SKU)));
    let listing = async |State(pages): State<Arc<Pages>>| Html(pages.listing.clone());
    let site = Router::new()
        .route("/search/", get(listing))
        .route("/product/{slug}/", get(product))
        .with_state(Arc::new(Pages { listing: read(LISTING), products }));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move { axum::serve(listener, site).await });
    Some(origin)
}

/// A search checks each result on its own page, and none of those was saved. Each gets the first
/// product's, so that the search's reply is as full as it would be on the site.
async fn product(State(pages): State<Arc<Pages>>, Path(slug): Path<String>) -> Html<String> {
    let sku = slug.rsplit('-').next().unwrap_or_default();
    Html(match pages.products.iter().find(|(known, _)| *known == sku) {
        Some((_, page)) => page.clone(),
        None => pages.products[0].1.replace(PRODUCT.sku, sku),
    })
}

/// The body again nine times, under other names, as more shelves would be.
fn tenfold(page: &str) -> String {
    let (_, tag_and_body) = page.split_once("<body").unwrap();
    let body = tag_and_body.split_once('>').unwrap().1.split("</body>").next().unwrap();
    let copy = body
        .replace("data-widget=\"", "data-widget=\"copy")
        .replace("id=\"state-", "id=\"state-copy");
    page.replace("</body>", &format!("{}</body>", copy.repeat(9)))
}
