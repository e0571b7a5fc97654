//! What a server sends.

use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, ProtocolVersion};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use standard_tool::{Attachment, AttachmentKind, Error, Output};

use super::{ERROR, NAME, TEXT_BLOCKS, joined};
use crate::entry::{put_object, take_object};

/// The property that holds a result that is not an object, for clients that accept only objects.
pub(crate) const RESULT: &str = "result";

/// What a client was told to expect in `structuredContent`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Promise {
    Nothing,
    Value,
    WrappedValue,
}

pub(crate) fn success(
    mut output: Output,
    promise: Promise,
    version: &ProtocolVersion,
) -> CallToolResult {
    let json = output.take_json();
    let (value, written) = match json.as_text().map(serde_json::from_str) {
        Some(Ok(value)) => (value, Some(json.into_text())),
        _ => (Output::new(json).into_value(), None),
    };
    let text = match (output.text(), &value) {
        (Some(text), _) => Some(text.to_owned()),
        (None, Value::String(text)) => Some(text.clone()),
        (None, Value::Null) if !output.media().is_empty() => None,
        (None, value) => Some(written.unwrap_or_else(|| value.to_string())),
    };
    let mut content: Vec<_> = output
        .media()
        .iter()
        .filter_map(|media| block(media, version))
        .collect();
    let mut meta: Map<_, _> = output
        .metadata()
        .map(|(key, value)| (key.to_owned(), value.clone()))
        .collect();
    match (text, crate::entry::take(&mut meta, TEXT_BLOCKS)) {
        // The blocks are stale if something on the way has replaced the text.
        (Some(text), Some(Value::Array(blocks))) if joined(&blocks) == text => {
            restore(&blocks, &mut content)
        }
        (Some(text), _) => content.insert(0, ContentBlock::text(text)),
        (None, _) => {}
    }

    let mut result = CallToolResult::success(content);
    result.structured_content = match (promise, value) {
        (Promise::WrappedValue, value) => Some(Value::from_iter([(RESULT, value)])),
        (Promise::Value, value) | (Promise::Nothing, value @ Value::Object(_)) => Some(value),
        (Promise::Nothing, Value::Null) => None,
        (Promise::Nothing, Value::String(_)) if output.text().is_none() => None,
        (Promise::Nothing, value) => (!version.has_initialize()).then_some(value),
    };
    result.meta = (!meta.is_empty()).then_some(MetaObject(meta));
    result
}

pub(crate) fn failure(error: &Error, promise: Promise) -> CallToolResult {
    let mut result = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
    let mut detail = json!({"kind": error.kind().as_str()});
    if !error.issues().is_empty() {
        detail["issues"] = json!(error.issues());
    }
    match error.data() {
        // Some clients hold even a failure's structured content to the output schema.
        Some(data) if data.is_object() && promise == Promise::Nothing => {
            result.structured_content = Some(data.clone())
        }
        Some(data) => detail["data"] = data.clone(),
        None => {}
    }
    result.meta = Some(MetaObject(Map::from_iter([(ERROR.to_owned(), detail)])));
    result
}

fn restore(blocks: &[Value], content: &mut Vec<ContentBlock>) {
    for block in blocks {
        let index = usize::deserialize(&block["index"])
            .unwrap_or(0)
            .min(content.len());
        let plain = |_| ContentBlock::text(block["text"].as_str().unwrap_or_default());
        content.insert(
            index,
            ContentBlock::deserialize(block).unwrap_or_else(plain),
        );
    }
}

/// An attachment as a content block, of a type that the client's protocol has.
fn block(media: &Attachment, version: &ProtocolVersion) -> Option<ContentBlock> {
    let (uri, mime_type) = (media.uri().unwrap_or("attachment:"), media.mime_type());
    let data = || BASE64_STANDARD.encode(media.bytes());
    let mut block = match (media.kind(), media.text()) {
        (AttachmentKind::Image, _) => {
            json!({"type": "image", "data": data(), "mimeType": mime_type})
        }
        (AttachmentKind::Audio, _) if *version >= ProtocolVersion::V_2025_03_26 => {
            json!({"type": "audio", "data": data(), "mimeType": mime_type})
        }
        (AttachmentKind::Link, _) if *version >= ProtocolVersion::V_2025_06_18 => {
            json!({"type": "resource_link", "uri": uri, "name": media.name().unwrap_or(uri), "mimeType": mime_type})
        }
        (AttachmentKind::Link, _) => json!({"type": "text", "text": uri}),
        (_, Some(text)) => {
            json!({"type": "resource", "resource": {"uri": uri, "mimeType": mime_type, "text": text}})
        }
        (_, None) => {
            json!({"type": "resource", "resource": {"uri": uri, "mimeType": mime_type, "blob": data()}})
        }
    };
    let fields = block.as_object_mut()?;
    let mut metadata: Map<_, _> = media
        .metadata()
        .map(|(key, value)| (key.to_owned(), value.clone()))
        .collect();
    let mut extras = take_object(&mut metadata, "_meta");
    if let Some(resource) = fields.get_mut("resource").and_then(Value::as_object_mut) {
        put_object(
            resource,
            "_meta",
            take_object(&mut metadata, "resourceMeta"),
        );
    }
    let is_link = media.kind() == AttachmentKind::Link;
    extras.extend(
        media
            .name()
            .filter(|_| !is_link)
            .map(|name| (NAME.to_owned(), name.into())),
    );
    for (key, value) in metadata {
        let is_field = match key.as_str() {
            "annotations" => rmcp::model::Annotations::deserialize(&value).is_ok(),
            "title" | "description" => is_link && value.is_string(),
            "size" => is_link && value.is_u64(),
            "icons" => is_link && Vec::<rmcp::model::Icon>::deserialize(&value).is_ok(),
            _ => false,
        };
        if is_field { &mut *fields } else { &mut extras }.insert(key, value);
    }
    put_object(fields, "_meta", extras);
    serde_json::from_value(block)
        .inspect_err(|error| tracing::error!(%error, "an attachment was not sent"))
        .ok()
}
