//! Strings to try.

use std::collections::BTreeSet;

use serde_json::Value;

use super::pattern::Pattern;
use crate::{
    compare::cases::Case,
    node::{self, Node},
};

const MAX_LENGTH: usize = (1 << 20) + 1;
const VARIANTS: usize = 16;
/// Each is repeated to a length. A pattern that lets all of them through is rare.
const FILLERS: [&str; 9] = ["x", "1", "A", " ", "-", "!", "é", "Aa1!", "\n"];

/// A format's plainest text, and what goes before and after the filler that makes a longer one.
const FORMATS: [(&[&str], &str, [&str; 3]); 14] = [
    (&["date"], "2026-01-31", ["2026-01-31", "", ""]),
    (
        &["date-time"],
        "2026-01-31T09:30:00Z",
        ["2026-01-31T09:30:00.", "0", "Z"],
    ),
    (&["time"], "09:30:00Z", ["09:30:00.", "0", "Z"]),
    (&["duration"], "PT1H", ["PT1", "0", "H"]),
    (
        &["email", "idn-email"],
        "ada@example.com",
        ["a", "a", "@b.co"],
    ),
    (&["hostname", "idn-hostname"], "example.com", ["a", "a", ""]),
    (&["ipv4"], "192.0.2.1", ["192.168.100.100", "", ""]),
    (&["ipv6"], "2001:db8::1", ["::", "1", ""]),
    (
        &["uri", "iri", "url"],
        "https://example.com",
        ["a:", "a", ""],
    ),
    (
        &["uri", "iri"],
        "urn:a:b",
        ["https://example.com/", "a", ""],
    ),
    (
        &["uuid"],
        "00000000-0000-4000-8000-000000000000",
        ["", "", ""],
    ),
    (&["json-pointer"], "/a", ["/", "a", ""]),
    (&["relative-json-pointer"], "0/a", ["0/", "a", ""]),
    (&["email"], "a@example.com", ["a@", "a.", "co"]),
];

/// Offers strings for a case until one is taken, with `count` more that differ from one another.
pub(super) fn offer(
    case: &Case<'_>,
    near: &[&Node],
    count: usize,
    take: &mut dyn FnMut(Value) -> bool,
) -> bool {
    let mut take = |text: String| take(text.into());
    let is_asked = |names: &[&str]| case.all("format").any(|it| names.iter().any(|n| it == n));
    let formats: Vec<_> = FORMATS.iter().filter(|row| is_asked(row.0)).collect();
    if formats
        .iter()
        .any(|(_, plain, _)| take((*plain).to_owned()))
    {
        return true;
    }
    let patterns = case.all("pattern").filter_map(Value::as_str);
    let patterns: Vec<Pattern> = patterns.filter_map(Pattern::read).collect();
    let lengths = lengths(case, near);
    for variant in 0..VARIANTS {
        for &length in &lengths {
            let mut texts = Vec::new();
            for pattern in &patterns {
                let text = pattern.text(length, variant);
                // What is not anchored matches within a longer text too.
                texts.extend([filled([&text, "x", ""], length), text]);
            }
            if variant == 0 {
                texts.extend(formats.iter().map(|(.., parts)| filled(*parts, length)));
            }
            texts.extend(FILLERS.get(variant).map(|it| filled(["", it, ""], length)));
            if texts.into_iter().any(&mut take) {
                return true;
            }
        }
    }
    let shortest = case.count("minLength").min(MAX_LENGTH);
    (0..count).any(|number| take(filled([&number.to_string(), "x", ""], shortest)))
}

/// A usual length, and then those at and beside each bound that the case allows.
fn lengths(case: &Case<'_>, near: &[&Node]) -> Vec<usize> {
    let least = case.count("minLength");
    let most = case.count("maxLength").min(MAX_LENGTH);
    let mut edges = BTreeSet::from([least, 1]);
    for node in case.parts.iter().chain(near) {
        for keyword in ["minLength", "maxLength"] {
            if let Some(bound) = node::get(node, keyword).and_then(Value::as_u64) {
                let bound = bound.min(MAX_LENGTH as u64) as usize;
                edges.extend([bound.saturating_sub(1), bound, bound + 1]);
            }
        }
    }
    let usual = least.max(4).min(most);
    edges.insert(40);
    edges.remove(&usual);
    let all = [usual].into_iter().chain(edges);
    all.filter(|length| (least..=most).contains(length))
        .collect()
}

/// The start and the end, with as much of the filler between them as the length asks.
fn filled([start, filler, end]: [&str; 3], length: usize) -> String {
    let missing = length.saturating_sub(start.chars().count() + end.chars().count());
    let middle: String = filler.chars().cycle().take(missing).collect();
    format!("{start}{middle}{end}")
}
