//! A step's ticks for goods and parcels: those of the plan on, and every other off.

use std::collections::BTreeSet;

use gate::Action;

use super::{Shortfall, Subject, refusal};
use crate::flows::acts::answers::{Entry, Step, letters};
use crate::link::Sku;
use crate::pack::ActForm;
use crate::read::acts::form::{Input, Sheet};
use crate::read::order_page::Line;

/// A step is reported to cut titles short. So many letters of one still name its product.
const FEWEST_LETTERS: usize = 15;

#[derive(Default)]
pub struct Ticks {
    /// The fields that stand for goods.
    pub rows: Vec<usize>,
    pub toggles: Vec<Step>,
}

/// `None` when the step has no such ticks.
pub fn ticks(
    sheet: &Sheet,
    action: Action,
    subject: &Subject,
    ActForm { labels, .. }: &ActForm,
) -> Result<Option<Ticks>, Shortfall> {
    let wanted: BTreeSet<Sku> = subject.wanted.iter().map(|line| line.sku.clone()).collect();
    let (mut for_all, mut parcels, mut goods) = (Vec::new(), Vec::new(), Vec::new());
    for (index, field) in sheet.fields.iter().enumerate() {
        let Input::Tick(is_on) = field.input else { continue };
        let skus = named(&field.label, &field.skus, &subject.goods);
        if labels.harmless.is_match(&field.label) && skus.is_empty() {
            continue;
        }
        if !skus.is_empty() {
            goods.push((index, is_on, skus));
        } else if labels.all.is_match(&field.label) {
            for_all.push((index, is_on));
        } else if labels.parcel.is_match(&field.label) {
            parcels.push((index, is_on));
        }
    }
    let others = for_all.iter().chain(&parcels).map(|(index, _)| *index);
    let rows: Vec<_> = goods.iter().map(|(index, ..)| *index).chain(others).collect();
    if rows.is_empty() {
        return Ok(None);
    }
    let ours = || goods.iter().filter(|(.., skus)| skus.is_subset(&wanted));
    let covered: BTreeSet<Sku> = ours().flat_map(|(.., skus)| skus.clone()).collect();
    // The finest ticks that there are decide. The coarser ones follow them.
    let (is_whole, to_toggle): (bool, Vec<usize>) = if goods.is_empty() {
        let is_whole = parcels.is_empty() || parcels.len() == subject.parcels;
        let coarse = if parcels.is_empty() { &for_all } else { &parcels };
        let off = coarse.iter().filter(|(_, is_on)| !is_on).map(|(index, _)| *index);
        (action == Action::Cancel && is_whole, off.collect())
    } else {
        let wrong = goods.iter().filter(|(_, is_on, skus)| *is_on != skus.is_subset(&wanted));
        let rows_due = if action == Action::Cancel { goods.len() } else { 1 };
        (ours().count() == rows_due && covered == wanted, wrong.map(|row| row.0).collect())
    };
    if !is_whole {
        return Err(refusal("The step's ticks cannot be set to just the plan's goods."));
    }
    let toggles = to_toggle.into_iter().map(|field| Step { entry: Entry::Toggle, field }).collect();
    Ok(Some(Ticks { rows, toggles }))
}

/// The goods that a block links to, or else those whose titles its text has.
pub fn named(text: &str, linked: &BTreeSet<Sku>, goods: &[Line]) -> BTreeSet<Sku> {
    if !linked.is_empty() {
        return linked.clone();
    }
    let text = letters(text);
    let shown_start = |line: &Line| {
        let title = letters(line.name());
        let ends = title.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let end = ends.take_while(|end| text.contains(&title[..*end])).last()?;
        let start = title[..end].to_owned();
        (start == title || start.chars().count() >= FEWEST_LETTERS).then_some(start)
    };
    let starts: Vec<_> = goods.iter().filter_map(|it| Some((shown_start(it)?, &it.sku))).collect();
    // «Чай» is not named by «Чай чёрный».
    let is_inside =
        |start: &String| starts.iter().any(|(other, _)| other != start && other.contains(start));
    starts.iter().filter(|(start, _)| !is_inside(start)).map(|(_, sku)| (*sku).clone()).collect()
}
