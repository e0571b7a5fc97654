//! Reads text that is nearly JSON, where only one reading exists.
//!
//! ```text
//! mended    a raw line break or tab within a string; a comma before a closing bracket;
//!           a Markdown fence around the whole
//! refused   anything cut short, an unknown escape, a bare word, a missing comma
//! ```
//!
//! The libraries for this go further: they close what was cut and guess at escapes, and a call
//! must not run on a guess.

use serde_json::Value;
use standard_tool_schema::digits;

/// Parses JSON, or what is nearly JSON, with [stand-ins](digits). An error is about the text as it was written.
pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    digits::read(text).or_else(|error| {
        let mended = mend(without_fence(text));
        digits::read(&mended).map_err(|_| error)
    })
}

fn without_fence(text: &str) -> &str {
    let inside = text
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    match inside {
        Some(inside) => inside.strip_prefix("json").unwrap_or(inside),
        None => text,
    }
}

fn mend(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == ']' || c == '}' {
            drop_trailing_comma(&mut mended);
        }
        mended.push(c);
        if c == '"' {
            copy_string(&mut chars, &mut mended);
        }
    }
    mended
}

/// Copies the rest of a string, up to and with its closing quote if it has one.
fn copy_string(chars: &mut impl Iterator<Item = char>, mended: &mut String) {
    while let Some(c) = chars.next() {
        if c < ' ' {
            mended.push_str(&format!("\\u{:04x}", u32::from(c)));
            continue;
        }
        mended.push(c);
        match c {
            '"' => return,
            '\\' => mended.extend(chars.next()),
            _ => {}
        }
    }
}

/// Only a comma that follows a value goes. In `[,]` something may have been left out.
fn drop_trailing_comma(mended: &mut String) {
    if let Some(before) = mended.trim_ascii_end().strip_suffix(',')
        && !before.trim_ascii_end().ends_with(['[', '{', ','])
    {
        mended.truncate(before.len());
    }
}
