//! A page of the account as a person sees it, whatever its widgets are called: its phrases and
//! addresses without the site's frame and its shelves of recommendations, and all of its states.

pub mod sums;

use browser::{Node, Reversible, Selector};
use regex::regex;
use serde_json::Value;
use url::Url;

use crate::link::{self, ProductLink, Sku};
use crate::pack::Pack;
use crate::page::Document;
pub use crate::page::read::phrase::Phrase;
use crate::page::read::phrase::common_block;
use crate::page::read::state::addresses_in;

/// Attributes that hold a seller's words, a picture or a state, and never where an element leads.
const LEAD_NOWHERE: [&str; 8] =
    ["alt", "aria-label", "class", "src", "srcset", "style", "title", "value"];

pub struct PageView<'a> {
    pub pack: &'a Pack,
    pub root: Node<'a>,
    pub phrases: Vec<Phrase<'a>>,
    /// Where each element leads, by any of its attributes or as a press on it has shown.
    pub addresses: Vec<(Node<'a>, String)>,
    pub states: Vec<Value>,
    /// Each block that is not the page's own, from one of its nodes on.
    aside: Vec<(Node<'a>, Node<'a>)>,
}

/// A phrase, in terms that hold for the next load of its page too.
#[derive(Clone, Debug, PartialEq)]
pub struct PhraseId {
    text: String,
    namesakes_before: usize,
}

/// Where a press on a phrase has led, on a page that does not say so.
pub type FollowedLink = (PhraseId, Url);

impl<'a> PageView<'a> {
    pub fn new(document: &Document<'a>, followed: &[FollowedLink]) -> Self {
        let (pack, root) = (document.pack, document.snapshot.root());
        let mut view = Self {
            pack,
            root,
            phrases: Vec::new(),
            addresses: Vec::new(),
            states: document.all_states(),
            aside: root.select(&pack.account.aside).map(|block| (block, block)).collect(),
        };
        let mut phrases = phrases_under(root, &pack.account.control);
        view.aside.extend(phrases.iter().filter_map(|phrase| shelf_under(phrase, pack)));
        phrases.retain(|phrase| view.holds(phrase.holder));
        view.phrases = phrases;

        let address = regex!(r#"(?:^|['"])((?:https?:|[/?])[^\s'"]+)"#);
        let written = root.descendants().flat_map(|node| {
            let attributes = node.attrs().filter(|(name, _)| {
                !LEAD_NOWHERE.contains(name) && *name != pack.page.state_attribute
            });
            attributes.filter_map(move |(_, it)| Some((node, address.captures(it)?[1].to_owned())))
        });
        let learnt =
            followed.iter().filter_map(|(id, url)| Some((view.at(id)?.holder, url.to_string())));
        let mut addresses: Vec<_> =
            written.filter(|(node, _)| view.holds(*node)).chain(learnt).collect();
        addresses.sort_by_key(|(node, _)| node.position());
        Self { addresses, ..view }
    }

    /// Whether the node is drawn, and is the page's own.
    pub fn holds(&self, node: Node<'a>) -> bool {
        node.is_visible()
            && !self.aside.iter().any(|(from, block)| block.contains(node) && node >= *from)
    }

    pub fn phrases_in(&self, block: Node<'a>) -> impl Iterator<Item = &Phrase<'a>> {
        self.phrases.iter().filter(move |phrase| block.contains(phrase.holder))
    }

    pub fn drawn(&self, block: Node<'a>, selector: &Selector) -> impl Iterator<Item = Node<'a>> {
        block.select(selector).filter(|node| self.holds(*node))
    }

    pub fn pictures(&self, block: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.drawn(block, &self.pack.orders.list.image)
    }

    /// Each element that leads to a product.
    pub fn products(&self) -> Vec<(Node<'a>, Sku)> {
        let linked = self.addresses.iter();
        linked.filter_map(|(node, address)| Some((*node, ProductLink::sku_in(address)?))).collect()
    }

    pub fn spot(&self, phrase: &Phrase<'a>) -> PhraseId {
        let before = self.phrases.iter().take_while(|other| other.holder != phrase.holder);
        let namesakes_before = before.filter(|other| other.text == phrase.text).count();
        PhraseId { text: phrase.text.clone(), namesakes_before }
    }

    pub fn at(&self, spot: &PhraseId) -> Option<&Phrase<'a>> {
        self.phrases.iter().filter(|it| it.text == spot.text).nth(spot.namesakes_before)
    }

    /// The element that draws the phrase and nothing else, if the pack lets such a one be pressed.
    pub fn pressable(&self, phrase: &Phrase<'a>) -> Option<Reversible<'a>> {
        let mut found = self.pack.account.phrase.find_all(phrase.holder.parent()?);
        found.find(|it| it.node() == phrase.holder).filter(|it| it.node().text() == phrase.text)
    }

    /// The longest of a row's phrases that is drawn as a title or, failing that, as a control.
    pub fn title_among<'p>(&self, phrases: &[&'p Phrase<'a>]) -> Option<&'p Phrase<'a>> {
        let account = &self.pack.account;
        let possible =
            phrases.iter().filter(|it| it.has_words() && !account.not_title.is_match(&it.text));
        let longest = |style| {
            let styled = possible.clone().filter(|it| it.holder.closest(style).is_some());
            styled.max_by_key(|it| it.text.len()).copied()
        };
        longest(&account.title).or_else(|| longest(&account.control))
    }

    /// Each «Показать ещё» that is not a link to the next part.
    pub fn more(&self) -> impl Iterator<Item = &Phrase<'a>> {
        self.phrases.iter().filter(|phrase| {
            self.pack.account.more.matches_whole(&phrase.text)
                && !self.addresses.iter().any(|(node, _)| node.contains(phrase.holder))
        })
    }

    /// The addresses of further parts of the list at `route`: stated, or drawn as links. A
    /// paginator of recommendations has the same path, and only its query tells it apart.
    pub fn next_parts(&self, route: &str) -> Vec<String> {
        let account = &self.pack.account;
        let Ok(list) = link::real_origin().join(route) else { return Vec::new() };
        let is_next = |address: &&str| {
            list.join(address).is_ok_and(|url| {
                let query = url.query().unwrap_or_default();
                url.path().trim_end_matches('/') == list.path().trim_end_matches('/')
                    && account.part_query.is_match(query)
                    && !account.shelf_query.is_match(query)
            })
        };
        let drawn = self.addresses.iter().map(|(_, address)| address.as_str());
        let all = self.states.iter().flat_map(addresses_in).chain(drawn);
        all.filter(is_next).map(str::to_owned).collect()
    }

    /// Whether a state pages on to recommendations. Ozon's paginators come together, so then one
    /// for the list itself would be there too.
    pub fn states_its_paginators(&self) -> bool {
        let mut stated = self.states.iter().flat_map(addresses_in);
        stated.any(|address| self.pack.account.shelf_query.is_match(address))
    }
}

/// A shelf runs from its title to the end of the nearest block that has pictures after it.
fn shelf_under<'a>(title: &Phrase<'a>, pack: &Pack) -> Option<(Node<'a>, Node<'a>)> {
    title.parts().next().filter(|text| pack.lists.shelf_title.matches_whole(text))?;
    let has_goods =
        |block: &Node<'a>| block.select(&pack.orders.list.image).any(|it| it > title.holder);
    Some((title.holder, title.holder.ancestors().find(has_goods)?))
}

