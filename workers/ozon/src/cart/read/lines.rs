//! The facts of a cart's line, from its state and from its row.

use browser::Node;
use derive_more::Deref;
use domain::Money;
use serde_json::Value;
use url::Url;

use crate::account::read::sums::{self, Cell};
use crate::account::read::{PageView, Phrase, PhraseId};
use crate::link::{ProductLink, Sku};
use crate::orders::read::status;
use crate::page::read::price::{self, CardPrice};
use crate::page::read::state::{addresses_in, entries, field, marked, records, text_of, texts_in};
use crate::page::read::{date, words};
use crate::page::{Document, Gaps};
use crate::repair::read::Field;

#[derive(Clone, Debug, Deref, PartialEq)]
pub struct CartLine {
    pub sku: Sku,
    /// Where it was read.
    pub page: Url,
    #[deref]
    pub facts: LineFacts,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineFacts {
    pub title: Option<String>,
    /// The size and the colour, as the row words them.
    pub variant: Option<String>,
    /// `None`, as is `is_selected`, on goods that cannot be bought.
    pub quantity: Option<u32>,
    pub max_quantity: Option<u32>,
    pub is_selected: Option<bool>,
    /// The row's first price. It and `card_price` are for the whole quantity.
    pub price: Option<Money>,
    pub card_price: Option<CardPrice>,
    pub delivery_label: Option<String>,
}

pub(super) struct Read<'a> {
    pub sku: Option<Sku>,
    pub line: LineFacts,
    pub row: Option<Node<'a>>,
    pub first_price: Option<Money>,
    /// Of its title.
    pub spot: Option<PhraseId>,
}

/// The stated lines, then the rows that no state has.
pub(super) fn read<'a>(
    document: &Document<'a>,
    view: &PageView<'a>,
    gaps: &mut Gaps,
) -> Vec<Read<'a>> {
    let (stated, is_known_shape) = stated(document, view);
    let ((found, left), links) = (super::pair_rows(document, view, &stated), view.products());
    // A state of another shape may be a shelf's, so its lines count only where they are drawn.
    let stated = stated.into_iter().zip(found).filter(|(_, row)| is_known_shape || row.is_some());
    let stated = stated.map(|(line, row)| (Some(line.sku), line.facts, row));
    let unstated = |row| (super::sku_in(row, &links).cloned(), LineFacts::default(), Some(row));
    let read = |(sku, line, row): (_, LineFacts, _)| {
        let mut read = Read { first_price: line.price, sku, line, row, spot: None };
        if let Some(row) = row {
            read.add_words(document, view, row);
            read.add_controls(document, row, gaps);
            read.add_prices(document, view, row, gaps);
        }
        read
    };
    stated.chain(left.into_iter().map(unstated)).map(read).collect()
}

fn stated(document: &Document<'_>, view: &PageView<'_>) -> (Vec<CartLine>, bool) {
    let pack = &document.pack.cart;
    let placed = |item: &Value| Sku::parse(&text_of(item, &pack.state_sku)?);
    let lists = view.states.iter().filter_map(|state| field(state, &pack.state_lines));
    let items = lists.flat_map(|list| entries(list, &|item| placed(item).is_some()));
    let lines: Vec<_> =
        items.filter_map(|item| Some(stated_line(document, item, placed(item)?))).collect();
    if !lines.is_empty() {
        return (lines, true);
    }
    let named = |item: &Value| {
        let ids = |object: &Value| -> Vec<Sku> {
            let ids = pack.state_ids.iter().filter_map(|pointer| text_of(object, pointer));
            ids.filter(|id| id.len() > 5).filter_map(|id| Sku::parse(&id)).collect()
        };
        let holders = records(item, &|object| !ids(object).is_empty());
        let linked = addresses_in(item).filter_map(ProductLink::sku_in);
        words::agreed(holders.into_iter().flat_map(ids).chain(linked))
    };
    let is_item = |item: &Value| !texts_in(item).is_empty() && named(item).is_some();
    let items = view.states.iter().flat_map(|state| entries(state, &is_item));
    let mut lines: Vec<_> =
        items.filter_map(|item| Some(stated_line(document, item, named(item)?))).collect();
    lines.dedup_by(|next, first| next.sku == first.sku);
    (lines, false)
}

fn stated_line(document: &Document<'_>, item: &Value, sku: Sku) -> CartLine {
    let pack = &document.pack.cart;
    let count = |pointer: &str| words::count(&text_of(item, pointer)?);
    let texts = texts_in(field(item, &pack.state_title).unwrap_or(item));
    let (title, variant) = title_and_variant(texts.iter().map(String::as_str), document);
    let first_price = |texts: Vec<String>| texts.iter().find_map(|text| price::parse(text));
    let card_price = first_price(marked(item, &pack.state_card_mark));
    let facts = LineFacts {
        title: marked(item, &pack.state_title_mark).into_iter().next().or(title),
        variant: marked(item, &pack.state_variant_mark).into_iter().next().or(variant),
        quantity: count(&pack.state_quantity),
        max_quantity: count(&pack.state_max_quantity),
        is_selected: text_of(item, &pack.state_is_selected).and_then(|flag| flag.parse().ok()),
        price: field(item, &pack.state_prices).map(texts_in).and_then(first_price),
        card_price: card_price.and_then(|amount| CardPrice::new(amount, None)),
        delivery_label: None,
    };
    CartLine { sku, page: document.snapshot.url.clone(), facts }
}

