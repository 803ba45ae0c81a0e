//! Finding products' tiles by their shape (a linked title with a picture and a price around it), and
//! telling a page's results from its shelves.

use std::ops::Range;

use browser::Node;
use url::Url;

use super::Run;
use crate::link::{ProductLink, Sku};
use crate::pack::Pack;
use crate::page::read::{self, Document, linked_sku, outwards, price, words};

/// The most text that a tile has beyond the block with its picture, title and price.
const OUTER_RUNS: usize = 6;
/// Shorter words on a picture are a badge.
const MIN_PICTURE_TITLE_CHARS: usize = 20;

#[derive(Clone)]
pub struct TileShape<'a> {
    pub card: Node<'a>,
    pub sku: Sku,
    pub runs: Range<usize>,
    /// The link that the title is in.
    pub link: Node<'a>,
    pub title: Title,
}

/// A tile's title.
#[derive(Clone)]
pub struct Title {
    pub runs: Range<usize>,
    pub text: String,
}

impl Title {
    /// The longest linked text among a tile's runs, with its link.
    pub fn among<'a>(
        runs: &[Run<'a>],
        within: Range<usize>,
        pack: &Pack,
    ) -> Option<(Node<'a>, Self)> {
        let is_wording = |at: &usize| {
            let run = &runs[*at];
            (!run.has_amount() || price::parse(&run.text).is_none() && !run.text.ends_with('₽'))
                && !pack.search.tile.reviews_count.is_match(&run.text)
                && !pack.search.tile.discount.matches_whole(&run.text)
        };
        let in_links = within.filter_map(|at| Some((at, runs[at].link()?.0)));
        let candidates = in_links.filter(|(at, _)| is_wording(at)).filter_map(|(at, link)| {
            let whole = super::span(runs, link, at);
            let is_priced = runs[whole.clone()].iter().any(|run| price::parse(&run.text).is_some());
            // The text on a picture is badges, so a link that holds only words comes first.
            let is_words = !is_priced && !has_picture(link, pack);
            let is_long = runs[at].text.chars().count() >= MIN_PICTURE_TITLE_CHARS;
            let title = if is_words { whole } else { super::span(runs, runs[at].node, at) };
            (is_words || is_priced || is_long).then_some((is_words, at, link, title))
        });
        let (_, _, link, span) =
            candidates.max_by_key(|(is_words, at, ..)| (*is_words, runs[*at].text.len()))?;
        Some((link, Self { text: Run::prose(&runs[span.clone()]), runs: span }))
    }
}

impl<'a> TileShape<'a> {
    /// The tiles, in document order. No tile holds the run `apart`, or a link to a second product.
    pub fn all_in(
        runs: &[Run<'a>],
        within: Range<usize>,
        apart: Option<usize>,
        pack: &Pack,
    ) -> Vec<Self> {
        let links: Vec<_> = runs[within.clone()].iter().map(Run::link).collect();
        let link_at = |at: usize| links.get(at.checked_sub(within.start)?)?.as_ref();
        let mut shapes: Vec<Self> = Vec::new();
        for at in within.clone() {
            let Some((link, sku)) = link_at(at) else { continue };
            if shapes.last().is_some_and(|shape| shape.runs.contains(&at)) {
                continue;
            }
            let is_own = |(block, span): &(Node<'a>, Range<usize>)| {
                skus_in(*block).all(|other| other == *sku)
                    && !apart.is_some_and(|apart| span.contains(&apart))
            };
            let blocks = outwards(*link).map(|it| (it, super::span(runs, it, at)));
            let blocks: Vec<_> = blocks.take_while(is_own).collect();
            let has_price = |(_, span): &&(Node<'a>, Range<usize>)| {
                runs[span.clone()].iter().any(Run::has_amount)
            };
            let has_picture = |(block, _): &&(Node<'a>, Range<usize>)| has_picture(*block, pack);
            let card = (blocks.iter().find(|it| has_price(it) && has_picture(it)))
                .or_else(|| blocks.iter().find(has_price))
                .or_else(|| blocks.iter().find(has_picture));
            let Some((core, core_runs)) = card else { continue };
            // A button or a badge can stand outside the link. The words above a lone tile are no part of it.
            let is_tile = |(block, span): &&(Node<'a>, Range<usize>)| {
                let is_title = |run: &Run<'_>| {
                    run.node.closest(&pack.repair.heading).is_some()
                        || run.opens(&pack.search.shelf_title)
                };
                block.contains(*core)
                    && (span.start == core_runs.start || has_twin(*block))
                    && span.len() <= core_runs.len() + OUTER_RUNS
                    && !span.clone().any(|at| !core_runs.contains(&at) && is_title(&runs[at]))
            };
            let Some((card, span)) = blocks.iter().rfind(is_tile).cloned() else { continue };

            let Some((link, title)) = Title::among(runs, span.clone(), pack) else { continue };
            shapes.push(Self { card, sku: sku.clone(), runs: span, link, title });
        }
        shapes
    }

    pub fn link_at(&self, origin: &Url) -> ProductLink {
        let link = self.link.attr("href").and_then(|href| ProductLink::in_page(href, origin));
        link.unwrap_or_else(|| ProductLink::of(self.sku.clone(), origin))
    }
}

fn has_picture(block: Node<'_>, pack: &Pack) -> bool {
    block.select(&pack.search.tile.picture).next().is_some()
}

fn skus_in(block: Node<'_>) -> impl Iterator<Item = Sku> {
    block.descendants().filter_map(linked_sku)
}

/// Whether a block of its kind, with one product in it, stands beside it.
fn has_twin(block: Node<'_>) -> bool {
    let siblings = block.parent().into_iter().flat_map(Node::children);
    let mut alike = siblings.filter(|other| *other != block && other.tag() == block.tag());
    alike.any(|other| words::agreed(skus_in(other)).is_some())
}

pub struct Groups<'a> {
    /// Each list of tiles that could be the results. With more than one, the page is ambiguous.
    pub lists: Vec<Vec<TileShape<'a>>>,
    /// The runs of each tile, shelves included, by the stretches that no other text divides.
    pub stretches: Vec<Vec<Range<usize>>>,
    /// Whether a caption above the tiles says that nothing was found.
    pub says_none: bool,
}

