//! The controls that a site pack lists as safe to click.

use std::str::FromStr;

use gate::Permit;
use regex::Regex;
use serde::Deserialize;

use crate::{Node, Page, Selector};

/// A control whose effect can be undone, known by its container, its shape and its whole caption.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    within: Selector,
    target: Selector,
    caption: Pattern,
}

impl Control {
    /// The visible, enabled controls under `scope` whose whole caption matches.
    pub fn find_all<'a>(&self, scope: Node<'a>) -> impl Iterator<Item = Reversible<'a>> {
        let usable = self.candidates(scope).filter(|node| !node.is_disabled());
        usable.filter(|node| self.caption.matches_whole(&node.caption())).map(Reversible)
    }

    pub fn find<'a>(&self, scope: Node<'a>) -> Option<Reversible<'a>> {
        self.find_all(scope).next()
    }

    /// For a node that a reader has placed by the page's structure, where the container has no
    /// known name and the control no known shape. Its whole caption must match as ever.
    pub fn vouch_for<'a>(&self, node: Node<'a>) -> Option<Reversible<'a>> {
        let is_usable = node.is_visible() && !node.is_disabled();
        (is_usable && self.caption.matches_whole(&node.caption())).then_some(Reversible(node))
    }

    /// What stands where this control should, to report when its caption is unknown.
    pub fn captions_seen(&self, scope: Node<'_>) -> Vec<String> {
        self.candidates(scope).map(Node::caption).collect()
    }

    fn candidates<'a>(&self, scope: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        scope.visible(&self.target).filter(|node| node.closest(&self.within).is_some())
    }
}

/// A node that a [`Control`] vouches for.
#[derive(Clone, Copy, Debug)]
pub struct Reversible<'a>(Node<'a>);

impl<'a> Reversible<'a> {
    /// A field of the form that a recorded attempt is to send. No pack vouches for it, since a star
    /// or an option may send by itself, so it lasts only until the final click takes the permit.
    pub fn during_attempt(node: Node<'a>, page: &Page, permit: &'a Permit) -> domain::Result<Self> {
        page.check_permit(permit)?;
        permit.mark_used();
        Ok(Self(node))
    }

    pub fn node(self) -> Node<'a> {
        self.0
    }
}

/// A form's `input[type=file]`, which sites hide behind a button of their own.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileField {
    within: Selector,
    target: Selector,
}

impl FileField {
    /// The enabled field under `scope` whose container is drawn, if there is exactly one.
    pub fn find<'a>(&self, scope: Node<'a>) -> Option<FileInput<'a>> {
        let mut fields = scope.select(&self.target).filter(|node| {
            node.tag() == "input"
                && node.attr("type").is_some_and(|kind| kind.eq_ignore_ascii_case("file"))
                && !node.is_disabled()
                && node.closest(&self.within).is_some_and(Node::is_visible)
        });
        fields.next().filter(|_| fields.next().is_none()).map(FileInput)
    }
}

/// A node that a [`FileField`] vouches for.
#[derive(Clone, Copy, Debug)]
pub struct FileInput<'a>(Node<'a>);

impl<'a> FileInput<'a> {
    /// As [`Reversible::during_attempt`].
    pub fn during_attempt(node: Node<'a>, page: &Page, permit: &'a Permit) -> domain::Result<Self> {
        Reversible::during_attempt(node, page, permit).map(|field| Self(field.0))
    }

    pub fn node(self) -> Node<'a> {
        self.0
    }

    pub fn takes_several(self) -> bool {
        self.0.attr("multiple").is_some()
    }
}

/// A regular expression in a site pack, matched against cleaned text.
#[derive(Clone, Debug, derive_more::Deref, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    #[deref]
    anywhere: Regex,
    whole: std::sync::OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn matches_whole(&self, text: &str) -> bool {
        let whole = self.whole.get_or_init(|| Regex::new(&format!("^(?:{})$", self.anywhere)).ok());
        whole.as_ref().is_some_and(|whole| whole.is_match(text))
    }
}

impl FromStr for Pattern {
    type Err = regex::Error;

    fn from_str(text: &str) -> Result<Self, regex::Error> {
        Ok(Self { anywhere: Regex::new(text)?, whole: std::sync::OnceLock::new() })
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, regex::Error> {
        text.parse()
    }
}
