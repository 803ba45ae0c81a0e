//! Telling the site's own words from those that a buyer or a seller typed, who can type any phrase.

use browser::{Node, Pattern, Snapshot};

use super::dialog::{Dialog, DialogKind};
use super::{lines, values};
use crate::pack::Pack;

/// A home page with no more text than this shows a message in place of the shop's goods.
const MOST_MESSAGE_RUNS: usize = 8;

pub struct Wording<'a> {
    snapshot: &'a Snapshot,
    dialogs: &'a [Dialog<'a>],
    runs: Vec<(Node<'a>, String)>,
    pack: &'a Pack,
}

impl<'a> Wording<'a> {
    pub fn of(snapshot: &'a Snapshot, dialogs: &'a [Dialog<'a>], pack: &'a Pack) -> Self {
        let runs = snapshot.root().with_inner().flat_map(Node::text_runs).collect();
        Self { snapshot, dialogs, runs, pack }
    }

    /// Whether the site itself says this, where it can be seen.
    pub fn says(&self, phrase: &Pattern) -> bool {
        let name = shop_name(self.snapshot.root(), self.pack).unwrap_or_default();
        let greets = |dialog: &Dialog<'_>| {
            dialog.kind == DialogKind::Notice
                && !phrase.is_match(&dialog.site_text.replace(&name, ""))
        };
        let mut matching = self.runs.iter().filter(|(_, run)| phrase.is_match(run));
        self.dialogs.iter().any(|dialog| phrase.is_match(&dialog.site_text) && !greets(dialog))
            || matching.any(|(holder, run)| holder.is_seen() && self.is_own(*holder, run, &name))
    }

    fn is_own(&self, holder: Node<'_>, run: &str, shop_name: &str) -> bool {
        let Pack { shell, barriers, formats, routes, .. } = self.pack;
        let is_in = |selector| holder.closest(selector).is_some();
        let is_in_dialog = self.dialogs.iter().any(|dialog| is_within(holder, dialog.node));
        if is_in_dialog || is_in(&barriers.inbox) || is_in(&shell.header) {
            return false;
        }
        if is_in(&barriers.captcha) || is_in(&barriers.alerts) {
            return true;
        }
        if !shop_name.is_empty() && run.contains(shop_name) {
            return false;
        }
        let content = lines::content(self.snapshot, self.pack);
        let shown = || self.runs.iter().filter(|(other, _)| content.contains(*other));
        let has_peoples_words = shown().any(|(_, run)| formats.order_no.is_match(run))
            || (routes.is_home(&self.snapshot.url) && shown().count() > MOST_MESSAGE_RUNS);
        // A tooltip repeats a clipped text outside the content.
        let is_theirs = || is_within(holder, content) || shown().any(|(_, it)| it.contains(run));
        !(has_peoples_words && is_theirs())
    }
}

/// Whether the site says that it has no such record. Every record shows a time, so on a page that
/// shows one the words are somebody else's.
pub fn says_absent(snapshot: &Snapshot, phrase: &Pattern, pack: &Pack) -> bool {
    let (root, name) = (snapshot.root(), shop_name(snapshot.root(), pack).unwrap_or_default());
    let is_aside = |holder: Node<'_>| {
        holder.closest(&pack.barriers.inbox).or(holder.closest(&pack.shell.header)).is_some()
    };
    let says = |(holder, run): (Node<'_>, String)| {
        phrase.is_match(&run.replace(&name, "")) && holder.is_seen() && !is_aside(holder)
    };
    root.text_runs().any(says) && !values::TIME.is_match(&lines::content(snapshot, pack).text())
}

/// The runs of text under `scope`, without any labelled note or message.
pub fn site_runs<'a>(scope: Node<'a>, pack: &Pack) -> Vec<(Node<'a>, String)> {
    let mut remark: Option<Node<'a>> = None;
    let own = scope.text_runs().filter_map(|(holder, mut run)| {
        if remark.is_some_and(|remark| remark.contains(holder)) {
            return None;
        }
        if let Some(label) = pack.formats.remark.find(&run) {
            // The smallest box that holds more than the label holds what was typed.
            let mut boxes = std::iter::once(holder).chain(holder.ancestors());
            let is_bare = label.end() == run.len();
            remark = boxes.find(|it| !is_bare || it.text() != run).filter(|it| scope.contains(*it));
            run.truncate(label.start());
        }
        Some((holder, run))
    });
    own.collect()
}

/// As [`values::spaced`], without any labelled note or message.
pub fn site_text(scope: Node<'_>, pack: &Pack) -> String {
    site_runs(scope, pack).into_iter().map(|(_, run)| run).collect::<Vec<_>>().join(" ")
}

/// The name in the header of the page that `node` is on. Watermarks and greetings repeat it.
pub fn shop_name(node: Node<'_>, pack: &Pack) -> Option<String> {
    let root = node.ancestors().last().unwrap_or(node);
    let header = root.visible(&pack.shell.header).next()?;
    header.visible(&pack.shell.shop_name).next().map(Node::text).filter(|name| !name.is_empty())
}

/// Unlike [`Node::contains`], through frames and shadow roots.
fn is_within(node: Node<'_>, around: Node<'_>) -> bool {
    around.contains(node) || node.ancestors().any(|it| around.contains(it))
}