/// Among texts that nothing marks, the title is both the first and the longest of those that could be one.
fn title_and_variant<'t>(
    texts: impl Iterator<Item = &'t str>,
    document: &Document<'_>,
) -> (Option<String>, Option<String>) {
    let pack = document.pack;
    let own = texts.filter(|text| {
        text.contains(char::is_alphabetic)
            && !pack.account.not_title.is_match(text)
            && !text.contains('₽')
    });
    let own: Vec<_> = own.collect();
    let variant = own.iter().skip(1).find(|text| pack.cart.variant.is_match(text));
    let rivals = own.iter().skip(1).filter(|text| Some(*text) != variant);
    let title = own.first().filter(|first| rivals.clone().all(|it| it.len() <= first.len()));
    (title.map(|it| (*it).to_owned()), variant.map(|it| (*it).to_owned()))
}

impl<'a> Read<'a> {
    fn add_words(&mut self, document: &Document<'a>, view: &PageView<'a>, row: Node<'a>) {
        let (line, pack) = (&mut self.line, document.pack);
        let phrases: Vec<_> = view.phrases_in(row).collect();
        let links = view.products();
        let is_worded = |link: Node<'a>| view.pictures(link).next().is_none();
        let is_linked = |it: &&Phrase<'a>| {
            links.iter().any(|(link, _)| link.contains(it.holder) && is_worded(*link))
        };
        let linked = phrases.iter().copied().filter(is_linked).max_by_key(|it| it.text.len());
        let heading = linked.or_else(|| view.title_among(&phrases));
        self.spot = heading.map(|phrase| view.spot(phrase));
        if line.title.is_none() {
            let (title, _) = title_and_variant(phrases.iter().map(|it| it.text.as_str()), document);
            // A bullet may have joined the variant to it.
            let title = heading.map(|it| it.text.clone()).or(title);
            let title = title.filter(|it| linked.is_some() || !it.contains('•'));
            let claims =
                phrases.iter().filter(|it| it.has_words()).map(|it| (it.holder, it.text.clone()));
            line.title = title.or_else(|| document.pointed(Field::LineTitle, claims));
        }
        let is_own =
            |text: &str| !line.title.iter().chain(&line.variant).any(|it| it.contains(text));
        let mut parts = phrases.iter().flat_map(|it| it.parts());
        line.delivery_label =
            parts.find(|part| is_own(part) && status::is_arrival(part, pack)).map(str::to_owned);
        if line.variant.is_none() && line.title.is_some() {
            let is_variant = |text: &String| {
                is_own(text)
                    && !line.title.as_ref().is_some_and(|title| text.contains(title))
                    && pack.cart.variant.is_match(text)
                    && !pack.account.not_title.is_match(text)
                    && !date::is_mentioned(text)
                    && !text.contains('₽')
            };
            line.variant = words::only(phrases.iter().map(|it| it.text.clone()).filter(is_variant));
        }
    }

    fn add_controls(&mut self, document: &Document<'a>, row: Node<'a>, gaps: &mut Gaps) {
        let (line, pack) = (&mut self.line, &document.pack.cart);
        let typed = row.visible(&pack.quantity).filter_map(|it| words::count(it.attr("value")?));
        let readings: Vec<_> = line.quantity.into_iter().chain(typed).collect();
        line.quantity = if readings.is_empty() {
            let counts =
                row.text_runs().filter_map(|(node, run)| Some((node, words::count(&run)?)));
            document.pointed(Field::LineQuantity, counts)
        } else {
            gaps.agreed_if_any("quantity", readings)
        };
        // Some of Ozon's boxes stay unchecked when ticked, so a clear one does not contradict the state.
        let boxes = row.select(&pack.checkbox).map(Node::is_checked);
        let stated = line.is_selected;
        let drawn = boxes.filter(|is_checked| *is_checked || stated.is_none());
        line.is_selected = gaps.agreed_if_any("selected", stated.into_iter().chain(drawn));
    }

    fn add_prices(
        &mut self,
        document: &Document<'a>,
        view: &PageView<'a>,
        row: Node<'a>,
        gaps: &mut Gaps,
    ) {
        let (line, label) = (&mut self.line, &document.pack.prices.card_label);
        let is_title = |text: &str| line.title.as_deref() == Some(text);
        let cells = sums::cells(view, view.phrases_in(row).filter(|it| !is_title(&it.text)));
        let labelled = cells.iter().enumerate().find_map(|(index, cell)| {
            let amount = cell.amount.as_ref().filter(|it| it.before.is_empty())?;
            let next = cells.get(index + 1).map(|next| &next.words);
            let after =
                [Some(&amount.after), next].into_iter().flatten().find(|it| !it.is_empty())?;
            CardPrice::new(amount.money, Some(words::opening(label, after)?.to_owned()))
        });
        let is_price = |it: &&sums::Amount| {
            it.is_bare() || labelled.as_ref().is_some_and(|card| card.amount == it.money)
        };
        let price_of =
            |cell: &Cell<'a>| Some((cell.holder, cell.amount.as_ref().filter(is_price)?.money));
        let prices: Vec<_> = cells.iter().filter_map(price_of).collect();
        let is_drawn =
            |amount: Money| prices.is_empty() || prices.iter().any(|(_, it)| *it == amount);

        let cards = [&line.card_price, &labelled].into_iter().flatten().map(|card| card.amount);
        let card = gaps.agreed_if_any("priceOzonCard", cards).filter(|it| is_drawn(*it));
        line.card_price = labelled.clone().or(line.card_price.take()).filter(|_| card.is_some());
        self.first_price = line.price.or(prices.first().map(|(_, amount)| *amount));
        line.price = match line.price {
            Some(stated) if !is_drawn(stated) => {
                gaps.conflict("priceOzonCard");
                self.first_price = None;
                None
            }
            stated => stated
                .or(card)
                .or(words::only(&prices).map(|(_, amount)| *amount))
                .or_else(|| document.pointed(Field::LinePrice, prices.iter().copied())),
        };
    }
}
