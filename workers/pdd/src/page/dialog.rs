//! The dialogs that can be seen on a page, and which of them may be closed.

use browser::{Node, Reversible, Selector};

use crate::pack::Pack;

/// A challenge is a prompt, a picture and a few controls. A chat or a page has more text.
const MOST_CHALLENGE_RUNS: usize = 8;

pub struct Dialog<'a> {
    pub node: Node<'a>,
    pub kind: DialogKind,
    /// What it shows, in its frames and shadow roots too. Empty if people's words may be among it.
    pub site_text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DialogKind {
    Challenge,
    IdentityCheck,
    /// The only kind that we close.
    Notice,
    /// It shows an order or an after-sale.
    Record,
    /// Unknown, but only words and buttons, so the records behind it may be read.
    Question,
    Unknown,
}

impl<'a> Dialog<'a> {
    /// A dialog is known by the pack's landmarks, or by the mask that it puts over the page.
    pub fn all(root: Node<'a>, pack: &Pack) -> Vec<Self> {
        let named = &pack.popups.dialog;
        let parts = root.with_inner().flat_map(Node::descendants).filter(|it| it.is_visible());
        let layers = parts.filter(|it| it.is_floating() || it.matches(named));
        let layers: Vec<_> = layers.filter(|it| it.is_seen() && !is_of_page(*it, pack)).collect();
        let (blank, filled): (Vec<_>, Vec<_>) =
            layers.into_iter().partition(|it| is_blank(*it, pack));
        let (mut dialogs, boxes): (Vec<_>, Vec<_>) =
            filled.into_iter().partition(|it| it.is_covering() || it.matches(named));
        // A mask can be its dialog's sibling. One with a spinner belongs to no dialog.
        let is_mask = |it: &Node<'_>| {
            let is_spinner = |part: Node<'_>| part.matches(&pack.list.spinner);
            it.is_covering() && seen_text(*it).is_empty() && !seen_parts(*it).any(is_spinner)
        };
        if dialogs.is_empty() && blank.iter().any(is_mask) {
            dialogs.extend(boxes.into_iter().filter(|it| !it.matches(&pack.barriers.alerts)));
        }
        let outermost = dialogs.iter().filter(|it| !it.ancestors().any(|up| dialogs.contains(&up)));
        outermost.map(|it| Self::judge(*it, pack)).collect()
    }

    fn judge(node: Node<'a>, pack: &Pack) -> Self {
        let (barriers, popups, text) = (&pack.barriers, &pack.popups, seen_text(node));
        let has = |selector| seen_parts(node).any(|part| part.matches(selector));
        let is_acknowledged = acknowledgement(node, pack).is_some();
        let (has_puzzle, has_field) = (has(&barriers.puzzle), has(&popups.field));
        let is_announced = popups.notice.is_match(&text);
        let is_after_sale = popups.record.is_match(&text);
        if is_after_sale || pack.formats.order_no.is_match(&text) {
            // A reminder can name the orders that it is about.
            let is_reminder = is_announced && !is_after_sale && !has_field;
            let is_notice = (is_acknowledged || is_reminder) && !has_puzzle;
            let kind = if is_notice { DialogKind::Notice } else { DialogKind::Record };
            return Self { node, kind, site_text: String::new() };
        }
        let is_plain = !has_puzzle
            && !has_field
            && !seen_parts(node).any(|part| part.is_picture() || part.is_frame());
        let is_suspect = popups.not_a_notice.is_match(&text);
        let may_be_notice = !is_suspect && !has_field;
        let kind = if barriers.identity.is_match(&text) && !is_acknowledged {
            DialogKind::IdentityCheck
        } else if is_plain && is_acknowledged && is_announced {
            // It may well warn of those who ask for codes, or say where to click.
            DialogKind::Notice
        } else if asks_to_solve(node, pack) {
            DialogKind::Challenge
        } else if may_be_notice && is_acknowledged {
            DialogKind::Notice
        } else if has_puzzle || has_mute_frame(node) {
            DialogKind::Challenge
        } else if may_be_notice && is_announced && !is_prompted(&text, pack) {
            DialogKind::Notice
        } else if is_plain && !is_suspect && !is_prompted(&text, pack) {
            DialogKind::Question
        } else {
            DialogKind::Unknown
        };
        Self { node, kind, site_text: text }
    }
}

