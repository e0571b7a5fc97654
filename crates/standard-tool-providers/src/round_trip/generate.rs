//! Random schemas, and values that are likely to fit them.

use std::cell::RefCell;

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: [&str; 12] = [
    "a", "b", "c", "key", "value", "input", "item1", "entries", "a b", "a_b", "名前", "$ref",
];
const DEFINITIONS: [&str; 2] = ["A", "B"];

pub(super) fn document(rng: &mut Rng) -> Value {
    let mut root = if rng.u8(..4) == 0 {
        schema(rng, 3)
    } else {
        object(rng, 3)
    };
    if let Some(root) = root.as_object_mut() {
        // A definition starts with a container, so that no reference loops without taking a step into the value.
        let definition = |rng: &mut Rng| match rng.u8(..5) {
            0 => json!({"type": "object", "additionalProperties": schema(rng, 1)}),
            1 => {
                json!({"anyOf": [scalar(rng), {"type": "array", "items": schema(rng, 1)}, object(rng, 1)]})
            }
            _ => object(rng, 2),
        };
        root.insert(
            "$defs".into(),
            DEFINITIONS
                .into_iter()
                .map(|name| (name, definition(rng)))
                .collect(),
        );
    }
    root
}

fn scalar(rng: &mut Rng) -> Value {
    let all = json!([
        {"type": "string"},
        {"type": "string", "minLength": 1, "maxLength": 3000, "pattern": "^(?!x)"},
        {"type": "integer", "format": "int32", "exclusiveMinimum": 0},
        {"type": "number", "maximum": 10, "default": 1},
        {"type": "boolean"},
        {"type": ["string", "integer"]},
        {"type": ["integer", "null"], "default": null},
        {"enum": ["x", "y"]},
        {"type": "integer", "enum": [1, 2]},
        {"enum": ["1", 1, true]},
        {"enum": [[1], {"a": 1}]},
        {"const": 2},
        {"const": "x", "description": "An x."},
    ]);
    all[rng.usize(..13)].clone()
}

fn schema(rng: &mut Rng, depth: u8) -> Value {
    let Some(depth) = depth.checked_sub(1) else {
        return scalar(rng);
    };
    let union = if rng.bool() { "anyOf" } else { "oneOf" };
    match rng.u8(..24) {
        0..=3 => object(rng, depth),
        4 => json!({"type": "array", "items": schema(rng, depth)}),
        5 => {
            json!({"type": "array", "prefixItems": [schema(rng, depth), scalar(rng)], "items": false, "minItems": rng.u8(..3)})
        }
        6 => {
            json!({"type": "array", "prefixItems": [scalar(rng)], "items": schema(rng, depth), "minItems": rng.u8(..3)})
        }
        7 => json!({"type": "object", "additionalProperties": schema(rng, depth)}),
        8 => {
            json!({"type": "object", "patternProperties": {"^k": schema(rng, depth)}, "additionalProperties": false})
        }
        9 => [
            json!(true),
            json!({}),
            json!({"type": "object"}),
            json!({"type": "array"}),
        ][rng.usize(..4)]
        .clone(),
        10 | 11 => json!({union: [schema(rng, depth), schema(rng, depth)]}),
        12 => json!({"oneOf": [tagged(rng, "p", depth), tagged(rng, "q", depth)]}),
        13 => json!({"allOf": [object(rng, depth), object(rng, depth)]}),
        14 => json!({"allOf": [reference(rng), {"properties": {"z": scalar(rng)}}]}),
        15 => {
            json!({"type": "object", "properties": {"z": scalar(rng)}, union: [tagged(rng, "p", depth), tagged(rng, "q", depth)]})
        }
        16 => json!({"anyOf": [schema(rng, depth), {"type": "null"}], "default": null}),
        17 => {
            json!({"type": ["array", "object", "string"], "items": scalar(rng), "additionalProperties": schema(rng, depth)})
        }
        18 | 19 => reference(rng),
        _ => scalar(rng),
    }
}

fn reference(rng: &mut Rng) -> Value {
    json!({"$ref": format!("#/$defs/{}", DEFINITIONS[rng.usize(..2)]), "description": "Shared."})
}

