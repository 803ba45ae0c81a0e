//! Blocks that a page fetches after it has loaded.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Serialize;

/// Far more pages than can be loading at once.
const PAGES_KEPT: usize = 512;

/// Blocks are drawn with their page and kept here, so they agree with its embedded state.
#[derive(Clone, Default)]
pub struct LateBlocks(Arc<Mutex<BTreeMap<u64, Vec<LateBlock>>>>);

#[derive(Clone, Serialize)]
pub struct LateBlock {
    /// The class of the empty element that the block replaces.
    pub slot: String,
    pub html: String,
}

impl LateBlocks {
    /// Returns the address that gives the blocks.
    pub fn keep(&self, blocks: Vec<LateBlock>) -> String {
        let mut pages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = pages.last_key_value().map_or(0, |(id, _)| id + 1);
        pages.insert(id, blocks);
        if pages.len() > PAGES_KEPT {
            pages.pop_first();
        }
        format!("/sandbox/late/{id}")
    }
}

pub async fn fetch(
    State(late): State<LateBlocks>,
    Path(id): Path<u64>,
) -> Result<Json<Vec<LateBlock>>, StatusCode> {
    let pages = late.0.lock().unwrap_or_else(PoisonError::into_inner);
    pages.get(&id).cloned().map(Json).ok_or(StatusCode::NOT_FOUND)
}
