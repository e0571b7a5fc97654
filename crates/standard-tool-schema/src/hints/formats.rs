//! The formats on which a parser and JSON Schema may differ.

use serde_json::Value;

use super::mark::MARK;
use crate::walk;

/// Two strings that only a real parser of the format tells apart. They have one length and much
/// the same characters, so a type that checks no more than that takes both or neither.
pub(super) struct Pair {
    pub(super) format: &'static str,
    pub(super) good: &'static str,
    pub(super) bad: &'static str,
}

const fn pair(format: &'static str, good: &'static str, bad: &'static str) -> Pair {
    Pair { format, good, bad }
}

/// `ipv4` and `ipv6` are left out. Rust's addresses agree with them, and on an `IpAddr` they are
/// the author's own rule.
pub(super) const PAIRS: [Pair; 11] = [
    pair("uri", "https://example.com:80", "https://example.com:8o"),
    pair("uri-reference", "http://[::1]/a", "http://[::1//a"),
    pair(
        "uuid",
        "00000000-0000-4000-8000-000000000000",
        "00000000-0000-4000-8000-00000000000z",
    ),
    pair("date", "2026-01-31", "2026-0x-31"),
    pair("date-time", "2026-01-31T09:30:00Z", "2026-0x-31T09:30:00Z"),
    pair("date-time", "2026-01-31T09:30:00", "2026-0x-31T09:30:00"),
    pair("time", "09:30:00Z", "09:x0:00Z"),
    pair("time", "09:30:00", "09:x0:00"),
    pair("duration", "PT12H", "PT1HH"),
    pair("email", "ada@example.com", "ad@@example.com"),
    pair("regex", "(a)", "(a("),
];

/// The pairs for a string's format. A format beside a `$ref` has none: the type that is referred
/// to did not put it there.
pub(super) fn pairs_of(schema: &Value) -> impl Iterator<Item = &'static Pair> {
    let format = schema.get("format").and_then(Value::as_str);
    let format = format.filter(|_| walk::reference(schema).is_none());
    PAIRS.iter().filter(move |pair| Some(pair.format) == format)
}

/// Makes a hint of each format on which a Rust type may have a view of its own.
pub fn mark_all(schema: &mut Value) {
    if pairs_of(schema).next().is_some() {
        schema[MARK] = true.into();
    }
    walk::subschemas_mut(schema).for_each(mark_all);
}

/// Whether a string has one of the spellings by which Rust's types are known to leave their
/// format: any URL, a signed year or duration, a fraction of a second, or a time without a zone.
pub fn is_near_a_format(text: &str) -> bool {
    let is_in_scheme = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
    let is_url = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.trim_start_matches(is_in_scheme).starts_with(':');
    // Each run of digits becomes one `0`.
    let mut outline = String::new();
    for character in text.chars() {
        if !character.is_ascii_digit() {
            outline.push(character);
        } else if !outline.ends_with('0') {
            outline.push('0');
        }
    }
    let starts = ["+0-0-0", "-0-0-0", "P0", "PT0", "-P0", "-PT0"];
    is_url
        || starts.iter().any(|start| outline.starts_with(start))
        || matches!(outline.as_str(), "0-0-0T0:0:0" | "0-0-0T0:0:0.0")
}
