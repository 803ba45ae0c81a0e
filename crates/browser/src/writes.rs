//! Noticing that a page sends something to its site: any request but GET, HEAD and OPTIONS.

use std::collections::HashSet;

use chromiumoxide::cdp::browser_protocol::target::SessionId;
use serde::Deserialize;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::TryRecvError;
use url::{Position, Url};

/// A request as it begins, so one that is never answered counts too.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Sent {
    method: String,
    pub url: String,
}

impl Sent {
    pub fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }
}

/// What one tab has sent since it was last asked.
pub struct Writes {
    requests: Receiver<(SessionId, Sent)>,
    session: SessionId,
    site: Url,
    /// Addresses on the site's other hosts that the page writes to unasked, as it does to count visits.
    habits: HashSet<String>,
}

impl Writes {
    pub(crate) fn new(
        requests: Receiver<(SessionId, Sent)>,
        session: SessionId,
        site: Url,
    ) -> Self {
        Self { requests, session, site, habits: HashSet::new() }
    }

    /// Lets pass what was sent so far.
    pub fn excuse(&mut self) {
        let sent = self.take().0.into_iter().filter(|url| url.origin() != self.site.origin());
        self.habits.extend(sent.map(|url| url[..Position::AfterPath].to_owned()));
    }

    pub fn any(&mut self) -> bool {
        let (sent, has_gaps) = self.take();
        has_gaps || sent.iter().any(|url| !self.habits.contains(&url[..Position::AfterPath]))
    }

    /// Also says whether some were missed.
    fn take(&mut self) -> (Vec<Url>, bool) {
        let domain = self.site.host_str().unwrap_or_default().trim_start_matches("www.");
        let is_sites = |url: &Url| {
            let start = url.host_str().and_then(|host| host.strip_suffix(domain));
            start.is_some_and(|start| start.is_empty() || start.ends_with('.'))
        };
        let (mut sent, mut has_gaps) = (Vec::new(), false);
        loop {
            match self.requests.try_recv() {
                Ok((session, request)) if session == self.session => {
                    sent.extend(request.url.parse().ok().filter(is_sites));
                }
                Ok(_) => {}
                Err(TryRecvError::Lagged(_)) => has_gaps = true,
                Err(end) => return (sent, has_gaps || end == TryRecvError::Closed),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_tabs_new_writes_to_its_site_count() {
        let (requests, receiver) = tokio::sync::broadcast::channel(4);
        let site = "https://www.shop.example".parse().unwrap();
        let mut writes = Writes::new(receiver, SessionId::new("ours"), site);
        let post = |tab: &str, host: &str| {
            let sent = Sent { method: "POST".into(), url: format!("https://{host}/a?time=1") };
            requests.send((SessionId::new(tab), sent)).unwrap();
        };
        post("ours", "www.shop.example");
        post("ours", "stats.shop.example");
        writes.excuse();
        for (tab, host, counts) in [
            ("ours", "www.shop.example", true),
            ("ours", "api.shop.example", true),
            ("ours", "stats.shop.example", false),
            ("ours", "myshop.example", false),
            ("other", "www.shop.example", false),
        ] {
            post(tab, host);
            assert_eq!(writes.any(), counts, "{tab} {host}");
        }
        for _ in 0..5 {
            post("other", "www.shop.example");
        }
        assert!(writes.any(), "one may have been missed");
    }
}
