//! Values that no schema can judge: they are too deep, or serde_json would read them as others.
//!
//! With its `raw_value` feature, which axum switches on, serde_json reads
//! `{"$serde_json::private::RawValue": "5"}` as `5`.

use serde_json::Value;

use crate::value::MAX_DEPTH;

const PRIVATE_KEY: &str = "$serde_json::private::";

/// Why a tree can't be judged, if it can't.
pub(super) fn flaw(value: &Value) -> Option<String> {
    flaw_within(value, MAX_DEPTH)
}

fn flaw_within(value: &Value, depth: usize) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) if depth == 0 => {
            Some(format!("nested more than {MAX_DEPTH} levels deep"))
        }
        Value::Array(items) => items.iter().find_map(|item| flaw_within(item, depth - 1)),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| {
            if key.starts_with(PRIVATE_KEY) {
                return Some(format!("no key may start with {PRIVATE_KEY}"));
            }
            flaw_within(field, depth - 1)
        }),
        _ => None,
    }
}

/// Whether text must be checked as a tree too. The key may be spelt with escapes.
pub(super) fn may_hold_private_key(text: &str) -> bool {
    if memchr::memchr2(b'$', b'\\', text.as_bytes()).is_none() {
        return false;
    }
    let is_printable_ascii = |code: &str| code.starts_with(['2', '3', '4', '5', '6', '7']);
    text.contains(PRIVATE_KEY) || text.split("\\u00").skip(1).any(is_printable_ascii)
}
