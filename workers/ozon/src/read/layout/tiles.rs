//! Finding products' tiles by their shape: a linked title with a picture and a price around it.

use std::ops::Range;

use browser::Node;
use url::Url;

use super::runs::{self, Run};
use crate::link::{ProductLink, Sku};
use crate::pack::Pack;
use crate::read::{linked_sku, price, words};

/// The most text that a tile has beyond the block with its picture, title and price.
const OUTER_RUNS: usize = 6;
/// Shorter words on a picture are a badge.
const MIN_PICTURE_TITLE_CHARS: usize = 20;

#[derive(Clone)]
pub struct Shape<'a> {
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
            let whole = runs::span(runs, link, at);
            let is_priced = runs[whole.clone()].iter().any(|run| price::parse(&run.text).is_some());
            // The text on a picture is badges, so a link that holds only words comes first.
            let is_words = !is_priced && !has_picture(link, pack);
            let is_long = runs[at].text.chars().count() >= MIN_PICTURE_TITLE_CHARS;
            let title = if is_words { whole } else { runs::span(runs, runs[at].node, at) };
            (is_words || is_priced || is_long).then_some((is_words, at, link, title))
        });
        let (_, _, link, span) =
            candidates.max_by_key(|(is_words, at, ..)| (*is_words, runs[*at].text.len()))?;
        let text = words::join(runs[span.clone()].iter().map(|run| run.text.clone()));
        Some((link, Self { runs: span, text }))
    }
}

impl<'a> Shape<'a> {
    /// In document order. No tile holds the run `apart`, or a link to a second product.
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
            let blocks = std::iter::once(*link).chain(link.ancestors());
            let blocks: Vec<_> =
                blocks.map(|it| (it, runs::span(runs, it, at))).take_while(is_own).collect();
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
    siblings.filter(|other| *other != block && other.tag() == block.tag()).any(|other| {
        let mut skus = skus_in(other);
        skus.next().is_some_and(|first| skus.all(|sku| sku == first))
    })
}
