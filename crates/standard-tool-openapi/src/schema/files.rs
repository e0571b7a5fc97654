//! Files: how documents mark them, and how a caller passes one.

use serde_json::{Value, json};
use standard_tool_schema::{document::openapi::is_set, node};

use crate::{document::Document, error::Reason, media_type::Format};

pub(super) fn file_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "data": {"type": "string", "contentEncoding": "base64", "description": "The file's bytes, in Base64."},
            "name": {"type": "string", "description": "The file's name, such as photo.png."},
            "mime_type": {"type": "string", "description": "The file's media type, such as image/png."},
        },
        "required": ["data"],
        "additionalProperties": false,
    })
}

/// For a multipart field without a type. It is offered as a file, but the document has not ruled
/// out a string, a number or a list, so neither does this.
pub(super) fn untyped_schema() -> Value {
    let mut schema = node::into_node(file_schema());
    node::remove(&mut schema, "type");
    schema.into()
}

/// Whether a schema stands for raw bytes, in the spelling of any version of OpenAPI.
pub(crate) fn is_file(schema: &Value) -> bool {
    let raw_media = schema.get("contentEncoding").is_none()
        && schema["contentMediaType"]
            .as_str()
            .is_some_and(|name| !Format::of(name).is_json());
    schema["format"] == "binary"
        || schema["contentEncoding"] == "binary"
        || schema["type"] == "file"
        || raw_media
}

/// Whether a value of this schema may be a file or a list of them.
pub(crate) fn holds_file<'a>(document: &Document<'a>, schema: &'a Value) -> Result<bool, Reason> {
    Ok(document
        .reach(schema, &["allOf", "anyOf", "oneOf", "items"])?
        .into_iter()
        .any(is_file))
}

/// Whether any field of an object [holds a file](holds_file).
pub(crate) fn fields_hold_file<'a>(
    document: &Document<'a>,
    schema: &'a Value,
) -> Result<bool, Reason> {
    for (_, property) in document.properties(&document.alternatives(schema)?)? {
        if !is_set(property, "readOnly") && holds_file(document, property)? {
            return Ok(true);
        }
    }
    Ok(false)
}
