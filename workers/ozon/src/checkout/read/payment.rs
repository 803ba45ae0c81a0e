//! How the checkout would be paid.
//!
//! Real tiles are plain blocks with a logo. The chosen one is told by the embedded state, by a role,
//! by a line that names it, or else as the one tile that is styled unlike the others.

use browser::Node;
use serde_json::Value;

use super::Layout;
use crate::pack::Pack;
use crate::page::read::phrase::{self, Phrase};
use crate::page::read::state::leaves;
use crate::page::read::words::{self, Name};
use crate::page::read::{inwards, is_set_at, text_at};
use crate::page::{Document, Gaps};
use crate::repair::read::Field;

/// Among fewer, the odd one out could be either.
const FEWEST_TILES_TO_COMPARE: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Payment {
    pub name: String,
    /// Only its look marks it as chosen, so the prices should bear that out.
    pub is_by_look: bool,
}

/// A payment on offer.
pub struct PaymentOption<'a> {
    pub name: Option<String>,
    pub is_chosen: bool,
    pub tile: Option<Node<'a>>,
}

impl Payment {
    pub(super) fn read<'a>(
        document: &Document<'a>,
        layout: &Layout<'a>,
        gaps: &mut Gaps,
    ) -> Option<Self> {
        let pack = &document.pack.checkout.payment;
        let (stated, drawn) = (stated(document), drawn(document, layout));
        let lines = || layout.phrases.iter().filter(|it| !drawn.iter().any(|tile| tile.holds(it)));
        let labelled = lines().filter_map(|it| words::first_group(&pack.chosen_label, &it.text));
        let chosen = stated.iter().chain(&drawn).filter(|option| option.is_chosen);
        let names = chosen.filter_map(|it| it.name.clone()).chain(labelled.map(str::to_owned));
        let mut name = gaps.agreed_if_any("payment", names.map(Name)).map(|name| name.0);
        let mut is_by_look = false;
        if name.is_none() && !gaps.is_conflict("payment") {
            name = odd_one_out(&drawn).and_then(|option| option.name.clone());
            is_by_look = name.is_some();
            name = name.or_else(|| {
                let mentions = lines().filter(|it| pack.name.matches_whole(&it.text));
                document.pointed(Field::Payment, mentions.map(|it| (it.holder, it.text.clone())))
            });
        }
        gaps.expect("payment", name.map(|name| Self { name, is_by_look }))
    }
}

impl<'a> PaymentOption<'a> {
    fn holds(&self, phrase: &Phrase<'a>) -> bool {
        self.tile.is_some_and(|tile| tile.contains(phrase.holder))
    }

    /// The tiles, named by the state where that lists the same payments in the same order.
    pub fn all(document: &Document<'a>, layout: &Layout<'a>) -> Vec<Self> {
        let (stated, mut drawn) = (stated(document), drawn(document, layout));
        let agree = |(stated, drawn): (&Self, &Self)| {
            let names = stated.name.clone().zip(drawn.name.clone());
            names.is_none_or(|(stated, drawn)| Name(stated) == Name(drawn))
        };
        if drawn.is_empty() {
            return stated;
        }
        if stated.len() == drawn.len() && stated.iter().zip(&drawn).all(agree) {
            for (stated, drawn) in stated.into_iter().zip(&mut drawn) {
                (drawn.name, drawn.is_chosen) =
                    (stated.name.or(drawn.name.take()), stated.is_chosen);
            }
        }
        drawn
    }
}

