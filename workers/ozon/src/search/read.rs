//! Reading a page of search results or of a category.

mod filters;
mod tile;

use browser::Node;
use domain::{Result, text};
use itertools::Itertools;
use jiff::civil::Date;
use url::Url;

pub use self::filters::{ActiveFilters, Chip, Choice, Group, Kind, Sidebar, Span, is_same_label};
use self::tile::StatedTiles;
pub use self::tile::Tile;
use super::pack;
use crate::failure::PageChanged;
use crate::link::{ProductLink, Sku};
use crate::page::Document;
use crate::page::read::layout::Run;
use crate::page::read::layout::tiles::{Groups, known_lists};
use crate::page::read::words::{self, Name};

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub content: Content,
    /// What the search box holds.
    pub query: Option<String>,
    pub sort_label: Option<String>,
    pub filters: Option<ActiveFilters>,
    pub sidebar: Sidebar,
    pub is_signed_in: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub enum Content {
    /// At least one, each SKU once.
    Results(Vec<Tile>),
    /// The site says that nothing matches. Any goods below that are suggestions.
    NothingFound,
    /// What follows the last page of results.
    OnlyShelves,
    /// Not yet drawn, or not a layout that the pack knows.
    #[default]
    Unknown,
}

impl Listing {
    /// Results' links are given at `origin`.
    pub fn read(document: &Document<'_>, origin: &Url, today: Date) -> Self {
        let pack = &document.pack.search;
        let typed = |it: Node<'_>| Some(text::clean(it.attr("value")?)).filter(|it| !it.is_empty());
        let field = |widget: &str| typed(document.widget(widget)?.select(&pack.field).next()?);
        let mut fields = document.snapshot.root().visible(&pack.field);
        let named_field = || typed(fields.find(|it| it.attr("name") == Some(&pack.keys.text))?);
        Self {
            content: content(document, origin, today),
            query: field(&pack.query_widget).or_else(named_field),
            sort_label: field(&pack.sort_widget),
            filters: ActiveFilters::read(document),
            sidebar: Sidebar::read(document),
            is_signed_in: document.is_signed_in(),
        }
    }

    /// Fails on a page that is not one of results, such as the home page or a product.
    pub fn check(&self, document: &Document<'_>) -> Result<()> {
        let pack = &document.pack.search;
        let names = [&pack.sort_widget, &pack.sidebar.widget].into_iter();
        let has_landmark = names
            .chain(pack.list_widgets.iter().chain(&pack.grid_widgets))
            .any(|name| document.widget(name).is_some());
        let is_search = match self.content {
            Content::Results(_) | Content::NothingFound => true,
            Content::OnlyShelves | Content::Unknown => has_landmark || self.query.is_some(),
        };
        if is_search && !is_elsewhere(document) {
            return Ok(());
        }
        Err(PageChanged::OtherPage { wanted: "the results" }.into())
    }
}

/// Whether the page's address, or the one that it gives for itself, is not that of results.
pub fn is_elsewhere(document: &Document<'_>) -> bool {
    let is_other = |url: &Url| !document.pack.search.results_path.is_match(url.path());
    // A sold-out product is a search under the product's own address.
    document.address().iter().chain(document.canonical()).any(is_other)
        && document.widget(&document.pack.product.sold_out.widget).is_none()
}

/// Each product's part of the page, with its link.
type Cards<'a> = Vec<(Node<'a>, ProductLink)>;

/// The results from the grids that the pack knows; or else by the page's shape; or else by the state's
/// titles.
fn content(document: &Document<'_>, origin: &Url, today: Date) -> Content {
    let pack = &document.pack.search;
    let mut notices = document.widgets_among(&pack.notice_widgets);
    if notices.any(|notice| pack.nothing_found.is_match(&notice.text())) {
        return Content::NothingFound;
    }
    let stated = StatedTiles::read(document);
    let (mut cards, mut has_shelf) = in_grids(document, origin);
    if cards.is_empty() && !is_elsewhere(document) {
        let runs = Run::all_in(document);
        let Groups { lists, stretches, says_none } = Groups::find(document, &runs);
        match &lists[..] {
            _ if says_none => return Content::NothingFound,
            [list] => cards = list.iter().map(|it| (it.card, it.link_at(origin))).collect(),
            [] => cards = by_title(document, &runs, &stated, origin),
            _ => return Content::Unknown,
        }
        // A known list without a grid has not been filled yet, whatever stands beside it.
        has_shelf |= !stretches.is_empty() && known_lists(document).is_empty();
    }
    let read = |(card, link): &(Node<'_>, ProductLink)| {
        Tile::read(*card, link.clone(), stated.of(link.sku()), document.pack, today)
    };
    let tiles = cards.iter().unique_by(|(_, link)| link.sku()).map(read).collect_vec();
    match (tiles.is_empty(), has_shelf) {
        (false, _) => Content::Results(tiles),
        (true, true) => Content::OnlyShelves,
        (true, false) => Content::Unknown,
    }
}