impl<'a> Groups<'a> {
    pub fn find(document: &Document<'a>, runs: &[Run<'a>]) -> Self {
        let pack = &document.pack.search;
        let private = super::private_blocks(document);
        let mut shapes = TileShape::all_in(runs, 0..runs.len(), None, document.pack);
        shapes.retain(|shape| !private.iter().any(|block| block.contains(shape.link)));
        let groups: Vec<&[TileShape<'a>]> = shapes
            .chunk_by(|a, b| a.runs.end >= b.runs.start && is_alike(a.card, b.card))
            .collect();
        let above = 0..shapes.first().map_or(runs.len(), |first| first.runs.start);
        let is_notice = |run: &Run<'_>| run.is_caption() && pack.nothing_found.is_match(&run.text);
        let says_none = runs[above].iter().any(is_notice);
        let lists = if says_none { Vec::new() } else { lists(&groups, &shapes, runs, document) };
        let stretches = groups.iter().map(|it| it.iter().map(|it| it.runs.clone()).collect());
        Self { lists, stretches: stretches.collect(), says_none }
    }
}

/// The widgets that hold the results. One that has only page numbers stands beside them.
pub fn known_lists<'a>(document: &Document<'a>) -> Vec<Node<'a>> {
    let is_pager = |list: &Node<'_>| {
        list.text_runs().next().is_some_and(|(_, run)| run.parse::<u32>().is_ok())
            && read::skus_under(*list).is_empty()
    };
    document.widgets_among(&document.pack.search.list_widgets).filter(|it| !is_pager(it)).collect()
}

/// The groups that are no shelves, each joined by those that continue it.
fn lists<'a>(
    groups: &[&[TileShape<'a>]],
    all: &[TileShape<'a>],
    runs: &[Run<'a>],
    document: &Document<'a>,
) -> Vec<Vec<TileShape<'a>>> {
    let (pack, marks) = (&document.pack.search, &document.pack.repair);
    let is_in_tile = |at: usize| all.iter().any(|shape| shape.runs.contains(&at));
    let titles =
        (0..runs.len()).filter(|at| !is_in_tile(*at) && runs[*at].opens(&pack.shelf_title));
    let shelves: Vec<_> =
        titles.map(|at| at..super::reach(runs, at, |it| it > at && is_in_tile(it)).end).collect();
    let has_heading = |first: &TileShape<'_>| {
        first.runs.start.checked_sub(1).map(|at| &runs[at]).is_some_and(|above| {
            above.node.closest(&marks.heading).is_some()
                && above.node.closest(&marks.main_heading).is_none()
                && !marks.results_heading.is_match(&above.text)
        })
    };
    // Where the list itself is still known, goods outside it are not results.
    let known = known_lists(document);
    // The reader has judged the grids that it knows.
    let grids: Vec<_> = document.widgets_among(&pack.grid_widgets).collect();
    let is_result = |shape: &TileShape<'_>| {
        !shape.link.matches(&pack.shelf_link)
            && !grids.iter().any(|grid| grid.contains(shape.link))
            && !shelves.iter().any(|shelf| shelf.contains(&shape.title.runs.start))
            && (known.is_empty() || known.iter().any(|list| list.contains(shape.link)))
    };
    // Words that a group shares a block with, apart from the tiles before it, may be its title.
    let is_titled = |first: &TileShape<'_>, before: &TileShape<'_>| {
        let own = first.card.ancestors().take_while(|block| !block.contains(before.card)).last();
        own.is_some_and(|own| super::span(runs, own, first.runs.start).start < first.runs.start)
    };
    let mut lists: Vec<Vec<TileShape<'a>>> = Vec::new();
    for group in groups.iter().filter(|group| is_result(&group[0]) && !has_heading(&group[0])) {
        let shapes = group.iter().filter(|shape| is_result(shape)).cloned();
        let continued = lists.iter_mut().find(|list| {
            let last = list.last();
            last.is_some_and(|it| is_alike(it.card, group[0].card) && !is_titled(&group[0], it))
        });
        match continued {
            Some(list) => list.extend(shapes),
            None => lists.push(shapes.collect()),
        }
    }
    // Results open in a new tab, where some goods do.
    let opens_apart = |list: &Vec<TileShape<'_>>| list[0].link.matches(&pack.result_link);
    if lists.iter().any(opens_apart) {
        lists.retain(opens_apart);
        if lists.iter().skip(1).all(|list| !is_titled(&list[0], &lists[0][0])) {
            lists = vec![lists.concat()];
        }
    }
    lists
}

/// Whether the same tags lead down to both.
fn is_alike(one: Node<'_>, other: Node<'_>) -> bool {
    one.parent() == other.parent()
        || one.ancestors().map(Node::tag).eq(other.ancestors().map(Node::tag))
}
