//! What can verify as a fact on a product page, or as a result and its price on a search page, in an
//! unknown layout.

use std::collections::BTreeSet;
use std::ops::Range;

use domain::Money;
use itertools::Itertools;
use jiff::civil::Date;
use url::Url;

use super::outline::Outline;
use super::{Field, Places, Survey};
use crate::link::{ProductLink, Sku};
use crate::page::Document;
use crate::page::read::layout::prices::Row;
use crate::page::read::layout::tiles::{Groups, TileShape};
use crate::page::read::layout::{Card, Marks};
use crate::page::read::price::CardPrice;
use crate::page::read::words::{self, Rating};
use crate::product::read::Product;
use crate::search::read::{Content, Tile};

/// The offers and shelves after the price help a model to tell them from it.
const RUNS_AFTER_PRICE: usize = 60;
const PRICES: [Field; 3] = [Field::CardPrice, Field::RegularPrice, Field::OldPrice];
/// Of each group of tiles, a model sees this many, and this much of the text above them.
const TILES_SHOWN: usize = 3;
const RUNS_ABOVE: usize = 3;

pub struct ProductClaims<'a> {
    pub survey: Survey<'a>,
    facts: Vec<(usize, Fact)>,
    /// The runs of each row of prices.
    rows: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Fact {
    Sku(Sku),
    Title(String),
    CardPrice(CardPrice),
    RegularPrice(Money),
    OldPrice(Money),
    Rating(Rating),
    ReviewsCount(u32),
    QuestionsCount(u32),
}

impl<'a> ProductClaims<'a> {
    /// `None` unless the page is that of a product on sale, and the reader lacks something.
    pub fn find(document: &Document<'a>, product: &Product) -> Option<Self> {
        let lacking = lacking(product);
        let sku = ProductLink::sku_in(document.snapshot.url.as_str())?;
        if lacking.is_empty() || product.prices.is_available == Some(false) {
            return None;
        }
        let mut outline = Outline::new(document);
        let card = Card::find(document, product.title.as_deref(), Some(sku))?;
        let rows: Vec<_> = card.rows.iter().filter(|row| agrees(row, product)).cloned().collect();
        let mut facts = vec![(card.title_run, Fact::Title(card.title.clone()))];
        let Marks { skus, ratings, reviews_counts, questions_counts } = card.marks();
        facts.extend(skus.into_iter().map(|(at, it)| (at, Fact::Sku(it))));
        facts.extend(ratings.into_iter().map(|(at, it)| (at, Fact::Rating(it))));
        facts.extend(reviews_counts.into_iter().map(|(at, it)| (at, Fact::ReviewsCount(it))));
        facts.extend(questions_counts.into_iter().map(|(at, it)| (at, Fact::QuestionsCount(it))));
        facts.extend(rows.iter().flat_map(prices));
        facts.retain(|(at, it)| lacking.contains(&it.field()) && !outline.is_in_private_block(*at));
        // A place that holds two different values could not be remembered.
        let is_ambiguous = |(at, fact): &(usize, Fact)| {
            facts.iter().any(|(other_at, other)| {
                other.field() == fact.field()
                    && other != fact
                    && outline.place(*other_at) == outline.place(*at)
            })
        };
        let shown = card.window.start..card.head_end + RUNS_AFTER_PRICE;
        let kept = facts.iter().filter(|it| !is_ambiguous(it) && shown.contains(&it.0));
        let facts: Vec<_> = kept.cloned().collect();
        outline.show(shown);
        let claims = facts.iter().map(|(at, fact)| (fact.field(), *at)).collect();
        let rows = rows.into_iter().map(|row| row.runs).collect();
        Some(Self { survey: Survey { outline, lacking, claims }, facts, rows })
    }

