//! An order's lines: as drawn, as stated, and whether they are all there.

use std::collections::{BTreeMap, BTreeSet};

use browser::Node;
use domain::Money;
use serde_json::Value;

use super::{Completeness, FoundParcel};
use crate::account::read::sums::{self, Amount};
use crate::account::read::{PageView, Phrase, PhraseId};
use crate::link::{ProductLink, Sku};
use crate::orders::read::status;
use crate::pack::Pack;
use crate::page::read::state::{addresses_in, entries, field, list_of, records, text_of, texts_in};
use crate::page::read::{outwards, words};
use crate::page::{Document, Gaps};
use crate::repair::read::Field;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub sku: Sku,
    pub title: Option<String>,
    pub quantity: Option<u32>,
    /// For the whole quantity.
    pub price: Option<Money>,
}

impl Line {
    /// Empty when the page shows only a picture.
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or_default()
    }
}

/// A drawn line, whose quantity is only what it spells out.
pub(super) struct Row<'a> {
    pub block: Node<'a>,
    pub line: Option<Line>,
    /// Its title, when nothing says which product it is.
    pub unlinked: Option<PhraseId>,
}

/// The blocks round the titles of goods: those that are links, that a state names or that have a
/// picture and a price beside them.
pub(super) fn drawn<'a>(document: &Document<'a>, view: &PageView<'a>) -> Vec<Row<'a>> {
    let (pack, links) = (view.pack, view.products());
    let stated: Vec<Line> = view.states.iter().flat_map(|state| stated(state, pack)).collect();
    let mut anchors: Vec<(Node<'a>, Option<Sku>, Option<String>)> = Vec::new();
    for (link, sku) in &links {
        let title =
            Some(link.text()).filter(|it| !it.is_empty() && view.pictures(*link).next().is_none());
        anchors.extend(title.map(|title| (*link, Some(sku.clone()), Some(title))));
    }
    for phrase in
        view.phrases.iter().filter(|it| !links.iter().any(|(link, _)| link.contains(it.holder)))
    {
        let shows = |title: &Option<String>| title.as_ref().is_some_and(|it| phrase.shows(it));
        // Namesakes are drawn in the order of the state.
        let before = anchors.iter().filter(|(_, _, title)| shows(title)).count();
        let line = stated.iter().filter(|line| shows(&line.title)).nth(before);
        anchors.extend(line.map(|it| (phrase.holder, Some(it.sku.clone()), it.title.clone())));
    }
    let untitled =
        links.iter().filter(|(_, sku)| !anchors.iter().any(|it| it.1.as_ref() == Some(sku)));
    let untitled: Vec<_> = untitled.map(|(link, sku)| (*link, Some(sku.clone()), None)).collect();
    anchors.extend(untitled);
    anchors.extend(view.pictures(view.root).map(|picture| (picture, None, None)));

    let mut rows: Vec<Row<'a>> = Vec::new();
    for (anchor, sku, title) in &anchors {
        if rows.iter().any(|row| row.block.contains(*anchor)) {
            continue;
        }
        let is_rival = |(other, its_sku, its_title): &(Node<'a>, Option<Sku>, Option<String>)| {
            other != anchor
                && its_sku.is_some()
                && (its_sku != sku || (title.is_some() && its_title == title))
        };
        let rivals: Vec<_> = anchors.iter().filter(|it| is_rival(it)).map(|it| it.0).collect();
        let (block, is_priced) = row_round(view, *anchor, &rivals);
        let phrases: Vec<_> = view.phrases_in(block).collect();
        let Some(sku) = sku.clone() else {
            let title = view.title_among(&phrases).filter(|_| is_priced);
            rows.extend(title.map(|it| Row { block, line: None, unlinked: Some(view.spot(it)) }));
            continue;
        };
        let own = anchors.iter().filter(|it| block.contains(it.0)).filter_map(|it| it.2.clone());
        let title = own.max_by_key(String::len).or_else(|| {
            let worded = || phrases.iter().filter(|it| it.has_words());
            let styled = worded().filter(|it| it.holder.closest(&pack.account.title).is_some());
            let claims = worded().map(|it| (it.holder, it.text.clone()));
            words::only(styled)
                .map(|it| it.text.clone())
                .or_else(|| document.pointed(Field::LineTitle, claims))
        });
        let beside = phrases.iter().copied().filter(|it| Some(&it.text) != title.as_ref());
        let cells = sums::cells(view, beside);
        let amounts: Vec<_> = cells.iter().filter_map(|cell| cell.amount.clone()).collect();
        let (quantity, price) = measures(cells.iter().map(|it| it.words.as_str()), &amounts, pack);
        rows.push(Row { block, line: Some(Line { sku, title, quantity, price }), unlinked: None });
    }
    rows.sort_by_key(|row| row.block.position());
    rows
}

/// The nearest block with a price, and whether there is one. It takes in whatever only follows.
fn row_round<'a>(view: &PageView<'a>, anchor: Node<'a>, rivals: &[Node<'a>]) -> (Node<'a>, bool) {
    let pack = view.pack;
    let is_of_order = |phrase: &Phrase<'a>| {
        !phrase.holder.contains(anchor)
            && !anchor.contains(phrase.holder)
            && (status::known(phrase, pack).is_some()
                || pack.orders.details.total_label.is_match(&phrase.text)
                || pack.account.more.matches_whole(&phrase.text))
    };
    let is_own = |block: &Node<'a>| {
        !rivals.iter().any(|rival| block.contains(*rival))
            && view.pictures(*block).count() < 2
            && !view.phrases_in(*block).any(is_of_order)
    };
    let is_priced = |block: &Node<'a>| {
        let cells = sums::cells(view, view.phrases_in(*block));
        cells.iter().filter_map(|cell| cell.amount.as_ref()).any(|it| it.after.is_empty())
    };
    let own: Vec<_> = outwards(anchor).take_while(is_own).collect();
    let priced = own.iter().position(is_priced);
    let first = |block: Node<'a>| view.phrases_in(block).next().map(|it| it.holder);
    let wider = &own[priced.unwrap_or(0)..];
    let row = wider.iter().take_while(|block| first(**block) == first(wider[0])).last();
    (row.copied().unwrap_or(anchor), priced.is_some())
}

