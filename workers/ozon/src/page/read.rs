//! What every reader starts from and ends with. A [`Document`] is a snapshot seen as Ozon builds it:
//! named widgets, their embedded states and JSON-LD. [`Gaps`] are what a read did not find, and where
//! the page contradicts itself.

pub mod date;
pub mod layout;
pub mod notice;
pub mod phrase;
pub mod price;
pub mod state;
pub mod words;

use std::collections::BTreeSet;

use browser::{Node, Selector, Snapshot};
use domain::Coverage;
use serde_json::Value;
use url::Url;

use super::pack::Source;
use crate::link::{ProductLink, Sku};
use crate::pack::Pack;
use crate::repair::read::Pointing;

const WRAPPERS: [&str; 6] = ["data", "model", "payload", "props", "state", "value"];

pub struct Document<'a> {
    pub snapshot: &'a Snapshot,
    pub pack: &'a Pack,
    widgets: Vec<(&'a str, Node<'a>)>,
    /// Each state's widget name and JSON, which is parsed only when asked for.
    states: Vec<(&'a str, &'a str)>,
    linked_product: Option<Value>,
    canonical: Option<Url>,
    metas: Vec<(&'a str, &'a str)>,
    /// See [`Document::pointed`].
    pub pointing: Pointing,
}

impl<'a> Document<'a> {
    pub fn new(snapshot: &'a Snapshot, pack: &'a Pack) -> Self {
        let (mut widgets, mut states, mut metas) = (Vec::new(), Vec::new(), Vec::new());
        let (mut linked_product, mut canonical) = (None, None);
        for node in snapshot.root().descendants() {
            if let Some(name) = node.attr(&pack.page.widget_attribute) {
                widgets.push((name, node));
            }
            if let Some(json) = node.attr(&pack.page.state_attribute) {
                let name = node.attr("id").and_then(|id| pack.page.state_id.captures(id)?.get(1));
                states.extend(name.map(|name| (name.as_str(), json)));
            } else if node.tag() == "script" && linked_product.is_none() {
                let data = serde_json::from_str::<Value>(&node.raw_text()).ok();
                linked_product = data.as_ref().and_then(linked_product_in).cloned();
            } else if node.tag() == "meta" {
                metas.extend(node.attr("property").zip(node.attr("content")));
            } else if node.tag() == "link" && node.attr("rel") == Some("canonical") {
                canonical = node.attr("href").and_then(|href| Url::parse(href).ok());
            }
        }
        let canonical = canonical.filter(|url| url.scheme() == "https");
        let pointing = Pointing::default();
        Self { snapshot, pack, widgets, states, linked_product, canonical, metas, pointing }
    }

    pub fn has_widgets(&self) -> bool {
        !self.widgets.is_empty()
    }

    /// The drawn widgets with this whole name, in document order.
    pub fn widgets(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        let new_name = self.new_name(name);
        let named = self.widgets.iter().filter(move |(it, _)| *it == name || Some(*it) == new_name);
        named.map(|(_, node)| *node).filter(|node| node.is_visible())
    }

