//! A reply taken apart into its rows and the frame round them, and put together again.

use std::collections::BTreeSet;

use domain::{text, vendor};
use serde_json::{Value, json};

use super::{Asked, Format, Levers, Pulled, compact};
use crate::JsonObject;
use crate::meter::{estimate_tokens, saved_percent};

pub(super) const META: &str = "_meta";

pub(super) struct Draft<'a> {
    pulled: &'a Pulled,
    pub frame: JsonObject,
    pub rows: Vec<JsonObject>,
    /// How many of `rows` the reply shows.
    pub shown: usize,
    pub dropped: Vec<String>,
    pub meta: JsonObject,
    /// How many rows of the tool's page an earlier reply gave.
    passed: usize,
    upstream_bytes: u64,
}

impl<'a> Draft<'a> {
    pub fn new(pulled: &'a Pulled, mut reply: JsonObject, upstream_bytes: u64) -> Self {
        let mut meta = reply.shift_remove(META).and_then(into_object).unwrap_or_default();
        let (frame, mut rows) = split(reply, pulled.levers);
        let passed = pulled.paging.as_ref().map_or(Some(0), |paging| paging.passed(&rows));
        if passed.is_none() {
            meta.insert("may_repeat".into(), true.into());
        }
        let passed = passed.unwrap_or(0);
        rows.drain(..passed);
        let (shown, dropped) = (rows.len(), Vec::new());
        let mut draft = Self { pulled, frame, rows, shown, dropped, meta, passed, upstream_bytes };
        draft.choose_fields();
        draft.flag();
        draft
    }

    pub fn levers(&self) -> Levers {
        self.pulled.levers
    }

    pub fn place(&self) -> &str {
        self.pulled.levers.place.unwrap_or_default()
    }

    pub fn tokens(&self) -> u64 {
        tokens_of(&self.render())
    }

    pub fn render(&self) -> Value {
        let (mut rows, mut meta) = (self.rows[..self.shown].to_vec(), self.meta.clone());
        let mut reply = Value::Object(self.frame.clone());
        self.correct_frame(&mut reply);
        if self.pulled.asked.format() == Format::Compact {
            let legend = compact::shorten(
                self.levers(),
                &mut rows,
                reply[self.place()].is_array(),
                &self.frame,
            );
            meta.insert("legend".into(), legend.into());
        }
        let mut reply =
            join(into_object(reply).unwrap_or_default(), rows, self.pulled.levers.place);
        if meta.is_empty() && self.pulled.asked == Asked::default() {
            return reply;
        }
        let was_cut = meta.get("truncated") == Some(&true.into());
        meta.insert("truncated".into(), (was_cut || !self.dropped.is_empty()).into());
        add_names(&mut meta, "dropped", self.dropped.iter().map(|name| name.as_str().into()));
        reply[META] = meta.into();
        // The count is a part of what it counts, so it is taken until its own digits have settled.
        let mut estimated = 0;
        for _ in 0..3 {
            reply[META]["tokens"] = self.token_note(estimated);
            estimated = estimated.max(tokens_of(&reply));
        }
        reply[META]["tokens"] = self.token_note(estimated);
        reply
    }

    fn token_note(&self, estimated: u64) -> Value {
        let baseline = estimate_tokens(self.upstream_bytes);
        match saved_percent(estimated, baseline) {
            Some(saved) => {
                json!({ "estimated": estimated, "baseline": baseline, "saved_pct": saved })
            }
            None => json!({ "estimated": estimated }),
        }
    }

