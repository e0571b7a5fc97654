//! A provider may write a turn that it refuses to take back, above all when the turn was cut. One
//! such message fails every later request, so the replay mends or drops it.

use serde_json::{Map, Value};
use standard_tool_schema::digits;

use crate::near_json;

/// Makes a call's arguments an object. What can't be read becomes `{}`: that call did not run, and
/// its result says so.
pub(super) fn arguments_as_object(call: &mut Value, key: &str) {
    if let Value::Object(call) = call {
        let arguments = call.entry(key).or_insert(Value::Null);
        *arguments = into_object(arguments.take());
    }
}

/// The same, for an API that carries arguments as JSON text. Sound text stays as it was written.
pub(super) fn arguments_as_text(call: &mut Value, key: &str) {
    if let Value::Object(call) = call {
        let arguments = call.entry(key).or_insert(Value::Null);
        if !is_json_text(arguments) {
            *arguments = digits::write(&into_object(arguments.take())).into();
        }
    }
}

pub(super) fn is_json_text(value: &Value) -> bool {
    let is_json = |text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    value.as_str().is_some_and(is_json)
}

fn into_object(arguments: Value) -> Value {
    let read = match arguments {
        Value::String(text) => near_json::parse(&text).unwrap_or_default(),
        other => other,
    };
    match read {
        Value::Object(_) => read,
        _ => Map::new().into(),
    }
}

/// Whether a value is text with nothing to read in it.
pub(super) fn is_blank(text: &Value) -> bool {
    text.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Drops the blocks that can't stand at the end of a turn, such as reasoning that led to nothing.
pub(super) fn drop_trailing(blocks: &mut Vec<Value>, is_loose_end: impl Fn(&Value) -> bool) {
    while blocks.last().is_some_and(&is_loose_end) {
        blocks.pop();
    }
}