    pub fn widget(&self, name: &str) -> Option<Node<'a>> {
        self.widgets(name).next()
    }

    /// The drawn widgets with any of these names, in document order.
    pub fn widgets_among(&self, wanted: &[String]) -> impl Iterator<Item = Node<'a>> {
        let named = self.widgets.iter().filter(|(name, _)| wanted.iter().any(|it| it == name));
        named.map(|(_, node)| *node).filter(|node| node.is_visible())
    }

    /// The innermost widget that holds the node.
    pub fn widget_around(&self, node: Node<'a>) -> Option<Node<'a>> {
        self.widgets.iter().rev().map(|(_, widget)| *widget).find(|widget| widget.contains(node))
    }

    /// The embedded states of the widgets with this whole name. They date from the last full load.
    pub fn states(&self, name: &str) -> impl Iterator<Item = Value> {
        let new_name = self.new_name(name);
        let named = self.states.iter().filter(move |(it, _)| *it == name || Some(*it) == new_name);
        named.filter_map(|(_, json)| serde_json::from_str(json).ok())
    }

    pub fn state(&self, name: &str) -> Option<Value> {
        self.states(name).next()
    }

    /// Every state on the page, also one whose widget has no name.
    pub fn all_states(&self) -> Vec<Value> {
        let nodes = self.snapshot.root().descendants();
        let stated = nodes.filter_map(|node| node.attr(&self.pack.page.state_attribute));
        stated.filter_map(|json| serde_json::from_str(json).ok()).collect()
    }

    /// The states, of any name, whose JSON has this text in it.
    pub fn states_with(&self, text: &str) -> impl Iterator<Item = Value> {
        let found = self.states.iter().filter(move |(_, json)| json.contains(text));
        found.filter_map(|(_, json)| serde_json::from_str(json).ok())
    }

    /// Whether one of the sources that are drawn text says anything.
    pub fn shows(&self, sources: &[Source]) -> bool {
        sources.iter().any(|it| matches!(it, Source::Shown { .. }) && self.reading(it).is_some())
    }

    /// The content of a `meta` element with this property.
    pub fn meta(&self, property: &str) -> Option<&'a str> {
        self.metas.iter().find(|(name, _)| *name == property).map(|(_, content)| *content)
    }

    /// Where the page is. A saved one knows only what it says of itself.
    pub fn address(&self) -> Option<Url> {
        let live = Some(&self.snapshot.url).filter(|url| url.scheme().starts_with("http"));
        live.or(self.canonical()).cloned().or_else(|| Url::parse(self.meta("og:url")?).ok())
    }

    /// What each of the sources that are present says, cleaned.
    pub fn readings(&self, sources: &[Source]) -> impl Iterator<Item = String> {
        sources.iter().filter_map(|source| self.reading(source)).filter(|text| !text.is_empty())
    }

    pub fn canonical(&self) -> Option<&Url> {
        self.canonical.as_ref()
    }

    /// What the page's header says. A page without a header says nothing.
    pub fn is_signed_in(&self) -> Option<bool> {
        let has = |wanted: &str| self.widgets.iter().any(|(name, _)| *name == wanted);
        if has(&self.pack.session.signed_out_widget) {
            Some(false)
        } else {
            has(&self.pack.session.signed_in_widget).then_some(true)
        }
    }

    /// A widget that is gone from the page is the only one whose state has its keys.
    fn new_name(&self, name: &str) -> Option<&'a str> {
        let keys = self.pack.page.state_keys.get(name)?;
        let mut names =
            self.states.iter().map(|(it, _)| *it).chain(self.widgets.iter().map(|(it, _)| *it));
        if names.any(|other| other == name) {
            return None;
        }
        let has_keys = |json: &str| {
            keys.iter().all(|key| json.contains(key.as_str()))
                && serde_json::from_str(json)
                    .is_ok_and(|state| keys.iter().all(|key| field(&state, key).is_some()))
        };
        words::agreed(self.states.iter().filter(|(_, json)| has_keys(json)).map(|(it, _)| *it))
    }

    fn reading(&self, source: &Source) -> Option<String> {
        let (text, pattern) = match source {
            Source::Shown { widget, part, pattern } => {
                let widget = self.widget(widget)?;
                let node = part.as_ref().map_or(Some(widget), |it| widget.visible(it).next())?;
                (node.text(), pattern)
            }
            Source::State { state, at, pattern } => (text_at(&self.state(state)?, at)?, pattern),
            Source::LinkedData { json_ld } => {
                (text_at(self.linked_product.as_ref()?, json_ld)?, &None)
            }
        };
        let Some(pattern) = pattern else { return Some(text) };
        words::first_group(pattern, &text).map(str::to_owned)
    }
}

/// JSON-LD can also be a list, or a graph.
fn linked_product_in(data: &Value) -> Option<&Value> {
    let all = data.as_array().or(data["@graph"].as_array());
    let all = all.map_or(std::slice::from_ref(data), Vec::as_slice);
    words::only(all.iter().filter(|it| it["@type"] == "Product"))
}

/// The value at a JSON pointer, also where keys are spelled anew or values are wrapped.
pub fn value_at<'v>(value: &'v Value, pointer: &str) -> Option<&'v Value> {
    let found = value.pointer(pointer);
    found.or_else(|| pointer.split('/').skip(1).try_fold(value, field)).map(unwrapped)
}

fn field<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    let own = match value {
        Value::Array(items) => return items.get(key.parse::<usize>().ok()?),
        Value::Object(fields) => fields.get(key).or_else(|| {
            let key = plain_key(key);
            words::only(fields.iter().filter(|(it, _)| plain_key(it) == key)).map(|(_, it)| it)
        }),
        _ => return None,
    };
    own.or_else(|| field(wrapped(value)?, key))
}

