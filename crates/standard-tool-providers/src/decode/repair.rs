//! Mends what a model gets wrong, where the schema leaves only one reading.

use serde_json::Value;
use standard_tool_schema::{Document, Types};

use super::typed_walk::walk;

pub(super) fn repair(document: &Document, value: &mut Value) {
    walk(document, value, &mut |value, place| {
        unquote(value, place.types)
    });
}

/// Reads a string as JSON where no alternative takes a string, and one takes what it holds.
fn unquote(value: &mut Value, types: Types) {
    if let Value::String(text) = value
        && !types.overlaps(Types::STRING)
        && let Ok(parsed) = serde_json::from_str::<Value>(text)
        && types.allows(&parsed)
    {
        *value = parsed;
    }
}
