//! What real stores answered, kept for replaying.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use domain::{Result, Timestamp};
use platform::stored::Stored;
use platform::{Home, files};
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::product::{Product, Query};
use crate::store::Store;

/// For each store. The oldest makes way.
const MAX_RECORDED_SEARCHES: usize = 50;

static WRITING: Mutex<()> = Mutex::new(());

/// What one store answered, by query. Carts are never recorded.
#[derive(Default, Serialize, Deserialize)]
pub struct Recording {
    searches: BTreeMap<String, Search>,
}

#[derive(Serialize, Deserialize)]
struct Search {
    at: Timestamp,
    products: Vec<Product>,
}

impl Stored for Recording {}

impl Recording {
    pub fn of(home: &Home, store: &Store) -> Result<Self> {
        Ok(Self::load(&file(home, store))?.unwrap_or_default())
    }

    pub fn search(&self, query: &Query) -> Result<Vec<Product>> {
        let search = self.searches.get(&query.words.to_lowercase()).ok_or_else(|| {
            codes::NOT_RECORDED.because(
                "This search was not recorded here. The owner can run `shopsteward stores record QUERY`.",
            )
        })?;
        Ok(search.stamped().collect())
    }

    /// As the latest search that found it gave it.
    pub fn product(&self, id: &str) -> Option<Product> {
        let products = self.searches.values().flat_map(Search::stamped);
        products.filter(|product| product.id == id).max_by_key(|product| product.recorded_at)
    }
}

impl Search {
    fn stamped(&self) -> impl Iterator<Item = Product> {
        self.products
            .iter()
            .map(|product| Product { recorded_at: Some(self.at), ..product.clone() })
    }
}

pub fn record(home: &Home, store: &Store, query: &Query, products: Vec<Product>) -> Result<()> {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = folder(home);
    files::create_private_dir(&folder)
        .map_err(|error| files::failure("create", &folder, &error))?;
    let mut recording = Recording::of(home, store)?;
    let searches = &mut recording.searches;
    searches.insert(query.words.to_lowercase(), Search { at: Timestamp::now(), products });
    let oldest =
        searches.iter().min_by_key(|(_, search)| search.at).map(|(words, _)| words.clone());
    if let Some(oldest) = oldest.filter(|_| searches.len() > MAX_RECORDED_SEARCHES) {
        searches.remove(&oldest);
    }
    recording.save(&file(home, store))
}

fn folder(home: &Home) -> PathBuf {
    home.state_dir().join("recordings")
}

fn file(home: &Home, store: &Store) -> PathBuf {
    folder(home).join(format!("{}.json", store.slug()))
}
