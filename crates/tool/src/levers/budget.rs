//! Cutting a reply down to its budget, least useful parts first, and naming each cut.

use std::cmp::Reverse;

use domain::vendor;
use serde_json::Value;

use super::draft::{Draft, META};

const TITLE_CHARACTERS: usize = 48;

pub(super) fn fit(draft: &mut Draft, tokens: u64) {
    let fits = |draft: &Draft| draft.tokens() <= tokens;
    for group in draft.levers().expendable {
        if fits(draft) {
            return;
        }
        for name in *group {
            drop_from_rows(draft, name);
        }
    }
    if fits(draft) {
        return;
    }
    shorten_titles(draft);
    if fits(draft) || trim_rows(draft, fits) {
        return;
    }
    for path in draft.levers().explanations {
        drop_explanation(draft, path);
        if fits(draft) {
            return;
        }
    }
    for (name, is_in_frame) in optional_fields(draft) {
        if is_in_frame {
            draft.frame.shift_remove(&name);
            draft.dropped.push(name);
        } else {
            drop_from_rows(draft, &name);
        }
        if fits(draft) {
            return;
        }
    }
    // One row's id, price and mode, and the warnings round it, are worth more than the budget.
    draft.meta.insert("over_budget".into(), true.into());
}

fn drop_from_rows(draft: &mut Draft, name: &str) {
    let removed = draft.rows.iter_mut().filter_map(|row| row.shift_remove(name)).count();
    if removed > 0 {
        draft.dropped.push(name.to_owned());
    }
}

fn drop_explanation(draft: &mut Draft, path: &str) {
    let Some((list, field)) = path.split_once('.') else { return };
    if list == META {
        draft.dropped.extend(draft.meta.shift_remove(field).map(|_| field.to_owned()));
        return;
    }
    let entries = draft.frame.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
    if entries.filter_map(|entry| entry.as_object_mut()?.shift_remove(field)).count() > 0 {
        draft.dropped.push(path.to_owned());
    }
}

fn shorten_titles(draft: &mut Draft) {
    for path in draft.levers().titles {
        let mut was_cut = false;
        for row in &mut draft.rows {
            let mut names = path.split('.');
            let first = names.next().and_then(|name| row.get_mut(name));
            let field = names.fold(first, |at, name| at?.get_mut(name));
            if let Some(Value::String(title)) = field {
                let short = vendor::shorten(title, TITLE_CHARACTERS);
                was_cut |= short != *title;
                *title = short;
            }
        }
        draft.dropped.extend(was_cut.then(|| format!("{path}:truncated")));
    }
}

/// Shows as many rows as fit, and at least one. Says whether the reply now fits.
fn trim_rows(draft: &mut Draft, fits: impl Fn(&Draft) -> bool) -> bool {
    if draft.shown < 2 {
        return false;
    }
    draft.dropped.push(format!("{}:trimmed", draft.place()));
    let (mut enough, mut too_many) = (1, draft.shown);
    while enough + 1 < too_many {
        draft.shown = enough.midpoint(too_many);
        if fits(draft) {
            enough = draft.shown;
        } else {
            too_many = draft.shown;
        }
    }
    draft.shown = enough;
    fits(draft)
}

/// The largest first, each with whether it lies in the frame.
fn optional_fields(draft: &Draft) -> Vec<(String, bool)> {
    let levers = draft.levers();
    let of_row = draft.rows.first().into_iter().flatten().filter(|(name, _)| !levers.keeps(name));
    let of_frame =
        draft.frame.iter().filter(|(name, _)| !levers.is_frame(name) && *name != draft.place());
    let mut fields: Vec<_> =
        of_row.map(|field| (field, false)).chain(of_frame.map(|field| (field, true))).collect();

    fields.sort_by_cached_key(|((_, value), _)| Reverse(value.to_string().len()));
    fields.into_iter().map(|((name, _), is_in_frame)| (name.clone(), is_in_frame)).collect()
}
