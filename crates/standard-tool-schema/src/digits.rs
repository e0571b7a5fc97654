//! Carries long numbers through a [`Value`], which holds only 64-bit integers and floats.
//!
//! serde_json's `arbitrary_precision` would do this, but for the user's whole program. So [`read`]
//! puts a *stand-in* for each number that would be rounded: a string of a random mark and the
//! digits. Such a tree is for moving values about, and must leave through [`write()`].
//!
//! ```
//! use standard_tool_schema::digits;
//!
//! let order = digits::read(r#"{"id": 123456789012345678901, "total": 9.5}"#)?;
//! assert_eq!(digits::of(&order["id"]), Some("123456789012345678901"));
//! assert_eq!(order["total"], 9.5);
//! assert_eq!(digits::write(&order["id"]), "123456789012345678901");
//! # Ok::<(), serde_json::Error>(())
//! ```

use std::{
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::LazyLock,
};

use serde_json::Value;

/// A float keeps any number of this many digits.
const ALWAYS_KEPT: usize = 15;

/// It never leaves the process, so no string that comes in can pose as a stand-in.
static MARK: LazyLock<String> = LazyLock::new(|| {
    let random = RandomState::new();
    format!("{:016x}{:016x}#", random.hash_one(0), random.hash_one(1))
});

/// Parses JSON text, with a stand-in for each long number.
pub fn read(json: &str) -> serde_json::Result<Value> {
    let rounded = serde_json::from_str(json)?;
    let numbers = long_numbers(json);
    if numbers.is_empty() {
        return Ok(rounded);
    }
    let (mut marked, mut copied) = (String::new(), 0);
    for Range { start, end } in numbers {
        marked.extend([&json[copied..start], "\"", &MARK, &json[start..end], "\""]);
        copied = end;
    }
    marked.push_str(&json[copied..]);
    serde_json::from_str(&marked)
}

/// The number that a value stands in for, as it was written.
pub fn of(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(MARK.as_str())
}

/// Whether there is a stand-in anywhere in a value.
pub fn is_in(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_in),
        Value::Object(fields) => fields.values().any(is_in),
        _ => of(value).is_some(),
    }
}

/// Compact JSON text, with each long number as it was written.
pub fn write(value: &Value) -> String {
    restore(&value.to_string())
}

/// Like [`write()`], with a line for each member.
pub fn write_pretty(value: &Value) -> String {
    restore(&format!("{value:#}"))
}

/// Turns each stand-in into a plain string of its digits, for a tree that has to stay one.
pub fn make_strings(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_strings),
        Value::Object(fields) => fields.values_mut().for_each(make_strings),
        _ => {
            if let Some(digits) = of(value) {
                *value = digits.into();
            }
        }
    }
}

/// The digits of a number, without its sign, point, exponent, and the zeros at either end.
pub fn significant(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    let digits = mantissa.replace(['-', '.'], "");
    digits.trim_matches('0').to_owned()
}

fn restore(json: &str) -> String {
    let opening = format!("\"{}", *MARK);
    let mut pieces = json.split(&opening);
    let mut restored = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        restored.push_str(&piece.replacen('"', "", 1));
    }
    restored
}

/// Where valid JSON text has long numbers.
fn long_numbers(json: &str) -> Vec<Range<usize>> {
    let (bytes, mut at, mut found) = (json.as_bytes(), 0, Vec::new());
    let mut is_in_string = false;
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !is_in_string => {
                while let Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-') = bytes.get(at) {
                    at += 1;
                }
                if is_long(&json[start..at]) {
                    found.push(start..at);
                }
            }
            _ => {}
        }
    }
    found
}

/// Whether a `Value` would write this number with other digits, or an integer as a float.
fn is_long(number: &str) -> bool {
    if number.len() <= ALWAYS_KEPT && !number.contains(['e', 'E']) {
        return false;
    }
    if !number.contains(['.', 'e', 'E']) {
        return number.parse::<i64>().is_err() && number.parse::<u64>().is_err();
    }
    let float: f64 = number.parse().unwrap_or_default();
    significant(number) != significant(&format!("{float:e}"))
}
