//! Reading a page by its shape and its words, with no widget's name.
//!
//! The page is a row of [`Run`]s of text, of which a block is always one stretch. A [`Card`] is the
//! stretch around a product's title. Whatever could be read in two ways is left to [`crate::repair`].

pub mod prices;
pub mod tiles;

use std::ops::Range;

use browser::{Node, Pattern};

use self::prices::Row;
use self::tiles::TileShape;
use super::words::{self, Name, Rating};
use super::{Document, linked_sku, outwards, price};
use crate::link::Sku;
use crate::pack::Pack;

/// Longer text is prose, which labels nothing.
const MAX_CAPTION_CHARS: usize = 70;
/// How far from its title a product's own facts can stand: several times what real pages need.
const RUNS_BEFORE_TITLE: usize = 15;
const RUNS_AFTER_TITLE: usize = 200;
/// A heading speaks of this many runs after it, and a notice of this many before it.
pub const NEARBY_RUNS: usize = 5;
/// Shorter linked text names a variant, not another product.
const MIN_TITLE_CHARS: usize = 12;
/// «Код», «товара» and «: 123» can each be a run.
const LABEL_RUNS: usize = 3;

pub struct Run<'a> {
    pub node: Node<'a>,
    pub text: String,
}

impl<'a> Run<'a> {
    pub fn all_in(document: &Document<'a>) -> Vec<Self> {
        Self::under(document.snapshot.root())
    }

    pub fn under(block: Node<'a>) -> Vec<Self> {
        words::runs(block).into_iter().map(|(node, text)| Self { node, text }).collect()
    }

    /// The runs as prose.
    pub fn prose(runs: &[Self]) -> String {
        words::join(runs.iter().map(|run| run.text.clone()))
    }

    /// The link to a product that holds it.
    pub fn link(&self) -> Option<(Node<'a>, Sku)> {
        outwards(self.node).find_map(|node| Some((node, linked_sku(node)?)))
    }

    /// Any sum of money, a whole price or not.
    pub fn has_amount(&self) -> bool {
        self.text.contains('₽') || price::parse(&self.text).is_some()
    }

    pub fn is_caption(&self) -> bool {
        self.text.chars().nth(MAX_CAPTION_CHARS).is_none()
    }

    /// Whether it is a caption that begins with these words.
    pub fn opens(&self, start: &Pattern) -> bool {
        self.is_caption() && words::opens(start, &self.text)
    }
}

/// The site's header, footer and pop-ups. An article can have a header of its own.
pub fn private_blocks<'a>(document: &Document<'a>) -> Vec<Node<'a>> {
    let (root, marks) = (document.snapshot.root(), &document.pack.repair);
    let headings: Vec<_> = root.visible(&marks.main_heading).collect();
    let blocks = root.visible(&marks.private_blocks);
    blocks.filter(|block| !headings.iter().any(|heading| block.contains(*heading))).collect()
}

