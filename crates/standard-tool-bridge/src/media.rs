//! A result that the host computed, with its text and media.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{Attachment, AttachmentKind, BoxError, Json, Output};

#[derive(Deserialize)]
struct Extras {
    text: Option<String>,
    #[serde(default)]
    media: Vec<Block>,
}

/// A content block of MCP, other than text.
#[derive(Deserialize)]
#[serde(
    tag = "type",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
enum Block {
    Image { data: String, mime_type: String },
    Audio { data: String, mime_type: String },
    Resource { resource: Resource },
    ResourceLink { uri: String, name: Option<String> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    uri: String,
    mime_type: Option<String>,
    text: Option<String>,
    blob: Option<String>,
}

pub(crate) fn read_output(value: &str, extras: &str) -> Result<Output, BoxError> {
    let extras: Extras = serde_json::from_str(extras)?;
    let mut output = Output::new(Json::from_text(value));
    if let Some(text) = extras.text {
        output = output.with_text(text);
    }
    for block in extras.media {
        output = output.with_media(attachment(block)?);
    }
    Ok(output)
}

pub(crate) fn block(media: &Attachment) -> Value {
    let (uri, data) = (media.uri().unwrap_or("attachment:"), || {
        BASE64_STANDARD.encode(media.bytes())
    });
    let mut block = match (media.kind(), media.text()) {
        (AttachmentKind::Image, _) => json!({"type": "image", "data": data()}),
        (AttachmentKind::Audio, _) => json!({"type": "audio", "data": data()}),
        (AttachmentKind::Link, _) => {
            json!({"type": "resource_link", "uri": uri, "name": media.name().unwrap_or(uri)})
        }
        (_, Some(text)) => json!({"type": "resource", "resource": {"uri": uri, "text": text}}),
        (_, None) => json!({"type": "resource", "resource": {"uri": uri, "blob": data()}}),
    };
    if let Some(mime_type) = media.mime_type() {
        let holder = if block["type"] == "resource" {
            &mut block["resource"]
        } else {
            &mut block
        };
        holder["mimeType"] = mime_type.into();
    }
    block
}

fn attachment(block: Block) -> Result<Attachment, BoxError> {
    Ok(match block {
        Block::Image { data, mime_type } => Attachment::image(bytes(data)?, mime_type),
        Block::Audio { data, mime_type } => Attachment::audio(bytes(data)?, mime_type),
        Block::Resource { resource } => embedded(resource)?,
        Block::ResourceLink { uri, name: None } => Attachment::link(uri),
        Block::ResourceLink {
            uri,
            name: Some(name),
        } => Attachment::link(uri).with_name(name),
    })
}

fn embedded(resource: Resource) -> Result<Attachment, BoxError> {
    let attachment = match (resource.text, resource.blob) {
        (Some(text), _) => Attachment::text_resource(resource.uri, text),
        (None, Some(blob)) => Attachment::resource(resource.uri, bytes(blob)?),
        (None, None) => return Err("a resource has neither `text` nor `blob`".into()),
    };
    Ok(match resource.mime_type {
        Some(mime_type) => attachment.with_mime_type(mime_type),
        None => attachment,
    })
}

fn bytes(mut text: String) -> Result<Vec<u8>, &'static str> {
    // MIME encoders break Base64 into lines.
    text.retain(|character| !character.is_ascii_whitespace());
    BASE64_STANDARD
        .decode(text)
        .map_err(|_| "its data is not Base64")
}
