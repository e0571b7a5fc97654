//! What a client receives.

use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::{Map, Value, json, value::RawValue};
use standard_tool::{Error, ErrorKind, Issue, Json, Output, PathSegment};

use standard_tool_schema::{digits, validate::is_unambiguous};

use super::{
    ERROR,
    blocks::{self, Blocks},
    text::even_null,
};
use crate::entry::{take, take_object, take_string};

/// The kinds that a server's error keeps. That it knows no such tool is a protocol error, never a result.
const KINDS: [ErrorKind; 6] = [
    ErrorKind::InvalidInput,
    ErrorKind::InvalidOutput,
    ErrorKind::Denied,
    ErrorKind::TimedOut,
    ErrorKind::Unavailable,
    ErrorKind::Internal,
];

type Object = Map<String, Value>;

/// A `tools/call` result. The aliases are what Python's SDK writes when a server dumps a model by itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallResult<'a> {
    #[serde(default, deserialize_with = "exactly")]
    content: Value,
    #[serde(borrow, default, deserialize_with = "even_null")]
    #[serde(alias = "structured_content")]
    structured_content: Option<&'a RawValue>,
    #[serde(default, alias = "is_error")]
    is_error: Value,
    #[serde(default, deserialize_with = "exactly", rename = "_meta")]
    meta: Value,
}

/// A field as a tree with [stand-ins](digits).
fn exactly<'de, D: Deserializer<'de>>(field: D) -> Result<Value, D::Error> {
    digits::read(<&RawValue>::deserialize(field)?.get()).map_err(D::Error::custom)
}

/// The outcome in the text of a `tools/call` result.
pub(crate) fn outcome(text: &str, has_output_schema: bool) -> Result<Output, Error> {
    if !text.starts_with('{') {
        return Err(malformed("it is not an object"));
    }
    let unreadable = |error: serde_json::Error| malformed(&error.to_string());
    let result: CallResult<'_> = serde_json::from_str(text).map_err(unreadable)?;
    // Some servers write null for "none".
    let structured = result.structured_content.map(RawValue::get);
    let structured = structured.filter(|text| has_output_schema || *text != "null");
    let structured = structured.map(held).transpose().map_err(unreadable)?;
    let meta = match result.meta {
        Value::Object(meta) => meta,
        _ => Object::new(),
    };
    let list = blocks::list(result.content);
    if is_true(&result.is_error) {
        let data = structured.as_ref().map(digits::read_output);
        return Err(failure(list, data, meta));
    }

    let blocks = Blocks::read(list);
    if let Some(fault) = &blocks.fault {
        let text = blocks.text();
        let value = digits::read_output(value_and_text(structured, text, has_output_schema).json());
        let error = malformed(fault);
        return Err(if value.is_null() {
            error
        } else {
            with_data(error, value)
        });
    }
    let mut output = value_and_text(structured, blocks.text(), has_output_schema);
    let (media, metadata) = blocks.into_extras(meta);
    if !metadata.is_empty() {
        output = output.with_metadata_json(blocks::released(metadata));
    }
    Ok(media.into_iter().fold(output, Output::with_media))
}

pub(crate) fn is_true(flag: &Value) -> bool {
    *flag == true || flag == "true" || *flag == 1
}

/// Text keeps its digits, and costs no tree.
fn held(text: &str) -> serde_json::Result<Json> {
    match !text.starts_with('"') && is_unambiguous(text) {
        true => Ok(Json::from_text(text)),
        false => digits::read(text).map(digits::release),
    }
}

/// The text is kept beside the value only when it says something else.
fn value_and_text(
    structured: Option<Json>,
    text: Option<String>,
    has_output_schema: bool,
) -> Output {
    match (structured, text) {
        (Some(value), Some(text)) if !says_the_same(&value, &text) => {
            Output::new(value).with_text(text)
        }
        (Some(value), _) => Output::new(value),
        (None, Some(text)) if has_output_schema => {
            Output::new(held(text.trim_ascii()).unwrap_or(Value::String(text).into()))
        }
        (None, text) => Output::new(text.map_or(Value::Null, Value::String)),
    }
}

