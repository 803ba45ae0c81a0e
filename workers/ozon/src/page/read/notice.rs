//! What Ozon shows over a page or in its place: a pop-up notice, a robot check or a refusal.

use browser::{Node, Selector, Snapshot};
use domain::text;

use super::Document;
use crate::failure::Barrier;

const MAX_BYTES: usize = 300;

fn shown(snapshot: &Snapshot, notice: &Selector) -> Option<String> {
    let mut texts = snapshot.root().visible(notice).map(Node::text);
    texts.find(|it| !it.is_empty()).map(|it| text::cut(&it, MAX_BYTES).to_owned())
}

/// The notice, unless the page already had it `before`.
pub fn since(before: &Snapshot, now: &Snapshot, notice: &Selector) -> Option<String> {
    shown(now, notice).filter(|said| Some(said) != shown(before, notice).as_ref())
}

/// A sentence that quotes the notice, to end a message with, or nothing.
pub fn quoted(snapshot: &Snapshot, notice: &Selector) -> String {
    shown(snapshot, notice).map(|said| format!(" Ozon says: «{said}».")).unwrap_or_default()
}

impl Document<'_> {
    /// The robot check or the refusal that is shown in place of a page of the shop.
    pub fn block(&self) -> Option<Barrier> {
        let (snapshot, blocks) = (self.snapshot, &self.pack.blocks);
        if self.has_widgets() || !snapshot.is_parsed {
            None
        } else if blocks.challenge_title.is_match(&snapshot.title) {
            Some(Barrier::Challenge)
        } else if blocks.refusal_title.is_match(&snapshot.title) {
            Some(Barrier::Refusal)
        } else {
            let is_unknown_block = matches!(snapshot.http_status, 403 | 429)
                || snapshot.root().text_runs().any(|(_, run)| blocks.incident.is_match(&run));
            is_unknown_block.then_some(Barrier::Challenge)
        }
    }
}
