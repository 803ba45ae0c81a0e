//! A cursor for the middle of a page, so that rows which a budget trims are never skipped.
//!
//! The tool's own cursor points past its whole page. Ours repeats the call that gave the page, and
//! names the last row that was shown. The tool's cursor for that page follows it as it is, since
//! encoding it again would lengthen it by a third.

use domain::{Code, Digest, Result};
use platform::Home;
use serde_json::{Value, json};

use super::{EVIDENCE, Names};
use crate::{Cursors, JsonObject};

pub(super) const ARGUMENT: &str = "cursor";
const PREFIX: &str = "rest1.";
const PROFILE: &str = "profileId";

pub(super) struct Paging {
    cursors: Cursors<(JsonObject, Mark)>,
    identity: Names,
    /// The optional arguments of the call. The required ones come again by themselves.
    arguments: JsonObject,
    /// The tool's own cursor for this page. Empty for the first page.
    page: String,
    last_shown: Option<Mark>,
}

/// A row's number on its page, from 1, and the hash of its identity.
type Mark = (usize, String);

impl Paging {
    /// `None` for a tool without a cursor. One of our cursors is replaced by what it stands for.
    pub fn begin(
        home: &Home,
        tool: &str,
        identity: Names,
        schema: &JsonObject,
        arguments: &mut JsonObject,
    ) -> Result<Option<Self>> {
        if schema["properties"].get(ARGUMENT).is_none() {
            return Ok(None);
        }
        arguments.retain(|_, value| !value.is_null());
        let cursor = arguments.get(ARGUMENT).and_then(Value::as_str).unwrap_or_default();
        let cursor = cursor.trim().to_owned();
        let ours =
            cursor.strip_prefix(PREFIX).map(|ours| ours.split_once('.').unwrap_or((ours, "")));
        let page = ours.map_or(cursor.as_str(), |(_, page)| page).to_owned();
        // The seal holds only beside this page.
        let (cursors, mut last_shown) = (Cursors::of(home, &format!("{tool} {page}"))?, None);
        if let Some((sealed, _)) = ours {
            let (earlier, mark) = cursors.open(sealed).ok_or_else(|| {
                Code::INVALID_REQUEST.because(format!(
                    "This cursor is not from {tool}. Pass nextCursor unchanged, or start again without it."
                ))
            })?;
            restore(arguments, earlier, &page)?;
            last_shown = Some(mark);
        }
        let required = schema.get("required").and_then(Value::as_array);
        let mut arguments = arguments.clone();
        arguments.retain(|name, _| {
            ![ARGUMENT, EVIDENCE].contains(&name.as_str())
                && !required.into_iter().flatten().any(|required| required == name)
        });
        Ok(Some(Self { cursors, identity, arguments, page, last_shown }))
    }

    /// How many of the page's rows were shown before. `None` when the last of those has left the
    /// page, which is then shown from its start: a row may come twice, but none is missed.
    pub fn passed(&self, rows: &[JsonObject]) -> Option<usize> {
        let Some((number, key)) = &self.last_shown else { return Some(0) };
        let is_last = |row: &JsonObject| self.key_of(row) == *key;
        let is_unmoved = number.checked_sub(1).and_then(|at| rows.get(at)).is_some_and(is_last);
        if is_unmoved { Some(*number) } else { rows.iter().position(is_last).map(|at| at + 1) }
    }

    /// Replaces the reply's cursor by one that goes on after `last`, the page's row `number`.
    pub fn continue_after(&self, last: &JsonObject, number: usize, reply: &mut Value) {
        let mut arguments = self.arguments.clone();
        // The client's default profile may have changed by then.
        arguments.extend(reply.get(PROFILE).map(|id| (PROFILE.to_owned(), id.clone())));
        // JSON and a mark always serialize.
        let sealed =
            self.cursors.seal(&(arguments, (number, self.key_of(last)))).unwrap_or_default();
        let cursor = format!("{PREFIX}{sealed}.{}", self.page);
        match reply.get_mut("pagination") {
            Some(Value::Object(pagination)) => {
                drop(pagination.insert("nextCursor".into(), cursor.into()));
            }
            _ => reply["nextCursor"] = cursor.into(),
        }
    }

    /// No lever changes these fields, so a shaped row has the key of its original.
    fn key_of(&self, row: &JsonObject) -> String {
        let identity: Vec<_> = self.identity.iter().map(|name| row.get(*name)).collect();
        Digest::of(json!(identity).to_string().as_bytes()).as_str()[..12].to_owned()
    }
}

fn restore(arguments: &mut JsonObject, earlier: JsonObject, page: &str) -> Result<()> {
    for (name, value) in earlier {
        if *arguments.entry(&name).or_insert_with(|| value.clone()) != value {
            let name = domain::text::cut(&name, 40);
            return Err(Code::INVALID_REQUEST.because(format!(
                "This cursor was made for another `{name}`. Leave that out, or start again without the cursor."
            )));
        }
    }
    arguments.shift_remove(ARGUMENT);
    arguments.extend((!page.is_empty()).then(|| (ARGUMENT.to_owned(), page.into())));
    Ok(())
}
