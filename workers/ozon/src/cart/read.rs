//! Reading the cart, which comes in parts and keeps its old lines on a page of their own. No capture
//! exists and a row may have no link, so rows are found by their structure.

mod lines;

use browser::Node;
use domain::Money;
use itertools::Itertools;

pub use self::lines::{CartLine, LineFacts};
use crate::account::read::sums::{self, Amount, Summary};
use crate::account::read::{FollowedLink, PageView, Phrase, PhraseId};
use crate::link::Sku;
use crate::page::read::state::{addresses_in, list_of, records, text_of, texts_in};
use crate::page::read::{outwards, price, words};
use crate::page::{Document, Gaps};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cart {
    pub lines: Vec<CartLine>,
    /// The rows whose product the page does not name.
    pub unnamed: Vec<LineFacts>,
    /// Of the ticked lines.
    pub total: Option<Money>,
    /// Whether it was read to its end, old lines included, and nothing on the page speaks of more.
    pub is_whole: bool,
    /// Whether the page's own count bears that out, so that a SKU which is absent is not in the cart.
    pub is_counted: bool,
    pub gaps: Gaps,
}

/// One load of the cart, or of its old lines.
pub struct Part {
    pub cart: Cart,
    /// The titles of the unnamed rows.
    pub unlinked: Vec<PhraseId>,
    pub count: Count,
    pub next_links: Vec<String>,
    pub offers_more: bool,
    pub old: Option<OldLines>,
    /// Whether every line has its row.
    pub is_drawn: bool,
    pub is_empty: bool,
}

/// What the page says of the size of a list. Nobody knows whether it counts sold-out lines, or
/// whether a drawn number counts pieces.
#[derive(Clone, Debug, Default)]
pub struct Count {
    stated: Vec<usize>,
    drawn: Vec<usize>,
}

/// The way to the lines that were added long ago.
#[derive(Clone)]
pub struct OldLines {
    pub link: String,
    /// What its pictures and its «+11» may come to.
    pub counts: Vec<usize>,
}

impl Count {
    /// `None` when the page has no count.
    pub fn agrees_with(&self, lines: &[CartLine]) -> Option<bool> {
        let pieces: usize = lines.iter().map(|line| line.quantity.unwrap_or(1) as usize).sum();
        let on_sale = lines.iter().filter(|line| line.quantity.is_some()).count();
        let is_right = self.stated.iter().all(|count| [lines.len(), on_sale].contains(count))
            && self.drawn.iter().all(|count| [lines.len(), on_sale, pieces].contains(count));
        self.least().map(|_| is_right)
    }

    pub fn least(&self) -> Option<usize> {
        self.stated.first().or(self.drawn.first()).copied()
    }

    fn read(view: &PageView<'_>) -> Self {
        let pack = &view.pack.cart;
        let is_tab = |tab: &serde_json::Value| {
            texts_in(tab).iter().any(|it| pack.heading.matches_whole(it))
                && text_of(tab, &pack.state_count).is_some()
        };
        let tabs = view.states.iter().flat_map(|state| records(state, &is_tab));
        let number = |text: &str| words::first_group(&pack.count, text)?.parse().ok();
        let after_heading = view.phrases.iter().enumerate().filter_map(|(index, phrase)| {
            match &phrase.text[words::opening(&pack.heading, &phrase.text)?.len()..] {
                "" => number(&view.phrases.get(index + 1)?.text),
                rest => number(rest),
            }
        });
        Self {
            stated: tabs.filter_map(|tab| text_of(tab, &pack.state_count)?.parse().ok()).collect(),
            drawn: after_heading.collect(),
        }
    }
}

