//! What a server sends.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use serde_json::{
    Map, Value, json,
    value::{RawValue, to_raw_value},
};
use standard_tool::{Attachment, AttachmentKind, Error, Json, Output};

use standard_tool_schema::digits;

use super::{ERROR, NAME, TEXT_BLOCKS, joined};
use crate::{
    entry::{put_object, take, take_object},
    rpc::{Reply, protocol::Version, raw},
};

/// The property that holds a result that is not an object, for clients that accept only objects.
pub(crate) const RESULT: &str = "result";

/// What a client was told to expect in `structuredContent`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Promise {
    Nothing,
    Value,
    WrappedValue,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CallResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    result_type: Option<&'static str>,
    content: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
    is_error: bool,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<Box<RawValue>>,
}

impl CallResult {
    fn new(content: Vec<Value>, meta: Map<String, Value>, version: Version) -> Self {
        Self {
            result_type: (!version.is_older()).then_some("complete"),
            content: exactly(&content.into()),
            structured_content: None,
            is_error: false,
            meta: (!meta.is_empty()).then(|| exactly(&meta.into())),
        }
    }
}

/// A tree that may have [stand-ins](digits), as text.
fn exactly(tree: &Value) -> Box<RawValue> {
    match digits::is_in(tree) {
        true => RawValue::from_string(digits::write(tree)).unwrap_or_default(),
        false => raw(tree),
    }
}

pub(crate) fn success(mut output: Output, promise: Promise, version: Version) -> Reply {
    let value = as_text(output.take_json());
    let string = value
        .get()
        .starts_with('"')
        .then(|| serde_json::from_str::<String>(value.get()).ok())
        .flatten();
    let (is_null, is_string) = (value.get() == "null", string.is_some());
    let text = match output.text() {
        Some(text) => Some(text.to_owned()),
        None if is_null && !output.media().is_empty() => None,
        None => string.or_else(|| Some(value.get().to_owned())),
    };
    let mut meta = owned(output.metadata_json());
    let content = content(text, output.media(), &mut meta, version);

    let mut result = CallResult::new(content, meta, version);
    result.structured_content = match promise {
        Promise::WrappedValue => to_raw_value(&BTreeMap::from([(RESULT, value)])).ok(),
        Promise::Value => Some(value),
        Promise::Nothing if value.get().starts_with('{') => Some(value),
        Promise::Nothing if is_null || (is_string && output.text().is_none()) => None,
        Promise::Nothing => (!version.is_older()).then_some(value),
    };
    Reply::result(&result)
}

/// If the tool gave text that is not JSON, that text is a string.
fn as_text(json: Json) -> Box<RawValue> {
    if let Some(Ok(value)) = json.as_text().map(serde_json::from_str) {
        return value;
    }
    to_raw_value(&Output::new(json).into_value()).unwrap_or_default()
}

pub(crate) fn failure(error: &Error, promise: Promise, version: Version) -> Reply {
    let mut meta = owned(error.metadata_json());
    let content = content(Some(error.to_string()), error.media(), &mut meta, version);
    let mut structured_content = None;
    let mut detail = json!({"kind": error.kind().as_str()});
    if !error.issues().is_empty() {
        detail["issues"] = json!(error.issues());
    }
    match error.data_json().as_ref().map(digits::read_output) {
        Some(data) if repeats_media(&data, error.media()) => {}
        // Some clients hold even a failure's structured content to the output schema.
        Some(data) if data.is_object() && promise == Promise::Nothing => {
            structured_content = Some(exactly(&data))
        }
        Some(data) => detail["data"] = data,
        None => {}
    }
    meta.insert(ERROR.to_owned(), detail);
    Reply::result(&CallResult {
        structured_content,
        is_error: true,
        ..CallResult::new(content, meta, version)
    })
}

/// An imported error that has no other data has its media's blocks there too.
fn repeats_media(data: &Value, media: &[Attachment]) -> bool {
    let is_alone = data.as_object().is_some_and(|fields| fields.len() == 1);
    let blocks = data["content"].as_array().map_or(&[][..], Vec::as_slice);
    is_alone && !media.is_empty() && blocks.len() == media.len() && blocks[0]["type"].is_string()
}

fn owned<'a>(metadata: impl Iterator<Item = (&'a str, Json)>) -> Map<String, Value> {
    metadata
        .map(|(key, value)| (key.to_owned(), digits::read_output(&value)))
        .collect()
}

/// The text and the media as blocks, in the order that `meta` remembers.
fn content(
    text: Option<String>,
    media: &[Attachment],
    meta: &mut Map<String, Value>,
    version: Version,
) -> Vec<Value> {
    let mut content: Vec<_> = media
        .iter()
        .filter_map(|media| block(media, version))
        .collect();
    match (text, take(meta, TEXT_BLOCKS)) {
        // The blocks are stale if something on the way has replaced the text.
        (Some(text), Some(Value::Array(blocks))) if joined(&blocks) == text => {
            restore(&blocks, &mut content)
        }
        (Some(text), _) => content.insert(
            0,
            Value::from_iter([("type", "text".to_owned()), ("text", text)]),
        ),
        (None, _) => {}
    }
    content
}

fn restore(blocks: &[Value], content: &mut Vec<Value>) {
    for mut block in blocks.iter().filter_map(Value::as_object).cloned() {
        let index = take(&mut block, "index")
            .and_then(|index| index.as_u64())
            .unwrap_or(0);
        content.insert(content.len().min(index as usize), block.into());
    }
}

/// An attachment as a content block, of a type that the client's protocol has.
fn block(media: &Attachment, version: Version) -> Option<Value> {
    let (uri, mime_type) = (media.uri().unwrap_or("attachment:"), media.mime_type());
    let data = || BASE64_STANDARD.encode(media.bytes());
    let mut block = match (media.kind(), media.text()) {
        (AttachmentKind::Image, _) => {
            json!({"type": "image", "data": data(), "mimeType": mime_type})
        }
        (AttachmentKind::Audio, _) if version >= Version::WITH_AUDIO => {
            json!({"type": "audio", "data": data(), "mimeType": mime_type})
        }
        (AttachmentKind::Link, _) if version >= Version::WITH_LINKS => {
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
    let mut metadata = owned(media.metadata_json());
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
            "annotations" => value.is_object(),
            "title" | "description" => is_link && value.is_string(),
            "size" => is_link && value.is_u64(),
            "icons" => is_link && crate::entry::are_icons(&value),
            _ => false,
        };
        if is_field { &mut *fields } else { &mut extras }.insert(key, value);
    }
    put_object(fields, "_meta", extras);
    fields.retain(|_, value| !value.is_null());
    if let Some(Value::Object(resource)) = fields.get_mut("resource") {
        resource.retain(|_, value| !value.is_null());
    }
    Some(block)
}