/// The one list, in any state, whose entries name payments.
fn stated<'a>(document: &Document<'a>) -> Vec<PaymentOption<'a>> {
    fn lists(value: &Value) -> Vec<&[Value]> {
        match value {
            Value::Array(items) => vec![items],
            Value::Object(fields) => fields.values().flat_map(lists).collect(),
            _ => Vec::new(),
        }
    }
    let pack = &document.pack.checkout.payment;
    let option = |entry: &Value| {
        let leaves = leaves("", entry);
        let strings = || leaves.iter().filter_map(|(_, leaf)| text_at(leaf, ""));
        let titles = [pack.state_title.clone(), format!("{}/text", pack.state_title)];
        let title = titles.iter().find_map(|pointer| text_at(entry, pointer));
        let name = (title.clone().filter(|title| says_how_to_pay(title, document.pack)))
            .or_else(|| strings().find(|text| pack.name.matches_whole(text)))
            .or_else(|| strings().find_map(|sign| named_by(&sign, document.pack)))
            .or(title.filter(|it| !it.is_empty() && !it.contains(|c: char| c.is_ascii_digit())));
        let is_flagged =
            |(key, leaf): &(&str, &Value)| **leaf == true && pack.state_is_chosen_key.is_match(key);
        let is_chosen = is_set_at(entry, &pack.state_is_chosen);
        PaymentOption { name, is_chosen: is_chosen || leaves.iter().any(is_flagged), tile: None }
    };
    let options = |entries: &[Value]| entries.iter().map(option).collect::<Vec<_>>();
    let named = document.state(&pack.widget);
    if let Some(entries) = named.as_ref().and_then(|it| it.pointer(&pack.state_options)?.as_array())
    {
        return options(entries);
    }
    let states: Vec<_> = document.states_with("").collect();
    let is_of_payments = |options: &Vec<PaymentOption<'a>>| {
        let is_known = |it: &&PaymentOption<'a>| {
            it.name.as_ref().is_some_and(|it| pack.name.matches_whole(it))
        };
        options.iter().filter(is_known).count() > 1 && options.iter().any(|it| it.is_chosen)
    };
    words::only(states.iter().flat_map(lists).map(options).filter(is_of_payments))
        .unwrap_or_default()
}

/// A tile's words can be only an offer, such as «Скидка 5%».
fn says_how_to_pay(text: &str, pack: &Pack) -> bool {
    let pack = &pack.checkout.payment;
    [&pack.name, &pack.credit, &pack.on_delivery].iter().any(|words| words.is_match(text))
}

/// The payment that a kind in the state, or a logo's address, stands for.
fn named_by(sign: &str, pack: &Pack) -> Option<String> {
    let known = pack.checkout.payment.signs.iter().find(|it| it.pattern.is_match(sign));
    known.map(|it| it.name.clone())
}

fn drawn<'a>(document: &Document<'a>, layout: &Layout<'a>) -> Vec<PaymentOption<'a>> {
    let pack = &document.pack.checkout.payment;
    let Some(block) = layout.payment else { return Vec::new() };
    let by_role = block.select(&pack.option).map(|option| {
        let tile = block_of(option);
        let first_line = || Phrase::all_in(tile).into_iter().next().map(|it| it.text);
        let name = name_on(tile, document.pack)
            .or_else(|| first_line().filter(|it| says_how_to_pay(it, document.pack)));
        PaymentOption { name, is_chosen: option.is_checked(), tile: Some(tile) }
    });
    let by_role: Vec<_> = by_role.collect();
    if !by_role.is_empty() {
        return by_role;
    }
    let has_logo = |tile: Node<'a>| {
        let is_logo = |it: Node<'a>| {
            ["img", "svg"].contains(&it.tag())
                || it.attr("style").is_some_and(|it| it.contains("url("))
        };
        inwards(tile).any(is_logo)
    };
    let tiles_of = |group: Node<'a>| -> Vec<_> {
        let tiles = group.children().filter(|tile| tile.is_visible() && tile.tag() != "button");
        let option = |tile: Node<'a>| PaymentOption {
            name: name_on(tile, document.pack),
            is_chosen: inwards(tile).any(|it| it.matches(&pack.points_chosen)),
            tile: Some(tile),
        };
        tiles.map(option).filter(|it| it.name.is_some() || it.tile.is_some_and(has_logo)).collect()
    };
    let groups = inwards(block).map(tiles_of);
    groups.filter(|tiles| tiles.len() > 1).max_by_key(Vec::len).unwrap_or_default()
}