impl Part {
    /// The part and its last row. Read only a page that was just loaded: after a click, its state is
    /// out of date.
    pub fn read<'a>(
        document: &Document<'a>,
        followed: &[FollowedLink],
    ) -> (Self, Option<Node<'a>>) {
        let (view, pack) = (PageView::new(document, followed), &document.pack.cart);
        let mut gaps = Gaps::default();
        let read = lines::read(document, &view, &mut gaps);
        let blocks: Vec<_> = read.iter().filter_map(|it| it.row).collect();
        let ticked = read.iter().filter(|it| it.line.is_selected == Some(true));
        let of_lines = sums::sum(ticked.map(|it| it.first_price));
        let stated =
            view.states.iter().find_map(|it| price::parse(&text_of(it, &pack.state_total)?));
        let total = if read.is_empty() {
            None
        } else {
            let labels = [&pack.sum_label, &pack.total_label];
            let summary = Summary::outside(&view, &blocks, document.widget(&pack.total_widget));
            summary.total(document, (stated, of_lines), &labels, &mut gaps)
        };
        let says_empty = document.widget(&pack.empty_widget).is_some()
            || view.phrases.iter().any(|phrase| pack.empty.is_match(&phrase.text));
        let (url, path) = (&document.snapshot.url, document.snapshot.url.path());
        let mut part = Self {
            cart: Cart { total, gaps, ..Cart::default() },
            unlinked: Vec::new(),
            count: Count::read(&view),
            next_links: view.next_parts(if path.starts_with('/') { path } else { &pack.route }),
            offers_more: view.more().next().is_some(),
            old: OldLines::read(&view, &blocks).filter(|_| !path.starts_with(&pack.old_route)),
            is_drawn: blocks.len() == read.len(),
            is_empty: says_empty && read.is_empty(),
        };
        for lines::Read { sku, mut line, first_price, spot, .. } in read {
            // The first of a row's several prices is the line's if those of all rows make the total.
            line.price =
                line.price.or(first_price.filter(|_| total.is_some() && total == of_lines));
            match sku {
                Some(sku) if part.cart.line(&sku).is_some() => part.cart.gaps.conflict("items"),
                Some(sku) => part.cart.lines.push(CartLine { sku, page: url.clone(), facts: line }),
                None => {
                    part.cart.unnamed.push(line);
                    part.unlinked.extend(spot);
                }
            }
        }
        (part, blocks.into_iter().max_by_key(|block| block.position()))
    }

    pub fn rows(&self) -> usize {
        self.cart.lines.len() + self.cart.unnamed.len()
    }
}

impl OldLines {
    fn read<'a>(view: &PageView<'a>, rows: &[Node<'a>]) -> Option<Self> {
        let pack = &view.pack.cart;
        let leads_there =
            |address: &&str| address.contains(&pack.old_route) && !address.contains('?');
        // «+11» is written on the last picture, which may or may not be one of the eleven.
        let counts = |pictures: usize, texts: &[String]| {
            let further =
                texts.iter().find_map(|it| it.strip_prefix('+')?.trim().parse::<usize>().ok());
            let counts = further.map_or(vec![pictures], |it| {
                vec![it.saturating_add(pictures.saturating_sub(1)), it.saturating_add(pictures)]
            });
            counts.into_iter().filter(|count| *count > 0).collect::<Vec<_>>()
        };
        let stated = view.states.iter().find_map(|state| {
            let link = addresses_in(state).find(leads_there)?.to_owned();
            let pictures = list_of(state, &pack.state_old_pictures).unwrap_or_default().len();
            Some(Self { link, counts: counts(pictures, &texts_in(state)) })
        });
        let is_outside =
            |node: &Node<'a>| !rows.iter().any(|row| row.contains(*node) || node.contains(*row));
        let linked = view.addresses.iter().find(|(_, address)| leads_there(&address.as_str()));
        let worded =
            view.phrases.iter().filter(|it| pack.old_title.is_match(&it.text)).map(|it| it.holder);
        let entry = linked.map(|(node, _)| *node).into_iter().chain(worded).find(is_outside);
        let drawn = entry.map(|entry| {
            let mut blocks = outwards(entry).take_while(is_outside);
            let block = blocks.find(|it| view.pictures(*it).next().is_some());
            let count = |block| {
                let texts: Vec<_> = view.phrases_in(block).map(|it| it.text.clone()).collect();
                counts(view.pictures(block).count(), &texts)
            };
            let link = linked.map_or(&pack.old_route, |(_, address)| address).clone();
            Self { link, counts: block.map(count).unwrap_or_default() }
        });
        match (stated, drawn) {
            (Some(stated), Some(drawn)) if stated.counts.is_empty() => {
                Some(Self { link: stated.link, ..drawn })
            }
            (stated, drawn) => stated.or(drawn),
        }
    }
}

