//! Reads an operation's request body. The media type is chosen once, for both the schema and the request.

mod choice;
mod object;
mod untyped;

use std::collections::HashMap;

use serde_json::Value;

use self::{
    choice::{Choice, choose, merge_patch_type},
    object::Object,
    untyped::untyped_files,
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
    arguments: &mut Arguments<'a>,
) -> Result<Option<Body>, Reason> {
    let document = arguments.document;
    let node = document.resolve(node)?;
    if !node.is_null() && !node["content"].is_object() {
        return Err("it has no `content`".to_owned());
    }
    let Some(choice) = choose(document, &node["content"])? else {
        return Ok(None);
    };
    let untyped = untyped_files(document, &choice)?;
    let object = if choice.encoding.is_structured() {
        Object::read(document, &choice.media["schema"])?
    } else {
        None
    };
    let content = match object {
        Some(object) => {
            let required = node["required"] == true;
            object.flatten(required, choice.encoding, &untyped, converter, arguments)?
        }
        None => {
            let field = whole(WHOLE, node, &choice, converter, arguments)?;
            Content::Whole(arguments.add(Location::Body, field)?)
        }
    };
    let mut body = recipe(document, node, &choice, content)?;
    for name in untyped.into_keys() {
        body.parts.entry(name.to_owned()).or_default().file = true;
    }
    Ok(Some(body))
}

/// Reads a parameter that is `in: querystring`. Like a body, it has a `content`.
pub(crate) fn plan_query_string<'a>(
    name: &str,
    node: &'a Value,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a>,
) -> Result<Body, Reason> {
    let document = arguments.document;
    let choice = choose(document, &node["content"])?.ok_or("it has no `content`")?;
    if matches!(choice.encoding, Encoding::Multipart | Encoding::Bytes) {
        return Err(format!(
            "a query can't be written as {}",
            quoted(choice.media_type)
        ));
    }
    let field = whole(name, node, &choice, converter, arguments)?;
    let content = Content::Whole(arguments.add(Location::QueryString, field)?);
    recipe(document, node, &choice, content)
}

/// The argument that holds all of the content of `node`.
fn whole<'a>(
    name: &str,
    node: &'a Value,
    choice: &Choice<'a>,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a>,
) -> Result<Field, Reason> {
    let item = choice
        .media
        .get("itemSchema")
        .filter(|_| choice.encoding == Encoding::JsonLines);
    let (document, schema) = (arguments.document, item.unwrap_or(&choice.media["schema"]));
    refuse_pins_inside(schema, arguments)?;
    let fragment = match choice.encoding {
        Encoding::Bytes => converter.stock(Stock::File),
        Encoding::Text if schema.is_null() || holds_file(document, schema)? => {
            converter.stock(Stock::String)
        }
        Encoding::Form | Encoding::Multipart if schema.is_null() => converter.stock(Stock::Object),
        Encoding::Multipart => converter.fragment(schema, Mode::Multipart)?,
        _ => converter.fragment(schema, Mode::Input)?,
    };
    let mut field = Field::new(name, vec![fragment]);
    field.is_list = item.is_some();
    field.required = node["required"] == true;
    // Text and bytes may have a stock schema, which has none of the document's marks.
    field.secret = matches!(choice.encoding, Encoding::Text | Encoding::Bytes)
        && document.may_be_secret(schema)?;
    field.description = text(&node["description"]).map(str::to_owned);
    Ok(field)
}

fn recipe<'a>(
    document: &Document<'a>,
    node: &'a Value,
    choice: &Choice<'a>,
    content: Content,
) -> Result<Body, Reason> {
    let fallback = match choice.encoding {
        Encoding::Json => "application/json",
        Encoding::Text => "text/plain",
        _ => "application/octet-stream",
    };
    Ok(Body {
        encoding: choice.encoding,
        content_type: concrete(choice.media_type).unwrap_or(fallback).to_owned(),
        merge_patch_type: merge_patch_type(document, &node["content"], choice)?,
        required: node["required"] == true,
        content,
        parts: parts(document, choice.media, choice.encoding)?,
    })
}

/// A pin that the caller could get around is worse than a missing tool.
fn refuse_pins_inside<'a>(schema: &'a Value, arguments: &Arguments<'a>) -> Result<(), Reason> {
    let document = arguments.document;
    let mut reached = document.reach(schema, &["allOf", "anyOf", "oneOf", "items"])?;
    for index in 0..reached.len() {
        for subtype in document.subtypes(reached[index]) {
            reached.extend(document.family(subtype.schema)?);
        }
    }
    let properties = document.properties(&reached)?;
    match properties
        .iter()
        .find(|(name, _)| arguments.is_pinned(name))
    {
        Some((name, _)) => Err(format!(
            "{} can't be pinned inside a list, a choice of objects or a whole query",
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
