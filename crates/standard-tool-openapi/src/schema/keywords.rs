//! The keywords that hold no subschema.
//!
//! One that is malformed or unknown is left out. The API checks its own input anyway, so a looser schema costs less
//! than a missing tool.

use std::collections::HashSet;

use serde_json::{Map, Number, Value, json};

use crate::document::{items, types};

/// The keywords that describe a value and constrain nothing.
pub(super) const ANNOTATIONS: &[&str] = &[
    "title",
    "description",
    "default",
    "deprecated",
    "example",
    "examples",
];

/// Converts one keyword of `schema`.
pub(super) fn plain<'k>(
    schema: &Value,
    keyword: &'k str,
    value: &Value,
) -> Option<(&'k str, Value)> {
    let valid = match keyword {
        "type" => {
            return match types(schema).as_slice() {
                [] => None,
                [only] => Some((keyword, json!(only))),
                several => Some((keyword, json!(several))),
            };
        }
        "example" if !schema["examples"].is_array() => return Some(("examples", json!([value]))),
        // OpenAPI 3.0 makes a bound exclusive with a flag beside it.
        "minimum" if schema["exclusiveMinimum"] == true => {
            return plain(schema, "exclusiveMinimum", value);
        }
        "maximum" if schema["exclusiveMaximum"] == true => {
            return plain(schema, "exclusiveMaximum", value);
        }
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => {
            return count(value).map(|count| (keyword, count.into()));
        }
        "const" | "default" => true,
        "title" | "description" | "format" | "contentEncoding" | "contentMediaType" => {
            value.as_str().is_some_and(|text| !text.is_empty())
        }
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            return Some((keyword, number(value)?.into()));
        }
        "multipleOf" => value.as_f64().is_some_and(|step| step > 0.0),
        "uniqueItems" | "deprecated" => *value == true,
        "enum" | "examples" => !items(value).is_empty(),
        "dependentRequired" => {
            let lists = value
                .as_object()?
                .iter()
                .map(|(name, list)| (name.clone(), names(list, &HashSet::new())));
            return Some((keyword, Value::Object(lists.collect())));
        }
        _ => false,
    };
    valid.then(|| (keyword, value.clone()))
}

/// A list of names, each once, without the hidden ones.
pub(super) fn names(list: &Value, hidden: &HashSet<&str>) -> Value {
    let mut seen = HashSet::new();
    let names = items(list).iter().filter_map(Value::as_str);
    names
        .filter(|name| !hidden.contains(name) && seen.insert(*name))
        .collect()
}

/// A number, also where it was quoted.
fn number(value: &Value) -> Option<Number> {
    value
        .as_number()
        .cloned()
        .or_else(|| value.as_str()?.trim().parse().ok())
}

fn count(value: &Value) -> Option<u64> {
    let count = number(value)?;
    count.as_u64().or_else(|| {
        count
            .as_f64()
            .filter(|count| *count >= 0.0 && count.fract() == 0.0)
            .map(|n| n as u64)
    })
}

/// Applies `nullable: true`. Documents also use it in OpenAPI 3.1 and beside references, and mean the same by it.
pub(super) fn allow_null(mut schema: Map<String, Value>) -> Map<String, Value> {
    let null_schema = json!({"type": "null"});
    if ["$ref", "allOf", "const", "not", "if"]
        .iter()
        .any(|keyword| schema.contains_key(*keyword))
    {
        let (mut outer, inner): (Map<_, _>, Map<_, _>) = schema
            .into_iter()
            .partition(|(keyword, _)| ANNOTATIONS.contains(&keyword.as_str()));
        outer.insert("anyOf".to_owned(), json!([inner, null_schema]));
        return outer;
    }
    for (keyword, member) in [
        ("type", json!("null")),
        ("enum", Value::Null),
        ("anyOf", null_schema),
    ] {
        match schema.get_mut(keyword) {
            Some(Value::Array(list)) if !list.contains(&member) => list.push(member),
            Some(one @ Value::String(_)) if *one != member => *one = json!([one.take(), member]),
            _ => {}
        }
    }
    schema
}

/// About the length of a value as JSON text.
pub(super) fn text_len(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 3,
        Value::Array(list) => 3 + list.iter().map(text_len).sum::<usize>(),
        Value::Object(fields) => {
            3 + fields
                .iter()
                .map(|(key, field)| key.len() + 3 + text_len(field))
                .sum::<usize>()
        }
        _ => 5,
    }
}
