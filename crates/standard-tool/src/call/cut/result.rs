//! Cuts a result. A model reads its text or else its value, and then its text resources and links.
//! Some MCP clients show it the value even where there is text, so that is bounded too.

use serde_json::Value;

use super::media::{self, read_size};
use crate::{Json, Output};

const NOTE_START: &str = "\n[The call succeeded, but its result is cut: ";
/// For what a formatter made of an error.
const FAILURE_NOTE_START: &str = "\n[This is cut: ";
const NOTE_END: &str = " more bytes are not shown.]";

pub(crate) fn cut(mut output: Output, limit: Option<usize>, has_failed: bool) -> Output {
    let Some(limit) = limit else {
        return output;
    };
    let attached: usize = output.media().iter().map(read_size).sum();
    // Text that is held as JSON is never shorter than what it says.
    let held = output.json().as_text().map(str::len);
    if output.text().is_none() && held.is_some_and(|held| held + attached <= limit) {
        return output;
    }
    let written = match written(output.json()) {
        // Beside media, null is nothing.
        null if null == "null" && !output.media().is_empty() => String::new(),
        written => written,
    };
    let text = output.text().unwrap_or(&written);
    let is_value_too_long = written.len() > limit;
    if text.len() + attached <= limit && !is_value_too_long {
        return output;
    }

    let (text, missing_before) = without_note(text);
    // Beside a text, the value usually says the same again, so it counts only if nothing else does.
    let is_only_the_value = text.len() + attached <= limit && output.text().is_some();
    let lost_value = if is_only_the_value { written.len() } else { 0 };
    let whole = (text.len() + attached + lost_value).saturating_add(missing_before);
    let start = if has_failed {
        FAILURE_NOTE_START
    } else {
        NOTE_START
    };
    let note = |missing: usize| format!("{start}{missing}{NOTE_END}");
    // Under a tiny limit, the note may not crowd out the result.
    let room = limit.saturating_sub(note(whole).len()).max(limit / 2);
    let kept = text[..text.floor_char_boundary(room)].to_owned();
    media::cut(output.media_mut(), room - kept.len());
    let shown = kept.len() + output.media().iter().map(read_size).sum::<usize>();
    let text = kept + &note(whole - shown);
    if is_value_too_long {
        output.without_text().with_json(Value::String(text))
    } else {
        output.with_text(text)
    }
}

/// A value as a model reads it: a string is itself, and anything else is JSON.
fn written(json: &Json) -> String {
    match (json.as_value(), json.as_text()) {
        (Some(Value::String(text)), _) => text.clone(),
        (_, Some(text)) => serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()),
        _ => json.to_string(),
    }
}

/// A text that the server behind a gateway has cut, with how much that one left out.
fn without_note(text: &str) -> (&str, usize) {
    let parts = || {
        let (start, missing) = text.strip_suffix(NOTE_END)?.rsplit_once(NOTE_START)?;
        Some((start, missing.parse().ok()?))
    };
    parts().unwrap_or((text, 0))
}
