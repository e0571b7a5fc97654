//! Writes a request's body.

use std::collections::HashMap;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use serde_json::{Map, Value};
use standard_tool::{Error, Issue};
use standard_tool_schema::digits;

use super::{
    multipart::Multipart,
    style::{self, Escape, Pair, Style},
    values::Values,
};
use crate::{
    document::items,
    media_type::{Format, concrete},
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(crate) struct Body {
    pub(crate) encoding: Encoding,
    pub(crate) content_type: String,
    /// In place of JSON Patch, which is always a list, when the value is an object.
    pub(crate) merge_patch_type: Option<String>,
    pub(crate) required: bool,
    pub(crate) content: Content,
    pub(crate) parts: HashMap<String, PartEncoding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Json,
    /// A list, with a line of JSON for each item.
    JsonLines,
    Form,
    Multipart,
    Text,
    Bytes,
}

impl Encoding {
    /// Whether it can write an object.
    pub(crate) fn is_structured(self) -> bool {
        matches!(self, Self::Json | Self::Form | Self::Multipart)
    }
}

pub(crate) enum Content {
    /// One slot holds the body.
    Whole(usize),
    /// Each field has a slot, and the arguments that no slot takes are further fields.
    Fields(Vec<BodyField>),
}

pub(crate) struct BodyField {
    pub(crate) name: String,
    pub(crate) required: bool,
    pub(crate) slot: usize,
}

/// How one field of a form or multipart body is written.
#[derive(Default)]
pub(crate) struct PartEncoding {
    pub(crate) style: Option<Style>,
    pub(crate) content_type: Option<String>,
    pub(crate) file: bool,
}

/// A content type and the bytes.
type Written = (String, Vec<u8>);

impl Body {
    pub(super) fn write(&self, values: &mut Values<'_>) -> Result<Option<Written>, Error> {
        let Some(value) = self.gather(values)? else {
            return Ok(None);
        };
        let whole = |message: &str| self.issue(values, None, message);
        let (content_type, bytes) = match self.encoding {
            Encoding::Json => {
                let merge_patch = self.merge_patch_type.as_ref().filter(|_| value.is_object());
                let content_type = merge_patch.unwrap_or(&self.content_type);
                (content_type.clone(), digits::write(&value).into_bytes())
            }
            Encoding::JsonLines => {
                let start = if self.content_type.contains("json-seq") {
                    "\u{1e}"
                } else {
                    ""
                };
                let lines = items(&value)
                    .iter()
                    .map(|item| format!("{start}{}\n", digits::write(item)));
                (
                    self.content_type.clone(),
                    lines.collect::<String>().into_bytes(),
                )
            }
            Encoding::Text => (
                self.content_type.clone(),
                style::plain(&value).into_owned().into_bytes(),
            ),
            Encoding::Bytes => {
                let file = File::read(&value).map_err(whole)?;
                (
                    file.mime_type.unwrap_or(&self.content_type).to_owned(),
                    file.bytes,
                )
            }
            Encoding::Form | Encoding::Multipart => {
                let Value::Object(fields) = &value else {
                    return if value.is_null() && !self.required {
                        Ok(None)
                    } else {
                        Err(whole("must be an object"))
                    };
                };
                self.write_fields(fields, values)?
            }
        };
        Ok(Some((content_type, bytes)))
    }

    fn gather(&self, values: &mut Values<'_>) -> Result<Option<Value>, Error> {
        let fields = match &self.content {
            Content::Whole(slot) => return Ok(values.take(*slot)),
            Content::Fields(fields) => fields,
        };
        let (mut object, mut missing) = (Map::new(), Vec::new());
        for field in fields {
            match values.take(field.slot) {
                Some(value) => drop(object.insert(field.name.clone(), value)),
                None if field.required => missing.push(field.slot),
                None => {}
            }
        }
        for (name, value) in std::mem::take(&mut values.rest) {
            if values.is_pinned(&name) || self.declares(&name) {
                return Err(Error::invalid_input([Issue::new(
                    "is not an argument of this tool",
                )
                .with_path([name])]));
            }
            object.insert(name, value);
        }
        if object.is_empty() && !self.required {
            return Ok(None);
        }
        if !missing.is_empty() {
            let message = "is required when any other field of the request body is given";
            return Err(Error::invalid_input(
                missing.into_iter().map(|slot| values.issue(slot, message)),
            ));
        }
        Ok(Some(object.into()))
    }

    fn requires(&self, name: &str) -> bool {
        matches!(&self.content, Content::Fields(fields) if fields.iter().any(|field| field.required && field.name == name))
    }

    fn declares(&self, name: &str) -> bool {
        matches!(&self.content, Content::Fields(fields) if fields.iter().any(|field| field.name == name))
    }

    fn write_fields(
        &self,
        fields: &Map<String, Value>,
        values: &Values<'_>,
    ) -> Result<Written, Error> {
        let (default, mut pairs, mut multipart) = (
            PartEncoding::default(),
            Vec::<Pair>::new(),
            Multipart::default(),
        );
        for (name, value) in fields {
            let part = self.parts.get(name).unwrap_or(&default);
            let refuse = |message: &str| self.issue(values, Some(name), message);
            let as_json = part
                .content_type
                .as_deref()
                .is_some_and(|name| Format::of(name).is_json());
            let would_vanish = match value {
                _ if part.style.is_some() => style::is_blank(value),
                Value::Array(list) => (part.file || !as_json) && list.iter().all(Value::is_null),
                _ => value.is_null(),
            };
            if would_vanish && self.requires(name) {
                return Err(refuse(style::why_blank(true)));
            } else if value.is_null() {
                continue;
            }
            if let Some(style) = part.style.filter(|_| !part.file) {
                values
                    .check_keys(style, value, |_| false)
                    .map_err(|message| refuse(&message))?;
                match self.encoding {
                    Encoding::Form => pairs.extend(style.pairs(name, value, Escape::Url)),
                    _ => {
                        style
                            .pairs(name, value, Escape::Nothing)
                            .iter()
                            .for_each(|(name, text)| {
                                multipart.add(name, None, None, text.as_bytes());
                            })
                    }
                }
                continue;
            }

            let members = match value {
                Value::Array(list) if part.file || !as_json => list.as_slice(),
                _ => std::slice::from_ref(value),
            };
            for member in members.iter().filter(|member| !member.is_null()) {
                if part.file && member["data"].is_string() {
                    let file = File::read(member).map_err(refuse)?;
                    let content_type = file.mime_type.or(part.content_type.as_deref());
                    let content_type = content_type.unwrap_or("application/octet-stream");
                    multipart.add(
                        name,
                        Some(file.name.unwrap_or(name)),
                        Some(content_type),
                        &file.bytes,
                    );
                    continue;
                }
                let text = if as_json {
                    digits::write(member)
                } else {
                    style::plain(member).into_owned()
                };
                if self.encoding == Encoding::Form {
                    pairs.extend(Style::FORM.pairs(name, &text.into(), Escape::Url));
                } else {
                    let implied =
                        (member.is_object() || member.is_array()).then_some("application/json");
                    multipart.add(
                        name,
                        None,
                        part.content_type.as_deref().or(implied),
                        text.as_bytes(),
                    );
                }
            }
        }
        Ok(match self.encoding {
            Encoding::Form => (
                self.content_type.clone(),
                style::query(pairs).join("&").into_bytes(),
            ),
            _ => multipart.finish(),
        })
    }

    /// An error about one field, or the whole body, under the name that the caller knows it by.
    pub(super) fn issue(&self, values: &Values<'_>, field: Option<&str>, message: &str) -> Error {
        let slot = match &self.content {
            Content::Whole(slot) => Some(*slot),
            Content::Fields(fields) => fields
                .iter()
                .find(|one| Some(one.name.as_str()) == field)
                .map(|one| one.slot),
        };
        Error::invalid_input([slot.map_or_else(
            || Issue::new(message).with_path(field),
            |at| values.issue(at, message),
        )])
    }
}

/// A file as a caller passes it.
struct File<'v> {
    bytes: Vec<u8>,
    name: Option<&'v str>,
    mime_type: Option<&'v str>,
}

impl<'v> File<'v> {
    fn read(value: &'v Value) -> Result<Self, &'static str> {
        // Base64 often comes wrapped in lines.
        let data = value["data"]
            .as_str()
            .ok_or("must be a file, with its `data`")?
            .replace(['\r', '\n'], "");
        let bytes = BASE64
            .decode(data)
            .map_err(|_| "the file's `data` must be Base64")?;
        let given = |key| {
            value
                .get(key)
                .and_then(Value::as_str)
                .filter(|text| !text.is_empty())
        };
        let mime_type = given("mime_type")
            .map(|name| concrete(name).ok_or("`mime_type` must be like image/png"));
        Ok(Self {
            bytes,
            name: given("name"),
            mime_type: mime_type.transpose()?,
        })
    }
}