    /// Fills in what stands at the places, and gives the reply's names for it.
    pub fn fill(&self, product: &mut Product, places: &Places) -> Vec<&'static str> {
        let mut filled = Vec::new();
        // Prices from two rows are not one product's.
        let pointed = PRICES.into_iter().flat_map(|field| self.survey.confirmed(field, places));
        let row_of = |at| self.rows.iter().position(|row| row.contains(&at));
        let rows: BTreeSet<_> = pointed.filter_map(row_of).collect();
        let fields = self.survey.lacking.iter().filter(|it| rows.len() < 2 || !PRICES.contains(it));
        for &field in fields {
            let runs: Vec<_> = self.survey.confirmed(field, places).collect();
            let found =
                self.facts.iter().filter(|(at, fact)| fact.field() == field && runs.contains(at));
            if let Some(fact) = words::agreed(found.map(|(_, fact)| fact)) {
                filled.push(fact.clone().put(product));
            }
        }
        let prices = &mut product.prices;
        if ["priceOzonCard", "regularPrice"].iter().any(|name| filled.contains(name)) {
            let card = prices.card.as_ref().map(|card| card.amount);
            // Beside a card price that was not confirmed, the regular one is not what the page leads with.
            let mut cards = self.survey.claims_on(Field::CardPrice).filter_map(row_of);
            let has_no_card = !cards.any(|row| rows.contains(&row));
            prices.displayed = prices.displayed.or(card).or(prices.regular.filter(|_| has_no_card));
            if prices.is_available.is_none() && !product.gaps.is_conflict("available") {
                prices.is_available = Some(true);
                filled.push("available");
            }
        }
        product.gaps.missing.retain(|name| !filled.contains(name));
        filled
    }
}

impl Fact {
    fn field(&self) -> Field {
        match self {
            Self::Sku(_) => Field::Sku,
            Self::Title(_) => Field::Title,
            Self::CardPrice(_) => Field::CardPrice,
            Self::RegularPrice(_) => Field::RegularPrice,
            Self::OldPrice(_) => Field::OldPrice,
            Self::Rating(_) => Field::Rating,
            Self::ReviewsCount(_) => Field::ReviewsCount,
            Self::QuestionsCount(_) => Field::QuestionsCount,
        }
    }

    fn put(self, product: &mut Product) -> &'static str {
        let field = self.field();
        match self {
            Self::Sku(sku) => product.sku = Some(sku),
            Self::Title(title) => product.title = Some(title),
            Self::CardPrice(price) => product.prices.card = Some(price),
            Self::RegularPrice(price) => product.prices.regular = Some(price),
            Self::OldPrice(price) => product.prices.old = Some(price),
            Self::Rating(rating) => product.rating = Some(rating),
            Self::ReviewsCount(count) => product.reviews_count = Some(count),
            Self::QuestionsCount(count) => product.questions_count = Some(count),
        }
        field.name_in_reply()
    }
}

/// Where the page contradicts itself, no third reading settles it.
fn lacking(product: &Product) -> BTreeSet<Field> {
    let Product { prices, gaps, .. } = product;
    let is_price_disputed = PRICES.iter().any(|it| gaps.is_conflict(it.name_in_reply()));
    // A price block that was understood has no other price than those read.
    let is_price_read = product.price_area.is_some()
        && prices.displayed.is_some()
        && [prices.card.as_ref().map(|it| it.amount), prices.regular].contains(&prices.displayed)
        && prices.regular.is_some();
    let lacks_price = |is_absent: bool| is_absent && !is_price_disputed && !is_price_read;
    let fields = [
        (Field::Sku, product.sku.is_none()),
        (Field::Title, product.title.is_none()),
        (Field::CardPrice, lacks_price(prices.card.is_none())),
        (Field::RegularPrice, lacks_price(prices.regular.is_none())),
        (Field::OldPrice, lacks_price(prices.old.is_none())),
        (Field::Rating, product.rating.is_none()),
        (Field::ReviewsCount, product.reviews_count.is_none()),
        (Field::QuestionsCount, product.questions_count.is_none()),
    ];
    let lacking = fields.into_iter().filter_map(|(field, is_absent)| is_absent.then_some(field));
    lacking.filter(|field| !gaps.is_conflict(field.name_in_reply())).collect()
}

/// The row must not differ from what the page's state or JSON-LD says.
fn agrees(row: &Row, product: &Product) -> bool {
    let known = [product.prices.card.as_ref().map(|card| card.amount), product.prices.regular];
    let shown = row.amounts();
    let merged = [known[0].or(shown[0]), known[1].or(shown[1])];
    known.iter().zip(shown).all(|(known, shown)| known.zip(shown).is_none_or(|(a, b)| a == b))
        && merged.iter().flatten().is_sorted_by_key(|amount| amount.minor)
}

fn prices(row: &Row) -> impl Iterator<Item = (usize, Fact)> {
    let card = row.labelled_card().map(|(at, price)| (at, Fact::CardPrice(price)));
    let regular = row.regular.map(|(at, amount)| (at, Fact::RegularPrice(amount)));
    [card, regular, row.old.map(|(at, amount)| (at, Fact::OldPrice(amount)))].into_iter().flatten()
}

