//! One order's page, parcel by parcel. Order details, the acts and reconciliation all read it here.

mod goods;
mod parcels;

use std::collections::{BTreeMap, BTreeSet};

use browser::{Node, Pattern};
use domain::Money;

pub use self::goods::Line;
use self::parcels::Found;
use super::order_number::OrderNumber;
use super::sheet::sums::{self, Summary};
use super::sheet::{Lead, Phrase, Sheet, Spot};
use super::strings::{field, texts_in};
use super::{Document, Gaps, Picture, date, price, skus_under, status, words};
use crate::link::Sku;
use crate::pack::Pack;

pub struct OrderPage {
    /// The order that the page calls its own.
    pub number: Option<OrderNumber>,
    /// The day of the order, as the page words it.
    pub date: Option<String>,
    pub total: Option<Money>,
    pub parcels: Vec<Shipment>,
    pub extent: Extent,
    /// How many lines are drawn.
    pub rows: usize,
    pub offers_more: bool,
    /// The titles of the lines that do not say which product they lead to.
    pub unlinked: Vec<Spot>,
    pub gaps: Gaps,
}

/// Whether the lines that were read are all of the order's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// The page's count, its list for a repeat of the order or its sums bear them out.
    Whole,
    /// The page shows no sign of more, and nothing to check them against.
    Unchecked,
    Cut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderDetails {
    /// Each SKU's quantity over all parcels, where the page shows one.
    pub items: BTreeMap<Sku, Option<u32>>,
    pub total: Option<Money>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parcel {
    /// In the site's words, known to the pack or not.
    pub status: Option<String>,
    /// Empty when the page's state and its text disagree about the goods.
    pub lines: Vec<Line>,
}

/// A parcel, with all else that the page says of it.
pub struct Shipment {
    pub parcel: Parcel,
    pub delivery_label: Option<String>,
    /// True if a control offers it. Its absence proves nothing.
    pub can_return: Option<bool>,
    pub can_review: Option<bool>,
    pub text: String,
    pub pictures: Vec<Picture>,
}

impl OrderPage {
    /// With the block that draws each parcel, if one does.
    pub fn read<'a>(document: &Document<'a>, leads: &[Lead]) -> (Self, Vec<Option<Node<'a>>>) {
        let (sheet, pack) = (Sheet::new(document, leads), &document.pack.orders);
        let mut gaps = Gaps::default();
        let rows = goods::drawn(document, &sheet);
        let summary = Summary::outside(&sheet, &rows.iter().map(|it| it.block).collect::<Vec<_>>());
        let said = said_of_order(document, &sheet, &rows);
        let counts =
            said.iter().filter_map(|it| words::count(words::first_group(&pack.details.count, it)?));
        let count = gaps.agreed_if_any("products", counts);
        let mut found = parcels::find(document, &sheet, &rows, count, &mut gaps);

        let entries = || found.iter().flat_map(|parcel| &parcel.lines);
        let of_lines = sums::sum(entries().map(|line| line.price));
        let stated =
            sheet.states.iter().filter_map(|state| field(state, &pack.details.state_total));
        let stated = stated.flat_map(texts_in).find_map(|text| price::parse(&text));
        let labels = [&pack.details.whole_order_label, &pack.details.total_label];
        let total = summary.total(document, (stated, of_lines), &labels, &mut gaps);
        let adds_up = of_lines.is_some() && [total, summary.of_goods()].contains(&of_lines);

        let mut unlinked: Vec<_> = rows.iter().filter_map(|row| row.unlinked.clone()).collect();
        let checks = goods::Checks {
            count,
            repeat: goods::to_repeat(&sheet),
            adds_up,
            shows_more: sheet.more().next().is_some(),
        };
        let extent = checks.apply(document, &mut found, &mut gaps);
        // Once the lines are all there, another picture with a price is an offer.
        unlinked.retain(|_| extent != Extent::Whole);
        let extent = if unlinked.is_empty() { extent } else { Extent::Cut };
        let numbers = said.iter().filter_map(|it| OrderNumber::written_in(it, document.pack));
        let dates = said.iter().flat_map(|it| it.split(['•', '·']));
        let mut dates = dates.filter_map(|it| words::first_group(&pack.page.date, it.trim()));
        let is_day = |day: &&str| date::is_mentioned(day) || !day.contains(char::is_alphabetic);
        let page = Self {
            number: Gaps::default().agreed("orderNumber", numbers),
            date: dates.find(is_day).map(str::to_owned),
            parcels: found.iter().map(|it| Shipment::new(&sheet, it, &found)).collect(),
            total,
            extent,
            rows: rows.len(),
            offers_more: checks.shows_more,
            unlinked,
            gaps,
        };
        (page, found.iter().map(|parcel| parcel.block).collect())
    }

    /// `None` when the order may hold other goods than those that were read.
    pub fn details(&self) -> Option<OrderDetails> {
        let mut items = BTreeMap::new();
        for line in self.parcels.iter().flat_map(|shipment| &shipment.parcel.lines) {
            let sum = items.entry(line.sku.clone()).or_insert(Some(0_u32));
            *sum = sum.zip(line.quantity).map(|(sum, more)| sum.saturating_add(more));
        }
        let is_sound = self.extent != Extent::Cut && !self.gaps.is_conflict("quantity");
        (is_sound && !items.is_empty()).then_some(OrderDetails { items, total: self.total })
    }
}