/// `cardPrice`, `card_price` and `cardPriceV2` are one key.
fn plain_key(key: &str) -> String {
    let mut key = key;
    while let Some(stem) = key.strip_suffix(|c: char| c.is_ascii_digit())
        && let Some(stem) = stem.strip_suffix('V')
    {
        key = stem;
    }
    key.replace('_', "").to_lowercase()
}

/// What lies in an object whose only key says nothing.
fn wrapped(value: &Value) -> Option<&Value> {
    let (key, inner) = words::only(value.as_object()?)?;
    WRAPPERS.contains(&key.as_str()).then_some(inner)
}

fn unwrapped(value: &Value) -> &Value {
    wrapped(value).map_or(value, unwrapped)
}

/// The string, number or flag at a JSON pointer, as the page would show it.
pub fn text_at(value: &Value, pointer: &str) -> Option<String> {
    match value_at(value, pointer)? {
        // A text with its style.
        styled @ Value::Object(_) => text_at(styled, "/text")
            .or_else(|| text_at(styled, "/content"))
            .filter(|it| !it.is_empty()),
        plain => state::scalar(plain),
    }
}

/// The count at a JSON pointer.
pub fn count_at(value: &Value, pointer: &str) -> Option<u32> {
    words::count(&text_at(value, pointer)?)
}

/// Whether the flag at exactly this JSON pointer is set.
pub fn is_set_at(value: &Value, pointer: &str) -> bool {
    value.pointer(pointer).is_some_and(|flag| *flag == true)
}

/// The list at a JSON pointer, or an empty one.
pub fn list_at<'v>(value: &'v Value, pointer: &str) -> &'v [Value] {
    value_at(value, pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// What a read did not find or found in conflict, by the names of the reply's fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    pub missing: Vec<&'static str>,
    /// Those of `missing` that the page states in two different ways.
    pub conflicts: Vec<&'static str>,
}

impl Gaps {
    /// The value on which all readings agree. With none, or with two that differ, a gap.
    pub fn agreed<T: PartialEq>(
        &mut self,
        field: &'static str,
        readings: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        let value = self.agreed_if_any(field, readings);
        self.expect(field, value)
    }

    /// The agreed value of a fact that a page need not have, such as an old price.
    pub fn agreed_if_any<T: PartialEq>(
        &mut self,
        field: &'static str,
        readings: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        let mut readings = readings.into_iter();
        let first = readings.next()?;
        if readings.all(|other| other == first) {
            return Some(first);
        }
        self.conflict(field);
        None
    }

    pub fn expect<T>(&mut self, field: &'static str, value: Option<T>) -> Option<T> {
        self.miss_if(field, value.is_none());
        value
    }

    pub fn miss(&mut self, field: &'static str) {
        self.miss_if(field, true);
    }

    pub fn miss_if(&mut self, field: &'static str, is_gap: bool) {
        add_new(&mut self.missing, is_gap.then_some(field));
    }

    pub fn conflict(&mut self, field: &'static str) {
        self.miss(field);
        add_new(&mut self.conflicts, [field]);
    }

    pub fn is_conflict(&self, field: &str) -> bool {
        self.conflicts.contains(&field)
    }

    pub fn include(&mut self, other: &Self) {
        other.missing.iter().for_each(|field| self.miss(field));
        other.conflicts.iter().for_each(|field| self.conflict(field));
    }

    pub fn coverage(&self, count: usize, has_more: bool) -> Coverage {
        Coverage::new(count, has_more, self.missing.iter().copied().map(Into::into).collect())
    }
}

/// Adds those of `more` that are not yet among `known`.
pub fn add_new<T: PartialEq>(known: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}

/// The node, then its ancestors.
pub fn outwards(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |node| node.parent())
}

/// The node, then its descendants.
pub fn inwards(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    [node].into_iter().chain(node.descendants())
}

/// A web address, so never an inline placeholder.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture(Url);

impl Picture {
    pub fn at(address: &str) -> Option<Self> {
        Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Self)
    }

    pub fn all_in(block: Node<'_>, image: &Selector) -> impl Iterator<Item = Self> {
        block.select(image).filter_map(|image| Self::at(image.attr("src")?))
    }

    pub fn address(&self) -> &str {
        self.0.as_str()
    }
}

/// The product that this node is a link to.
pub fn linked_sku(node: Node<'_>) -> Option<Sku> {
    ProductLink::sku_in(node.attr("href")?)
}

pub fn skus_under(block: Node<'_>) -> BTreeSet<Sku> {
    block.descendants().filter_map(linked_sku).collect()
}