pub struct ResultClaims<'a> {
    pub survey: Survey<'a>,
    /// Each list that could be the results, and each row that could be a tile's price.
    lists: Vec<Vec<(TileShape<'a>, Vec<Row>)>>,
    /// What the page's captions say in place of results. It takes no model to read.
    pub instead: Option<Content>,
}

impl<'a> ResultClaims<'a> {
    /// `None` when the reader has results with prices, or knows that there are none.
    pub fn find(document: &Document<'a>, content: &Content) -> Option<Self> {
        let lacking: BTreeSet<_> = match content {
            Content::Results(tiles) if tiles.iter().all(is_unpriced) => [Field::ResultPrice].into(),
            Content::OnlyShelves | Content::Unknown => {
                [Field::ResultTitle, Field::ResultPrice].into()
            }
            Content::Results(_) | Content::NothingFound => return None,
        };
        let mut outline = Outline::new(document);
        let (runs, pack) = (&outline.runs, outline.pack);
        let Groups { mut lists, stretches, says_none } = Groups::find(document, runs);
        if let Content::Results(tiles) = content {
            let mut shapes = TileShape::all_in(runs, 0..runs.len(), None, pack);
            shapes.retain(|shape| tiles.iter().any(|it| *it.link.sku() == shape.sku));
            lists = vec![shapes];
        }
        let instead = match (lists.is_empty(), says_none) {
            (true, true) => Some(Content::NothingFound),
            (true, false) if !stretches.is_empty() => Some(Content::OnlyShelves),
            _ => None,
        };
        let shown = stretches.iter().flat_map(|tiles| {
            let last = &tiles[tiles.len().min(TILES_SHOWN) - 1];
            tiles[0].start.saturating_sub(RUNS_ABOVE)..last.end
        });
        let with_rows = |shape: TileShape<'a>| {
            let is_own = |at| !shape.title.runs.contains(&at);
            let rows = Row::all(runs, shape.runs.clone(), is_own, pack);
            (shape, rows)
        };
        let lists: Vec<Vec<_>> =
            lists.into_iter().map(|list| list.into_iter().map(with_rows).collect()).collect();
        let claims = lists.iter().flatten().flat_map(|(shape, rows)| {
            let sums = rows.iter().filter_map(Row::displayed);
            let prices = sums.map(|(at, _)| (Field::ResultPrice, at));
            std::iter::once((Field::ResultTitle, shape.title.runs.start)).chain(prices)
        });
        let claims = claims.filter(|(field, _)| lacking.contains(field)).collect();
        outline.show(shown);
        Some(Self { survey: Survey { outline, lacking, claims }, lists, instead })
    }

    /// Fills in what stands at the places, and gives the reply's names for it.
    pub fn fill(
        &self,
        content: &mut Content,
        places: &Places,
        origin: &Url,
        today: Date,
    ) -> Vec<&'static str> {
        let (mut filled, Outline { runs, pack, .. }) = (Vec::new(), &self.survey.outline);
        // The results are one list, so a place that finds one of them finds them all.
        let pointed: Vec<_> = self.survey.confirmed(Field::ResultTitle, places).collect();
        let is_pointed =
            |(shape, _): &(TileShape<'a>, _)| pointed.contains(&shape.title.runs.start);
        if let Some(list) = words::only(self.lists.iter().filter(|it| it.iter().any(is_pointed))) {
            let shapes = list.iter().map(|(shape, _)| shape).unique_by(|shape| &shape.sku);
            let tiles = shapes.map(|it| Tile::read(it.card, it.link_at(origin), None, pack, today));
            *content = Content::Results(tiles.collect());
            filled.push(Field::ResultTitle.name_in_reply());
        }
        let Content::Results(tiles) = content else { return filled };
        let sums: Vec<_> = self.survey.confirmed(Field::ResultPrice, places).collect();
        let is_pointed = |row: &&Row| row.displayed().is_some_and(|(at, _)| sums.contains(&at));
        let mut is_priced = false;
        for (shape, rows) in self.lists.iter().flatten() {
            let tile = tiles.iter_mut().find(|it| *it.link.sku() == shape.sku && is_unpriced(it));
            if let Some((tile, row)) = tile.zip(words::only(rows.iter().filter(is_pointed))) {
                tile.take_price(row, runs);
                is_priced = true;
            }
        }
        filled.extend(is_priced.then_some(Field::ResultPrice.name_in_reply()));
        filled
    }
}

fn is_unpriced(tile: &Tile) -> bool {
    tile.displayed.is_none() && tile.gaps.conflicts.is_empty()
}
