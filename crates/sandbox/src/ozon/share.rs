//! Share links: `/t/pSKU` leads to that product, and any other code to the home page.

use axum::extract::{Path, State};
use axum::response::Redirect;

use super::catalogue::Product;
use super::market::Market;

pub async fn follow(State(market): State<Market>, Path(code): Path<String>) -> Redirect {
    let sku = code.strip_prefix('p').and_then(|sku| sku.parse().ok());
    let path = sku.and_then(|sku| market.shop().product(sku).map(Product::path));
    Redirect::to(&format!("{}?from=share_web&sh=practice", path.as_deref().unwrap_or("/")))
}
