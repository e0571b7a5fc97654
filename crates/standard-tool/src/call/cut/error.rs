//! Cuts an error. Its message, issues and media are bounded together, and its data by itself.

use serde_json::Value;

use standard_tool_schema::digits;

use super::media::{self, read_size};
use crate::{Error, Issue};

/// Errors get at least this much, so that none loses "may still have taken effect".
pub(crate) const LEAST_LIMIT: usize = 200;
/// Enough for either note, with any count.
const NOTE_SIZE: usize = 60;

pub(crate) fn cut(error: Error, limit: Option<usize>) -> Error {
    let Some(limit) = limit.map(|limit| limit.max(LEAST_LIMIT)) else {
        return error;
    };
    // The message lists only the first issues, but MCP and `issues()` give them all.
    let all_issues = error.message().len() + error.issues().iter().map(issue_size).sum::<usize>();
    let text_size = all_issues.max(error.to_string().len());
    let attached: usize = error.media().iter().map(read_size).sum();
    let data = error.data_json().map(|data| digits::read_output(&data));
    if text_size + attached <= limit && data.as_ref().is_none_or(|data| size(data) <= limit) {
        return error;
    }
    let mut cut = error.clone();
    if text_size > limit {
        cut = cut_text(cut, limit - NOTE_SIZE);
    }
    media::cut(cut.media_mut(), limit.saturating_sub(text_size));
    let data = data.and_then(|data| cut_data(&data, limit));
    cut.with_data_json(data.map(digits::release))
        .with_source(error)
}

fn size(data: &Value) -> usize {
    digits::write(data).len()
}

/// With the separator before it.
fn issue_size(issue: &Issue) -> usize {
    issue.to_string().len() + 2
}

/// Keeps whole issues where it can, since their paths tell a caller what to mend.
fn cut_text(error: Error, room: usize) -> Error {
    let mut used = error.message().len();
    let mut kept = Vec::new();
    for issue in error.issues() {
        used += issue_size(issue);
        if used > room {
            break;
        }
        kept.push(issue.clone());
    }
    if kept.is_empty() {
        let message = without_middle(&error.to_string(), room);
        return error.with_message(message).with_issues([]);
    }
    let missing = error.issues().len() - kept.len();
    if missing > 0 {
        kept.push(Issue::new(format!("{missing} more are not shown")));
    }
    error.with_issues(kept)
}

/// The end of an error often matters most: a traceback's last line, or whether the call ran.
fn without_middle(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    let start = text.floor_char_boundary(room / 2);
    let end = text.ceil_char_boundary(text.len() - room / 2);
    let missing = end - start;
    format!(
        "{} [{missing} bytes are not shown] {}",
        &text[..start],
        &text[end..]
    )
}

/// Of an object that is too long, the fields that fit stay, such as a status beside a body.
fn cut_data(data: &Value, limit: usize) -> Option<Value> {
    if size(data) <= limit {
        return Some(data.clone());
    }
    let mut room = limit - 1;
    let mut kept = serde_json::Map::new();
    for (key, field) in data.as_object()? {
        let needed = size(&key.as_str().into()) + size(field) + 2;
        if needed <= room {
            room -= needed;
            kept.insert(key.clone(), field.clone());
        }
    }
    (!kept.is_empty()).then(|| kept.into())
}
