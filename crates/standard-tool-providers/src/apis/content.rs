//! An outcome as text and media, before a provider's envelope goes around it.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use standard_tool::{Attachment, AttachmentKind};

use crate::Outcome;

pub(super) const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
pub(super) const PDF: &str = "application/pdf";

pub(super) struct Content {
    /// The result's own text or value, or an error's message. Null beside media is nothing.
    pub(super) value: Option<Value>,
    /// Links, text resources, and a line for each piece of media that was left out.
    pub(super) lines: Vec<String>,
    /// The media, in the provider's shape.
    pub(super) blocks: Vec<Value>,
    pub(super) is_error: bool,
}

pub(super) struct Blob<'a> {
    /// In lower case, without parameters.
    pub(super) mime_type: String,
    pub(super) name: &'a str,
    bytes: &'a [u8],
}

impl Blob<'_> {
    pub(super) fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.bytes)
    }

    pub(super) fn url(&self) -> String {
        format!("data:{};base64,{}", self.mime_type, self.base64())
    }

    pub(super) fn is_any(&self, types: &[&str]) -> bool {
        types.contains(&self.mime_type.as_str())
    }
}

impl Content {
    /// `carry` gives the block for a piece of media, if the API has one.
    pub(super) fn new(
        outcome: &Outcome,
        mut carry: impl FnMut(&Blob<'_>) -> Option<Value>,
    ) -> Self {
        let (mut lines, mut blocks) = (Vec::new(), Vec::new());
        let output = match &outcome.result {
            Ok(output) => output,
            Err(error) => {
                return Self {
                    value: Some(error.to_string().into()),
                    lines,
                    blocks,
                    is_error: true,
                };
            }
        };
        for item in output.media() {
            let blob = blob(item);
            if let Some(line) = as_line(item) {
                lines.push(line);
            } else if let Some(block) = carry(&blob) {
                blocks.push(block);
            } else {
                lines.push(format!(
                    "[Left out: {} of {} bytes, which this API can't carry.]",
                    blob.mime_type,
                    blob.bytes.len()
                ));
            }
        }
        let value = output.text().map_or_else(|| output.to_value(), Value::from);
        let value = (!value.is_null() || output.media().is_empty()).then_some(value);
        Self {
            value,
            lines,
            blocks,
            is_error: false,
        }
    }

    /// Everything but the media. A string is itself, unless it is blank, which some APIs refuse.
    pub(super) fn text(&self) -> String {
        let value = self.value.iter().map(|value| match value.as_str() {
            Some(text) if !text.trim().is_empty() => text.to_owned(),
            _ => value.to_string(),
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

    /// The value, where it is all the text there is and no object in it has the key that the API reserves.
    pub(super) fn structure(&self, reserved: &str) -> Option<&Value> {
        self.value
            .as_ref()
            .filter(|value| self.lines.is_empty() && !has_key(value, reserved))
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

fn blob(item: &Attachment) -> Blob<'_> {
    let mime_type = item
        .mime_type()
        .and_then(|text| text.split(';').next())
        .unwrap_or("application/octet-stream");
    Blob {
        mime_type: mime_type.trim().to_ascii_lowercase(),
        name: item.name().unwrap_or("result.pdf"),
        bytes: item.bytes(),
    }
}

fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::Object(fields) => {
            fields.contains_key(key) || fields.values().any(|field| has_key(field, key))
        }
        Value::Array(items) => items.iter().any(|item| has_key(item, key)),
        _ => false,
    }
}
