//! Opening the panel in the owner's browser, but not again while a tab has it.

use std::time::{Duration, Instant};

use ipc::Opening;
use url::Url;

use crate::Panel;

/// A browser wakes a hidden tab only once a minute.
const SILENCE_OF_A_CLOSED_TAB: Duration = Duration::from_secs(90);

#[derive(Default)]
pub struct Tab {
    last_sign: Option<Instant>,
}

impl Tab {
    pub fn note_sign(&mut self, now: Instant) {
        self.last_sign = Some(now);
    }

    fn is_open(&self, now: Instant) -> bool {
        self.last_sign.is_some_and(|at| now.duration_since(at) < SILENCE_OF_A_CLOSED_TAB)
    }
}

impl Panel {
    /// Says whether a browser was started.
    pub(crate) fn open(&self, url: &Url, opening: Opening) -> bool {
        let Some(display) = self.steward.display() else { return false };
        let (mut tab, now) = (self.tab.lock(), Instant::now());
        let is_wanted = match opening {
            Opening::Never => false,
            Opening::UnlessSandbox => {
                !tab.is_open(now) && !self.toolsets.is_sandbox_home(&self.home)
            }
            Opening::Once => !tab.is_open(now),
            Opening::Now => true,
        };
        if !is_wanted {
            return false;
        }
        tab.note_sign(now);
        let opened = display.open_in_browser(url.as_str());
        opened.inspect_err(|error| tracing::warn!(%error, "cannot open the panel")).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_counts_as_open_until_it_falls_silent() {
        let (mut tab, start) = (Tab::default(), Instant::now());
        assert!(!tab.is_open(start));
        tab.note_sign(start);
        assert!(tab.is_open(start + Duration::from_secs(61)));
        assert!(!tab.is_open(start + SILENCE_OF_A_CLOSED_TAB));
    }
}
