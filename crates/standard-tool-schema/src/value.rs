//! Facts about a JSON value that need no schema.

use serde_json::{Number, Value};
use standard_tool_core::PathSegment;

/// serde_json's limit on the nesting of text. Trees get the same one, since validation recurses.
pub const MAX_DEPTH: usize = 127;

/// At most the length of the value's compact text, or `None` if it nests deeper than `depth`.
pub fn size(value: &Value, depth: usize) -> Option<usize> {
    let mut bytes = 1;
    match value {
        Value::String(text) => bytes += text.len() + 1,
        Value::Array(items) => {
            let depth = depth.checked_sub(1)?;
            for item in items {
                bytes += 1 + size(item, depth)?;
            }
        }
        Value::Object(fields) => {
            let depth = depth.checked_sub(1)?;
            for (key, field) in fields {
                bytes += key.len() + 4 + size(field, depth)?;
            }
        }
        _ => {}
    }
    Some(bytes)
}

/// From 2^53 on, a float stands for several integers.
pub(crate) const EXACT: f64 = (1_u64 << 53) as f64;

/// The integer that a float such as `5.0` spells, if it is below 2^53.
pub fn whole_number(number: &Number) -> Option<Number> {
    if !number.is_f64() {
        return None;
    }
    let float = number.as_f64()?;
    (float.fract() == 0.0 && float.abs() < EXACT).then(|| Number::from(float as i64))
}

/// The field or item that one step of a path leads to.
pub fn part<'a>(value: &'a Value, step: &PathSegment) -> Option<&'a Value> {
    match step {
        PathSegment::Key(key) => value.get(key),
        PathSegment::Index(index) => value.get(index),
        _ => None,
    }
}

/// The fields or items of a value, each with the step that leads to it.
pub fn parts(value: &Value) -> Vec<(PathSegment, &Value)> {
    match value {
        Value::Array(items) => {
            let indexed = items.iter().enumerate();
            indexed.map(|(index, item)| (index.into(), item)).collect()
        }
        Value::Object(fields) => {
            let named = fields.iter();
            named
                .map(|(key, field)| (key.as_str().into(), field))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Whether some object within a value has this key.
pub fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::Object(fields) => {
            fields.contains_key(key) || fields.values().any(|field| has_key(field, key))
        }
        Value::Array(items) => items.iter().any(|item| has_key(item, key)),
        _ => false,
    }
}