/// The results in named grids, and whether one of the grids is a shelf.
fn in_grids<'a>(document: &Document<'a>, origin: &Url) -> (Cards<'a>, bool) {
    let (pack, lists) = (&document.pack.search, known_lists(document));
    let is_listed = |grid: &Node<'_>| lists.is_empty() || lists.iter().any(|it| it.contains(*grid));
    // A shelf's title can also stand above its grid, as a widget of its own.
    let shelves_from = lists.iter().flat_map(|list| Run::under(*list)).find(|run| {
        let has_own_goods = |widget: Node<'_>| {
            !lists.contains(&widget) && !cards(widget, origin, &pack.tile).is_empty()
        };
        pack.shelf_title.matches_whole(&run.text)
            && !document.widget_around(run.node).is_some_and(has_own_goods)
    });
    let (mut results, mut has_shelf) = (Vec::new(), false);
    for grid in document.widgets_among(&pack.grid_widgets).filter(is_listed) {
        let cards = cards(grid, origin, &pack.tile);
        let Some((first, _)) = cards.first() else { continue };
        let is_below_title = shelves_from.as_ref().is_some_and(|title| title.node < grid);
        if is_below_title || is_shelf(grid, *first, pack) {
            has_shelf = true;
        } else {
            results.extend(cards);
        }
    }
    (results, has_shelf)
}

/// Tiles that are no links, found by the titles that the results' state gives with their links.
fn by_title<'a>(
    document: &Document<'a>,
    runs: &[Run<'a>],
    stated: &StatedTiles,
    origin: &Url,
) -> Cards<'a> {
    let shelf = runs.iter().position(|run| run.opens(&document.pack.search.shelf_title));
    let mut rest = runs[..shelf.unwrap_or(runs.len())].iter().filter(|run| run.link().is_none());
    let found = stated.results().map(|tile| {
        let title = Name(tile.title.clone()?);
        let run = rest.find(|run| Name(run.text.clone()) == title)?;
        Some((run.node, ProductLink::in_page(&tile.link, origin)?))
    });
    let titles = found.collect::<Option<Cards<'a>>>().unwrap_or_default();
    let pack = &document.pack.search.tile;
    let nodes = titles.iter().map(|(title, _)| *title).collect_vec();
    let card = |title: Node<'a>| {
        let row = words::row_among(title, document.snapshot.root(), &nodes);
        let root = title.closest(&pack.root).filter(|root| row.contains(*root));
        root.or(nodes.iter().any(|other| *other != title).then_some(row)).unwrap_or(title)
    };
    titles.iter().map(|(title, link)| (card(*title), link.clone())).collect()
}

/// A shelf has a title above its tiles, and opens its goods in the same tab.
fn is_shelf(grid: Node<'_>, first_card: Node<'_>, pack: &pack::Search) -> bool {
    let is_in_tile = |node: Node<'_>| {
        node.closest(&pack.tile.root).is_some_and(|root| root != grid && grid.contains(root))
    };
    // Above goods that open as results do, other words are no title.
    let opens_apart = first_card.select(&pack.result_link).next().is_some();
    let mut above = Run::under(grid).into_iter().take_while(|run| run.node < first_card);
    above.any(|run| !is_in_tile(run.node) && (!opens_apart || run.opens(&pack.shelf_title)))
        || first_card.select(&pack.shelf_link).next().is_some()
}

/// Each product's own part of a grid.
fn cards<'a>(grid: Node<'a>, origin: &Url, pack: &pack::Tile) -> Cards<'a> {
    let links: Vec<(Node<'a>, ProductLink)> = grid
        .descendants()
        .filter(|node| node.is_visible())
        .filter_map(|node| Some((node, ProductLink::in_page(node.attr("href")?, origin)?)))
        .collect();
    let holds_only = |node: Node<'a>, sku: &Sku| {
        links.iter().all(|(anchor, link)| link.sku() == sku || !node.contains(*anchor))
    };
    let mut cards: Vec<(Node<'a>, ProductLink)> = Vec::new();
    for (anchor, link) in &links {
        if cards.last().is_some_and(|(card, _)| card.contains(*anchor)) {
            continue;
        }
        let inside = || anchor.ancestors().take_while(|node| *node != grid);
        let card = inside()
            .find(|node| node.matches(&pack.root))
            .or_else(|| inside().take_while(|node| holds_only(*node, link.sku())).last());
        cards.push((card.unwrap_or(*anchor), link.clone()));
    }
    cards
}
