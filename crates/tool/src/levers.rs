//! `response_format`, `fields` and `budget_tokens`: the same code for every tool that reads.
//!
//! A tool opts in with [`Tool::with_levers`](crate::Tool::with_levers) and answers as it always
//! does. Its reply is shaped afterwards, by what its [`Levers`] say of each field.

mod budget;
mod compact;
mod draft;

mod paging;

use domain::Result;
use platform::Home;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::draft::Draft;
use self::paging::Paging;
use crate::output::Shape;
use crate::{JsonObject, arguments, schema};

const ARGUMENTS: [&str; 3] = ["response_format", "fields", "budget_tokens"];
/// A tool's own switch for raw text, which `detailed` turns on.
const EVIDENCE: &str = "evidence";

/// What any reply says about itself, under names that all tools share.
const SHARED_FRAME: Names =
    &["_meta", "coverage", "instruction", "nextCursor", "pagination", "status", "truncated"];

type Names = &'static [&'static str];

/// What the fields of a tool's reply are for. A name with dots is a path. Each worker has a test
/// that its tools have no [`unknown_lever_fields`](crate::Tool::unknown_lever_fields).
#[derive(Clone, Copy, Debug)]
pub struct Levers {
    /// The field that holds the rows, or the one record. `None` when the reply itself is the record.
    pub place: Option<&'static str>,
    /// Takes the part of `place` in a reply that has this field. Its rows are of the same kind.
    pub other_place: Option<&'static str>,
    /// What tells the rows of a list with a cursor apart. These fields are kept too.
    pub identity: Names,
    /// The fields of a row that no lever drops: its ids, its prices, and whatever keeps a doubtful
    /// row from passing for a sound one. `compact` leaves their nulls in sight, at any depth.
    pub kept: Names,
    /// The fields round the rows that no lever drops, besides coverage, status and the cursor.
    pub frame: Names,
    /// The fields of a row that only `detailed` shows, or `fields` when it names them.
    pub details: Names,
    /// What a budget drops from the rows first, group by group: links, pictures, attributes.
    pub expendable: &'static [Names],
    /// The fields of a row that a budget shortens next.
    pub titles: Names,
    /// What goes when even one row is too much: a field of `_meta`, or of each entry of a list in
    /// the frame.
    pub explanations: Names,
}

impl Levers {
    /// For a reply that is one record.
    pub const WHOLE: Self = Self {
        place: None,
        other_place: None,
        identity: &[],
        kept: &[],
        frame: &[],
        details: &[],
        expendable: &[],
        titles: &[],
        explanations: &[],
    };

    /// For a reply whose rows, or whose one record, lie in this field.
    pub const fn on(field: &'static str) -> Self {
        Self { place: Some(field), ..Self::WHOLE }
    }

    pub(crate) fn unknown_in(self, reply: &Shape) -> Vec<&'static str> {
        let row = self.place.map_or(Some(reply), |place| reply.at(place));
        let mut of_row = [&[self.identity, self.kept, self.details, self.titles], self.expendable]
            .concat()
            .concat();
        let mut of_reply = [self.frame, self.explanations].concat();
        of_row.retain(|path| row.and_then(|row| row.at(path)).is_none());
        of_reply.extend(self.place.into_iter().chain(self.other_place));
        of_reply.retain(|path| reply.at(path).is_none());
        [of_row, of_reply].concat()
    }

    fn keeps(self, name: &str) -> bool {
        self.identity.iter().chain(self.kept).any(|path| path.rsplit('.').next() == Some(name))
    }

    fn is_frame(self, name: &str) -> bool {
        SHARED_FRAME.contains(&name) || self.frame.contains(&name)
    }

    /// The reply as a call without arguments for the levers gets it.
    pub fn concise(self, reply: Value) -> Value {
        Pulled { levers: self, asked: Asked::default(), paging: None }.shape(reply, 0)
    }

    /// They repeat for each tool, so the server's instructions explain them, once.
    pub(crate) fn add_to(self, schema: &mut JsonObject) {
        let has_details = self.has_details(schema);
        let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
        if let Some(Value::Object(cursor)) = properties.get_mut(paging::ARGUMENT) {
            // The cursor of a trimmed page is longer than the tool's own.
            cursor.shift_remove("maxLength");
        }
        let mut levers = schema::flat::<Asked>();
        for name in ARGUMENTS {
            let mut lever = levers["properties"][name].take();
            if let Value::Object(lever) = &mut lever {
                lever.retain(|key, _| matches!(key.as_str(), "type" | "enum" | "items"));
            }
            if let Some(Value::Array(formats)) = lever.get_mut("enum") {
                formats.retain(|format| has_details || format != "detailed");
            }
            properties.insert(name.to_owned(), lever);
        }
    }

    /// Adds what shaping may put into a reply. Short keys need no mention, since objects are open.
    pub(crate) fn widen(reply: &mut Shape, own: &JsonObject) {
        let meta = reply.field("_meta");
        *meta = Shape::default();
        meta.admit(&json!({ "type": "object" }));
        if reply.at("status").is_some() {
            reply.field("status").admit(&json!({ "type": "string", "const": "partial" }));
        }
        if own["properties"].get(paging::ARGUMENT).is_some() {
            let holder =
                if reply.at("pagination").is_some() { reply.field("pagination") } else { reply };
            holder.field("nextCursor").admit(&json!({ "type": "string" }));
        }
    }

    /// A tool that always gives all that it has read does not offer `detailed`.
    fn has_details(self, own: &JsonObject) -> bool {
        !self.details.is_empty() || own["properties"].get(EVIDENCE).is_some()
    }

    /// Takes the levers out of `arguments`, which leaves what the tool itself declared in `own`.
    pub(crate) fn pull(
        self,
        home: &Home,
        tool: &str,
        own: &JsonObject,
        arguments: &mut Value,
    ) -> Result<Pulled> {
        let Value::Object(arguments) = arguments else {
            return Ok(Pulled { levers: self, asked: Asked::default(), paging: None });
        };
        let given = ARGUMENTS.iter().filter_map(|name| arguments.shift_remove_entry(*name));
        let asked: Asked = arguments::parse(Value::Object(given.collect()))?;
        let paging = Paging::begin(home, tool, self.identity, own, arguments)?;
        if asked.format() == Format::Detailed && own["properties"].get(EVIDENCE).is_some() {
            arguments.insert(EVIDENCE.to_owned(), true.into());
        }
        Ok(Pulled { levers: self, asked, paging })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Concise,
    Detailed,
    Compact,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
struct Asked {
    response_format: Option<Format>,
    #[schemars(length(max = 60))]
    fields: Option<Vec<String>>,
    #[schemars(range(min = 1))]
    budget_tokens: Option<u64>,
}

impl Asked {
    fn format(&self) -> Format {
        self.response_format.unwrap_or_default()
    }
}

/// The levers of one call.
pub(crate) struct Pulled {
    levers: Levers,
    asked: Asked,
    paging: Option<Paging>,
}

impl Pulled {
    pub fn shape(mut self, reply: Value, upstream_bytes: u64) -> Value {
        let Value::Object(reply) = reply else { return reply };
        let other = self.levers.other_place.filter(|place| reply.contains_key(*place));
        self.levers.place = other.or(self.levers.place);
        let mut draft = Draft::new(&self, reply, upstream_bytes);
        if let Some(tokens) = self.asked.budget_tokens {
            budget::fit(&mut draft, tokens);
        }
        draft.render()
    }
}

#[cfg(test)]
mod tests;
