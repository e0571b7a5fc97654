//! Reads an operation's request body. The media type is chosen once, for both the schema and the request.

mod choice;
mod object;

use std::collections::HashMap;

use serde_json::Value;

use self::{
    choice::{Choice, choose},
    object::Object,
};
use crate::{
    arguments::Arguments,
    call::{
        body::{Body, Content, Encoding, PartEncoding},
        style::Style,
    },
    document::{Document, entries, text},
    error::{Reason, quoted},
    location::Location,
    media_type::concrete,
    schema::{Converter, Field, Mode, Stock, holds_file},
};

/// The name of the argument that holds a whole body.
const WHOLE: &str = "body";

pub(crate) fn plan<'a>(
    node: &'a Value,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a, '_>,
) -> Result<Option<Body>, Reason> {
    let document = arguments.document;
    let node = document.resolve(node)?;
    if !node.is_null() && !node["content"].is_object() {
        return Err("it has no `content`".to_owned());
    }
    let Some(Choice {
        media_type,
        media,
        encoding,
    }) = choose(document, &node["content"])?
    else {
        return Ok(None);
    };
    let (schema, required) = (&media["schema"], node["required"] == true);

    let structured = matches!(
        encoding,
        Encoding::Json | Encoding::Form | Encoding::Multipart
    );
    let object = if structured {
        Object::read(document, schema)?
    } else {
        None
    };
    let content = match object {
        Some(object) => object.flatten(required, encoding, converter, arguments)?,
        None => {
            refuse_pins_inside(schema, arguments)?;
            let fragment = match encoding {
                Encoding::Bytes => converter.stock(Stock::File),
                Encoding::Text if schema.is_null() || holds_file(document, schema)? => {
                    converter.stock(Stock::String)
                }
                Encoding::Form | Encoding::Multipart if schema.is_null() => {
                    converter.stock(Stock::Object)
                }
                Encoding::Multipart => converter.fragment(schema, Mode::Multipart)?,
                _ => converter.fragment(schema, Mode::Input)?,
            };
            let mut field = Field::new(WHOLE, vec![fragment]);
            field.required = required;
            // Text and bytes may have a stock schema, which has none of the document's marks.
            field.secret = !structured && document.may_be_secret(schema)?;
            field.description = text(&node["description"]).map(str::to_owned);
            Content::Whole(arguments.add(Location::Body, field)?)
        }
    };

    let fallback = match encoding {
        Encoding::Json => "application/json",
        Encoding::Text => "text/plain",
        _ => "application/octet-stream",
    };
    let content_type = concrete(media_type).unwrap_or(fallback).to_owned();
    Ok(Some(Body {
        encoding,
        content_type,
        required,
        content,
        parts: parts(document, media, encoding)?,
    }))
}

/// A pin that the caller could get around is worse than a missing tool.
fn refuse_pins_inside<'a>(
    schema: &'a Value,
    arguments: &mut Arguments<'a, '_>,
) -> Result<(), Reason> {
    let document = arguments.document;
    let properties =
        document.properties(&document.reach(schema, &["allOf", "anyOf", "oneOf", "items"])?)?;
    match properties
        .iter()
        .find(|(name, _)| arguments.pin(Location::Body, name).is_some())
    {
        Some((name, _)) => Err(format!(
            "{} can't be pinned inside a list or a choice of objects",
            quoted(name)
        )),
        None => Ok(()),
    }
}

/// How each field of a form or multipart body is written, where that is not the default.
fn parts<'a>(
    document: &Document<'a>,
    media: &'a Value,
    encoding: Encoding,
) -> Result<HashMap<String, PartEncoding>, Reason> {
    let mut parts = HashMap::<String, PartEncoding>::new();
    if !matches!(encoding, Encoding::Form | Encoding::Multipart) {
        return Ok(parts);
    }
    for (name, node) in entries(&media["encoding"]) {
        let content_type = node["contentType"].as_str().unwrap_or_default();
        document.spend(128 + name.len() + content_type.len())?;
        let part = parts.entry(name.to_owned()).or_default();
        part.content_type = concrete(content_type).map(str::to_owned);
        if ["style", "explode", "allowReserved"]
            .iter()
            .any(|key| node.get(key).is_some())
        {
            let style = Style::read(node, Location::Query);
            part.style =
                Some(style.map_err(|reason| format!("the field {}: {reason}", quoted(name)))?);
        }
    }
    if encoding == Encoding::Multipart {
        for (name, schema) in document.properties(&document.alternatives(&media["schema"])?)? {
            if holds_file(document, schema)? {
                parts.entry(name.to_owned()).or_default().file = true;
            }
        }
    }
    Ok(parts)
}
