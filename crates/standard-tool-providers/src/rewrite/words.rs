//! Sentences for descriptions and for the report.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::{Document, walk, words::phrases::cut_at};

/// The most characters of a schema that go into a description.
pub(super) const LONGEST_EXCERPT: usize = 1200;

/// A schema as text for a description, with what it refers to if that fits.
pub(super) fn excerpt(document: &Document, schema: &Value) -> String {
    let mut text = schema.to_string();
    let mut pending = walk::references(schema);
    let mut shown = HashSet::new();
    while text.len() < LONGEST_EXCERPT
        && let Some(reference) = pending.pop()
    {
        if let Some(target) = document.resolve(reference)
            && target != schema
            && shown.insert(reference)
        {
            text += &format!(", where {reference} is {target}");
            pending.extend(walk::references(target));
        }
    }
    cut_at(&text, LONGEST_EXCERPT)
}

/// `at most 5` as `At most 5.` A pattern is quoted, or the full stop would read as a part of it.
pub(super) fn sentence(phrase: &str) -> String {
    if let Some(pattern) = phrase.strip_prefix("matches ") {
        return format!("Must match the pattern `{pattern}`.");
    }
    let mut chars = phrase.chars();
    match chars.next() {
        Some(first) => format!("{}{}.", first.to_uppercase(), chars.as_str()),
        None => String::new(),
    }
}

/// `` `a`, `b` ``, with `separator` between the names.
pub(super) fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let names = names.into_iter().map(|name| format!("`{}`", name.as_ref()));
    names.collect::<Vec<_>>().join(separator)
}
