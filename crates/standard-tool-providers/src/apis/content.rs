//! An outcome as text and media, before a provider's envelope goes around it.

use serde_json::{Value, json};
use standard_tool::{__private::Redactor, Attachment, AttachmentKind};
use standard_tool_schema::{digits, value::has_key};

use super::media::{Blob, NOT_CARRIED, Unfit};
use crate::Outcome;

pub(super) struct Content {
    /// The result's own text or value, or an error's message. Null beside media is nothing. It may have stand-ins.
    value: Option<Value>,
    /// `value` is a string of the result's JSON, which most APIs want as text anyway.
    is_written: bool,
    /// Links, text resources, and a line for each piece of media that was left out.
    pub(super) lines: Vec<String>,
    /// The media, in the provider's shape.
    pub(super) blocks: Vec<Value>,
    pub(super) is_error: bool,
}

impl Content {
    /// For an API whose results have no media.
    pub(super) fn without_media(outcome: &Outcome) -> Self {
        Self::new(outcome, |_| Err(NOT_CARRIED))
    }

    /// `carry` gives the block for a piece of media, if the API takes it.
    pub(super) fn new(
        outcome: &Outcome,
        mut carry: impl FnMut(&Blob<'_>) -> Result<Value, Unfit>,
    ) -> Self {
        let (mut lines, mut blocks) = (Vec::new(), Vec::new());
        let output = match &outcome.result {
            Ok(output) => output,
            Err(error) => {
                return Self {
                    // The host may have finished the call with an error that no tool has redacted.
                    value: Some(Redactor::default().text(&error.to_string()).into()),
                    is_written: false,
                    lines,
                    blocks,
                    is_error: true,
                };
            }
        };
        for item in output.media() {
            if let Some(line) = as_line(item) {
                lines.push(line);
                continue;
            }
            let blob = Blob::of(item);
            let block = if outcome.ticket.takes_media {
                blob.check().and_then(|()| carry(&blob))
            } else {
                Err("which this model doesn't take")
            };
            match block {
                Ok(block) => blocks.push(block),
                Err(unfit) => {
                    let (mime_type, size) = (&blob.mime_type, blob.bytes.len());
                    lines.push(format!("[Left out: {mime_type} of {size} bytes, {unfit}.]"));
                }
            }
        }
        let is_wanted = |json: &&str| output.text().is_none() && is_compact_container(json);
        let written = output.json().as_text().filter(is_wanted);
        let text = output.text().or(written);
        let value = text.map_or_else(|| digits::read_output(output.json()), Value::from);
        let value = (!value.is_null() || output.media().is_empty()).then_some(value);
        Self {
            value,
            is_written: written.is_some(),
            lines,
            blocks,
            is_error: false,
        }
    }

    /// Everything but the media. A string is itself, unless it is blank, which some APIs refuse.
    pub(super) fn text(&self) -> String {
        let value = self.value.iter().map(|value| match value.as_str() {
            Some(text) if !text.trim().is_empty() && digits::of(value).is_none() => text.to_owned(),
            _ => digits::write(value),
        });
        value
            .chain(self.lines.iter().cloned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// For an API without an error flag.
    pub(super) fn unflagged_text(&self) -> String {
        if self.is_error {
            json!({"error": self.value}).to_string()
        } else {
            self.text()
        }
    }

    /// The value, where it is all the text there is and no object in it has the key that the API
    /// reserves. A number that a tree would round has to go as text.
    pub(super) fn structure(&self, reserved: &str) -> Option<Value> {
        let mut value = match self.value.as_ref().filter(|_| self.lines.is_empty())? {
            Value::String(json) if self.is_written => digits::read(json).ok()?,
            value => value.clone(),
        };
        if has_key(&value, reserved) || digits::would_round(&value) {
            return None;
        }
        digits::round(&mut value);
        Some(value)
    }

    /// The text alone if there is no media, and else a list of blocks.
    pub(super) fn text_or_blocks(self, text: String, text_type: &str) -> Value {
        if self.blocks.is_empty() {
            return text.into();
        }
        let text = (!text.is_empty()).then(|| json!({"type": text_type, "text": text}));
        text.into_iter().chain(self.blocks).collect()
    }
}

/// Other JSON text is written again, since indents and escapes cost the model tokens.
fn is_compact_container(json: &str) -> bool {
    let signs = ["\n", "\\u", "\\/", "\": "];
    json.starts_with(['{', '[']) && !signs.iter().any(|sign| json.contains(sign))
}

fn as_line(item: &Attachment) -> Option<String> {
    let uri = item.uri().unwrap_or_default();
    match (item.kind(), item.text()) {
        (AttachmentKind::Link, _) => Some(format!(
            "Link: {uri}{}",
            item.name()
                .map(|name| format!(" ({name})"))
                .unwrap_or_default()
        )),
        (_, text) => text.map(|text| format!("Resource {uri}:\n{text}")),
    }
}