impl Cart {
    /// What a single load proves.
    pub fn of_page(Part { cart: part, count, old, is_empty, .. }: Part) -> Self {
        let is_counted = is_empty || count.agrees_with(&part.lines) == Some(true);
        let is_counted = is_counted && part.unnamed.is_empty() && old.is_none();
        let mut cart =
            Self { total: part.total, is_whole: is_counted, is_counted, ..Self::default() };
        cart.add(part);
        cart
    }

    /// Takes in the lines that it lacks. A row without a SKU may be a line of another part.
    pub fn add(&mut self, Self { lines, unnamed, mut gaps, .. }: Self) {
        if self.total.is_some() {
            gaps.missing.retain(|field| *field != "total");
        }
        self.gaps.include(&gaps);
        for line in lines {
            if self.line(&line.sku).is_none() {
                self.lines.push(line);
            }
        }
        self.unnamed = unnamed;
        self.unnamed.retain(|row| {
            row.title.is_none() || !self.lines.iter().any(|it| it.title == row.title)
        });
    }

    pub fn line(&self, sku: &Sku) -> Option<&CartLine> {
        self.lines.iter().find(|line| line.sku == *sku)
    }

    /// The block that draws this SKU's line and no other, on any snapshot of the page that has it.
    pub fn row<'a>(&self, document: &Document<'a>, sku: &Sku) -> Option<Node<'a>> {
        let url = &document.snapshot.url;
        let here = |it: &&CartLine| (it.page.path(), it.page.query()) == (url.path(), url.query());
        let lines: Vec<_> = self.lines.iter().filter(here).cloned().collect();
        let index = lines.iter().position(|line| line.sku == *sku)?;
        pair_rows(document, &PageView::new(document, &[]), &lines).0[index]
    }

    /// All that the cart draws, by which to see that the site has answered a click.
    pub fn wording(document: &Document<'_>) -> Vec<String> {
        PageView::new(document, &[]).phrases.into_iter().map(|phrase| phrase.text).collect()
    }
}

/// The row of each line, found by its link or else by its title, and the rows that are left.
fn pair_rows<'a>(
    document: &Document<'a>,
    view: &PageView<'a>,
    lines: &[CartLine],
) -> (Vec<Option<Node<'a>>>, Vec<Node<'a>>) {
    let products = view.products();
    let rows = all_rows(document, view, lines, &products);
    let shows = |row: Node<'a>, text: &Option<String>| {
        text.as_ref().is_some_and(|text| view.phrases_in(row).any(|it| it.shows(text)))
    };
    let row_of = |(index, line): (usize, &CartLine)| {
        if let Some(row) = rows.iter().find(|row| sku_in(**row, &products) == Some(&line.sku)) {
            return Some(*row);
        }
        // Lines that look the same are paired in order, if all of them are drawn.
        let is_twin = |it: &&CartLine| (&it.title, &it.variant) == (&line.title, &line.variant);
        let alike = rows.iter().copied().filter(|row| {
            sku_in(*row, &products).is_none()
                && shows(*row, &line.title)
                && (line.variant.is_none()
                    || shows(*row, &line.variant)
                    || lines.iter().filter(|it| it.title == line.title).count() == 1)
        });
        let alike: Vec<_> = alike.collect();
        let is_complete = alike.len() >= lines.iter().filter(is_twin).count();
        alike.get(lines[..index].iter().filter(is_twin).count()).copied().filter(|_| is_complete)
    };
    let found: Vec<_> = lines.iter().enumerate().map(row_of).collect();
    let own =
        |row: &Option<Node<'a>>| row.filter(|_| found.iter().filter(|it| *it == row).count() == 1);
    let left = rows.iter().copied().filter(|row| !found.contains(&Some(*row))).collect();
    (found.iter().map(own).collect(), left)
}

