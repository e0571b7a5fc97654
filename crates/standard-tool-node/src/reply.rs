//! What Rust tells `bridge.js`, as JSON text.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use standard_tool::{Attachment, AttachmentKind, Definition, Error, Json, Output, Progress};
use standard_tool_schema::digits;

/// A header that says what happened and, on success, the value. The value stays the text that the tool wrote, so
/// that it is parsed once and no digit is lost on the way.
pub(crate) type Reply = Vec<String>;

pub(crate) fn definition(definition: &Definition) -> Value {
    without_nulls(json!({
        "name": definition.name(),
        "title": definition.title(),
        "description": definition.description(),
        "inputVendor": definition.input_schema().map(|schema| schema.vendor()),
        "outputVendor": definition.output_schema().map(|schema| schema.vendor()),
        "meta": Some(definition.meta().as_map()).filter(|meta| !meta.is_empty()),
    }))
}

pub(crate) fn progress(progress: &Progress) -> Reply {
    let progress =
        json!({"done": progress.done(), "total": progress.total(), "message": progress.message()});
    vec![json!({"progress": without_nulls(progress)}).to_string()]
}

pub(crate) fn value(result: Result<Json, Error>) -> Reply {
    output(result.map(Output::new))
}

pub(crate) fn output(result: Result<Output, Error>) -> Reply {
    match result {
        Ok(output) => vec![
            json!({"content": content(&output)}).to_string(),
            output.into_json().into_text(),
        ],
        Err(error) => failure(&error),
    }
}

pub(crate) fn failure(error: &Error) -> Reply {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    let error = json!({
        "kind": error.kind().as_str(),
        "message": error.to_string(),
        "issues": error.issues(),
        "data": error.data_json().as_ref().map(digits::read_output),
        "causes": causes.map(ToString::to_string).collect::<Vec<_>>(),
    });
    vec![digits::write(&json!({"error": without_nulls(error)}))]
}

/// What a model reads in place of the value, as MCP content blocks. It is `None` for a value alone.
fn content(output: &Output) -> Option<Vec<Value>> {
    if output.text().is_none() && output.media().is_empty() {
        return None;
    }
    let text = output
        .text()
        .map(str::to_owned)
        .or_else(|| match output.to_value() {
            Value::Null => None,
            Value::String(text) => Some(text),
            _ => Some(output.json().to_string()),
        });
    let text = text.map(|text| json!({"type": "text", "text": text}));
    Some(
        text.into_iter()
            .chain(output.media().iter().map(block))
            .collect(),
    )
}

fn block(media: &Attachment) -> Value {
    let (uri, mime_type) = (media.uri(), media.mime_type());
    let data = || BASE64_STANDARD.encode(media.bytes());
    without_nulls(match media.kind() {
        AttachmentKind::Image => json!({"type": "image", "data": data(), "mimeType": mime_type}),
        AttachmentKind::Audio => json!({"type": "audio", "data": data(), "mimeType": mime_type}),
        AttachmentKind::Link => {
            json!({"type": "resource_link", "uri": uri, "name": media.name().or(uri), "mimeType": mime_type})
        }
        _ => {
            let blob = media.text().is_none().then(data);
            let resource =
                json!({"uri": uri, "mimeType": mime_type, "text": media.text(), "blob": blob});
            json!({"type": "resource", "resource": without_nulls(resource)})
        }
    })
}

/// JavaScript leaves an optional field out, where serde writes null.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
