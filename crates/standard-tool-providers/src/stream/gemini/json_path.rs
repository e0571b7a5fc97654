//! The JSON paths that name one place, such as `$.stops[0]['post code']`. The libraries for JSON
//! Path find values that exist, and here the place has to be made.

use serde_json::Value;

use crate::stream::merge::{list_in, object_in, slot};

/// As for any call's arguments.
const DEEPEST: usize = 127;

const UNREADABLE: &str = "does not name one place";

enum Step {
    Key(String),
    Index(usize),
}

/// The place that a path names, which is null if it is new. An error says what the path does wrong.
pub(super) fn reach<'a>(root: &'a mut Value, path: &str) -> Result<&'a mut Value, &'static str> {
    let mut rest = path.strip_prefix('$').ok_or(UNREADABLE)?;
    let mut place = root;
    for _ in 0..DEEPEST {
        let (step, after) = next_step(rest).ok_or(UNREADABLE)?;
        place = match step {
            Step::Key(key) if place.is_null() || place.is_object() => slot(object_in(place), &key),
            Step::Index(index) if place.is_null() || place.is_array() => {
                let list = list_in(place);
                if index == list.len() {
                    list.push(Value::Null);
                }
                list.get_mut(index).ok_or("skips an item of a list")?
            }
            _ => return Err("leads through a value of another type"),
        };
        if after.is_empty() {
            return Ok(place);
        }
        rest = after;
    }
    Err("is nested deeper than the limit of 127 levels")
}

fn next_step(path: &str) -> Option<(Step, &str)> {
    if let Some(rest) = path.strip_prefix('.') {
        let (key, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        return (!key.is_empty()).then(|| (Step::Key(key.to_owned()), rest));
    }
    let rest = path.strip_prefix('[')?;
    if rest.starts_with(['\'', '"']) {
        let (key, rest) = quoted(rest)?;
        return Some((Step::Key(key), rest.strip_prefix(']')?));
    }
    let (digits, rest) = rest.split_once(']')?;
    Some((Step::Index(digits.parse().ok()?), rest))
}

/// Reads a string in either kind of quotes. Its escapes are those of JSON, and `\'`.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let quote = chars.next()?;
    let mut json = String::from('"');
    loop {
        match chars.next()? {
            c if c == quote => break,
            '"' => json.push_str("\\\""),
            '\\' => match chars.next()? {
                '\'' => json.push('\''),
                escaped => json.extend(['\\', escaped]),
            },
            c => json.push(c),
        }
    }
    json.push('"');
    Some((serde_json::from_str(&json).ok()?, chars.as_str()))
}