fn sku_in<'l, 'a>(row: Node<'a>, products: &'l [(Node<'a>, Sku)]) -> Option<&'l Sku> {
    products.iter().find(|(link, _)| row.contains(*link)).map(|(_, sku)| sku)
}

/// The blocks round a quantity field, a known title, a product's link or the words for sold-out goods.
fn all_rows<'a>(
    document: &Document<'a>,
    view: &PageView<'a>,
    lines: &[CartLine],
    products: &[(Node<'a>, Sku)],
) -> Vec<Node<'a>> {
    let pack = &view.pack.cart;
    let holders = |test: &dyn Fn(&Phrase<'a>) -> bool| -> Vec<Node<'a>> {
        view.phrases.iter().filter(|it| test(it)).map(|it| it.holder).collect()
    };
    let titles = holders(&|it| {
        lines.iter().filter_map(|line| line.title.as_ref()).any(|title| it.shows(title))
    });
    let sold_out = holders(&|it| it.parts().any(|part| pack.sold_out.matches_whole(part)));
    let labels = [&pack.select_all, &pack.sum_label, &pack.old_title];
    let of_cart = holders(&|it| {
        labels.iter().any(|label| label.is_match(&it.text)) && !titles.contains(&it.holder)
    });
    let prices = holders(&|it| Amount::all_in(&it.text).iter().any(Amount::is_bare));
    let worded = holders(&|it| it.has_words() && !sold_out.contains(&it.holder));
    let fields: Vec<_> = view.drawn(view.root, &pack.quantity).collect();
    let boxes: Vec<_> = view.root.select(&pack.checkbox).collect();
    let pictures: Vec<_> = view.pictures(view.root).collect();
    let groups: Vec<_> = document.widgets(&pack.group_widget).collect();
    let within = |block: Node<'a>, nodes: &[Node<'a>]| {
        nodes.iter().filter(|it| block.contains(**it)).count()
    };

    let mut rows: Vec<Node<'a>> = Vec::new();
    let linking = products.iter().map(|(link, _)| link);
    for seed in fields.iter().chain(&titles).chain(&sold_out).chain(linking) {
        if rows.iter().any(|row| row.contains(*seed)) {
            continue;
        }
        let is_own = |block: &Node<'a>| {
            let linked = products.iter().filter(|(link, _)| block.contains(*link));
            linked.map(|(_, sku)| sku).all_equal()
                && [&fields, &boxes, &titles].iter().all(|nodes| within(*block, nodes) < 2)
                && within(*block, &of_cart) + within(*block, &rows) + within(*block, &groups) == 0
        };
        let own: Vec<_> = outwards(*seed).take_while(is_own).collect();
        let features = |block: Node<'a>| {
            let kinds = [&fields, &boxes, &pictures, &prices, &worded, &titles];
            kinds.iter().filter(|nodes| within(block, nodes) > 0).count()
        };
        let most = own.last().map(|block| features(*block));
        let Some(row) = own.iter().copied().find(|block| Some(features(*block)) == most) else {
            continue;
        };
        // A link by itself may be on a shelf whose title we do not know.
        let is_line =
            [&fields, &boxes, &titles, &sold_out].iter().any(|nodes| within(row, nodes) > 0)
                || groups.iter().any(|group| group.contains(row));
        rows.extend(is_line.then_some(row));
    }
    rows.sort_by_key(|row| row.position());
    rows
}
