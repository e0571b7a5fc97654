//! Finding the subschemas of a schema. A key under `properties` or inside `default` is data, never a keyword.

use serde_json::{Map, Value};

/// Keywords that describe a value without constraining it.
pub const ANNOTATIONS: [&str; 8] = [
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "$comment",
];

/// How a keyword holds its subschemas.
pub(crate) enum Holds {
    ByName,
    OneOrList,
    None,
}

pub(crate) fn holds(keyword: &str) -> Holds {
    match keyword {
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs"
        | "definitions" => Holds::ByName,
        "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else"
        | "contentSchema" => Holds::OneOrList,
        _ => Holds::None,
    }
}

pub(crate) fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

/// The direct subschemas of a schema.
pub fn subschemas(schema: &Value) -> impl Iterator<Item = &Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (holds(keyword), value) {
            (Holds::ByName, Value::Object(named)) => found.extend(named.values()),
            (Holds::OneOrList, Value::Array(list)) => found.extend(list),
            (Holds::OneOrList, one) => found.push(one),
            _ => {}
        }
    }
    found.into_iter().filter(|value| is_schema(value))
}

/// The direct subschemas of a schema.
pub fn subschemas_mut(schema: &mut Value) -> impl Iterator<Item = &mut Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (holds(keyword), value) {
            (Holds::ByName, Value::Object(named)) => found.extend(named.values_mut()),
            (Holds::OneOrList, Value::Array(list)) => found.extend(list),
            (Holds::OneOrList, one) => found.push(one),
            _ => {}
        }
    }
    found.into_iter().filter(|value| is_schema(value))
}

/// A keyword's value. A node has a handful of them, so a scan is several times quicker than hashing the name.
pub fn keyword<'a>(node: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    node.iter()
        .find_map(|(key, value)| (key == name).then_some(value))
}

/// Removes a key and keeps the order of the rest, which `Map::remove` doesn't under `preserve_order`.
pub fn remove(map: &mut Map<String, Value>, key: &str) -> Option<Value> {
    let (_, value) = map.iter_mut().find(|(name, _)| *name == key)?;
    let value = value.take();
    map.retain(|name, _| name != key);
    Some(value)
}

/// Renames a key in its place.
pub fn rename(map: &mut Map<String, Value>, from: &str, to: &str) {
    if keyword(map, from).is_some() {
        let entries = std::mem::take(map).into_iter();
        map.extend(
            entries.map(|(key, value)| (if key == from { to.to_owned() } else { key }, value)),
        );
    }
}

/// Adds a condition that must hold beside the node's own keywords.
pub(crate) fn also(node: &mut Map<String, Value>, condition: Value) {
    if let Value::Array(parts) = node.entry("allOf").or_insert(Value::Array(Vec::new())) {
        parts.push(condition);
    }
}
