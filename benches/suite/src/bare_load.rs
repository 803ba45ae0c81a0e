//! The floor for any reader: a Chrome that only loads the page.

use std::time::{Duration, Instant};

use serde_json::json;
use shopsteward_tests::{DevTools, SpareChrome, World};

/// Dropping it ends its Chrome.
pub struct BareChrome {
    _chrome: SpareChrome,
    pub tab: DevTools,
}

impl BareChrome {
    pub async fn start(world: &World) -> Self {
        let chrome = SpareChrome::start(world, &[]).await;
        let mut tab = chrome.devtools().await;
        tab.call("Page.enable", json!({})).await;
        Self { _chrome: chrome, tab }
    }

    /// From the command to navigate until the load event.
    pub async fn load(&mut self, url: &str) -> Duration {
        let started = Instant::now();
        self.tab.send("Page.navigate", json!({ "url": url })).await;
        self.tab.event("Page.loadEventFired").await;
        started.elapsed()
    }
}
