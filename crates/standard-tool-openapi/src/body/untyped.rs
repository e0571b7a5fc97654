//! Files that have no mark. From OpenAPI 3.1 on, a multipart field without a type is raw bytes.
//!
//! ```text
//! properties: {photo: {}, scans: {type: array, items: {}}}
//! ```

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use standard_tool_schema::{
    Types,
    document::openapi::{is_untyped, named_types},
};

use super::choice::Choice;
use crate::{
    call::body::Encoding, document::Document, error::Reason, media_type::Format, schema::Stock,
};

/// The fields that are such a file or a list of them, each with the schema that a caller gets.
pub(super) fn untyped_files<'a>(
    document: &Document<'a>,
    choice: &Choice<'a>,
) -> Result<HashMap<&'a str, Stock>, Reason> {
    let mut files = HashMap::new();
    if choice.encoding != Encoding::Multipart || document.ignores_siblings {
        return Ok(files);
    }
    let mut typed = HashSet::new();
    for (name, schema) in document.properties(&document.alternatives(&choice.media["schema"])?)? {
        match stock(document, schema)? {
            Some(stock) if !is_data(&choice.media["encoding"][name]) => {
                files.insert(name, stock);
            }
            _ => {
                typed.insert(name);
            }
        }
    }
    // One member of an `allOf` may only describe a field that another gives a type.
    files.retain(|name, _| !typed.contains(name));
    Ok(files)
}

fn stock<'a>(document: &Document<'a>, schema: &'a Value) -> Result<Option<Stock>, Reason> {
    let schema = document.resolve(schema)?;
    if is_untyped(schema) {
        return Ok(Some(Stock::Untyped));
    }
    let is_list = named_types(schema) == Some(Types::ARRAY);
    let holds_files = is_list && is_untyped(document.resolve(&schema["items"])?);
    Ok(holds_files.then_some(Stock::UntypedList))
}

/// Whether a field's Encoding object says how to write a value, which a file has no need of.
fn is_data(encoding: &Value) -> bool {
    let content_type = encoding["contentType"].as_str();
    content_type.is_some_and(|name| Format::of(name).is_json())
        || encoding.get("style").is_some()
        || encoding.get("explode").is_some()
}
