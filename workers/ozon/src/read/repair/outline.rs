//! All that a model or an agent sees of a page: some of its visible text, as a tree with refs.
//!
//! It holds no markup, attribute, address or form field, and nothing that is about the owner.

use std::collections::BTreeSet;
use std::fmt::Write;

use browser::Node;
use domain::text;

use super::runs::{self, Run};
use crate::pack::Pack;
use crate::read::Document;

const MAX_TEXT_BYTES: usize = 240;
const RUNS_TO_ADDRESS: usize = 4;
const MAX_NAME_BYTES: usize = 60;
/// Between the steps of a place.
const INSIDE: &str = " > ";

pub struct Outline<'a> {
    pub(super) runs: Vec<Run<'a>>,
    pub(super) pack: &'a Pack,
    root: Node<'a>,
    private_blocks: Vec<Node<'a>>,
    /// The runs that a model may see, in order.
    pub(super) shown: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// It shows nothing yet.
    pub(super) fn new(document: &Document<'a>) -> Self {
        let (pack, root, runs) = (document.pack, document.snapshot.root(), Run::all_in(document));
        let headings: Vec<_> = root.visible(&pack.repair.main_heading).collect();
        let mut private_blocks: Vec<_> = root.visible(&pack.repair.private_blocks).collect();
        // An article can have a header of its own.
        private_blocks.retain(|block| !headings.iter().any(|heading| block.contains(*heading)));
        // The delivery block names the owner's address.
        for at in
            (0..runs.len()).filter(|at| pack.product.delivery.title.matches_whole(&runs[*at].text))
        {
            let end = runs::reach(&runs, at, |other| other > at).end.max(at + RUNS_TO_ADDRESS);
            private_blocks.extend(runs.iter().take(end).skip(at).map(|run| run.node));
        }
        Self { runs, pack, root, private_blocks, shown: Vec::new() }
    }

    pub(super) fn is_in_private_block(&self, run: usize) -> bool {
        self.private_blocks.iter().any(|block| block.contains(self.runs[run].node))
    }

    pub(super) fn show(&mut self, runs: impl IntoIterator<Item = usize>) {
        let runs: BTreeSet<_> = runs.into_iter().filter(|run| *run < self.runs.len()).collect();
        self.shown = runs.into_iter().filter(|run| !self.is_in_private_block(*run)).collect();
    }

    /// See [`path`].
    pub fn place(&self, run: usize) -> String {
        path(self.runs[run].node, self.pack)
    }

    /// Whether the page has text at the place, or has lost even the block that it starts from.
    /// Otherwise this product only lacks that part, as one with a single price lacks a second.
    pub fn contradicts(&self, place: &str) -> bool {
        let start = place.split(INSIDE).next().unwrap_or_default();
        let mut nodes = std::iter::once(self.root).chain(self.root.descendants());
        !nodes.any(|node| step(node, self.pack) == start)
            || self.shown.iter().any(|run| self.place(*run) == place)
    }

    /// A line for each of `shown`, indented by the blocks that group runs.
    pub(super) fn lines(&self, shown: &[usize], quote: impl Fn(usize) -> String) -> Vec<String> {
        let fork = |pair: &[usize]| {
            self.runs[pair[0]].blocks().find(|block| block.contains(self.runs[pair[1]].node))
        };
        let forks: Vec<_> = shown.windows(2).filter_map(fork).collect();
        let mut open = Vec::new();
        let line = |&index: &usize| {
            let run = &self.runs[index];
            let mut groups: Vec<_> = run.blocks().filter(|block| forks.contains(block)).collect();
            groups.reverse();
            let mut lines = String::new();
            for depth in groups.iter().zip(&open).take_while(|(a, b)| a == b).count()..groups.len()
            {
                let _ = writeln!(lines, "{:depth$}- group:", "");
            }
            let (depth, role, text) = (groups.len(), self.role(run), quote(index));
            let _ = writeln!(lines, "{:depth$}- e{index} {role} {text}", "");
            open = groups;
            lines
        };
        shown.iter().map(line).collect()
    }

    fn role(&self, run: &Run<'_>) -> &'static str {
        let marks = &self.pack.repair;
        let is_in = |selector| run.node.closest(selector).is_some();
        if is_in(&marks.struck) {
            "struck"
        } else if is_in(&marks.heading) {
            "heading"
        } else if run.link().is_some() {
            "product-link"
        } else if is_in(&marks.control) {
            "control"
        } else {
            "text"
        }
    }

    /// The text of a run on a page that anyone can open.
    pub(super) fn quote(&self, run: usize) -> String {
        let text = &self.runs[run].text;
        if self.pack.repair.private_text.is_match(text) {
            return "(withheld)".to_owned();
        }
        quoted(text)
    }
}

/// Quoted and without angle brackets, so that it can pass for no line, tag or control token.
pub(super) fn quoted(text: &str) -> String {
    let text = text::cut(text, MAX_TEXT_BYTES).replace('<', "‹").replace('>', "›");
    serde_json::Value::from(text).to_string()
}

/// Where a node stands, in terms that hold for other products: the tags down to it from the
/// nearest block that has a name. It has no class, no position and no text.
pub(super) fn path(node: Node<'_>, pack: &Pack) -> String {
    let mut steps = Vec::new();
    for block in std::iter::once(node).chain(node.ancestors()) {
        steps.push(step(block, pack));
        if name(block, pack).is_some() {
            break;
        }
    }
    steps.reverse();
    steps.join(INSIDE)
}

fn step(node: Node<'_>, pack: &Pack) -> String {
    match name(node, pack) {
        Some((attribute, name)) => format!("{}[{attribute}={name}]", node.tag()),
        None => node.tag().to_owned(),
    }
}

/// A name with a digit in it could be generated, or be one product's.
fn name<'n, 'p>(node: Node<'n>, pack: &'p Pack) -> Option<(&'p str, &'n str)> {
    let is_plain = |name: &&str| {
        (1..=MAX_NAME_BYTES).contains(&name.len())
            && name.bytes().all(|c| c.is_ascii_alphabetic() || b"-_".contains(&c))
    };
    let mut attributes = pack.repair.naming_attributes.iter().filter(|it| *it != "class");
    attributes.find_map(|it| Some((it.as_str(), node.attr(it).filter(is_plain)?)))
}
