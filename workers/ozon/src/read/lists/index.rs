//! The index of selections or of wishlists.

use browser::Node;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Kind, own_texts, texts};
use crate::pack::{ListIndex, ListTab};
use crate::read::{Document, words};

/// How far above its count a card's block may be, and how much it may say.
const MAX_CARD_DEPTH: usize = 5;
const MAX_CARD_TEXTS: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub kind: Kind,
    pub name: String,
    pub count: Option<usize>,
    /// «На модерации» says nothing: a private selection can be marked so too.
    pub is_public: Option<bool>,
    pub metadata: String,
}

pub struct IndexPage<'a> {
    /// Two cards may have one name.
    pub cards: Vec<(Card, Drawn<'a>)>,
    pub has_tab: bool,
    /// The number on the tab.
    pub count: Option<usize>,
}

/// Where a card is on the page.
#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    pub block: Node<'a>,
    pub name: Node<'a>,
    /// The line with its count.
    pub line: Node<'a>,
}

impl Kind {
    pub fn tab(self, pack: &ListIndex) -> &ListTab {
        match self {
            Self::Collection => &pack.collections,
            Self::Wishlist => &pack.wishlists,
        }
    }
}

impl<'a> IndexPage<'a> {
    pub fn read(document: &Document<'a>, kind: Kind) -> Self {
        let pack = &document.pack.lists.index;
        let all = own_texts(document);
        let lines = all.iter().filter(|(_, text)| pack.card.matches_whole(text));
        let cards: Vec<_> =
            lines.filter_map(|(line, text)| card(pack, kind, *line, text)).collect();

        let caption = &kind.tab(pack).caption;
        let is_name = |holder: Node<'a>| cards.iter().any(|(_, drawn)| drawn.name == holder);
        let tabs: Vec<_> = all
            .iter()
            .filter(|(holder, text)| caption.matches_whole(text) && !is_name(*holder))
            .collect();
        let blocks = tabs.iter().flat_map(|(holder, _)| [Some(*holder), holder.parent()]).flatten();
        let count = blocks
            .map(Node::text)
            .filter(|text| caption.matches_whole(text))
            .find_map(|text| words::first_group(caption, &text)?.parse().ok());
        Self { has_tab: !tabs.is_empty(), count, cards }
    }
}

fn card<'a>(
    pack: &ListIndex,
    kind: Kind,
    line: Node<'a>,
    metadata: &str,
) -> Option<(Card, Drawn<'a>)> {
    let block = line.ancestors().take(MAX_CARD_DEPTH).find(|block| texts(*block).len() > 1)?;
    let mut others = Some(texts(block)).filter(|texts| texts.len() <= MAX_CARD_TEXTS)?;
    others.retain(|(holder, _)| *holder != line);
    if others.iter().any(|(_, text)| pack.card.matches_whole(text)) {
        return None;
    }
    // A card without a cover begins with its initial.
    let has_initial = others.len() > 1 && others[0].1.chars().count() == 1;
    let (holder, name) = others.into_iter().nth(has_initial.into())?;
    let says = [(&pack.private, false), (&pack.public, true)];
    let is_public = says.into_iter().find(|(words, _)| words.is_match(metadata)).map(|(_, it)| it);
    let card = Card {
        kind,
        name,
        count: words::first_group(&pack.count, metadata)
            .and_then(|it| it.replace(' ', "").parse().ok()),
        is_public: is_public.filter(|_| kind == Kind::Collection),
        metadata: metadata.to_owned(),
    };
    Some((card, Drawn { block, name: holder, line }))
}
