//! Random values that often fit a schema. It shares no code with the maker of examples.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub(super) const NAMES: [&str; 3] = ["a", "b", "added"];
const TEXTS: [&str; 9] = [
    "",
    "a",
    "B7",
    "abc",
    "a longer text, with spaces",
    "ada@example.com",
    "https://example.com/a",
    "2026-02-03T04:05:06Z",
    "10.0.0.1",
];

pub(super) fn scalar(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => (f64::from(rng.i8(-4..12)) / 2.0).into(),
        3 | 4 => rng.i8(-1..6).into(),
        _ => TEXTS[rng.usize(..TEXTS.len())].into(),
    }
}

pub(super) fn value(rng: &mut Rng, root: &Value, schema: &Value, depth: u8) -> Value {
    let Some(depth) = depth.checked_sub(1) else {
        return scalar(rng);
    };
    let mut others = Vec::new();
    others.extend(
        schema["$ref"]
            .as_str()
            .and_then(|to| root.pointer(to.get(1..)?)),
    );
    for keyword in ["allOf", "anyOf", "oneOf"] {
        others.extend(schema[keyword].as_array().into_iter().flatten());
    }
    if (schema.get("properties").is_none() || rng.u8(..4) == 0)
        && let Some(other) = rng.choice(others)
    {
        return value(rng, root, other, depth);
    }
    let listed = schema["enum"].as_array().and_then(|all| rng.choice(all));
    if let Some(listed) = schema.get("const").or(listed) {
        return listed.clone();
    }
    let types = match &schema["type"] {
        Value::Array(types) => rng.choice(types).and_then(Value::as_str),
        Value::String(name) => Some(name.as_str()),
        _ => rng.choice(["object", "array", "any", "any"]),
    };
    match types {
        Some("object") => object(rng, root, schema, depth),
        Some("array") => {
            let item = |index: usize| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            let items =
                (0..rng.usize(..4)).map(|index| value(rng, root, item(index), depth / 2 + 1));
            items.collect()
        }
        Some("string") => TEXTS[rng.usize(..TEXTS.len())].into(),
        Some("integer" | "number") => number(rng, schema),
        Some("boolean") => rng.bool().into(),
        Some("null") => Value::Null,
        _ => scalar(rng),
    }
}

fn number(rng: &mut Rng, schema: &Value) -> Value {
    let bounds = ["minimum", "maximum"].map(|keyword| schema[keyword].as_f64().unwrap_or(2.0));
    let offsets = [0.0, 0.0, 1.0, -1.0, 0.5, 2.0, -2.0, 100.0];
    json!(bounds[rng.usize(..2)] + offsets[rng.usize(..offsets.len())])
}

fn object(rng: &mut Rng, root: &Value, schema: &Value, depth: u8) -> Value {
    let mut fields = Map::new();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        if required.contains(&json!(name)) || rng.u8(..3) == 0 {
            fields.insert(name.clone(), value(rng, root, field, depth));
        }
    }
    let mut others: Vec<&str> = required.iter().filter_map(Value::as_str).collect();
    if schema["additionalProperties"] != false {
        others.extend(NAMES.into_iter().filter(|_| rng.u8(..4) == 0));
    }
    for name in others {
        if !fields.contains_key(name) {
            let other = value(rng, root, &schema["additionalProperties"], depth.min(2));
            fields.insert(name.to_owned(), other);
        }
    }
    fields.into()
}