impl Phrase<'_> {
    /// The phrase's stretches between bullets, each of which may have been a text of its own.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.text.split(['•', '·', '|']).map(str::trim).filter(|part| !part.is_empty())
    }

    /// Whether it is this text, alone or joined to others by a bullet.
    pub fn shows(&self, text: &str) -> bool {
        self.text.match_indices(text).any(|(at, _)| {
            let (before, after) = (self.text[..at].trim_end(), self.text[at + text.len()..].trim());
            (before.is_empty() || before.ends_with(['•', '·', '|']))
                && (after.is_empty() || after.starts_with(['•', '·', '|']))
        })
    }

    /// Whether it has a word, which an amount has not.
    pub fn has_words(&self) -> bool {
        self.text.chars().filter(|it| it.is_alphabetic()).count() > 2
    }
}

/// The phrases of a block. Each line is one, but for where a control begins or ends, or another style
/// starts afresh.
fn phrases_under<'a>(block: Node<'a>, control: &Selector) -> Vec<Phrase<'a>> {
    let mut runs = block.text_runs().peekable();
    let mut phrases: Vec<Phrase<'a>> = Vec::new();
    for line in block.lines() {
        let (mut rest, mut previous) = (line.as_str(), None);
        while let Some((holder, run)) = runs.next_if(|(_, run)| rest.trim_start().starts_with(run))
        {
            let gap = if rest.starts_with(' ') { " " } else { "" };
            rest = &rest.trim_start()[run.len()..];
            let goes_on = |phrase: &&mut Phrase<'a>| {
                previous.is_some_and(|previous: Node<'a>| {
                    let starts_afresh = run
                        .starts_with(|it: char| it.is_uppercase() || it.is_numeric())
                        && (gap.is_empty() || phrase.text.ends_with(char::is_numeric))
                        && previous.attr("class") != holder.attr("class");
                    !starts_afresh && previous.closest(control) == holder.closest(control)
                })
            };
            match phrases.last_mut().filter(goes_on) {
                Some(phrase) => {
                    phrase.text.extend([gap, &run]);
                    phrase.holder = common_block(phrase.holder, holder);
                }
                None => phrases.push(Phrase { holder, text: run }),
            }
            previous = Some(holder);
        }
    }
    // Should a line ever not be made of its runs, they still count one by one.
    phrases.extend(runs.map(|(holder, text)| Phrase { holder, text }));
    phrases
}
