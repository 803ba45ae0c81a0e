//! Confirm reads a page with the repairs that prepare had for it. One that was answered in between
//! would make the same page give other facts.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use super::PageKind;
use crate::read::repair::Places;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UsedPlaces(BTreeMap<PageKind, Places>);

/// The places of one operation.
#[derive(Default)]
pub struct Held {
    used: Mutex<UsedPlaces>,
    fixed: OnceLock<UsedPlaces>,
}

impl Held {
    pub fn used(&self) -> UsedPlaces {
        self.lock().clone()
    }

    /// For the rest of the operation.
    pub fn fix(&self, places: UsedPlaces) {
        self.fixed.get_or_init(|| places);
    }

    pub(super) fn fixed(&self, kind: PageKind) -> Option<Places> {
        self.fixed.get()?.0.get(&kind).cloned()
    }

    /// The order list gives no fact of a plan, and is better read with all that is known.
    pub(super) fn note(&self, kind: PageKind, places: Places) {
        if kind != PageKind::OrderList {
            self.lock().0.insert(kind, places);
        }
    }

    fn lock(&self) -> MutexGuard<'_, UsedPlaces> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
