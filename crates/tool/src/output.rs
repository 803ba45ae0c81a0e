//! Output schemas that every real reply satisfies, since some clients throw on one that does not.
//!
//! A schema gives each field's name and type. It requires none: a reply that is still running, or
//! that a lever has trimmed, may lack any of them. Variants are merged, so it has no combinator.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::JsonObject;

/// The reply's own fields and those of its records are described. Deeper objects are only objects.
const DESCRIBED_LEVELS: usize = 2;

/// Everything that may stand in one place of a reply.
#[derive(Default)]
pub(crate) struct Shape {
    is_anything: bool,
    types: Vec<String>,
    /// The strings that it may be, unless `is_free_text`.
    words: Vec<String>,
    is_free_text: bool,
    fields: Vec<(String, Shape)>,
    /// Of a map.
    values: Option<Box<Shape>>,
    items: Option<Box<Shape>>,
}

impl Shape {
    pub fn of<Output: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().for_serialize();
        let generator = settings.with(|it| it.inline_subschemas = true).into_generator();
        let mut shape = Self::default();
        shape.admit(generator.into_root_schema_for::<Output>().as_value());
        shape
    }

    /// Widens this to what a JSON Schema describes.
    pub fn admit(&mut self, schema: &Value) {
        self.admit_within(schema, false);
    }

    /// `is_typed` says that a schema round this one has named the type.
    fn admit_within(&mut self, schema: &Value, is_typed: bool) {
        let types = strings(&schema["type"]);
        let words = strings(schema.get("enum").unwrap_or(&schema["const"]));
        let branches = ["anyOf", "oneOf", "allOf"].map(|combinator| list(&schema[combinator]));
        let is_typed = is_typed || !types.is_empty();
        self.is_anything |= !is_typed && branches.iter().all(|branches| branches.is_empty());
        self.is_free_text |= types.contains(&"string") && words.is_empty();
        add_new(&mut self.types, types);
        add_new(&mut self.words, words);
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            self.field(name).admit(field);
        }
        if let Some(values) = schema.get("additionalProperties").filter(|it| **it != false) {
            self.values.get_or_insert_default().admit(values);
        }
        for items in list(&schema["prefixItems"]).iter().chain(schema.get("items")) {
            self.items.get_or_insert_default().admit(items);
        }
        for branch in branches.into_iter().flatten() {
            self.admit_within(branch, is_typed);
        }
    }

    pub fn field(&mut self, name: &str) -> &mut Self {
        let at = self.fields.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.fields.push((name.to_owned(), Self::default()));
            self.fields.len() - 1
        });
        &mut self.fields[at].1
    }

    /// Follows a path of names with dots between them, through any lists on the way.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, |shape, name| {
            let fields = &shape.items.as_deref().unwrap_or(shape).fields;
            fields.iter().find(|(known, _)| known == name).map(|(_, field)| field)
        })
    }

    /// A reply is always an object.
    pub fn into_schema(self) -> JsonObject {
        let mut schema = self.render(DESCRIBED_LEVELS);
        schema.insert("type".into(), "object".into());
        schema
    }

    fn render(mut self, levels: usize) -> JsonObject {
        let mut schema = JsonObject::new();
        if self.is_anything || self.types.is_empty() {
            return schema;
        }
        if self.types.iter().any(|kind| kind == "number") {
            self.types.retain(|kind| kind != "integer");
        }
        let types = if let [only] = &self.types[..] { json!(only) } else { json!(self.types) };
        schema.insert("type".into(), types);
        let is_text = self.types.iter().all(|kind| kind == "string" || kind == "null");
        if is_text && !self.is_free_text && !self.words.is_empty() {
            let null = self.types.iter().any(|kind| kind == "null").then_some(Value::Null);
            schema.insert(
                "enum".into(),
                self.words.into_iter().map(Value::from).chain(null).collect(),
            );
        }
        if let Some(items) = self.items {
            schema.insert("items".into(), items.render(levels).into());
        }
        let Some(below) = levels.checked_sub(1) else { return schema };
        if !self.fields.is_empty() {
            let fields = self.fields.into_iter().map(|(name, field)| (name, field.render(below)));
            schema.insert("properties".into(), fields.collect());
        }
        if let Some(values) = self.values {
            schema.insert("additionalProperties".into(), values.render(below).into());
        }
        schema
    }
}

/// What a call answers when it has outlasted its reply.
pub(crate) fn running() -> Value {
    let text = json!({ "type": "string" });
    let status = json!({ "type": "string", "const": "running" });
    let fields = json!({ "status": status, "jobId": text, "progress": text, "instruction": text });
    json!({ "type": "object", "properties": fields })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Of a keyword that takes one string or a list.
fn strings(value: &Value) -> Vec<&str> {
    list(value).iter().chain([value]).filter_map(Value::as_str).collect()
}

fn add_new(known: &mut Vec<String>, names: Vec<&str>) {
    for name in names {
        if !known.iter().any(|known| known == name) {
            known.push(name.to_owned());
        }
    }
}

#[cfg(test)]
#[expect(dead_code, reason = "only the types' schemas are used")]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    struct Reply {
        status: Status,
        rows: Vec<Row>,
        #[serde(flatten)]
        detail: Option<Detail>,
    }

    #[derive(JsonSchema)]
    enum Status {
        Done,
        /// Documented.
        Partial,
    }

    #[derive(JsonSchema)]
    struct Row {
        status: Option<Status>,
        raw: Value,
        deeper: Option<Detail>,
    }

    #[derive(JsonSchema)]
    #[serde(untagged)]
    enum Detail {
        Counted { size: u8, note: Status },
        Measured { size: f64, note: String },
    }

    #[test]
    fn variants_and_the_running_reply_are_merged_into_one_flat_schema() {
        let mut shape = Shape::of::<Reply>();
        shape.admit(&running());
        let row = json!({
            "status": { "type": ["string", "null"], "enum": ["Done", "Partial", null] },
            "raw": {},
            "deeper": { "type": ["object", "null"] },
        });
        let fields = json!({
            "status": { "type": "string", "enum": ["Done", "Partial", "running"] },
            "rows": { "type": "array", "items": { "type": "object", "properties": row } },
            "size": { "type": "number" },
            "note": { "type": "string" },
            "jobId": { "type": "string" },
            "progress": { "type": "string" },
            "instruction": { "type": "string" },
        });
        let schema = Value::from(shape.into_schema());
        assert_eq!(schema, json!({ "type": "object", "properties": fields }));
    }
}
