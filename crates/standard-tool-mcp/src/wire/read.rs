//! What a client receives.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::PAD_INDIFFERENT},
};
use serde_json::{Map, Value, json};
use standard_tool::{Attachment, Error, ErrorKind, Issue, Output, PathSegment};

use super::{ERROR, NAME, TEXT_BLOCKS, joined};
use crate::entry::{put_object, take, take_object, take_string};

const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD_INDIFFERENT);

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

/// The outcome in a `tools/call` result. It is read as plain JSON, so that one odd block doesn't cost the rest.
pub(crate) fn outcome(result: Value, has_output_schema: bool) -> Result<Output, Error> {
    let Value::Object(mut result) = result else {
        return Err(malformed("it is not an object"));
    };
    if result
        .get("resultType")
        .and_then(Value::as_str)
        .is_some_and(|kind| kind != "complete")
    {
        let message = "the server asked for further input or began a task, and an imported tool supports neither";
        return Err(Error::new(ErrorKind::Failed, message));
    }
    let blocks = match take(&mut result, "content") {
        Some(Value::Array(blocks)) => blocks,
        Some(_) => return Err(malformed("`content` is not an array")),
        None => Vec::new(),
    };
    let structured = result.get_mut("structuredContent").map(Value::take);
    let mut meta = take_object(&mut result, "_meta");
    if result.get("isError") == Some(&Value::Bool(true)) {
        return Err(failure(blocks, structured, take_object(&mut meta, ERROR)));
    }

    let (mut texts, mut media) = (Vec::new(), Vec::new());
    for (index, mut block) in blocks.into_iter().enumerate() {
        if is_text(&block) {
            block["index"] = index.into();
            texts.push(block);
        } else {
            media.push(
                attachment(block)
                    .map_err(|reason| malformed(&format!("content block {index} {reason}")))?,
            );
        }
    }
    let text = (!texts.is_empty()).then(|| joined(&texts));
    // Some servers write null for "none".
    let mut output = value_and_text(
        structured.filter(|value| has_output_schema || !value.is_null()),
        text,
        has_output_schema,
    );
    let is_plain = |block: &Value| {
        block["index"] == 0 && block["annotations"].is_null() && block["_meta"].is_null()
    };
    if !texts.iter().all(is_plain) {
        output = output.with_metadata(TEXT_BLOCKS, texts);
    }
    // These keys describe this connection, and would be false on the next.
    meta.retain(|key, _| !key.starts_with("io.modelcontextprotocol/"));
    output = meta.into_iter().fold(output, |output, (key, value)| {
        output.with_metadata(key, value)
    });
    Ok(media.into_iter().fold(output, Output::with_media))
}

fn is_text(block: &Value) -> bool {
    block["type"] == "text" && block["text"].is_string()
}

/// The text is kept beside the value only when it says something else.
fn value_and_text(
    structured: Option<Value>,
    text: Option<String>,
    has_output_schema: bool,
) -> Output {
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    match (structured, text) {
        (Some(value), Some(text)) if value != text && parse(&text).as_ref() != Some(&value) => {
            Output::new(value).with_text(text)
        }
        (Some(value), _) => Output::new(value),
        (None, Some(text)) if has_output_schema => {
            Output::new(parse(&text).unwrap_or(Value::String(text)))
        }
        (None, text) => Output::new(text.map_or(Value::Null, Value::String)),
    }
}

fn attachment(block: Value) -> Result<Attachment, &'static str> {
    let Value::Object(mut block) = block else {
        return Err("is not an object");
    };
    let mut mime_type = take_string(&mut block, "mimeType");
    let mut extras = take_object(&mut block, "_meta");
    let name = take_string(&mut extras, NAME).or_else(|| take_string(&mut block, "name"));
    let unknown_type = "application/octet-stream";
    let mut media = match take_string(&mut block, "type").as_deref() {
        Some("image") => Attachment::image(bytes(&mut block, "data")?, unknown_type),
        Some("audio") => Attachment::audio(bytes(&mut block, "data")?, unknown_type),
        Some("resource_link") => {
            Attachment::link(take_string(&mut block, "uri").ok_or("has no `uri`")?)
        }
        Some("resource") => {
            let mut resource = take_object(&mut block, "resource");
            mime_type = take_string(&mut resource, "mimeType");
            put_object(
                &mut block,
                "resourceMeta",
                take_object(&mut resource, "_meta"),
            );
            let uri = take_string(&mut resource, "uri").ok_or("has no `uri`")?;
            match take_string(&mut resource, "text") {
                Some(text) => Attachment::text_resource(uri, text),
                None => Attachment::resource(uri, bytes(&mut resource, "blob")?),
            }
        }
        // The call has taken effect, so a type from a later protocol is passed on as it came.
        other => {
            block.insert("type".into(), other.into());
            mime_type = Some("application/json".into());
            Attachment::text_resource(
                "attachment:",
                Value::Object(std::mem::take(&mut block)).to_string(),
            )
        }
    };
    put_object(&mut block, "_meta", extras);
    media = mime_type
        .into_iter()
        .fold(media, Attachment::with_mime_type);
    media = name.into_iter().fold(media, Attachment::with_name);
    Ok(block
        .into_iter()
        .fold(media, |media, (key, value)| media.with_metadata(key, value)))
}

fn bytes(object: &mut Object, key: &str) -> Result<Vec<u8>, &'static str> {
    let mut text = take_string(object, key).ok_or("has no data")?;
    // MIME encoders break Base64 into lines.
    text.retain(|character| !character.is_ascii_whitespace());
    BASE64.decode(text).map_err(|_| "is not valid Base64")
}

fn failure(blocks: Vec<Value>, structured: Option<Value>, mut detail: Object) -> Error {
    let (texts, media): (Vec<_>, Vec<_>) = blocks.into_iter().partition(is_text);
    let mut text = joined(&texts);
    if text.is_empty() {
        text = "the tool failed, and the server gave no message".into();
    }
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
    let error = match message {
        Some(message) => Error::new(kind, message).with_issues(issues),
        None => Error::new(kind, text),
    };
    let data = structured
        .filter(|data| !data.is_null())
        .or_else(|| take(&mut detail, "data"));
    let data = data.or_else(|| (!media.is_empty()).then(|| json!({"content": media})));
    data.into_iter().fold(error, Error::with_data)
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

fn malformed(reason: &str) -> Error {
    Error::new(
        ErrorKind::InvalidOutput,
        format!("the server's result can't be read: {reason}"),
    )
}
