//! Gemini writes its names in camel case, and the dumps of Google's Python SDK in snake case.

use serde_json::Value;

/// A field by its name in camel case, whichever way it is written.
pub(crate) fn field<'a>(object: &'a Value, name: &str) -> &'a Value {
    if let Some(value) = object.get(name).filter(|value| !value.is_null()) {
        return value;
    }
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    &object[snake]
}
