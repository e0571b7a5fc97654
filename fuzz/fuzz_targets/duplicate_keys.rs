//! Text that passes as unambiguous has as many keys as the tree that it reads as.
#![no_main]

use serde_json::Value;
use standard_tool_schema::validate::is_unambiguous;

fn keys(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.values().map(|field| 1 + keys(field)).sum(),
        Value::Array(items) => items.iter().map(keys).sum(),
        _ => 0,
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if !is_unambiguous(text) || text.contains("$serde_json") {
        return;
    }
    let without_escapes = text.replace(r"\\", "").replace(r#"\""#, "");
    let outside_strings = String::from_iter(without_escapes.split('"').step_by(2));
    let tree = serde_json::from_str(text).unwrap();
    assert_eq!(outside_strings.matches(':').count(), keys(&tree), "{text}");
});
