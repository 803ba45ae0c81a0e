//! The `compact` format: short keys with a one-line legend, and no nulls.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Levers;
use crate::JsonObject;

/// The reference's short keys.
const SHORT: [(&str, &str); 9] = [
    ("id", "i"),
    ("name", "n"),
    ("price", "p"),
    ("rating", "r"),
    ("source", "s"),
    ("mode", "m"),
    ("image", "img"),
    ("url", "u"),
    ("attrs", "a"),
];

/// Rewrites the rows, and gives the legend. No short key is one that `frame` or a row already has.
pub(super) fn shorten(
    levers: Levers,
    rows: &mut [JsonObject],
    is_list: bool,
    frame: &JsonObject,
) -> String {
    let mut counts = BTreeMap::new();
    let mut had_nulls = false;
    for row in rows.iter_mut() {
        had_nulls |= drop_nulls(levers, row);
        count_keys(row, &mut counts);
    }
    let mut taken: BTreeSet<String> = counts.keys().chain(frame.keys()).cloned().collect();
    let reference = |name: &str| SHORT.into_iter().find(|(long, _)| *long == name);
    let mut shorts = BTreeMap::new();
    for (name, count) in &counts {
        let short = match reference(name) {
            Some((_, short)) if !taken.contains(short) => short.to_owned(),
            _ => abbreviate(name, &taken),
        };
        let (long_cost, short_cost) = (tokens_in(name), tokens_in(&short));
        let pays = count * long_cost.saturating_sub(short_cost) > long_cost + short_cost + 1;
        if pays || (is_list && reference(name).is_some()) {
            taken.insert(short.clone());
            shorts.insert(name.clone(), short);
        }
    }
    for row in rows {
        rename(row, &shorts);
    }
    let entries = shorts.iter().map(|(name, short)| format!("{short}={name}"));
    entries.chain(had_nulls.then(|| "absent=null".to_owned())).collect::<Vec<_>>().join(" ")
}

/// A tokenizer takes a common word whole, however long it is, so bytes would overrate a short key.
fn tokens_in(key: &str) -> usize {
    1 + key.chars().filter(|c| *c == '_' || c.is_ascii_uppercase() || c.is_ascii_digit()).count()
}

/// The initials of its words, and a number if they are taken.
fn abbreviate(name: &str, taken: &BTreeSet<String>) -> String {
    let pairs = "_".chars().chain(name.chars()).zip(name.chars());
    let initials = pairs.filter(|(before, c)| *before == '_' || c.is_ascii_uppercase());
    let initials: String = initials.map(|(_, c)| c.to_ascii_lowercase()).collect();
    let (mut short, mut number) = (initials.clone(), 1);
    while taken.contains(&short) || SHORT.iter().any(|(_, reserved)| *reserved == short) {
        number += 1;
        short = format!("{initials}{number}");
    }
    short
}

/// An unknown price stays in sight.
fn drop_nulls(levers: Levers, object: &mut JsonObject) -> bool {
    let before = object.len();
    object.retain(|name, value| !value.is_null() || levers.keeps(name));
    let mut dropped = object.len() < before;
    for (name, value) in object {
        for_each_inner(name, value, &mut |inner| dropped |= drop_nulls(levers, inner));
    }
    dropped
}

fn count_keys(object: &mut JsonObject, counts: &mut BTreeMap<String, usize>) {
    for (name, value) in object {
        *counts.entry(name.clone()).or_default() += 1;
        for_each_inner(name, value, &mut |inner| count_keys(inner, counts));
    }
}

fn rename(object: &mut JsonObject, shorts: &BTreeMap<String, String>) {
    for (name, mut value) in std::mem::take(object) {
        for_each_inner(&name, &mut value, &mut |inner| rename(inner, shorts));
        object.insert(shorts.get(&name).cloned().unwrap_or(name), value);
    }
}

/// What lies under one of the reference's keys keeps the reference's form.
fn for_each_inner(name: &str, value: &mut Value, visit: &mut dyn FnMut(&mut JsonObject)) {
    match value {
        _ if SHORT.iter().any(|(long, _)| *long == name) => {}
        Value::Object(inner) => visit(inner),
        Value::Array(items) => items.iter_mut().filter_map(Value::as_object_mut).for_each(visit),
        _ => {}
    }
}
