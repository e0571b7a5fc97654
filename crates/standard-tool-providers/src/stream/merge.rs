//! The ways in which a piece joins what came before. None minds a value of the wrong type, and each
//! takes time in line with the piece alone.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value};

pub(super) use crate::apis::items;

pub(super) type Object = Map<String, Value>;

/// A string, where anything else reads as an empty one.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The fields of an object, where anything else has none.
pub(super) fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let fields = value.as_object().into_iter().flatten();
    fields.map(|(key, value)| (key.as_str(), value))
}

pub(super) fn copy_of(value: &Value) -> Object {
    value.as_object().cloned().unwrap_or_default()
}

/// Servers write a field that has nothing to say in all of these ways.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// A field to write to, which is null if it is new.
pub(super) fn slot<'a>(object: &'a mut Object, key: &str) -> &'a mut Value {
    object.entry(key).or_insert(Value::Null)
}

/// The object in a slot, which gets an empty one if it holds anything else.
pub(super) fn object_in(slot: &mut Value) -> &mut Object {
    match slot {
        Value::Object(object) => object,
        other => {
            *other = Object::new().into();
            object_in(other)
        }
    }
}

/// The array in a slot, which gets an empty one if it holds anything else.
pub(super) fn list_in(slot: &mut Value) -> &mut Vec<Value> {
    match slot {
        Value::Array(list) => list,
        other => {
            *other = Value::Array(Vec::new());
            list_in(other)
        }
    }
}

pub(super) fn append(slot: &mut Value, piece: &str) {
    match slot {
        Value::String(text) => text.push_str(piece),
        other => *other = piece.into(),
    }
}

/// Each piece is padded by itself, so the last group of four is encoded again with the new bytes.
pub(super) fn append_base64(slot: &mut Value, piece: &str) {
    if let Value::String(text) = slot
        && text.ends_with('=')
        && let Some((kept, group)) = text.split_at_checked(text.len().saturating_sub(4))
        && let Ok(mut bytes) = BASE64_STANDARD.decode(group)
        && BASE64_STANDARD.decode_vec(piece, &mut bytes).is_ok()
    {
        text.truncate(kept.len());
        BASE64_STANDARD.encode_string(bytes, text);
    } else {
        append(slot, piece);
    }
}

/// The later value wins, field by field, but a blank one erases nothing.
pub(super) fn overlay(slot: &mut Value, later: &Value) {
    match slot {
        Value::Object(object) if later.is_object() => overlay_fields(object, later, &[]),
        Value::Null => *slot = later.clone(),
        _ if is_blank(later) => {}
        _ => *slot = later.clone(),
    }
}

pub(super) fn overlay_fields(object: &mut Object, later: &Value, except: &[&str]) {
    for (key, value) in fields(later) {
        if !except.contains(&key) {
            overlay(slot(object, key), value);
        }
    }
}

/// As [`overlay`], but arrays grow.
pub(super) fn accumulate(target: &mut Value, later: &Value) {
    match (target, later) {
        (Value::Array(list), Value::Array(more)) => list.extend_from_slice(more),
        (Value::Object(object), Value::Object(more)) => {
            for (key, value) in more {
                accumulate(slot(object, key), value);
            }
        }
        (target, _) => overlay(target, later),
    }
}

/// Where the typed parts of a list keep their prose.
const PROSE: [&str; 3] = ["text", "summary", "thinking"];

/// Adds a typed part to a list, as more of the last one if it is the same run of prose.
///
/// ```text
/// {type: t, text: "a"}, {type: t, text: "b"}, {type: t, signature: "s"}, {type: t, text: "c"}
/// {type: t, text: "ab", signature: "s"}, {type: t, text: "c"}
/// ```
pub(super) fn join_part(parts: &mut Vec<Value>, part: &Value) {
    let Some(last) = parts.last_mut().filter(|last| continues(last, part)) else {
        parts.push(part.clone());
        return;
    };
    for (key, value) in fields(part) {
        let target = slot(object_in(last), key);
        match value {
            Value::String(piece) if PROSE.contains(&key) => append(target, piece),
            Value::Array(inner) if PROSE.contains(&key) => {
                for part in inner {
                    join_part(list_in(target), part);
                }
            }
            _ => accumulate(target, value),
        }
    }
}

fn continues(last: &Value, part: &Value) -> bool {
    let has_prose = PROSE.iter().any(|key| !last[key].is_null());
    let agrees = |key| is_blank(&last[key]) || is_blank(&part[key]) || last[key] == part[key];
    // A signature covers the text before it, and no more.
    let is_signed = !is_blank(&last["signature"]);
    has_prose && !is_signed && last["type"] == part["type"] && agrees("index") && agrees("id")
}