fn says_the_same(value: &Json, text: &str) -> bool {
    if value.as_text() == Some(text) {
        return true;
    }
    let value = digits::read_output(value);
    value == text || digits::read(text).is_ok_and(|parsed| parsed == value)
}

fn failure(list: Vec<Value>, structured: Option<Value>, mut meta: Object) -> Error {
    let mut detail = take_object(&mut meta, ERROR);
    let media: Vec<&Value> = list
        .iter()
        .filter(|block| !blocks::is_text(block))
        .collect();
    let data = structured.filter(|data| !data.is_null());
    let data = data.or_else(|| take(&mut detail, "data"));
    let data = data.or_else(|| (!media.is_empty()).then(|| json!({"content": media})));

    let blocks = Blocks::read(list);
    let text = blocks.text().filter(|text| !text.trim().is_empty());
    let text = text.or_else(|| data.as_ref().and_then(message_in));
    let text = text.unwrap_or_else(|| "the tool failed, and the server gave no message".into());
    let mut error = with_kind_and_issues(text, detail);
    if let Some(data) = data {
        error = with_data(error, data);
    }
    let (media, metadata) = blocks.into_extras(meta);
    let error = error.with_metadata_json(blocks::released(metadata));
    media.into_iter().fold(error, Error::with_media)
}

fn with_data(error: Error, data: Value) -> Error {
    error.with_data_json(Some(digits::release(data)))
}

fn with_kind_and_issues(text: String, mut detail: Object) -> Error {
    let kind = take_string(&mut detail, "kind");
    let kind = KINDS
        .into_iter()
        .find(|known| kind.as_deref() == Some(known.as_str()))
        .unwrap_or(ErrorKind::Failed);

    // An error lists its issues after its message, and the text has them already.
    let issues: Vec<_> = detail
        .get("issues")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .map(issue)
        .collect();
    let listed = |kind| Error::new(kind, "").with_issues(issues.clone()).to_string();
    // An older server adds nothing after the issues of an invalid output.
    let message = text
        .strip_suffix(&listed(kind))
        .or_else(|| text.strip_suffix(&listed(ErrorKind::Failed)));
    match message {
        Some(message) => Error::new(kind, message).with_issues(issues),
        None => Error::new(kind, text),
    }
}

/// The `error` of a reply to a call.
pub(crate) fn protocol_error(error: &Value) -> Error {
    let kind = match error["code"] == crate::rpc::INVALID_PARAMS {
        true => ErrorKind::InvalidInput,
        false => ErrorKind::Failed,
    };
    let failure = Error::new(kind, error_message(error));
    match &error["data"] {
        Value::Null => failure,
        data => with_data(failure, data.clone()),
    }
}

pub(crate) fn error_message(error: &Value) -> String {
    let message = message_in(error).or_else(|| message_in(&error["data"]));
    message.unwrap_or_else(|| format!("the server gave the error {}", digits::write(error)))
}

/// The words in an error that is a string, or has them under one of the usual names.
fn message_in(error: &Value) -> Option<String> {
    let places = ["", "/message", "/error", "/error/message", "/detail"];
    let mut texts = places.into_iter().filter_map(|place| {
        error
            .pointer(place)
            .filter(|it| digits::of(it).is_none())?
            .as_str()
    });
    texts
        .find(|text| !text.trim().is_empty())
        .map(str::to_owned)
}

fn issue(issue: &Value) -> Issue {
    let path = issue["path"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|step| match step.as_u64() {
            Some(index) => PathSegment::Index(usize::try_from(index).unwrap_or(usize::MAX)),
            None => PathSegment::from(step.as_str().unwrap_or_default()),
        });
    Issue::new(issue["message"].as_str().unwrap_or_default()).with_path(path)
}

pub(crate) fn malformed(reason: &str) -> Error {
    Error::new(
        ErrorKind::InvalidOutput,
        format!("the server's result can't be read: {reason}"),
    )
}
