//! Reading an embedded state whose shape is not quite the known one.

use domain::text;
use serde_json::Value;

use super::words;

/// How many objects a redesign may wrap round one field.
const MAX_WRAPPERS: usize = 2;

/// The field at a JSON pointer, also when its keys were respelled or it was wrapped in more objects.
pub fn field<'v>(state: &'v Value, pointer: &str) -> Option<&'v Value> {
    let step = |value, key: &str| nearest(value, &stem(key), MAX_WRAPPERS);
    state.pointer(pointer).or_else(|| pointer.split('/').skip(1).try_fold(state, step))
}

/// The string, number or flag of a [`field`], as the page would show it.
pub fn text_of(state: &Value, pointer: &str) -> Option<String> {
    scalar(unwrapped(field(state, pointer)?))
}

pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(shown(text)),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// The list of a [`field`].
pub fn list_of<'v>(state: &'v Value, pointer: &str) -> Option<&'v [Value]> {
    unwrapped(field(state, pointer)?).as_array().map(Vec::as_slice)
}

/// A wrapper's first field is taken for its content.
fn unwrapped(value: &Value) -> &Value {
    value.as_object().and_then(|fields| fields.values().next()).map_or(value, unwrapped)
}

fn nearest<'v>(value: &'v Value, wanted: &[String], wrappers: usize) -> Option<&'v Value> {
    let fields = value.as_object()?;
    let own = fields.iter().find(|(key, _)| stem(key) == wanted).map(|(_, field)| field);
    let inner = words::only(fields.values()).filter(|_| wrappers > 0);
    own.or_else(|| nearest(inner?, wanted, wrappers - 1))
}

/// A key's words without its case, version and short affixes: `ordersV2` and `ui_orders` are one.
fn stem(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in key.chars() {
        spaced.extend(letter.is_uppercase().then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let telling = spaced.split(' ').filter(|word| word.len() > 2 || *word == "id");
    telling.map(str::to_owned).collect()
}

/// A list's entries, or an object's fields.
pub fn children(value: &Value) -> impl Iterator<Item = &Value> {
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    value.as_array().into_iter().flatten().chain(fields)
}

/// Each string, number and flag, with the key that it stands under, however deep it lies.
pub fn leaves<'v>(key: &'v str, value: &'v Value) -> Vec<(&'v str, &'v Value)> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| leaves(key, item)).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| leaves(key, it)).collect(),
        _ => vec![(key, value)],
    }
}

fn strings_in(value: &Value) -> impl Iterator<Item = (&str, &str)> {
    leaves("", value).into_iter().filter_map(|(key, leaf)| Some((key, leaf.as_str()?)))
}

/// What a state shows: the strings under keys named `text`, and any that is not a program's word.
pub fn texts_in(value: &Value) -> Vec<String> {
    let is_shown = |(key, string): &(&str, &str)| {
        *key == "text"
            || (!string.starts_with(['{', '[', '/'])
                && (!string.is_ascii() || string.contains(' ')))
    };
    let texts = strings_in(value).filter(is_shown).map(|(_, string)| shown(string));
    texts.filter(|text| !text.is_empty()).collect()
}

/// States keep addresses under keys named `link`.
pub fn links_in(value: &Value) -> Vec<&str> {
    strings_in(value).filter(|(key, _)| *key == "link").map(|(_, it)| it).collect()
}

/// The strings that are addresses, under any key.
pub fn addresses_in(value: &Value) -> impl Iterator<Item = &str> {
    strings_in(value).map(|(_, string)| string).filter(|string| {
        (string.starts_with(['/', '?']) || string.starts_with("http")) && !string.contains(' ')
    })
}

/// The innermost objects that pass the test.
pub fn records<'v>(value: &'v Value, test: &impl Fn(&Value) -> bool) -> Vec<&'v Value> {
    let inner: Vec<_> = children(value).flat_map(|child| records(child, test)).collect();
    if inner.is_empty() && value.is_object() && test(value) { vec![value] } else { inner }
}

/// The innermost entries of lists that pass the test.
pub fn entries<'v>(value: &'v Value, test: &impl Fn(&Value) -> bool) -> Vec<&'v Value> {
    let own = |item: &'v Value| {
        let inner = entries(item, test);
        if inner.is_empty() && value.is_array() && test(item) { vec![item] } else { inner }
    };
    children(value).flat_map(own).collect()
}

/// The texts of the innermost objects that hold this mark, such as a style's name, beside a text.
pub fn marked(value: &Value, mark: &str) -> Vec<String> {
    let is_marked = |object: &Value| {
        strings_in(object).any(|(_, it)| it == mark) && !texts_in(object).is_empty()
    };
    records(value, &is_marked).into_iter().flat_map(texts_in).collect()
}

fn shown(string: &str) -> String {
    text::clean(&words::unescape(string))
}

#[cfg(test)]
mod tests {

    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_is_found_respelled_or_wrapped_but_never_under_another_name() {
        let id = |state| text_of(&state, "/cartItem/id");
        for state in [
            json!({ "cartItem": { "sellerId": "1", "id": 7 } }),
            json!({ "model": { "cart_item_v2": { "data": { "idV3": "7" } } } }),
            json!({ "cartItem": { "id": { "value": "7", "style": "bold" } } }),
        ] {
            assert_eq!(id(state).as_deref(), Some("7"));
        }
        for state in [
            json!({ "cartItem": { "sellerId": "7" } }),
            json!({ "cartItem": { "seller": { "id": "7" }, "title": "Чай" } }),
            json!({ "cartItem": [{ "id": "7" }] }),
        ] {
            assert_eq!(id(state), None);
        }
    }
}
