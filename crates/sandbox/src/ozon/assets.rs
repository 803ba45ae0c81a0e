//! Scripts, styles and pictures, and the class names that change with every start.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

const CACHED: &str = "max-age=86400";

#[derive(Clone, Copy)]
pub struct ClassNames {
    salt: u64,
}

impl ClassNames {
    pub fn random() -> Self {
        Self { salt: fastrand::u64(..) }
    }

    pub fn of(self, name: &str) -> String {
        let mut hasher = DefaultHasher::new();
        (self.salt, name).hash(&mut hasher);
        let hash = hasher.finish();
        format!("q{:04x}_{:03x}", hash >> 48, hash & 0xfff)
    }

    /// The style sheet, with each `.hashed-NAME` renamed.
    fn styles(self) -> String {
        let mut pieces = include_str!("assets/site.css").split(".hashed-");
        let mut styles = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end =
                piece.find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(piece.len());
            styles.extend([".", &self.of(&piece[..end]), &piece[end..]]);
        }
        styles
    }
}

pub async fn file(State(classes): State<ClassNames>, Path(name): Path<String>) -> Response {
    let script = match name.as_str() {
        "buttons.js" => include_str!("assets/buttons.js"),
        "cart.js" => include_str!("assets/cart.js"),
        "order.js" => include_str!("assets/order.js"),
        "paginator.js" => include_str!("assets/paginator.js"),
        "lists.js" => include_str!("assets/lists.js"),
        "saving.js" => include_str!("assets/saving.js"),
        "drift.js" => include_str!("assets/drift.js"),
        "site.js" => include_str!("assets/site.js"),
        "feeds.js" => include_str!("assets/feeds.js"),
        "filters.js" => include_str!("assets/filters.js"),
        "product.js" => include_str!("assets/product.js"),
        "checkout.js" => include_str!("assets/checkout.js"),
        "acts.js" => include_str!("assets/acts.js"),
        "coupon.js" => include_str!("assets/coupon.js"),
        "challenge.js" => include_str!("assets/challenge.js"),
        "site.css" => {
            let headers = [(CONTENT_TYPE, "text/css"), (CACHE_CONTROL, CACHED)];
            return (headers, classes.styles()).into_response();
        }
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(CONTENT_TYPE, "text/javascript"), (CACHE_CONTROL, CACHED)], script).into_response()
}

pub async fn picture() -> impl IntoResponse {
    ([(CONTENT_TYPE, "image/png"), (CACHE_CONTROL, CACHED)], include_bytes!("assets/picture.png"))
}
