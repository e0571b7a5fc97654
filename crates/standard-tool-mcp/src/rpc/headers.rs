//! The headers by which 2026-07-28 lets a proxy route a request without reading its body.

use std::collections::HashSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderName, HeaderValue};
use serde_json::Value;
use standard_tool_schema::{digits, walk};

use super::Object;

pub(crate) const VERSION: &str = "mcp-protocol-version";
const MARK: &str = "x-mcp-header";

/// An argument that is repeated in a header.
#[derive(Clone)]
pub(crate) struct Mirrored {
    path: Vec<String>,
    header: HeaderName,
}

/// The arguments that a schema marks, or `None` if a mark is invalid.
pub(crate) fn mirrored(schema: &Value) -> Option<Vec<Mirrored>> {
    let mut found = Vec::new();
    if !walk::any_keyword(schema, &|keyword, _| keyword == MARK) {
        return Some(found);
    }
    let mut pending = vec![(Vec::new(), schema)];
    while let Some((path, schema)) = pending.pop() {
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let path = [&path[..], std::slice::from_ref(name)].concat();
            if let Some(mark) = property.get(MARK) {
                let is_primitive = matches!(
                    property["type"].as_str(),
                    Some("string" | "integer" | "boolean")
                );
                let mark = mark
                    .as_str()
                    .filter(|mark| is_primitive && !mark.is_empty())?;
                let header = format!("mcp-param-{mark}").parse().ok()?;
                found.push(Mirrored {
                    path: path.clone(),
                    header,
                });
            }
            pending.push((path, property));
        }
    }
    let marks = walk::nodes([schema])
        .into_iter()
        .filter(|node| node.contains_key(MARK));
    let distinct: HashSet<_> = found.iter().map(|it| &it.header).collect();
    (distinct.len() == marks.count()).then_some(found)
}

/// Each header of a request, with its text if it is to be there.
pub(crate) fn expected(
    method: &str,
    params: &Object,
    mirrored: &[Mirrored],
) -> Vec<(HeaderName, Option<String>)> {
    let mut headers = vec![(
        HeaderName::from_static("mcp-method"),
        Some(method.to_owned()),
    )];
    let name = match method {
        "tools/call" | "prompts/get" => params.text("name"),
        "resources/read" | "resources/subscribe" | "resources/unsubscribe" => params.text("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => params.text("taskId"),
        _ => None,
    };
    headers.extend(name.map(|name| (HeaderName::from_static("mcp-name"), Some(name))));
    let arguments = params.get("arguments").filter(|_| !mirrored.is_empty());
    let arguments = arguments
        .and_then(|text| digits::read(text.get()).ok())
        .unwrap_or_default();
    for Mirrored { path, header } in mirrored {
        let text = match path.iter().fold(&arguments, |value, key| &value[key]) {
            Value::Null | Value::Array(_) | Value::Object(_) => None,
            text @ Value::String(plain) => Some(digits::of(text).unwrap_or(plain).to_owned()),
            other => Some(other.to_string()),
        };
        headers.push((header.clone(), text));
    }
    headers
}

/// Text that a header can't carry as it is goes as Base64.
pub(crate) fn encode(text: &str) -> Option<HeaderValue> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && unwrapped(text).is_none();
    let wrapped = || format!("=?base64?{}?=", BASE64_STANDARD.encode(text));
    HeaderValue::try_from(if is_plain { text.to_owned() } else { wrapped() }).ok()
}

pub(crate) fn decode(value: &HeaderValue) -> Option<String> {
    let text = value.to_str().ok()?;
    match unwrapped(text) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(text.to_owned()),
    }
}

fn unwrapped(text: &str) -> Option<&str> {
    text.strip_prefix("=?base64?")?.strip_suffix("?=")
}
