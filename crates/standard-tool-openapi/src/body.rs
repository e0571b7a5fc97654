//! Reads an operation's request body. The media type is chosen once, for both the schema and the request.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::{
    arguments::Arguments,
    call::{
        body::{Body, BodyField, Content, Encoding, PartEncoding},
        style::Style,
    },
    document::{Document, branches, entries, has_type, text, types, without_null},
    error::{Reason, quoted},
    location::Location,
    media_type::{Format, concrete},
    schema::{Converter, Field, Mode, Stock, fields_hold_file, holds_file, is_file},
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
        Object::read(document, without_null(schema))?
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

struct Choice<'a> {
    media_type: &'a str,
    media: &'a Value,
    encoding: Encoding,
}

fn choose<'a>(document: &Document<'a>, content: &'a Value) -> Result<Option<Choice<'a>>, Reason> {
    let mut offers: Vec<_> = entries(content)
        .map(|(name, media)| (Format::of(name), name, media))
        .collect();
    document.spend(offers.iter().map(|(_, name, _)| 64 + name.len()).sum())?;
    offers.sort_by_key(|&(format, name, _)| (format, name.contains('*'), name));
    // Only multipart can carry a file, even where a document offers the same schema as JSON.
    if let Some(multipart) = offers
        .iter()
        .position(|(format, ..)| *format == Format::Multipart)
        && fields_hold_file(document, &offers[0].2["schema"])?
    {
        offers.swap(0, multipart);
    }

    let mut problem = None;
    for (format, media_type, media) in offers {
        let schemas = document.alternatives(&media["schema"])?;
        let is = |name| schemas.iter().any(|schema| has_type(schema, name));
        let object = is("object")
            || schemas
                .iter()
                .any(|schema| schema.get("properties").is_some());
        let file = schemas.iter().any(|schema| is_file(schema));
        let encoding = match format {
            Format::Json | Format::JsonDialect => Some(Encoding::Json),
            Format::Form | Format::Multipart if !object && (is("array") || is("string")) => None,
            Format::Form => Some(Encoding::Form),
            Format::Multipart => Some(Encoding::Multipart),
            Format::Any if file || media["schema"].is_null() => Some(Encoding::Bytes),
            Format::Any => Some(Encoding::Json),
            Format::Text | Format::Bytes if (object || is("array")) && !is("string") => None,
            Format::Text => Some(Encoding::Text),
            Format::Bytes => Some(Encoding::Bytes),
        };
        match encoding {
            Some(encoding) => {
                return Ok(Some(Choice {
                    media_type,
                    media,
                    encoding,
                }));
            }
            None => problem.get_or_insert_with(|| {
                format!(
                    "writing its schema as {} is not supported",
                    quoted(media_type)
                )
            }),
        };
    }
    problem.map_or(Ok(None), Err)
}

/// A body whose fields can stand beside the parameters.
struct Object<'a> {
    family: Vec<&'a Value>,
    properties: Vec<(&'a str, &'a Value)>,
}

impl<'a> Object<'a> {
    fn read(document: &Document<'a>, schema: &'a Value) -> Result<Option<Self>, Reason> {
        let family = document.family(schema)?;
        let properties = document.properties(&family)?;
        let closed = family
            .iter()
            .any(|part| part["additionalProperties"] == false);
        let other_type = family
            .iter()
            .any(|part| !types(part).is_empty() && !has_type(part, "object"));
        let patterned = family
            .iter()
            .any(|part| part.get("patternProperties").is_some());
        if properties.is_empty() && !closed || other_type || patterned {
            return Ok(None);
        }

        let names: HashSet<_> = properties.iter().map(|(name, _)| *name).collect();
        let members: HashSet<_> = family
            .iter()
            .map(|part| std::ptr::from_ref(*part))
            .collect();
        for part in &family {
            let options = branches(part)
                .map(|branch| document.resolve(branch))
                .collect::<Result<Vec<_>, _>>()?;
            // A parent that lists its children says nothing more about the child that this is.
            if options
                .iter()
                .any(|option| members.contains(&std::ptr::from_ref(*option)))
            {
                continue;
            }
            for option in options
                .into_iter()
                .chain(part.get("then"))
                .chain(part.get("else"))
            {
                if document
                    .properties(&document.alternatives(option)?)?
                    .iter()
                    .any(|(name, _)| !names.contains(name))
                {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Self { family, properties }))
    }

    fn flatten(
        self,
        body_required: bool,
        encoding: Encoding,
        converter: &mut Converter<'a>,
        arguments: &mut Arguments<'a, '_>,
    ) -> Result<Content, Reason> {
        let document = arguments.document;
        let mode = if encoding == Encoding::Multipart {
            Mode::Part
        } else {
            Mode::Input
        };
        let read_only = document.flagged(&self.family, "readOnly")?;
        let required = document.required(&self.family)?;

        let (mut declared, mut positions) = (Vec::<Field>::new(), HashMap::new());
        // A name that is required and has no schema is a field all the same.
        let undescribed = required.iter().map(|name| (*name, None));
        for (name, schema) in self
            .properties
            .iter()
            .map(|(name, schema)| (*name, Some(*schema)))
            .chain(undescribed)
        {
            if read_only.contains(name) {
                continue;
            }
            let position = *positions.entry(name).or_insert_with(|| {
                declared.push(Field::new(name, Vec::new()));
                declared.len() - 1
            });
            match schema {
                Some(schema) => declared[position]
                    .schemas
                    .push(converter.fragment(schema, mode)?),
                None => declared[position].required = true,
            }
        }

        let always_sent = body_required
            || declared
                .iter()
                .any(|field| arguments.pin(Location::Body, &field.name).is_some());
        let mut fields = Vec::new();
        for mut field in declared {
            let (name, required) = (field.name.clone(), field.required);
            if required && !always_sent {
                field.required = false;
                field.note = Some("Required if any other field of the request body is given.");
            }
            fields.push(BodyField {
                name,
                required,
                slot: arguments.add(Location::Body, field)?,
            });
        }

        let rest = self
            .family
            .iter()
            .filter_map(|part| part.get("additionalProperties"))
            .collect::<Vec<_>>();
        if let Some(schema) = rest
            .first()
            .filter(|_| rest.iter().all(|schema| **schema != false))
        {
            arguments.rest = Some(converter.fragment(schema, Mode::Input)?);
        }
        Ok(Content::Fields(fields))
    }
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
