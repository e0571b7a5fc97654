//! Pieces of messages, each of bounded length.

use std::fmt::Display;

use serde_json::Value;

use super::nearest::nearest;
use crate::types::Types;

const LONGEST_VALUE: usize = 60;
const LONGEST_LIST: usize = 25;

/// As much of a caller's text as a message quotes.
pub fn cut(text: &str) -> String {
    cut_at(text, LONGEST_VALUE)
}

/// The first `most` characters, and `…` if there are more.
pub fn cut_at(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A caller's value. An array or an object is only named.
pub(crate) fn given(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) => Value::from(cut(text)).to_string(),
        scalar => scalar.to_string(),
    }
}

/// The first items as `show` writes them, and the number of the rest.
pub(crate) fn list<T>(
    mut items: impl Iterator<Item = T>,
    separator: &str,
    show: impl Fn(T) -> String,
) -> String {
    let shown: Vec<String> = items.by_ref().take(LONGEST_LIST).map(show).collect();
    let shown = shown.join(separator);
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `` `a`, `b` ``.
pub fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    list(names, ", ", |name| format!("`{name}`"))
}

/// What to say of a key that is not among the declared ones.
pub(crate) fn unknown_field<'a>(
    key: &str,
    declared: impl Iterator<Item = &'a str> + Clone,
) -> String {
    match nearest(key, declared.clone()) {
        Some(nearest) => format!("unknown field, did you mean `{nearest}`?"),
        None if declared.clone().next().is_none() => "unknown field".to_owned(),
        None => format!("unknown field, the fields are {}", names(declared)),
    }
}

/// `"a"`, or `one of "a", "b"`.
pub(crate) fn choices(allowed: &[&Value]) -> String {
    let listed = list(allowed.iter(), ", ", |value| {
        cut_at(&value.to_string(), 2 * LONGEST_VALUE)
    });
    if allowed.len() == 1 {
        listed
    } else {
        format!("one of {listed}")
    }
}

/// A suggestion for a misspelt literal, to follow a message. It is empty if none is near.
pub(crate) fn suggestion(value: &Value, allowed: &[&Value]) -> String {
    let texts = allowed.iter().filter_map(|value| value.as_str());
    match value.as_str().and_then(|text| nearest(text, texts)) {
        Some(nearest) => format!(" (did you mean {}?)", Value::from(nearest)),
        None => String::new(),
    }
}

/// `an integer or null`.
pub(crate) fn types(types: Types) -> String {
    let with_article = |name: &str| match name {
        "null" => "null".to_owned(),
        "object" | "array" | "integer" => format!("an {name}"),
        _ => format!("a {name}"),
    };
    let names: Vec<String> = types.names().into_iter().map(with_article).collect();
    names.join(" or ")
}

/// `1 item`, or `2 items`.
pub fn count(number: impl Display, unit: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {unit}{plural}")
}
