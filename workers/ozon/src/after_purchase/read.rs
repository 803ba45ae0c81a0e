//! Reading the controls with which an act begins, and the account's own returns and reviews, newest
//! first.
//!
//! A step's pop-up need have no role and no known name, so it is known by what its [`Backdrop`] did not
//! say before.

pub mod form;

use std::collections::{BTreeSet, HashMap};

use browser::{Node, Pattern, Selector, Snapshot};
use serde_json::Value;
use url::Url;

use crate::link::{ProductLink, Sku};
use crate::orders::read::detail::goods_beside;
use crate::page::Document;
use crate::page::read::state::{children, links_in};
use crate::page::read::words::{self, only};
use crate::page::read::{list_at, outwards, skus_under, text_at};

/// A timer or the like can change so many texts under a pop-up.
const MOST_CHANGED: usize = 3;

/// The drawn buttons with this caption. An arrow or a full stop after it changes nothing.
pub fn buttons<'a>(document: &Document<'a>, caption: &Pattern) -> impl Iterator<Item = Node<'a>> {
    document.snapshot.root().visible(&document.pack.after_purchase.button).filter(|button| {
        caption.matches_whole(button.caption().trim_end_matches([' ', '.', '›', '→', '>']))
    })
}

/// The order's page as it was before anything was opened.
pub struct Backdrop {
    address: Url,
    pub phrases: Vec<String>,
}

impl Backdrop {
    pub fn of(snapshot: &Snapshot) -> Self {
        let phrases = phrases(snapshot.root()).into_iter().map(|(_, text)| text).collect();
        Self { address: snapshot.url.clone(), phrases }
    }

    /// The step that holds this button: its form or dialog, or else the largest block around it
    /// with nothing of the backdrop and none of `others`. `None` when it says nothing new.
    pub fn step_around<'a>(
        &self,
        snapshot: &'a Snapshot,
        button: Node<'a>,
        container: &Selector,
        others: &[Node<'a>],
    ) -> Option<Node<'a>> {
        let now = phrases(snapshot.root());
        let kept = self.kept(&snapshot.url, &now);
        let is_apart = |block: &Node<'a>| !kept.iter().chain(others).any(|it| block.contains(*it));
        let marked = button.ancestors().filter(|block| block.matches(container)).last();
        let step = marked.or_else(|| button.ancestors().take_while(is_apart).last())?;
        let mut inside = now.iter().filter(|(holder, _)| step.contains(*holder));
        inside.any(|(_, text)| !self.phrases.contains(text)).then_some(step)
    }

    /// What is left of the backdrop: under a pop-up, every text that has not been repeated; once
    /// something has taken the order's place, the frame above and below that.
    fn kept<'a>(&self, address: &Url, now: &[(Node<'a>, String)]) -> Vec<Node<'a>> {
        let mut growth: HashMap<&str, isize> = HashMap::new();
        let added = now.iter().map(|(_, text)| (text, 1));
        for (text, change) in added.chain(self.phrases.iter().map(|text| (text, -1))) {
            *growth.entry(text).or_default() += change;
        }
        let gone = growth.values().filter(|change| **change < 0).count();
        if address.path() == self.address.path() && gone <= MOST_CHANGED {
            let unrepeated = now.iter().filter(|(_, text)| growth[text.as_str()] <= 0);
            return unrepeated.map(|(holder, _)| *holder).collect();
        }
        let is_same = |((_, text), old): &(&(Node<'a>, String), &String)| text == *old;
        let above = now.iter().zip(&self.phrases).take_while(is_same);
        let below = now.iter().rev().zip(self.phrases.iter().rev()).take_while(is_same);
        above.chain(below).map(|((holder, _), _)| *holder).collect()
    }
}

/// A block's texts with their holders, each whole however its words are cut into spans.
pub fn phrases(block: Node<'_>) -> Vec<(Node<'_>, String)> {
    let is_plain = |node: &Node<'_>| {
        let is_span =
            |it: Node<'_>| matches!(it.tag(), "span" | "b" | "i" | "em" | "strong" | "svg");
        block.contains(*node) && node.descendants().all(is_span)
    };
    let mut phrases: Vec<(Node<'_>, String)> = Vec::new();
    for (holder, run) in block.text_runs() {
        match outwards(holder).take_while(is_plain).last() {
            Some(whole) if phrases.last().is_some_and(|(last, _)| *last == whole) => {}
            Some(whole) => phrases.push((whole, whole.text())),
            None => phrases.push((holder, run)),
        }
    }
    phrases
}

/// The «Хочу скидку» widget of a product's page.
pub enum Discount<'a> {
    /// No request stands, and this button makes one.
    Offered(Node<'a>),
    /// What became of a request, in the page's words.
    Requested(String),
    /// It shows something else.
    Unknown(String),
}

impl<'a> Discount<'a> {
    /// `None` unless the page is this product's and has the widget.
    pub fn read(document: &Document<'a>, sku: &Sku) -> Option<Self> {
        let pack = &document.pack.after_purchase;
        let shown = document.readings(&document.pack.product.sku).filter_map(|it| Sku::parse(&it));
        words::agreed(shown).filter(|shown| shown == sku)?;
        let widget = document.widgets(&pack.discount.widget).find(|it| !it.text().is_empty())?;
        let text = widget.text();
        if let Some(status) = pack.discount.status.find(&text) {
            return Some(Self::Requested(status.as_str().to_owned()));
        }
        // Any other word beside the caption could be a status that the pack does not know.
        let button = only(widget.visible(&pack.button)).filter(|button| {
            !button.is_disabled()
                && button.text() == text
                && pack.discount.caption.matches_whole(&text)
        });
        Some(button.map_or(Self::Unknown(text), Self::Offered))
    }
}

