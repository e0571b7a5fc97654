//! A result's content blocks, as a client reads them: as plain JSON, so that one odd block doesn't cost the rest.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::PAD_INDIFFERENT},
};
use serde_json::{Map, Value, json};
use standard_tool::{Attachment, Json};
use standard_tool_schema::digits;

use super::{NAME, TEXT_BLOCKS, joined};
use crate::entry::{put_object, take_object, take_string};

const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD_INDIFFERENT);

type Object = Map<String, Value>;

#[derive(Default)]
pub(super) struct Blocks {
    /// Each with its `index` among all blocks.
    texts: Vec<Value>,
    media: Vec<Attachment>,
    /// What is wrong with the first block that is in neither list.
    pub(super) fault: Option<String>,
}

/// The blocks of `content`, for which some servers write one block, or bare text.
pub(super) fn list(content: Value) -> Vec<Value> {
    let blocks = match content {
        Value::Array(blocks) => blocks,
        Value::Null => Vec::new(),
        other => vec![other],
    };
    let block = |block| match block {
        Value::String(text) => {
            json!({"type": "text", "text": digits::of(&text.as_str().into()).unwrap_or(&text)})
        }
        mut block => {
            // Clients read these as plain numbers.
            for key in ["annotations", "size", "text"] {
                block.get_mut(key).map(digits::round);
            }
            block
        }
    };
    blocks.into_iter().map(block).collect()
}

/// Metadata without its stand-ins.
pub(super) fn released(metadata: Object) -> impl Iterator<Item = (String, Json)> {
    metadata
        .into_iter()
        .map(|(key, value)| (key, digits::release(value)))
}

pub(super) fn is_text(block: &Value) -> bool {
    block["type"] == "text" && block["text"].is_string()
}

impl Blocks {
    pub(super) fn read(list: Vec<Value>) -> Self {
        let mut blocks = Self::default();
        for (index, mut block) in list.into_iter().enumerate() {
            if is_text(&block) {
                block["index"] = index.into();
                blocks.texts.push(block);
                continue;
            }
            match attachment(block) {
                Ok(attachment) => blocks.media.push(attachment),
                Err(reason) => {
                    blocks
                        .fault
                        .get_or_insert(format!("content block {index} {reason}"));
                }
            }
        }
        blocks
    }

    pub(super) fn text(&self) -> Option<String> {
        (!self.texts.is_empty()).then(|| joined(&self.texts))
    }

    /// The media, and as metadata the result's `_meta` with whatever else it takes to write the same blocks again.
    pub(super) fn into_extras(self, mut meta: Object) -> (Vec<Attachment>, Object) {
        // These keys describe this connection, and would be false on the next.
        meta.retain(|key, _| !key.starts_with("io.modelcontextprotocol/"));
        let is_plain = |block: &Value| {
            block["index"] == 0 && block["annotations"].is_null() && block["_meta"].is_null()
        };
        if !self.texts.iter().all(is_plain) {
            meta.insert(TEXT_BLOCKS.into(), self.texts.into());
        }
        (self.media, meta)
    }
}

fn attachment(block: Value) -> Result<Attachment, &'static str> {
    let Value::Object(mut block) = block else {
        return Err("is not an object");
    };
    let mut mime_type = take_mime_type(&mut block);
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
            mime_type = take_mime_type(&mut resource);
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
                digits::write(&std::mem::take(&mut block).into()),
            )
        }
    };
    put_object(&mut block, "_meta", extras);
    media = mime_type
        .into_iter()
        .fold(media, Attachment::with_mime_type);
    media = name.into_iter().fold(media, Attachment::with_name);
    Ok(media.with_metadata_json(released(block)))
}

fn bytes(object: &mut Object, key: &str) -> Result<Vec<u8>, &'static str> {
    let text = take_string(object, key).ok_or("has no data")?;
    if let Ok(bytes) = BASE64.decode(&text) {
        return Ok(bytes);
    }
    // Servers also send a data URL, Base64 that is broken into lines, or the alphabet for URLs.
    let encoded = text.split_once(";base64,").map_or(&*text, |(_, data)| data);
    let mut encoded = encoded.replace('-', "+").replace('_', "/");
    encoded.retain(|character| !character.is_ascii_whitespace());
    BASE64.decode(encoded).map_err(|_| "is not valid Base64")
}

fn take_mime_type(object: &mut Object) -> Option<String> {
    take_string(object, "mimeType").or_else(|| take_string(object, "mime_type"))
}