/// The controls that close a notice or the message panel, topmost first.
pub fn closers<'a>(root: Node<'a>, pack: &Pack) -> Vec<Reversible<'a>> {
    let icon = &pack.popups.close_icon;
    let is_inbox = |it: &Reversible<'_>| {
        it.node().closest(&pack.barriers.inbox).is_some() && it.node().is_seen()
    };
    let mut closers: Vec<_> = icon.find_all(root).filter(is_inbox).collect();
    for Dialog { node, kind, .. } in Dialog::all(root, pack) {
        if kind == DialogKind::Notice {
            closers.extend(acknowledgement(node, pack));
            closers.extend(icon.find_all(node));
        }
    }
    closers.reverse();
    closers
}

/// Whether a challenge stands outside any dialog: in a frame, a shadow root or a floating box.
pub fn has_loose_challenge<'a>(root: Node<'a>, dialogs: &[Dialog<'a>], pack: &Pack) -> bool {
    let is_of_notice =
        |part| dialogs.iter().any(|it| it.kind == DialogKind::Notice && it.node.contains(part));
    let floating = root.descendants().filter(|it| it.is_floating() && !is_of_notice(*it));
    root.with_inner().skip(1).chain(floating).any(|part| {
        let is_small = || seen_runs(part).nth(MOST_CHALLENGE_RUNS).is_none();
        part.closest(&pack.barriers.inbox).is_none() && is_small() && asks_to_solve(part, pack)
    })
}

/// Whether a frame in it shows no text: it is still loading, cannot be read, or is all picture.
pub fn has_mute_frame(node: Node<'_>) -> bool {
    seen_parts(node).any(|part| part.is_frame() && seen_runs(part).next().is_none())
}

/// The node and every element in it that can be seen, through frames and shadow roots.
pub fn seen_parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parts = std::iter::once(node).chain(node.with_inner().flat_map(Node::descendants));
    parts.filter(|part| part.is_seen())
}

pub fn seen_runs(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, String)> {
    node.with_inner().flat_map(Node::text_runs).filter(|(holder, _)| holder.is_seen())
}

fn seen_text(node: Node<'_>) -> String {
    seen_runs(node).map(|(_, run)| run).collect()
}

/// A prompt beside a picture.
fn asks_to_solve(node: Node<'_>, pack: &Pack) -> bool {
    let barriers = &pack.barriers;
    let is_picture = |part: Node<'_>| {
        part.is_picture()
            || part.matches(&barriers.puzzle)
            || (part != node && part.matches(&barriers.captcha_picture))
    };
    is_prompted(&seen_text(node), pack) && seen_parts(node).any(is_picture)
}

/// A prompt can come before its picture.
fn is_prompted(text: &str, pack: &Pack) -> bool {
    let barriers = &pack.barriers;
    let text = barriers.harmless_prompt.replace_all(text, "");
    barriers.prompt.is_match(&text) || barriers.verification.is_match(&text)
}

/// A button whose caption only a notice has.
fn acknowledgement<'a>(dialog: Node<'a>, pack: &Pack) -> Option<Reversible<'a>> {
    let (control, runs) = (&pack.popups.acknowledge, dialog.text_runs());
    let holders = runs.filter(|(holder, _)| holder.is_seen());
    control.find(dialog).or_else(|| holders.filter_map(|(it, _)| control.vouch_for(it)).last())
}

/// The page's own frame, its widgets and its message panel float too.
fn is_of_page(layer: Node<'_>, pack: &Pack) -> bool {
    let holds = |part: &Selector| layer.matches(part) || layer.visible(part).next().is_some();
    [&pack.shell.header, &pack.shell.content, &pack.popups.widget].into_iter().any(holds)
        || layer.closest(&pack.barriers.inbox).is_some()
        || layer.ancestors().any(Node::is_frame)
}

/// A bare mask, or one that only says that the page is loading.
fn is_blank(layer: Node<'_>, pack: &Pack) -> bool {
    let text = seen_text(layer);
    let is_content = |part: Node<'_>| {
        part.is_picture() || part.is_frame() || part.matches(&pack.barriers.puzzle)
    };
    (text.chars().count() < 2 || pack.popups.waiting.matches_whole(&text))
        && !seen_parts(layer).any(is_content)
}