    fn choose_fields(&mut self) {
        let Pulled { levers, asked, .. } = self.pulled;
        let Some(fields) = asked.fields.as_ref().filter(|fields| !fields.is_empty()) else {
            if asked.format() != Format::Detailed {
                for row in &mut self.rows {
                    row.retain(|name, _| !levers.details.contains(&name.as_str()));
                }
            }
            return;
        };
        let wanted: BTreeSet<&str> =
            fields.iter().filter_map(|path| path.trim().split('.').next()).collect();
        let is_absent = |name: &&&str| {
            !self.frame.contains_key(**name)
                && !self.rows.is_empty()
                && !self.rows.iter().any(|row| row.contains_key(**name))
        };
        let absent = wanted.iter().filter(is_absent).map(|name| text::cut(name, 40).into());
        add_names(&mut self.meta, "absent_fields", absent);
        for row in &mut self.rows {
            row.retain(|name, _| levers.keeps(name) || wanted.contains(name.as_str()));
        }
    }

    fn flag(&mut self) {
        let mut flags = vendor::Flags::new();
        let mut unseen: Vec<&Value> = self.rows.iter().flat_map(JsonObject::values).collect();
        while let Some(value) = unseen.pop() {
            match value {
                Value::String(words) => flags.extend(vendor::flags(words)),
                Value::Array(items) => unseen.extend(items),
                Value::Object(fields) => unseen.extend(fields.values()),
                Value::Null | Value::Bool(_) | Value::Number(_) => {}
            }
        }
        add_names(&mut self.meta, "flags", flags.into_iter().map(|flag| json!(flag)));
    }

    /// The tool described its whole page. This makes that true of the rows that are shown.
    fn correct_frame(&self, reply: &mut Value) {
        let mut change = |pointer: &str, from: Value, to: Value| {
            if let Some(field) = reply.pointer_mut(pointer).filter(|field| **field == from) {
                *field = to;
            }
        };
        change("/coverage/loadedCount", (self.passed + self.rows.len()).into(), self.shown.into());
        change("/truncated", false.into(), (!self.dropped.is_empty()).into());
        if self.shown == self.rows.len() {
            return;
        }
        change("/status", "complete".into(), "partial".into());
        for (flag, is_set) in [
            ("/coverage/complete", false),
            ("/coverage/pageComplete", false),
            ("/coverage/hasMore", true),
            ("/pagination/hasMore", true),
        ] {
            change(flag, (!is_set).into(), is_set.into());
        }
        if let (Some(paging), Some(last)) = (&self.pulled.paging, self.rows[..self.shown].last()) {
            paging.continue_after(last, self.passed + self.shown, reply);
        }
    }
}

/// The frame keeps an empty list or object where the rows were.
fn split(mut reply: JsonObject, levers: Levers) -> (JsonObject, Vec<JsonObject>) {
    let Some(place) = levers.place else {
        let (frame, row) = reply.into_iter().partition(|(name, _)| levers.is_frame(name));
        return (frame, vec![row]);
    };
    let rows = match reply.get_mut(place) {
        Some(Value::Array(rows)) if rows.iter().all(Value::is_object) => {
            rows.drain(..).filter_map(into_object).collect()
        }
        Some(Value::Object(row)) => vec![std::mem::take(row)],
        _ => Vec::new(),
    };
    (reply, rows)
}

fn join(mut frame: JsonObject, rows: Vec<JsonObject>, place: Option<&str>) -> Value {
    let Some(place) = place else {
        return rows.into_iter().flatten().chain(frame).collect::<JsonObject>().into();
    };
    match frame.get_mut(place) {
        Some(Value::Array(list)) => list.extend(rows.into_iter().map(Value::Object)),
        Some(Value::Object(record)) => record.extend(rows.into_iter().flatten()),
        _ => {}
    }
    frame.into()
}

/// Adds to a list that the tool may have begun. An empty one is left out.
fn add_names(meta: &mut JsonObject, list: &str, names: impl Iterator<Item = Value>) {
    for name in names {
        if let Value::Array(list) = meta.entry(list).or_insert_with(|| json!([]))
            && !list.contains(&name)
        {
            list.push(name);
        }
    }
}

fn into_object(value: Value) -> Option<JsonObject> {
    if let Value::Object(fields) = value { Some(fields) } else { None }
}

fn tokens_of(reply: &Value) -> u64 {
    estimate_tokens(reply.to_string().len() as u64)
}
