//! Random schemas, random changes to a schema, and other spellings of it.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::values::{NAMES, scalar};

const TYPES: [&str; 7] = [
    "object", "array", "string", "integer", "number", "boolean", "null",
];

/// The pointer of each subschema, the inner ones first.
pub(super) fn pointers(schema: &Value, at: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (keyword, held) in schema.as_object().into_iter().flatten() {
        let here = format!("{at}/{keyword}");
        match (keyword.as_str(), held) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                for (name, child) in named {
                    let name = name.replace('~', "~0").replace('/', "~1");
                    found.extend(pointers(child, &format!("{here}/{name}")));
                }
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(list)) => {
                for (index, child) in list.iter().enumerate() {
                    found.extend(pointers(child, &format!("{here}/{index}")));
                }
            }
            ("items" | "additionalProperties" | "not" | "if" | "then" | "contains", child) => {
                found.extend(pointers(child, &here));
            }
            _ => {}
        }
    }
    if schema.is_object() {
        found.push(at.to_owned());
    }
    found
}

/// A schema of a few keywords.
pub(super) fn random(rng: &mut Rng, depth: u8) -> Value {
    let mut schema = json!({});
    if rng.u8(..3) > 0 {
        schema["type"] = TYPES[rng.usize(..5)].into();
    }
    for _ in 0..rng.u8(..3) {
        let (keyword, value) = keyword(rng, depth, schema["type"].as_str());
        schema[keyword] = value;
    }
    schema
}

/// A keyword that matters to a type, with a value.
fn keyword(rng: &mut Rng, depth: u8, of_type: Option<&str>) -> (&'static str, Value) {
    let particular = match of_type.unwrap_or(TYPES[rng.usize(..4)]) {
        "object" => {
            "properties properties properties required required additionalProperties patternProperties \
             unevaluatedProperties propertyNames minProperties maxProperties dependentRequired"
        }
        "array" => {
            "items items prefixItems contains unevaluatedItems minItems maxItems uniqueItems"
        }
        "string" => "minLength maxLength pattern format",
        _ => "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
    };
    let general = "type enum const anyOf anyOf oneOf oneOf allOf not if then";
    let keywords = if rng.u8(..3) == 0 {
        general
    } else {
        particular
    };
    let keyword = rng.choice(Vec::from_iter(keywords.split(' '))).unwrap();
    let child = |rng: &mut Rng| match (depth.checked_sub(1), rng.u8(..6)) {
        (_, 0) => rng.bool().into(),
        (Some(depth), _) => random(rng, depth),
        (None, _) => json!({"type": TYPES[rng.usize(..TYPES.len())]}),
    };
    let name = NAMES[rng.usize(..NAMES.len())];
    let value = match keyword {
        "type" => json!([TYPES[rng.usize(..4)], TYPES[rng.usize(4..7)]]),
        "enum" => json!([
            scalar(rng),
            scalar(rng),
            rng.choice([json!("a"), json!({"a": 1})])
        ]),
        "const" => scalar(rng),
        "anyOf" | "oneOf" | "allOf" | "prefixItems" => json!([child(rng), child(rng)]),
        "properties" => json!({"a": child(rng), name: child(rng)}),
        "patternProperties" => json!({"^a": child(rng)}),
        "propertyNames" => json!({"maxLength": 1}),
        "required" => json!([name]),
        "dependentRequired" => json!({name: ["b"]}),
        "uniqueItems" => rng.bool().into(),
        "pattern" => json!(rng.choice(["^a", "^[a-z]+$", "\\d"])),
        "format" => json!(rng.choice(["email", "uri", "date-time"])),
        "multipleOf" => rng.u8(1..4).into(),
        _ if keyword.contains("min") || keyword.contains("max") || keyword.contains("clusive") => {
            rng.u8(..4).into()
        }
        _ => child(rng),
    };
    (keyword, value)
}

/// The schema with one change, at a random place.
pub(super) fn mutated(rng: &mut Rng, schema: &Value) -> Value {
    let mut schema = schema.clone();
    let pointer = rng.choice(pointers(&schema, "")).unwrap();
    let node = schema.pointer_mut(&pointer).unwrap();
    let is_structure = |key: &&String| !key.starts_with('$') && *key != "description";
    let keys = node.as_object().unwrap().keys().filter(is_structure);
    let chosen = rng.choice(Vec::from_iter(keys.cloned()));
    match (rng.u8(..6), chosen) {
        (0, Some(key)) => _ = node.as_object_mut().unwrap().remove(&key),
        (1 | 2, Some(key)) if key != "default" => match &mut node[&key] {
            Value::Array(list) if list.len() > 1 => _ = list.remove(rng.usize(..list.len())),
            Value::Object(named) if !named.is_empty() => {
                named.remove(&rng.choice(Vec::from_iter(named.keys().cloned())).unwrap());
            }
            Value::Bool(flag) => *flag = !*flag,
            Value::Number(number) => *number = (number.as_i64().unwrap_or(0) / 2 + 1).into(),
            _ => node["type"] = TYPES[rng.usize(..TYPES.len())].into(),
        },
        (3, _) if node["properties"].is_object() => node["properties"]["added"] = random(rng, 1),
        (3, _) if !pointer.is_empty() => {
            let union = rng.choice(["anyOf", "oneOf"]).unwrap();
            *node = json!({union: [node.take(), random(rng, 1)]});
        }
        _ => {
            let (keyword, value) = keyword(rng, 1, node["type"].as_str());
            node[keyword] = value;
        }
    }
    schema
}

/// The same schema with its keys and lists reversed, and some parts moved or wrapped.
pub(super) fn respelled(rng: &mut Rng, schema: &Value) -> Value {
    let mut schema = schema.clone();
    let has_references = schema.to_string().contains("\"$ref\"");
    let mut definitions = Map::new();
    for pointer in pointers(&schema, "") {
        let node = schema.pointer_mut(&pointer).unwrap();
        for keyword in ["required", "enum", "anyOf", "oneOf", "type"] {
            if let Some(Value::Array(list)) = node.get_mut(keyword) {
                list.reverse();
            }
        }
        if let Some(Value::Object(fields)) = node.get_mut("properties") {
            *fields = std::mem::take(fields).into_iter().rev().collect();
        }
        // A reference may point into what would be moved.
        if pointer.is_empty() || has_references {
            continue;
        }
        match rng.u8(..5) {
            0 => *node = json!({"allOf": [node.take()]}),
            1 => *node = json!({"anyOf": [node.take()]}),
            2 => {
                let name = format!("Moved{}", definitions.len());
                let reference = json!({"$ref": format!("#/$defs/{name}")});
                definitions.insert(name, std::mem::replace(node, reference));
            }
            _ => {}
        }
    }
    for (name, definition) in definitions {
        schema["$defs"][name] = definition;
    }
    schema
}
