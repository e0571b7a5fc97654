//! Finding the subschemas of a schema. A key under `properties` or inside `default` is data, and
//! never a keyword.

use serde_json::Value;

use crate::{
    keywords::{self, Holds},
    node::{self, Node, is_schema},
};

/// The direct subschemas of a schema.
pub fn subschemas(schema: &Value) -> impl Iterator<Item = &Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        add_held(keyword, value, &mut found);
    }
    found.into_iter().filter(|value| is_schema(value))
}

/// The subschemas under one keyword.
pub fn held_by<'a>(keyword: &str, value: &'a Value) -> impl Iterator<Item = &'a Value> + use<'a> {
    let mut found = Vec::new();
    add_held(keyword, value, &mut found);
    found.into_iter().filter(|value| is_schema(value))
}

fn add_held<'a>(keyword: &str, value: &'a Value, found: &mut Vec<&'a Value>) {
    match (keywords::lookup(keyword).holds, value) {
        (Holds::NamedSchemas, Value::Object(named)) => found.extend(named.values()),
        (Holds::Schema | Holds::Schemas, Value::Array(list)) => found.extend(list),
        (Holds::Schema | Holds::Schemas, one) => found.push(one),
        _ => {}
    }
}

/// The direct subschemas of a schema.
pub fn subschemas_mut(schema: &mut Value) -> impl Iterator<Item = &mut Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        add_held_mut(keyword, value, &mut found);
    }
    found.into_iter().filter(|value| is_schema(value))
}

/// The subschemas under one keyword.
pub fn held_by_mut<'a>(
    keyword: &str,
    value: &'a mut Value,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let mut found = Vec::new();
    add_held_mut(keyword, value, &mut found);
    found.into_iter().filter(|value| is_schema(value))
}

fn add_held_mut<'a>(keyword: &str, value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match (keywords::lookup(keyword).holds, value) {
        (Holds::NamedSchemas, Value::Object(named)) => found.extend(named.values_mut()),
        (Holds::Schema | Holds::Schemas, Value::Array(list)) => found.extend(list),
        (Holds::Schema | Holds::Schemas, one) => found.push(one),
        _ => {}
    }
}

/// These schemas and all that are within them, outermost first. References are not followed.
pub fn nodes<'a>(schemas: impl IntoIterator<Item = &'a Value>) -> Vec<&'a Node> {
    let mut all: Vec<&Value> = schemas.into_iter().collect();
    let mut next = 0;
    while let Some(schema) = all.get(next).copied() {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            add_held(keyword, value, &mut all);
        }
        next += 1;
    }
    all.into_iter().filter_map(Value::as_object).collect()
}

/// Whether `test` is true of some keyword and its value, at any depth.
pub fn any_keyword(schema: &Value, test: &impl Fn(&str, &Value) -> bool) -> bool {
    let Value::Object(node) = schema else {
        return false;
    };
    node.iter().any(|(keyword, value)| test(keyword, value))
        || subschemas(schema).any(|child| any_keyword(child, test))
}

/// The schema's own `$ref`.
pub fn reference(schema: &Value) -> Option<&str> {
    node::get(schema.as_object()?, "$ref")?.as_str()
}

/// Every reference within a schema.
pub fn references(schema: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        found.extend(reference(schema));
        pending.extend(subschemas(schema));
    }
    found
}

/// Replaces each reference within a schema for which `to` gives another.
pub fn repoint(schema: &mut Value, to: &impl Fn(&str) -> Option<String>) {
    if let Some(Value::String(reference)) = schema.get_mut("$ref")
        && let Some(moved) = to(reference)
    {
        *reference = moved;
    }
    for child in subschemas_mut(schema) {
        repoint(child, to);
    }
}
