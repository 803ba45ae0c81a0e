//! Keeping a tab within a site: a page elsewhere is stopped before its request is sent.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use chromiumoxide::cdp::browser_protocol::target::SessionId;
use parking_lot::Mutex;
use url::Url;

/// Where one tab may go.
pub struct Bounds {
    /// Its main frame has the same id. The frames inside a page are that page's own affair.
    tab_id: String,
    holds: Box<dyn Fn(&Url) -> bool + Send + Sync>,
    stopped: OnceLock<Url>,
}

impl Bounds {
    /// The first address that the tab was kept from.
    pub fn stopped(&self) -> Option<&Url> {
        self.stopped.get()
    }
}

/// The bounds of a connection's tabs, by which it answers Chrome's paused requests.
#[derive(Default)]
pub(crate) struct BoundTabs(Mutex<HashMap<SessionId, Arc<Bounds>>>);

impl BoundTabs {
    pub fn bind(
        &self,
        session: SessionId,
        tab_id: String,
        holds: impl Fn(&Url) -> bool + Send + Sync + 'static,
    ) -> Arc<Bounds> {
        let bounds = Arc::new(Bounds { tab_id, holds: Box::new(holds), stopped: OnceLock::new() });
        self.0.lock().insert(session, Arc::clone(&bounds));
        bounds
    }

    pub fn release(&self, session: &SessionId) {
        self.0.lock().remove(session);
    }

    pub fn may_load(&self, session: &SessionId, frame_id: &str, url: &str) -> bool {
        let bounds = self.0.lock().get(session).cloned();
        let Some(bounds) = bounds.filter(|bounds| bounds.tab_id == frame_id) else {
            return true;
        };
        let Ok(url) = Url::parse(url) else { return false };
        let is_within = (bounds.holds)(&url);
        if !is_within {
            bounds.stopped.get_or_init(|| url);
        }
        is_within
    }
}
