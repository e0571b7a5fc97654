//! Pieces of messages, each of bounded length.

use serde_json::Value;

use crate::{nearest::nearest, schema::shape::Types};

const LONGEST_VALUE: usize = 60;
const LONGEST_LIST: usize = 25;

pub(crate) fn cut(text: &str) -> String {
    cut_at(text, LONGEST_VALUE)
}

pub(crate) fn cut_at(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A caller's value. An array or an object is only named.
pub(super) fn given(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) => Value::from(cut(text)).to_string(),
        scalar => scalar.to_string(),
    }
}

pub(crate) fn list(mut items: impl Iterator<Item = String>, separator: &str) -> String {
    let shown = items
        .by_ref()
        .take(LONGEST_LIST)
        .collect::<Vec<_>>()
        .join(separator);
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub(crate) fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    list(names.map(|name| format!("`{name}`")), ", ")
}

/// `"a"`, or `one of "a", "b"`.
pub(super) fn choices(allowed: &[&Value]) -> String {
    let shown = allowed
        .iter()
        .take(LONGEST_LIST)
        .map(|value| cut_at(&value.to_string(), 2 * LONGEST_VALUE));
    // The rest are only counted, so they need not be written out.
    let listed = list(
        shown.chain(allowed.iter().skip(LONGEST_LIST).map(|_| String::new())),
        ", ",
    );
    if allowed.len() == 1 {
        listed
    } else {
        format!("one of {listed}")
    }
}

/// A suggestion for a misspelt literal, to follow a message.
pub(super) fn suggestion(value: &Value, allowed: &[&Value]) -> String {
    let found = value
        .as_str()
        .and_then(|text| nearest(text, allowed.iter().filter_map(|value| value.as_str())));
    found
        .map(|nearest| format!(" (did you mean {}?)", Value::from(nearest)))
        .unwrap_or_default()
}

/// `an integer or null`.
pub(super) fn types(types: Types) -> String {
    let article = |name: &str| match name {
        "null" => "null".to_owned(),
        "object" | "array" | "integer" => format!("an {name}"),
        _ => format!("a {name}"),
    };
    types
        .names()
        .into_iter()
        .map(article)
        .collect::<Vec<_>>()
        .join(" or ")
}

pub(crate) fn count(number: impl std::fmt::Display, one: &str, many: &str) -> String {
    let number = number.to_string();
    format!("{number} {}", if number == "1" { one } else { many })
}
