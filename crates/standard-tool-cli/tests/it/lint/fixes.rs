//! Follows the words of a fix, as an author would.

use serde_json::{Map, Value, json};

/// Applies the steps up to the first that is advice, and says whether there was any.
pub(super) fn apply(entry: &mut Value, mut fix: &str) -> bool {
    let mut has_applied = false;
    while let Some(rest) = step(entry, fix) {
        has_applied = true;
        fix = rest.trim_start_matches("; ");
    }
    has_applied
}

/// Applies the first step, and gives the text after it.
fn step<'f>(entry: &mut Value, fix: &'f str) -> Option<&'f str> {
    let (verb, rest) = fix.split_once(' ')?;
    match verb {
        "remove" => {
            let (at, rest) = pointer(rest)?;
            take(entry, at);
            Some(rest)
        }
        "set" | "rename" => {
            let (at, rest) = pointer(rest)?;
            let (value, rest) = value(rest.strip_prefix(" to ")?);
            if verb == "set" {
                *slot(entry, at) = value;
            } else {
                let moved = take(entry, at);
                slot(entry, at.rsplit_once('/')?.0)[value.as_str()?] = moved;
            }
            Some(rest)
        }
        "add" => {
            let (member, rest) = value(rest);
            let (at, rest) = pointer(rest.strip_prefix(" to ")?)?;
            match slot(entry, at) {
                Value::Array(list) => list.push(member),
                absent => *absent = json!([member]),
            }
            Some(rest)
        }
        _ => None,
    }
}

fn pointer(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('`')?.split_once('`')
}

fn value(text: &str) -> (Value, &str) {
    let mut ends = text.match_indices(['}', ']', '"', ';', ' ']);
    let found = ends.find_map(|(at, end)| {
        let end = if matches!(end, ";" | " ") { at } else { at + 1 };
        Some((serde_json::from_str(&text[..end]).ok()?, &text[end..]))
    });
    found.unwrap_or_else(|| (serde_json::from_str(text).unwrap(), ""))
}

fn key(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// The value at a pointer, which is made if need be.
fn slot<'v>(mut value: &'v mut Value, pointer: &str) -> &'v mut Value {
    for step in pointer.split('/').skip(1) {
        value = match value {
            Value::Array(list) => &mut list[step.parse::<usize>().unwrap()],
            object => &mut object[key(step)],
        };
    }
    value
}

fn take(entry: &mut Value, pointer: &str) -> Value {
    let (outer, step) = pointer.rsplit_once('/').unwrap();
    match entry.pointer_mut(outer).unwrap() {
        Value::Array(list) => list.remove(step.parse().unwrap()),
        object => {
            let fields: &mut Map<_, _> = object.as_object_mut().unwrap();
            fields.remove(&key(step)).unwrap()
        }
    }
}
