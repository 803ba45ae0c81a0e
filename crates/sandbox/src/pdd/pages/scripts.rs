//! The browser modules that make the pages move.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;

pub async fn file(Path(name): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let source = match name.as_str() {
        "after-sales.js" => include_str!("../scripts/after-sales.js"),
        "list.js" => include_str!("../scripts/list.js"),
        "orders.js" => include_str!("../scripts/orders.js"),
        "picker.js" => include_str!("../scripts/picker.js"),
        "shell.js" => include_str!("../scripts/shell.js"),
        "tickets.js" => include_str!("../scripts/tickets.js"),
        "widgets.js" => include_str!("../scripts/widgets.js"),
        _ => return Err(StatusCode::NOT_FOUND),
    };
    let kind = "text/javascript; charset=utf-8";
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, "max-age=3600")], source))
}
