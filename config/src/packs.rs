//! A site pack: routes, landmarks and captions that the owner can override without a rebuild.

use std::sync::{Arc, Mutex, PoisonError};

use domain::Result;
use serde::de::DeserializeOwned;

use crate::{Settings, Source};

const VERSION: u32 = 1;

pub const OZON: &str = concat!(
    include_str!("../packs/ozon/page.toml"),
    include_str!("../packs/ozon/repair.toml"),
    include_str!("../packs/ozon/product.toml"),
    include_str!("../packs/ozon/search.toml"),
    include_str!("../packs/ozon/cart.toml"),
    include_str!("../packs/ozon/feeds.toml"),
    include_str!("../packs/ozon/lists.toml"),
    include_str!("../packs/ozon/checkout.toml"),
    include_str!("../packs/ozon/acts.toml"),
    include_str!("../packs/ozon/orders.toml"),
);
pub const PDD: &str = concat!(
    include_str!("../packs/pdd/page.toml"),
    include_str!("../packs/pdd/overview.toml"),
    include_str!("../packs/pdd/lists.toml"),
    include_str!("../packs/pdd/orders.toml"),
    include_str!("../packs/pdd/after_sales.toml"),
);

/// A built-in pack, and the name of the file in `packs/` that the owner may lay over it.
pub struct PackSource<Pack> {
    file_name: &'static str,
    built_in: &'static str,
    /// With the override that it was built from: compiling its patterns takes longer than a read.
    compiled: Mutex<Option<(String, Arc<Pack>)>>,
}

impl<Pack: DeserializeOwned> PackSource<Pack> {
    pub const fn new(file_name: &'static str, built_in: &'static str) -> Self {
        Self { file_name, built_in, compiled: Mutex::new(None) }
    }

    pub fn load(&self, settings: &Settings) -> Result<Arc<Pack>> {
        let source = Source::read(&settings.packs_dir.join(self.file_name))?;
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pack)) = compiled.as_ref().filter(|(text, _)| *text == source.text) {
            return Ok(Arc::clone(pack));
        }
        let pack = Arc::new(source.parse_over(self.built_in, VERSION)?);
        *compiled = Some((source.text, Arc::clone(&pack)));
        Ok(pack)
    }
}