fn tagged(rng: &mut Rng, tag: &str, depth: u8) -> Value {
    json!({"type": "object", "properties": {"tag": {"const": tag}, "a": schema(rng, depth)}, "required": ["tag"]})
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let properties: Map<_, _> = (0..rng.usize(1..4))
        .map(|_| (NAMES[rng.usize(..12)].to_owned(), schema(rng, depth)))
        .collect();
    let required: Vec<_> = properties.keys().filter(|_| rng.bool()).collect();
    let mut object = json!({"type": "object", "properties": properties, "required": required});
    match rng.u8(..12) {
        0 => object["additionalProperties"] = schema(rng, depth),
        1 | 2 => object["additionalProperties"] = false.into(),
        3 => object["properties"]["self"] = json!({"$ref": "#"}),
        4 => object["not"] = json!({"required": ["never"]}),
        _ => {}
    }
    object
}

/// The making of one value.
pub(super) struct Maker<'a> {
    pub(super) schema: &'a Value,
    /// Each branch or part that was aimed at, with what was made for it.
    pub(super) aims: RefCell<Vec<(Value, Value)>>,
}

/// It keeps to declared properties, as a model does, and leaves a field out where null would mean the same.
pub(super) fn value(rng: &mut Rng, root: &Maker, schema: &Value, depth: u8) -> Value {
    let Some(depth) = depth.checked_sub(1) else {
        return Value::Null;
    };
    let pick = |rng: &mut Rng, list: &Value| {
        list.as_array()
            .map(|list| list[rng.usize(..list.len())].clone())
    };
    if let Some(literal) = schema
        .get("const")
        .cloned()
        .or_else(|| pick(rng, &schema["enum"]))
    {
        return literal;
    }
    let target = schema["$ref"]
        .as_str()
        .map(|reference| root.schema.pointer(&reference[1..]).unwrap().clone());
    let mut parts: Vec<Value> = schema["allOf"].as_array().cloned().unwrap_or_default();
    parts.extend(
        [
            target,
            pick(rng, &schema["anyOf"]),
            pick(rng, &schema["oneOf"]),
        ]
        .into_iter()
        .flatten(),
    );
    let kind = pick(rng, &schema["type"]).unwrap_or_else(|| schema["type"].clone());
    let own = match kind.as_str().or(schema.get("properties").map(|_| "object")) {
        Some("object") => fields(rng, root, schema, depth),
        Some("array") => {
            let item = |rng: &mut Rng, index: usize| {
                value(
                    rng,
                    root,
                    schema["prefixItems"].get(index).unwrap_or(&schema["items"]),
                    depth,
                )
            };
            (0..rng.usize(..4)).map(|index| item(rng, index)).collect()
        }
        Some("string") => ["a", "5", "null", "[]", "\"", "y"][rng.usize(..6)].into(),
        Some("integer") => rng.i8(1..4).into(),
        Some("number") => 1.5.into(),
        Some("boolean") => rng.bool().into(),
        Some(_) => Value::Null,
        None if parts.is_empty() => pick(
            rng,
            &json!([null, "5", 5, [1], {"key": "k", "value": null}, true]),
        )
        .unwrap(),
        None => part(rng, root, &parts.remove(0), depth),
    };
    parts.iter().fold(own, |whole, next| {
        overlay(whole, part(rng, root, next, depth))
    })
}

fn part(rng: &mut Rng, root: &Maker, schema: &Value, depth: u8) -> Value {
    let made = value(rng, root, schema, depth);
    root.aims.borrow_mut().push((schema.clone(), made.clone()));
    made
}

fn overlay(whole: Value, part: Value) -> Value {
    match (whole, part) {
        // A listed object takes no further fields.
        (listed, _) if listed == json!({"a": 1}) => listed,
        (Value::Object(whole), Value::Object(part)) => whole.into_iter().chain(part).collect(),
        (whole, _) => whole,
    }
}

fn fields(rng: &mut Rng, root: &Maker, schema: &Value, depth: u8) -> Value {
    let mut fields = Map::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|required| required.contains(&name.as_str().into()));
        if is_required || rng.bool() {
            let given = value(rng, root, field, depth);
            if is_required || !(given.is_null() && field.get("default") == Some(&Value::Null)) {
                fields.insert(name.clone(), given);
            }
        }
    }
    let silent = schema
        .get("properties")
        .is_none()
        .then_some(&Value::Bool(true));
    let rest = schema["patternProperties"]
        .get("^k")
        .or(schema.get("additionalProperties"))
        .or(silent);
    if let Some(rest) = rest.filter(|rest| **rest != false) {
        fields.extend(
            (0..rng.u8(..3)).map(|number| (format!("k {number}"), value(rng, root, rest, depth))),
        );
    }
    fields.into()
}
