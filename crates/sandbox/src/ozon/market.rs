//! The state that the site's pages and the control API share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::assets::ClassNames;
use super::late::LateBlocks;
use super::shop::Shop;
use crate::faults::SharedFaults;

#[derive(Clone)]
pub struct Market {
    pub faults: SharedFaults,
    pub classes: ClassNames,
    pub late: LateBlocks,
    shop: Arc<Mutex<Shop>>,
}

impl Market {
    pub fn new(faults: SharedFaults) -> Self {
        Self {
            faults,
            classes: ClassNames::random(),
            late: LateBlocks::default(),
            shop: Arc::new(Mutex::new(Shop::new())),
        }
    }

    pub fn shop(&self) -> MutexGuard<'_, Shop> {
        self.shop.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
