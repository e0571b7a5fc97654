//! Checks of formats that take all that the types of url, uuid, chrono and jiff read and write.
//!
//! schemars gives `Url` and `#[schemars(url)] String` the same schema, so one check must suit both.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// The formats that have such a check.
pub const FORMATS: [&str; 6] = ["uri", "uuid", "date", "date-time", "time", "duration"];

const DATE: &str = r"(?:([+-]?\d+)-\s*(\d\d?)-\s*(\d\d?)|([+-]\d{6}|\d{4})(\d\d)(\d\d))";
const TIME: &str = r"(?:[01]?\d|2[0-3])(?::?[0-5]?\d(?::?(?:[0-5]?\d|60)(?:[.,]\d+)?)?)?";
const ZONE: &str =
    r"\s*(?:z|utc|(?:[+-]|\xE2\x88\x92)\d\d(?:[: ]?\d\d){0,2}(?:[.,]\d+)?)?(?:\[[^\]]+\])*";
const UUID: &str = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}";

/// In the order of [`FORMATS`]. Each is compiled when it is first needed.
static PATTERNS: [LazyLock<Option<Regex>>; 6] = [
    // A URL's parser escapes nearly anything, but takes no space in a host.
    LazyLock::new(|| {
        whole(r"[a-z][a-z\d+.-]*:(?://(?:[^/?#]*@)?[^/?# ]*(?:[/?#].*)?|/?(?:[^/].*)?)")
    }),
    LazyLock::new(|| whole(&format!(r"[\da-f]{{32}}|(?:urn:uuid:)?{UUID}|\{{{UUID}\}}"))),
    LazyLock::new(|| whole(&format!("{DATE}(?:[t ]{TIME}{ZONE})?"))),
    LazyLock::new(|| whole(&format!(r"{DATE}[t ]\s*{TIME}{ZONE}"))),
    LazyLock::new(|| whole(&format!("{TIME}{ZONE}"))),
    // ISO 8601 with a sign or a fraction, or jiff's "2 days, 01:30:00 ago".
    LazyLock::new(|| {
        whole(
            r"[+-]?(?:p(?:t?\d+(?:[.,]\d+)?[ymwdhs])+|\d[\d.,]*\s*[a-z:\xC2](?:[\w\s.,:]|\xC2?\xB5)*)",
        )
    }),
];

fn whole(pattern: &str) -> Option<Regex> {
    Regex::new(&format!(r"(?is-u)^\s*(?:{pattern})\s*$")).ok()
}

/// The check for each format.
pub(crate) fn checks() -> impl Iterator<Item = (&'static str, impl Fn(&str) -> bool + Send + Sync)>
{
    let check = |pattern: &'static LazyLock<Option<Regex>>| {
        move |text: &str| pattern.as_ref().is_some_and(|pattern| fits(pattern, text))
    };
    FORMATS.into_iter().zip(PATTERNS.iter().map(check))
}

/// Only a date has groups, which must name a day of the calendar.
fn fits(pattern: &Regex, text: &str) -> bool {
    if pattern.captures_len() == 1 {
        return pattern.is_match(text.as_bytes());
    }
    let Some(groups) = pattern.captures(text.as_bytes()) else {
        return false;
    };
    let groups = groups.iter().skip(1).flatten();
    let mut numbers = groups.map(|group| text.get(group.range())?.parse::<i64>().ok());
    let [Some(year), Some(month), Some(day)] = [(); 3].map(|()| numbers.next().flatten()) else {
        return false;
    };
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}