/// The quantity that a line spells out, and its price for all of it.
fn measures<'t>(
    mut texts: impl Iterator<Item = &'t str>,
    amounts: &[Amount],
    pack: &Pack,
) -> (Option<u32>, Option<Money>) {
    let counted = |text: &str| words::count_in(&pack.orders.details.quantity, text);
    let multiple = amounts.iter().find(|it| it.times.is_some() && it.after.is_empty());
    let is_price =
        |it: &&Amount| it.is_bare() || (it.after.is_empty() && counted(&it.before).is_some());
    let prices = amounts.iter().filter(is_price).map(|it| it.money);
    match multiple {
        Some(multiple) => (multiple.times, multiple.whole()),
        None => (texts.find_map(counted), words::agreed(prices)),
    }
}

/// The products that a state's links lead to.
pub(super) fn sku_of(state: &Value) -> BTreeSet<Sku> {
    addresses_in(state).filter_map(ProductLink::sku_in).collect()
}

/// The lines of a parcel's state, in the known shape.
pub(super) fn placed(state: &Value, pack: &Pack) -> Vec<Line> {
    let mut products = vec![state];
    for pointer in &pack.orders.details.state_products {
        products =
            products.into_iter().filter_map(|value| list_of(value, pointer)).flatten().collect();
    }
    products.into_iter().filter_map(|product| stated_line(product, pack)).collect()
}

/// The lines of a state of any shape, which may be a shelf's. Only those that are drawn count.
fn stated(state: &Value, pack: &Pack) -> Vec<Line> {
    let placed = placed(state, pack);
    if !placed.is_empty() {
        return placed;
    }
    let is_product = |entry: &Value| sku_of(entry).len() == 1 && !texts_in(entry).is_empty();
    let line = |product: &Value| {
        let title = texts_in(product).into_iter().max_by_key(String::len);
        Some(Line { title, ..stated_line(product, pack)? })
    };
    entries(state, &is_product).into_iter().filter_map(line).collect()
}

fn stated_line(product: &Value, pack: &Pack) -> Option<Line> {
    let orders = &pack.orders;
    let id = text_of(product, &orders.details.state_sku).and_then(|id| Sku::parse(&id));
    let sku = words::agreed(id.into_iter().chain(sku_of(product)))?;
    let title = orders.page.state_title.iter().find_map(|pointer| text_of(product, pointer));
    let mut texts = texts_in(product);
    texts.retain(|text| Some(text) != title.as_ref());
    let priced = field(product, &orders.details.state_price).map(texts_in).unwrap_or_default();
    let amounts: Vec<_> = priced.iter().take(1).flat_map(|text| Amount::all_in(text)).collect();
    let (quantity, price) = measures(texts.iter().map(String::as_str), &amounts, pack);
    Some(Line { sku, title, quantity, price })
}

