//! Carries numbers through a [`Value`] as they were written. It holds only 64-bit integers and floats.
//!
//! serde_json's `arbitrary_precision` would do this, but for the user's whole program. So [`read`]
//! puts a *stand-in* for each number that a tree would write otherwise: a string of a random mark
//! and the digits. The validator and [`Types`](crate::Types) take a stand-in for its number. A tree
//! that may have one must leave through [`write()`], [`release`] or [`Rounded`], so that no user's
//! code ever sees one.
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

mod rounded;
mod text;

use std::{
    borrow::Cow,
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::LazyLock,
};

use serde_json::{Number, Value};
use standard_tool_core::{Error, Issue, Json};

pub(crate) use self::text::{changes_value, is_float, significant};
use self::text::{is_rounded, needs_stand_in, numbers};
pub use self::{
    rounded::Rounded,
    text::{has_long_number, has_whole_float},
};

/// It never leaves the process. A string that guessed it could only pose as a number.
static MARK: LazyLock<String> = LazyLock::new(|| {
    let random = RandomState::new();
    format!("#{:016x}{:016x}#", random.hash_one(0), random.hash_one(1))
});

/// Parses JSON text, with stand-ins.
pub fn read(json: &str) -> serde_json::Result<Value> {
    let rounded = serde_json::from_str(json)?;
    let (mut marked, mut copied) = (String::new(), 0);
    for Range { start, end } in numbers(json).filter(|at| needs_stand_in(&json[at.clone()])) {
        marked.extend([&json[copied..start], "\"", &MARK, &json[start..end], "\""]);
        copied = end;
    }
    if marked.is_empty() {
        return Ok(rounded);
    }
    marked.push_str(&json[copied..]);
    serde_json::from_str(&marked)
}

/// Arguments as a tree with stand-ins. Text that is not JSON is an invalid-input error.
pub fn read_input(json: Json) -> Result<Value, Error> {
    let not_json = |error| Error::invalid_input([Issue::new(format!("not valid JSON: {error}"))]);
    match json.as_text() {
        Some(text) => read(text).map_err(not_json),
        None => json.into_value(),
    }
}

/// A result as a tree with stand-ins. Text that is not JSON is a string.
pub fn read_output(json: &Json) -> Value {
    match json.as_text() {
        Some(text) => read(text).unwrap_or_else(|_| text.into()),
        None => json.as_value().cloned().unwrap_or_default(),
    }
}

/// Whether a tree of this JSON text would have a stand-in.
pub fn is_in_text(json: &str) -> bool {
    numbers(json).any(|at| needs_stand_in(&json[at]))
}

/// The number that a value stands in for, as it was written.
pub fn of(value: &Value) -> Option<&str> {
    let digits = value.as_str().filter(|text| text.starts_with('#'))?;
    digits
        .strip_prefix(MARK.as_str())
        .filter(|it| is_number(it))
}

fn is_number(text: &str) -> bool {
    text.parse::<Number>().is_ok()
}

/// The value, or the nearest number if it is a stand-in.
pub(crate) fn plain(value: &Value) -> Cow<'_, Value> {
    match of(value).and_then(|digits| digits.parse::<Number>().ok()) {
        Some(number) => Cow::Owned(number.into()),
        None => Cow::Borrowed(value),
    }
}

/// Whether there is a stand-in anywhere in a value.
pub fn is_in(value: &Value) -> bool {
    any(value, &|_| true)
}

/// Whether a plain tree would have another number than this one, and not only spell one otherwise.
pub fn would_round(value: &Value) -> bool {
    any(value, &is_rounded)
}

fn any(value: &Value, holds: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| any(item, holds)),
        Value::Object(fields) => fields.values().any(|field| any(field, holds)),
        _ => of(value).is_some_and(holds),
    }
}

/// Compact JSON text, with each number as it was written.
pub fn write(value: &Value) -> String {
    restore(value.to_string())
}

/// Like [`write()`], with a line for each member.
pub fn write_pretty(value: &Value) -> String {
    restore(format!("{value:#}"))
}

/// A tree for the user's code: as it is, or as text if it has a stand-in.
pub fn release(value: Value) -> Json {
    if is_in(&value) {
        Json::from_text(write(&value))
    } else {
        value.into()
    }
}

/// Puts the numbers in place of the stand-ins, in text that a tree was written as.
pub fn restore(json: String) -> String {
    let opening = format!("\"{}", *MARK);
    let (mut restored, mut copied) = (String::new(), 0);
    for start in memchr::memmem::find_iter(json.as_bytes(), &opening) {
        let rest = &json[start + opening.len()..];
        if let Some((digits, _)) = rest.split_once('"')
            && start >= copied
            && is_number(digits)
            && !json[..start].ends_with('\\')
        {
            restored.extend([&json[copied..start], digits]);
            copied = start + opening.len() + digits.len() + 1;
        }
    }
    if copied == 0 {
        return json;
    }
    restored + &json[copied..]
}

/// Puts the nearest number in place of each stand-in.
pub fn round(value: &mut Value) {
    each_leaf(value, &mut |leaf| {
        if let Cow::Owned(number) = plain(leaf) {
            *leaf = number;
        }
    });
}

/// Removes the stand-ins from a tree that has to stay one. A number that it would round becomes a
/// string of its digits.
pub fn quote(value: &mut Value) {
    each_leaf(value, &mut |leaf| match of(leaf) {
        Some(digits) if is_rounded(digits) => *leaf = digits.into(),
        _ => round(leaf),
    });
}

fn each_leaf(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_leaf(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|it| each_leaf(it, visit)),
        leaf => visit(leaf),
    }
}
