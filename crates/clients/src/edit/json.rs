//! JSON, with or without comments and trailing commas.
//!
//! The parser's own editor (`cst`) reflows an object that it adds to, so this only splices.

use domain::text::without_lone_surrogates;
use jsonc_parser::ast::{self, Object, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};
use serde_json::Value;

use super::{Refusal, Splice, indent_of_line, inline_json, nested};

const USUAL_STEP: &str = "  ";

pub(super) fn read(text: &str) -> Result<Value, Refusal> {
    Ok(parse(&without_lone_surrogates(text))?.value.map_or(Value::Null, Value::from))
}

pub(super) fn set(text: &str, path: &[&str], value: &Value) -> Option<Vec<Splice>> {
    let text = &without_lone_surrogates(text);
    let parsed = parse(text).ok()?;
    let Some(root) = &parsed.value else {
        let whole = render(&nested(path, value), "", USUAL_STEP);
        return Some(vec![Splice::lines_after(text, text.len(), &whole)]);
    };
    let mut object = root.as_object()?;
    let step = object.properties.first().map(|first| indent_of_line(text, first.start()));
    let step = step.filter(|step| !step.is_empty()).unwrap_or(USUAL_STEP);
    for (depth, key) in path.iter().enumerate() {
        let inner = nested(&path[depth + 1..], value);
        match member(object, key) {
            None => {
                return Some(append(text, parsed.tokens.as_deref()?, object, key, &inner, step));
            }
            Some(ObjectProp { value: ast::Value::Object(next), .. }) if depth + 1 < path.len() => {
                object = next;
            }
            Some(found) => {
                let new = render(&inner, indent_of_line(text, found.start()), step);
                return Some(vec![Splice(found.value.start()..found.value.end(), new)]);
            }
        }
    }
    None
}

pub(super) fn remove(text: &str, path: &[&str]) -> Option<Vec<Splice>> {
    let text = &without_lone_surrogates(text);
    let parsed = parse(text).ok()?;
    let (key, holders) = path.split_last()?;
    let root = parsed.value.as_ref()?.as_object()?;
    let object =
        holders.iter().try_fold(root, |object, key| member(object, key)?.value.as_object())?;
    let (found, tokens) = (member(object, key)?, parsed.tokens.as_deref()?);
    let before = tokens.iter().rfind(|token| token.end() <= found.start())?;
    let comma =
        comma_after(tokens, found.end()).or((before.token == Token::Comma).then_some(before));
    let mut start = text[..found.start()].trim_end().len();
    let end = comma.map_or(0, Ranged::end).max(found.end());
    let rest = &text[end..];
    // Joining the rest of this line to the line above could put it into a comment.
    if start > before.end() && !rest.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']) {
        start = found.start();
    }
    let mut splices = vec![Splice::delete(start..found.end())];
    splices.extend(comma.map(|comma| Splice::delete(comma.start()..comma.end())));
    if start == object.start() + 1 && rest.trim_start().starts_with('}') {
        splices.push(Splice::delete(end..object.end() - 1));
    }
    Some(splices)
}

fn parse(text: &str) -> Result<ParseResult<'_>, Refusal> {
    // No client accepts more than these two liberties.
    let liberties = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
    jsonc_parser::parse_to_ast(text, &collect, &liberties)
        .map_err(|error| Refusal(format!("it is not valid JSON: {error}")))
}

/// Of a repeated key, the last is the one that counts.
fn member<'a, 'text>(object: &'a Object<'text>, key: &str) -> Option<&'a ObjectProp<'text>> {
    object.properties.iter().rfind(|member| member.name.as_str() == key)
}

fn comma_after<'a, 'text>(
    tokens: &'a [TokenAndRange<'text>],
    at: usize,
) -> Option<&'a TokenAndRange<'text>> {
    tokens.iter().find(|token| token.start() >= at).filter(|next| next.token == Token::Comma)
}

/// Adds a last member, after any comments and with the object's own habit of trailing commas.
fn append(
    text: &str,
    tokens: &[TokenAndRange<'_>],
    object: &Object<'_>,
    key: &str,
    value: &Value,
    step: &str,
) -> Vec<Splice> {
    let (close, last) = (object.end() - 1, object.properties.last());
    let at = text[..close].trim_end().len();
    let outer = indent_of_line(text, object.start());
    let on_its_own_line = last.filter(|last| text[object.start()..last.start()].contains('\n'));
    let indent = on_its_own_line
        .map_or_else(|| format!("{outer}{step}"), |last| indent_of_line(text, last.start()).into());
    let mut new = format!("\n{indent}{}: {}", Value::from(key), render(value, &indent, step));
    let mut splices = Vec::new();
    match last {
        Some(last) if comma_after(tokens, last.end()).is_some() => new.push(','),
        Some(last) => splices.push(Splice::insert(last.end(), ",")),
        None if !text[at..close].contains('\n') => new = format!("{new}\n{outer}"),
        None => {}
    }
    splices.push(Splice::insert(at, new));
    splices
}

fn render(value: &Value, indent: &str, step: &str) -> String {
    let Some(members) = value.as_object().filter(|members| !members.is_empty()) else {
        return inline_json(value);
    };
    let inner = format!("{indent}{step}");
    let line = |(key, value): (&String, _)| {
        format!("{inner}{}: {}", Value::from(key.as_str()), render(value, &inner, step))
    };
    format!("{{\n{}\n{indent}}}", members.iter().map(line).collect::<Vec<_>>().join(",\n"))
}
