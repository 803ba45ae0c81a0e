//! An account's favourites, selections and wishlists.

use serde::{Deserialize, Serialize};

use crate::ozon::catalogue::Sku;

#[derive(Clone, Default)]
pub struct Lists {
    /// Newest first.
    pub favourites: Vec<Sku>,
    /// A list's id is its place here. Names need not differ.
    pub all: Vec<List>,
}

#[derive(Clone)]
pub struct List {
    pub kind: Kind,
    pub fields: Fields,
    pub skus: Vec<Sku>,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Collection,
    Wishlist,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fields {
    pub name: String,
    pub description: String,
    pub is_public: bool,
    pub cover_bytes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Its form was sent, and its products were not.
    Draft,
    /// Saved while the index lagged.
    Lagging,
    Listed,
}

impl Lists {
    /// An empty one, since nothing here can create a wishlist.
    pub fn with_a_wishlist() -> Self {
        let fields = Fields { name: "Подарки".into(), ..Fields::default() };
        let list = List { kind: Kind::Wishlist, fields, skus: Vec::new(), stage: Stage::Listed };
        Self { favourites: Vec::new(), all: vec![list] }
    }
}
