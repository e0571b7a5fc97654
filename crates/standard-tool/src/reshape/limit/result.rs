//! Cuts a result. A model reads its text or else its value, and then its text resources and links.
//! Some MCP clients show it the value even where there is text, so that is bounded too.

use serde_json::Value;

use crate::{Attachment, AttachmentKind, Json, Output};

const NOTE_START: &str = "\n[The call succeeded, but its result is cut: ";
const NOTE_END: &str = " more bytes are not shown.]";

pub(super) fn cut(mut output: Output, limit: usize) -> Output {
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
    // Under a tiny limit, the note may not crowd out the result.
    let room = limit.saturating_sub(note(whole).len()).max(limit / 2);
    let kept = &text[..text.floor_char_boundary(room)];
    let media = cut_media(output.media(), room - kept.len());
    let shown = kept.len() + media.iter().map(read_size).sum::<usize>();
    let text = format!("{kept}{}", note(whole - shown));

    let mut cut = match is_value_too_long {
        true => Output::new(Value::String(text)),
        false => Output::new(output.take_json()).with_text(text),
    };
    for attachment in media {
        cut = cut.with_media(attachment);
    }
    for (key, value) in output.metadata() {
        cut = cut.with_metadata(key, value.clone());
    }
    cut
}

/// A value as a model reads it: a string is itself, and anything else is JSON.
fn written(json: &Json) -> String {
    match (json.as_value(), json.as_text()) {
        (Some(Value::String(text)), _) => text.clone(),
        (_, Some(text)) => serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()),
        _ => json.to_string(),
    }
}

fn note(missing: usize) -> String {
    format!("{NOTE_START}{missing}{NOTE_END}")
}

/// A text that an inner limit has cut, with how much that one left out.
fn without_note(text: &str) -> (&str, usize) {
    let parts = || {
        let (start, missing) = text.strip_suffix(NOTE_END)?.rsplit_once(NOTE_START)?;
        Some((start, missing.parse().ok()?))
    };
    parts().unwrap_or((text, 0))
}

/// How many bytes of an attachment reach a model as text.
pub(super) fn read_size(attachment: &Attachment) -> usize {
    if attachment.text().is_none() && attachment.kind() != AttachmentKind::Link {
        return 0;
    }
    let parts = [attachment.uri(), attachment.name(), attachment.text()];
    parts.into_iter().flatten().map(str::len).sum()
}

/// The attachments that fit, in order. A text resource may fit in part.
pub(super) fn cut_media(media: &[Attachment], mut room: usize) -> Vec<Attachment> {
    let mut kept = Vec::new();
    for attachment in media {
        let size = read_size(attachment);
        if size <= room {
            room -= size;
            kept.push(attachment.clone());
            continue;
        }
        let text = attachment.text().unwrap_or_default();
        let end = text.floor_char_boundary(text.len().saturating_sub(size - room));
        if end > 0 {
            kept.push(with_text(attachment, &text[..end]));
        }
        room = 0;
    }
    kept
}

fn with_text(resource: &Attachment, text: &str) -> Attachment {
    let mut copy = Attachment::text_resource(resource.uri().unwrap_or_default(), text);
    if let Some(mime_type) = resource.mime_type() {
        copy = copy.with_mime_type(mime_type);
    }
    if let Some(name) = resource.name() {
        copy = copy.with_name(name);
    }
    for (key, value) in resource.metadata() {
        copy = copy.with_metadata(key, value.clone());
    }
    copy
}