/// The link or button that stands with the product, or else with the fewest others. One that
/// stands with no goods counts only if it is alone and `takes_any`.
pub fn find_opener<'a>(
    document: &Document<'a>,
    caption: &Pattern,
    sku: &Sku,
    takes_any: bool,
) -> Option<Node<'a>> {
    let links = document.snapshot.root().descendants().filter(|node| {
        node.tag() == "a" && node.is_visible() && caption.matches_whole(&node.caption())
    });
    let buttons = buttons(document, caption).filter(|button| !button.is_disabled());
    let controls: Vec<_> = links.chain(buttons).collect();
    let company = |control: &Node<'a>| {
        let goods = goods_beside(*control);
        goods.contains(sku).then_some((goods.len(), *control))
    };
    let nearest = controls.iter().filter_map(company).min_by_key(|(count, _)| *count);
    nearest.map(|(_, control)| control).or_else(|| only(controls).filter(|_| takes_any))
}

/// Where the control leads, if the page proves that it does nothing else: it is a link, or the one
/// button with its caption, whose state has a plain redirect.
pub fn opener_address(
    document: &Document<'_>,
    control: Node<'_>,
    caption: &Pattern,
) -> Option<String> {
    if control.tag() == "a" {
        return control.attr("href").filter(|href| !href.starts_with('#')).map(str::to_owned);
    }
    only(buttons(document, caption))?;
    let (pack, states) = (&document.pack.after_purchase, document.all_states());
    let state = only(states.iter().flat_map(|state| titled(state, &control.caption())))?;
    let action = state.pointer(&pack.state_action)?;
    (text_at(action, "/behavior")? == pack.redirect).then(|| text_at(action, "/link"))?
}

fn titled<'v>(value: &'v Value, title: &str) -> Vec<&'v Value> {
    if value["title"] == title {
        return vec![value];
    }
    children(value).flat_map(|it| titled(it, title)).collect()
}

/// One return or review.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub id: String,
    /// Empty when the row does not link to its goods.
    pub skus: BTreeSet<Sku>,
    /// A review's words.
    pub text: String,
    /// When a review was written, in seconds since 1970.
    pub time: Option<i64>,
}

/// `None` until the list shows returns or says that there are none.
pub fn own_returns(document: &Document<'_>) -> Option<Vec<Record>> {
    let pack = &document.pack.after_purchase.returns;
    let number = |link: &str| words::first_group(&pack.number_in_link, link).map(str::to_owned);
    let mut records: Vec<Record> = Vec::new();
    let mut add =
        |id: String, skus: BTreeSet<Sku>| match records.iter_mut().find(|record| record.id == id) {
            Some(record) => record.skus.extend(skus),
            None => records.push(Record { id, skus, ..Record::default() }),
        };
    for state in document.states(&pack.widget) {
        for row in list_at(&state, &pack.state_rows) {
            let links = links_in(row);
            if let Some(id) = links.iter().find_map(|link| number(link)) {
                add(id, links.into_iter().filter_map(ProductLink::sku_in).collect());
            }
        }
    }
    for list in lists(document, &pack.widget) {
        let links: Vec<_> =
            list.descendants().filter_map(|it| Some((it, number(it.attr("href")?)?))).collect();
        for (link, id) in &links {
            let others: Vec<_> =
                links.iter().filter(|(_, other)| other != id).map(|(node, _)| *node).collect();
            // A lone row could otherwise take in a shelf of other goods.
            let row = words::row_of(*link, list, &others);
            let goods = outwards(*link).find(|it| *it == row || !skus_under(*it).is_empty());
            add(id.clone(), goods.map(skus_under).unwrap_or_default());
        }
    }
    unless_undrawn(records, &lists(document, &pack.widget), &pack.empty)
}

/// `None` until the list shows reviews or says that there are none.
pub fn own_reviews(document: &Document<'_>) -> Option<Vec<Record>> {
    let pack = &document.pack.after_purchase.own_reviews;
    let record = |node: Node<'_>| {
        Some(Record {
            id: node.attr(&pack.id_attribute)?.to_owned(),
            skus: skus_under(node),
            text: node.text(),
            time: node.attr(&pack.time_attribute).and_then(|time| time.parse().ok()),
        })
    };
    let lists = lists(document, &pack.widget);
    let rows = lists.iter().flat_map(|list| list.descendants());
    unless_undrawn(rows.filter_map(record).collect(), &lists, &pack.empty)
}

/// The list's widget, or the whole page if that has another name.
fn lists<'a>(document: &Document<'a>, widget: &str) -> Vec<Node<'a>> {
    let named: Vec<_> = document.widgets(widget).collect();
    if named.is_empty() { vec![document.snapshot.root()] } else { named }
}

/// An undrawn list is not an empty one, and a question about empty lists says nothing of this one.
fn unless_undrawn(rows: Vec<Record>, lists: &[Node<'_>], empty: &Pattern) -> Option<Vec<Record>> {
    let says_empty = |(_, text): (Node<'_>, String)| empty.is_match(&text) && !text.contains('?');
    (!rows.is_empty() || lists.iter().flat_map(|it| phrases(*it)).any(says_empty)).then_some(rows)
}