/// The page's words outside its lines of goods, and those of the states that hold no goods.
fn said_of_order<'a>(
    document: &Document<'a>,
    sheet: &Sheet<'a>,
    rows: &[goods::Row<'a>],
) -> Vec<String> {
    let is_own = |phrase: &&Phrase<'a>| !rows.iter().any(|row| row.block.contains(phrase.holder));
    let drawn = sheet.phrases.iter().filter(is_own).map(|phrase| phrase.text.clone());
    let stated =
        sheet.states.iter().filter(|state| goods::sku_of(state).is_empty()).flat_map(texts_in);
    drawn.chain(stated).chain([document.snapshot.title.clone()]).collect()
}

/// Whether the page names this order, spelled just so. A parcel's suffix may follow.
pub fn names_order(document: &Document<'_>, number: &str) -> bool {
    let names_it = |text: &str| {
        let found = document.pack.orders.page.number.captures_iter(text);
        found.filter_map(|found| found.get(1)).any(|found| found.as_str() == number)
    };
    let sheet = Sheet::new(document, &[]);
    said_of_order(document, &sheet, &[]).iter().any(|text| names_it(text))
}

impl Parcel {
    /// Each that is drawn, with its block.
    pub fn all<'a>(document: &Document<'a>) -> Vec<(Node<'a>, Self)> {
        let (page, blocks) = OrderPage::read(document, &[]);
        blocks
            .into_iter()
            .zip(page.parcels)
            .filter_map(|(block, it)| Some((block?, it.parcel)))
            .collect()
    }

    pub fn has_ended(&self, pack: &Pack) -> bool {
        self.status.as_ref().is_some_and(|status| pack.orders.list.finished.is_match(status))
    }

    pub fn is_cancelled(&self, pack: &Pack) -> bool {
        self.status.as_ref().is_some_and(|status| pack.acts.cancel.cancelled.is_match(status))
    }
}

impl Shipment {
    fn new<'a>(sheet: &Sheet<'a>, found: &Found<'a>, all: &[Found<'a>]) -> Self {
        let pack = sheet.pack;
        let parcel = found.parcel();
        let is_received =
            |it: &&Found<'a>| it.parcel().has_ended(pack) && !it.parcel().is_cancelled(pack);
        let is_the_received_one =
            words::only(all.iter().filter(is_received)).is_some_and(|it| it.block == found.block);
        // A control outside the parcels is for the goods beside it, or else for those that came.
        let is_for_it = |control: Node<'a>| match all
            .iter()
            .find(|it| it.block.is_some_and(|it| it.contains(control)))
        {
            Some(holder) => holder.block == found.block,
            None if is_the_received_one => true,
            None => {
                let goods = goods_beside(control);
                !goods.is_empty()
                    && goods.iter().all(|sku| parcel.lines.iter().any(|it| it.sku == *sku))
            }
        };
        let offers = |caption: &Pattern| {
            let mut controls =
                sheet.phrases.iter().filter(|it| it.parts().any(|it| caption.matches_whole(it)));
            controls.any(|control| is_for_it(control.holder)).then_some(true)
        };
        let is_status =
            |text: &&str| parcel.status.as_deref().is_some_and(|it| text.starts_with(it));
        let mut said = found.head.iter().flat_map(|text| text.split('•')).map(str::trim);
        let drawn = found.block.into_iter().flat_map(|block| sheet.phrases_in(block));
        let is_title = |it: &&Phrase<'a>| parcel.lines.iter().any(|line| line.name() == it.text);
        let drawn: Vec<_> = drawn.filter(|it| !is_title(it)).map(|it| it.text.as_str()).collect();
        Self {
            delivery_label: said
                .find(|it| !is_status(it) && status::is_arrival(it, pack))
                .map(str::to_owned),
            can_return: offers(&pack.acts.returns.link),
            can_review: offers(&pack.acts.own_reviews.link),
            text: if drawn.is_empty() { found.head.join(" · ") } else { drawn.join(" · ") },
            pictures: found
                .block
                .into_iter()
                .flat_map(|it| Picture::all_in(it, &pack.orders.list.image))
                .collect(),
            parcel,
        }
    }
}

pub(super) fn goods_beside(control: Node<'_>) -> BTreeSet<Sku> {
    control.ancestors().map(skus_under).find(|goods| !goods.is_empty()).unwrap_or_default()
}