/// The runs of `block`, which holds the run `at`.
pub fn span(runs: &[Run<'_>], block: Node<'_>, at: usize) -> Range<usize> {
    let is_outside = |run: &Run<'_>| !block.contains(run.node);
    let start = runs[..at].iter().rposition(is_outside).map_or(0, |before| before + 1);
    start..runs[at..].iter().position(is_outside).map_or(runs.len(), |after| at + after)
}

/// What a caption can be about: the smallest block around it that holds a `subject`.
pub fn reach(runs: &[Run<'_>], at: usize, subject: impl Fn(usize) -> bool) -> Range<usize> {
    let mut spans = outwards(runs[at].node).map(|block| span(runs, block, at));
    spans.find(|span| span.clone().any(&subject)).unwrap_or(at..at)
}

pub struct Card<'a> {
    /// Of the whole page.
    pub runs: Vec<Run<'a>>,
    pack: &'a Pack,
    sku: Option<Sku>,
    pub title_run: usize,
    pub title: String,
    pub window: Range<usize>,
    /// For each run of the window. Other sellers' runs are apart, as a row of prices can span them.
    own: Vec<bool>,
    foreign: Vec<bool>,
    /// The run of the first button that buys the product or offers to tell of its return.
    pub button: Option<usize>,
    /// Each row of sums that could be the product's price.
    pub rows: Vec<Row>,
    /// Where the title, the price and the button have ended.
    pub head_end: usize,
}

/// What the runs near the title say of the product, each with its run.
#[derive(Default)]
pub struct Marks {
    pub skus: Vec<(usize, Sku)>,
    pub ratings: Vec<(usize, Rating)>,
    pub reviews_counts: Vec<(usize, u32)>,
    pub questions_counts: Vec<(usize, u32)>,
}

impl<'a> Card<'a> {
    /// `title` and `sku` are what is known from elsewhere. `None` when no title is drawn.
    pub fn find(document: &Document<'a>, title: Option<&str>, sku: Option<Sku>) -> Option<Self> {
        let (pack, runs) = (document.pack, Run::all_in(document));
        let private = private_blocks(document);
        let is_private = |run: &Run<'_>| private.iter().any(|block| block.contains(run.node));
        let (title_runs, title) = find_title(document, &runs, title, is_private)?;
        let title_run = title_runs.start;
        let end = runs.len().min(title_run + RUNS_AFTER_TITLE);
        let window = title_run.saturating_sub(RUNS_BEFORE_TITLE)..end;
        // Wider than the window, since a tile's title can lie outside it.
        let around =
            window.start.saturating_sub(RUNS_BEFORE_TITLE)..runs.len().min(end + RUNS_BEFORE_TITLE);
        let mut tiles = TileShape::all_in(&runs, around, Some(title_run), pack);
        let is_other = |other: &Sku| Some(other) != sku.as_ref();
        tiles.retain(|it| is_other(&it.sku) && it.title.text.chars().count() >= MIN_TITLE_CHARS);
        let is_own = |at: usize| {
            !title_runs.contains(&at)
                && !is_private(&runs[at])
                && !tiles.iter().any(|tile| tile.runs.contains(&at))
                && runs[at].link().is_none_or(|(_, other)| !is_other(&other))
        };
        let own: Vec<_> = window.clone().map(is_own).collect();
        let foreign = prices::other_offers(&runs[window.clone()], |at| own[at], pack);

        let (button, rows, head_end) = (None, Vec::new(), title_run);
        let mut card = Self {
            runs,
            pack,
            sku,
            title_run,
            title,
            window,
            own,
            foreign,
            button,
            rows,
            head_end,
        };
        card.find_sale();
        Some(card)
    }

    /// Sums after the button are fees and other offers, unless there are none before it.
    fn find_sale(&mut self) {
        let pack = &self.pack.product;
        let button = (self.title_run..self.window.end)
            .find(|at| self.says(*at, &pack.cart_caption) || self.says(*at, &pack.notify_caption));
        let is_own = |at: usize| self.own[at - self.window.start];
        let mut rows = Row::all(&self.runs, self.window.clone(), is_own, self.pack);
        if let Some(button) = button.filter(|at| rows.iter().any(|row| row.runs.start < *at)) {
            rows.retain(|row| row.runs.start < button);
        }
        let ends = rows.first().map(|row| row.runs.end).into_iter().chain(button);
        self.head_end = ends.max().unwrap_or(self.title_run + NEARBY_RUNS).max(self.title_run);
        (self.button, self.rows) = (button, rows);
    }

    /// Neither the seller's title, nor the owner's, nor another product's or another seller's.
    pub fn is_own(&self, at: usize) -> bool {
        let start = self.window.start;
        self.window.contains(&at) && self.own[at - start] && !self.foreign[at - start]
    }

    /// Whether the run is one of the product's own captions, and matches.
    pub fn says(&self, at: usize, pattern: &Pattern) -> bool {
        self.is_own(at) && self.runs[at].is_caption() && pattern.is_match(&self.runs[at].text)
    }

    /// Whether it has words for goods that are gone. Beside a cart button, they are a variant's.
    pub fn says_sold_out(&self) -> bool {
        let pack = &self.pack.product;
        match self.button {
            Some(button) => self.says(button, &pack.notify_caption),
            None => (self.window.start..self.head_end + NEARBY_RUNS)
                .any(|at| self.says(at, &pack.price.unavailable)),
        }
    }

    /// The product's own runs in the block that holds the row and the button, and just beside it.
    pub fn price_area(&self, row: &Row) -> Vec<(Node<'a>, String)> {
        let (first, last) = (row.runs.start, self.button.unwrap_or(0).max(row.runs.end - 1));
        let block = reach(&self.runs, first, |at| at == last);
        let block = if block.contains(&self.title_run) { first..last } else { block };
        let area =
            block.start.min(first.saturating_sub(NEARBY_RUNS))..block.end.max(last + NEARBY_RUNS);
        let own = area.filter(|at| self.is_own(*at)).map(|at| &self.runs[at]);
        own.map(|run| (run.node, run.text.clone())).collect()
    }

    pub fn marks(&self) -> Marks {
        let mut marks = Marks::default();
        let own = self.window.clone().filter(|at| self.is_own(*at));
        for at in own.filter(|at| self.runs[*at].text.contains(|c: char| c.is_ascii_digit())) {
            marks.skus.extend(self.sku_at(at).map(|sku| (at, sku)));
            self.add_scores_at(at, &mut marks);
        }
        marks
    }

    /// A number that is labelled as the SKU, or that is the known one.
    fn sku_at(&self, at: usize) -> Option<Sku> {
        let stated = |pattern, text: &str| Sku::parse(words::first_group(pattern, text)?);
        let known = stated(&self.pack.repair.sku, &self.runs[at].text);
        let labelled = || {
            let mut starts = (at.saturating_sub(LABEL_RUNS - 1)..=at).rev();
            starts.find_map(|start| {
                let text = Run::prose(&self.runs[start..=at]);
                let sku = stated(&self.pack.product.sku_label, &text)?;
                (self.is_own(start) && self.runs[at].text.contains(sku.as_str())).then_some(sku)
            })
        };
        let known = known.filter(|sku| Some(sku) == self.sku.as_ref());
        known.or_else(|| (at < self.head_end).then(labelled).flatten())
    }

    /// These stand before the price or link to this product, and not under the seller's name.
    fn add_scores_at(&self, at: usize, found: &mut Marks) {
        let (runs, pack) = (&self.runs, self.pack);
        let is_sellers = |run: &Run<'_>| {
            pack.product.seller.heading.matches_whole(&run.text)
                || pack.search.tile.store_rating.is_match(&run.text)
        };
        let is_near_seller =
            || runs[at.saturating_sub(NEARBY_RUNS)..runs.len().min(at + 2)].iter().any(is_sellers);
        if runs[at].link().is_none() && (at >= self.head_end || is_near_seller()) {
            return;
        }
        let own = words::parts(&runs[at].text);
        let next = runs.get(at + 1).map_or("", |run| run.text.as_str());
        let marks = &pack.repair;
        for (index, part) in own.iter().enumerate() {
            let has_count = marks.reviews_count.is_match(own.get(index + 1).unwrap_or(&next));
            let rating = words::first_group(&marks.rating, part).filter(|_| has_count);
            found.ratings.extend(rating.and_then(Rating::parse).map(|it| (at, it)));
            let count = |pattern| Some((at, words::count_in(pattern, part)?));
            found.reviews_counts.extend(count(&marks.reviews_count));
            found.questions_counts.extend(count(&marks.questions_count));
        }
    }
}

/// The only main heading, or else what reads as the title that is known or that the tab gives.
fn find_title(
    document: &Document<'_>,
    runs: &[Run<'_>],
    known: Option<&str>,
    is_private: impl Fn(&Run<'_>) -> bool,
) -> Option<(Range<usize>, String)> {
    let marks = &document.pack.repair;
    let tabs = [document.snapshot.title.as_str(), document.meta("og:title").unwrap_or_default()];
    let in_tabs = tabs.into_iter().filter_map(|tab| words::first_group(&marks.tab_title, tab));
    let names: Vec<_> = known.into_iter().chain(in_tabs).map(|it| Name(it.to_owned())).collect();
    let is_known = |text: String| names.contains(&Name(text));

    let headings: Vec<_> = document.snapshot.root().visible(&marks.main_heading).collect();
    let heading = headings.iter().find(|it| is_known(it.text())).or(words::only(&headings));
    if let Some(heading) = heading
        && let Some(at) = runs.iter().position(|run| heading.contains(run.node))
    {
        return Some((span(runs, *heading, at), heading.text()));
    }
    let at = runs.iter().position(|run| is_known(run.text.clone()) && !is_private(run))?;
    Some((at..at + 1, runs[at].text.clone()))
}