fn name_on(tile: Node<'_>, pack: &Pack) -> Option<String> {
    let name = &pack.checkout.payment.name;
    let at_start = |text: &str| words::opening(name, text).map(str::to_owned);
    let attributes = |names: &'static [&str]| {
        inwards(tile).flat_map(move |node| names.iter().filter_map(move |name| node.attr(name)))
    };
    (Phrase::all_in(tile).iter().find_map(|phrase| at_start(&phrase.text)))
        .or_else(|| attributes(&["alt", "aria-label", "title"]).find_map(at_start))
        .or_else(|| attributes(&["src", "style"]).find_map(|sign| named_by(sign, pack)))
}

/// The tile that has every class of the others, which are all alike, and more. No class is named.
fn odd_one_out<'o, 'a>(options: &'o [PaymentOption<'a>]) -> Option<&'o PaymentOption<'a>> {
    let classes = |option: &PaymentOption<'a>| -> Vec<&'a str> {
        let frames = option.tile.into_iter().chain(option.tile.and_then(|it| it.children().next()));
        frames.filter_map(|frame| frame.attr("class")).flat_map(str::split_whitespace).collect()
    };
    let marked = options.iter().max_by_key(|option| classes(option).len())?;
    let mut others = options.iter().filter(|option| option.tile != marked.tile).map(classes);
    let (usual, own) = (others.next()?, classes(marked));
    let stands_out = usual.len() < own.len() && usual.iter().all(|class| own.contains(class));
    (options.len() >= FEWEST_TILES_TO_COMPARE && stands_out && others.all(|other| other == usual))
        .then_some(marked)
}

/// What the page says of the chosen loan, word for word. The tiles' own offers are left out.
pub(super) fn credit_terms<'a>(document: &Document<'a>, layout: &Layout<'a>) -> Vec<String> {
    let options = PaymentOption::all(document, layout);
    let phrases = layout.payment.into_iter().flat_map(|block| layout.phrases_in(block));
    let is_chosen_tiles = |it: &Phrase<'a>| {
        let is_saving = phrase::amounts(&it.text).any(|amount| amount.is_negative);
        !is_saving && options.iter().any(|option| option.is_chosen && option.holds(it))
    };
    phrases
        .filter(|it| !options.iter().any(|option| option.holds(it)) || is_chosen_tiles(it))
        .map(|phrase| phrase.text.clone())
        .filter(|text| document.pack.checkout.payment.terms.is_match(text))
        .collect()
}

/// The payment's extras, and whether it has a ticked box whose meaning is not known.
pub(super) fn extras<'a>(
    document: &Document<'a>,
    layout: &Layout<'a>,
    payment: Option<&Payment>,
) -> (Vec<String>, bool) {
    let pack = &document.pack.checkout.payment;
    let blocks = layout.payment.into_iter().chain(layout.points);
    let boxes = blocks.flat_map(|block| block.select(&pack.extra_option));
    let ticked = boxes.filter(|option| option.is_checked()).map(|option| block_of(option).text());
    let meanings = [&pack.on_delivery, &pack.points_spent, &pack.points_row, &pack.credit];
    let (ticked, unknown): (Vec<_>, Vec<_>) =
        ticked.partition(|text| meanings.iter().any(|meaning| meaning.is_match(text)));
    let tabs = layout.points.into_iter().flat_map(|block| block.visible(&pack.points_chosen));
    let spending = tabs.map(Node::text).find(|caption| pack.points_spent.is_match(caption));
    let on_delivery =
        payment.map(|it| it.name.clone()).filter(|name| pack.on_delivery.is_match(name));
    (ticked.into_iter().chain(spending).chain(on_delivery).collect(), !unknown.is_empty())
}

/// A native input has no text of its own, so the nearest block around it stands for it.
fn block_of(option: Node<'_>) -> Node<'_> {
    let mut blocks = std::iter::once(option).chain(option.ancestors().take(3));
    let own = blocks.find(|block| block.text_runs().next().is_some());
    own.filter(|_| option.tag() == "input").unwrap_or(option)
}
