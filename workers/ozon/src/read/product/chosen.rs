//! The colour, size or other options that the page has chosen.

use browser::Node;
use serde_json::Value;

use crate::pack;
use crate::read::document::{list_at, text_at};
use crate::read::layout::card::Card;
use crate::read::layout::runs::Run;
use crate::read::{Document, Gaps, skus_under, words};

/// Each option's name and value, from the state or else as drawn. All of them, or none.
pub(super) fn read(
    document: &Document<'_>,
    card: Option<&Card<'_>>,
    gaps: &mut Gaps,
) -> Vec<(String, String)> {
    let pack = &document.pack.product.variants;
    let choices = stated(document).or_else(|| drawn(document, card?));
    let has_options =
        choices.is_none() && card.is_some() || document.widget(&pack.widget).is_some();
    let choices = choices.unwrap_or_default();
    if choices.is_empty() && has_options {
        gaps.miss("variant");
    }
    choices
}

/// What the state says of each chosen option's stock.
pub(super) fn in_stock(document: &Document<'_>) -> Vec<bool> {
    let pack = &document.pack.product.variants;
    let state = document.state(&pack.widget).unwrap_or_default();
    let chosen = list_at(&state, &pack.groups).iter().filter_map(|group| option_of(group, pack));
    let words = chosen.filter_map(|option| text_at(option, &pack.option_availability));
    let known = words.filter(|word| [&pack.in_stock, &pack.out_of_stock].contains(&word));
    known.map(|word| word == pack.in_stock).collect()
}

pub(super) fn is_chosen(option: &Value, pack: &pack::Variants) -> bool {
    text_at(option, &pack.option_is_chosen).is_some_and(|flag| flag == "true")
}

fn option_of<'v>(group: &'v Value, pack: &pack::Variants) -> Option<&'v Value> {
    list_at(group, &pack.options).iter().find(|option| is_chosen(option, pack))
}

fn stated(document: &Document<'_>) -> Option<Vec<(String, String)>> {
    let pack = &document.pack.product.variants;
    let state = document.state(&pack.widget)?;
    let choices = list_at(&state, &pack.groups).iter().map(|group| {
        let label = text_at(group, &pack.group_label)?;
        let name = words::first_group(&pack.group_name, &label)?;
        Some((name.to_owned(), text_at(option_of(group, pack)?, &pack.option_label)?))
    });
    choices.collect::<Option<Vec<_>>>().filter(|choices| !choices.is_empty())
}

/// `None` when an option's value cannot be told.
fn drawn(document: &Document<'_>, card: &Card<'_>) -> Option<Vec<(String, String)>> {
    let pack = &document.pack.product.variants;
    let widget = document.widget(&pack.widget);
    let is_label = |at: &usize| {
        let run = &card.runs[*at];
        let is_option = match widget {
            Some(widget) => widget.contains(run.node),
            None => card.says(*at, &pack.known_name),
        };
        is_option && run.text.contains(':') && run.link().is_none()
    };
    let labels: Vec<_> = (card.title_run..card.head_end).filter(is_label).collect();
    let mut choices: Vec<(String, String)> = Vec::new();
    for &at in &labels {
        let label = &card.runs[at];
        let others = labels.iter().filter(|it| **it != at).chain([&card.title_run]);
        let others: Vec<_> = others.map(|it| card.runs[*it].node).collect();
        let name = words::first_group(&pack.group_name, &label.text)?;
        let choice = (name.to_owned(), value(label, &others, card, document)?);
        if choices.iter().any(|other| other.0 == choice.0 && other.1 != choice.1) {
            return None;
        } else if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    Some(choices)
}

/// What follows the colon, or what the nearest block around the label holds as chosen.
fn value(
    label: &Run<'_>,
    others: &[Node<'_>],
    card: &Card<'_>,
    document: &Document<'_>,
) -> Option<String> {
    let (_, inline) = label.text.split_once(':')?;
    if let Some(inline) = words::parts(inline).first() {
        return Some((*inline).to_owned());
    }
    let pack = document.pack;
    let blocks = label.blocks().take_while(|it| !others.iter().any(|other| it.contains(*other)));
    for block in blocks {
        let mut fields = block.visible(&pack.search.field).filter_map(|it| it.attr("value"));
        let after = (card.title_run..card.head_end).filter(|at| {
            let run = &card.runs[*at];
            block.contains(run.node)
                && run.node > label.node
                && card.is_own(*at)
                && !run.has_amount()
                && (run.link().is_some() || run.node.closest(&pack.repair.control).is_none())
        });
        // Among links to the other variants, the chosen one links to this page.
        let has_links = !skus_under(block).is_empty();
        let after: Vec<_> =
            after.filter(|at| card.runs[*at].link().is_some() == has_links).collect();
        match (fields.next(), &after[..]) {
            (Some(field), _) => {
                return Some(domain::text::clean(field)).filter(|it| !it.is_empty());
            }
            (None, [at]) => return Some(card.runs[*at].text.clone()),
            (None, []) if !has_links => {}
            (None, _) => return None,
        }
    }
    None
}
