//! Cuts an error. Its message and issues are bounded together, and its data and media each by itself.

use serde_json::Value;

use super::result::{cut_media, read_size};
use crate::{Error, Issue};

/// Errors get at least this much, so that none loses "may still have taken effect".
const LEAST_LIMIT: usize = 200;
/// Enough for either note, with any count.
const NOTE_SIZE: usize = 60;

pub(super) fn cut(error: Error, limit: usize) -> Error {
    let limit = limit.max(LEAST_LIMIT);
    let issues = error.issues().to_vec();
    let data_fits = error.data().is_none_or(|data| size(data) <= limit);
    // The message lists only the first issues, but MCP and `issues()` give them all.
    let listed: usize = issues.iter().map(issue_size).sum();
    let error = error.with_issues([]);
    let message = error.to_string();
    let error = error.with_issues(issues);
    let text_fits = message.len() + listed <= limit && error.to_string().len() <= limit;
    let media_fits = error.media().iter().map(read_size).sum::<usize>() <= limit;
    if text_fits && data_fits && media_fits {
        return error;
    }

    let mut cut = if text_fits {
        Error::new(error.kind(), message).with_issues(error.issues().to_vec())
    } else {
        cut_text(&error, message, limit - NOTE_SIZE)
    };
    if let Some(data) = error.data().and_then(|data| cut_data(data, limit)) {
        cut = cut.with_data(data);
    }
    for attachment in cut_media(error.media(), limit) {
        cut = cut.with_media(attachment);
    }
    for (key, value) in error.metadata() {
        cut = cut.with_metadata(key, value.clone());
    }
    cut.with_source(error)
}

fn size(data: &Value) -> usize {
    data.to_string().len()
}

/// With the separator before it.
fn issue_size(issue: &Issue) -> usize {
    issue.to_string().len() + 2
}

/// Keeps whole issues where it can, since their paths tell a caller what to mend.
fn cut_text(error: &Error, message: String, room: usize) -> Error {
    let mut used = message.len();
    let mut kept = Vec::new();
    for issue in error.issues() {
        used += issue_size(issue);
        if used > room {
            break;
        }
        kept.push(issue.clone());
    }
    if kept.is_empty() {
        return Error::new(error.kind(), without_middle(&error.to_string(), room));
    }
    let missing = error.issues().len() - kept.len();
    if missing > 0 {
        kept.push(Issue::new(format!("{missing} more are not shown")));
    }
    Error::new(error.kind(), message).with_issues(kept)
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
