//! State that a store's site and the control API share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Default)]
pub struct Shared<State>(Arc<Mutex<State>>);

impl<State> Clone for Shared<State> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<State> Shared<State> {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Holds a reply for as long as a fault is on.
    pub async fn hold_while(&self, is_held: impl Fn(&State) -> bool) {
        while is_held(&self.lock()) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}