/// What «Повторить заказ» would put in the cart. Its list is JSON within the state's JSON.
pub(super) fn to_repeat(view: &PageView<'_>) -> BTreeMap<Sku, u32> {
    let key = &view.pack.orders.details.state_repeat;
    let holders =
        view.states.iter().flat_map(|state| records(state, &|it| field(it, key).is_some()));
    let mut lists = holders.filter_map(|it| serde_json::from_str(&text_of(it, key)?).ok());
    let list: Value = lists.next().unwrap_or_default();
    let item = |item: &Value| {
        Some((Sku::parse(&text_of(item, "/sku")?)?, words::count(&text_of(item, "/quantity")?)?))
    };
    let mut goods = BTreeMap::new();
    for (sku, quantity) in entries(&list, &|it| item(it).is_some()).into_iter().filter_map(item) {
        let sum = goods.entry(sku).or_insert(0_u32);
        *sum = sum.saturating_add(quantity);
    }
    goods
}

/// What the page says of all its lines together.
pub(super) struct Checks {
    pub count: Option<u32>,
    pub repeat: BTreeMap<Sku, u32>,
    pub adds_up: bool,
    pub shows_more: bool,
}

/// A line that spells out no quantity stands for one piece.
pub(super) fn pieces<'l>(lines: impl IntoIterator<Item = &'l Line>) -> u32 {
    lines.into_iter().fold(0, |sum, line| sum.saturating_add(line.quantity.unwrap_or(1)))
}

impl Checks {
    /// Gives each line the quantity that is borne out, and makes one line of a parcel's repeats.
    pub fn apply(
        &self,
        document: &Document<'_>,
        parcels: &mut [FoundParcel<'_>],
        gaps: &mut Gaps,
    ) -> Completeness {
        let all: Vec<Line> = parcels.iter().flat_map(|parcel| parcel.lines.clone()).collect();
        let of = |sku: &Sku| all.iter().filter(|line| line.sku == *sku).collect::<Vec<_>>();
        let is_counted = self.count == Some(pieces(&all));
        for (line, row) in parcels.iter_mut().flat_map(FoundParcel::lines_and_rows) {
            let (own, repeat) = (of(&line.sku), self.repeat.get(&line.sku).copied());
            let shown = pieces(own.iter().copied());
            line.quantity = match (line.quantity, repeat) {
                (_, Some(repeat)) if repeat == shown => line.quantity.or(Some(1)),
                (None, None) if is_counted => Some(1),
                (None, None) => {
                    let runs = row.into_iter().flat_map(words::runs);
                    let digits =
                        |run: &str| words::count(run.trim_matches(|it: char| !it.is_numeric()));
                    let counts =
                        runs.filter(|(_, run)| run.len() < 24 && Amount::all_in(run).is_empty());
                    let claims = counts.filter_map(|(node, run)| Some((node, digits(&run)?)));
                    document.pointed(Field::LineQuantity, claims)
                }
                (quantity, None) => quantity,
                (_, Some(repeat)) if self.shows_more && repeat > shown => None,
                (None, Some(repeat)) if own.len() == 1 && !is_counted => {
                    line.price = line.price.filter(|_| self.adds_up);
                    Some(repeat)
                }
                (_, Some(_)) => {
                    gaps.conflict("quantity");
                    None
                }
            };
        }
        let read = pieces(parcels.iter().flat_map(|parcel| &parcel.lines));
        for parcel in parcels {
            parcel.lines = merged(std::mem::take(&mut parcel.lines));
        }
        let lacks_goods = self.repeat.keys().any(|sku| of(sku).is_empty());
        let counts_lines = self.count == u32::try_from(all.len()).ok();
        match self.count {
            _ if all.is_empty() || lacks_goods || gaps.is_conflict("products") => Completeness::Cut,
            Some(count) if count == read => Completeness::Whole,
            _ if self.shows_more => Completeness::Cut,
            _ if counts_lines || self.adds_up => Completeness::Whole,
            Some(_) => Completeness::Cut,
            None if self.repeat.is_empty() => Completeness::Unchecked,
            None => Completeness::Whole,
        }
    }
}

fn merged(lines: Vec<Line>) -> Vec<Line> {
    let mut merged: Vec<Line> = Vec::new();
    for line in lines {
        match merged.iter_mut().find(|known| known.sku == line.sku) {
            Some(known) => {
                known.quantity =
                    known.quantity.zip(line.quantity).map(|(sum, it)| sum.saturating_add(it));
                known.price = sums::sum([known.price, line.price]);
            }
            None => merged.push(line),
        }
    }
    merged
}
