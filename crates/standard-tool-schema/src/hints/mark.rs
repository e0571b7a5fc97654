//! The keyword that makes a format a hint.

use serde_json::Value;

use crate::{node, walk};

/// When it is true, the `format` beside it refuses nothing.
pub const MARK: &str = "x-format-is-hint";

/// Makes a hint of each of these formats.
pub fn mark(schema: &mut Value, formats: &[&str]) {
    if formats.iter().any(|format| schema["format"] == *format) {
        schema[MARK] = true.into();
    }
    for child in walk::subschemas_mut(schema) {
        mark(child, formats);
    }
}

/// Whether any format within a schema is a hint.
pub fn any(schema: &Value) -> bool {
    walk::any_keyword(schema, &|keyword, value| keyword == MARK && *value == true)
}

/// Takes out the marks, for a reader that would not know them.
pub fn remove_marks(schema: &mut Value) {
    if let Value::Object(node) = schema {
        node::remove(node, MARK);
    }
    walk::subschemas_mut(schema).for_each(remove_marks);
}

/// Takes out the hints that are `unwanted`, by the name of their format, each with its mark.
pub fn remove_formats(schema: &mut Value, unwanted: &impl Fn(&str) -> bool) {
    if let Value::Object(node) = schema
        && node::get(node, MARK) == Some(&Value::Bool(true))
        && let Some(Value::String(format)) = node::get(node, "format")
        && unwanted(format)
    {
        node::take_each(node, &["format", MARK]);
    }
    for child in walk::subschemas_mut(schema) {
        remove_formats(child, unwanted);
    }
}
