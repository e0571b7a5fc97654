//! Makes an argument of each field of an object body.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;
use standard_tool_schema::{
    Types,
    document::openapi::{is_set, meant, named_types},
};

use crate::{
    arguments::Arguments,
    call::body::{BodyField, Content, Encoding},
    document::{Document, text},
    error::Reason,
    location::Location,
    schema::{Converter, Field, Mode, Rest, Stock, branches, without_null},
};

/// A body whose fields can stand beside the parameters.
pub(super) struct Object<'a> {
    family: Vec<&'a Value>,
    properties: Vec<(&'a str, &'a Value)>,
    is_closed: bool,
    /// The whole body is marked as secret. No argument stands for it, so each field takes the mark.
    is_secret: bool,
    /// The fields that an [option](options) marks as secret. Options are left out of the schema.
    secret_fields: HashSet<&'a str>,
}

/// One field, with each schema that declares it.
struct Declared<'a> {
    name: &'a str,
    schemas: Vec<&'a Value>,
    required: bool,
}

impl<'a> Object<'a> {
    pub(super) fn read(document: &Document<'a>, schema: &'a Value) -> Result<Option<Self>, Reason> {
        let family = document.family(without_null(schema))?;
        if document.offers_subtypes(without_null(schema))? {
            return Ok(None);
        }
        let properties = document.properties(&family)?;
        let closes =
            |part: &&Value| meant(part, "additionalProperties").is_some_and(|rest| *rest == false);
        let is_closed = family.iter().any(closes);
        let mut named = family.iter().filter_map(|part| named_types(part));
        let may_be_object = named.all(|types| types.overlaps(Types::OBJECT));
        let is_patterned = family
            .iter()
            .any(|part| part.get("patternProperties").is_some());
        if (properties.is_empty() && !is_closed) || !may_be_object || is_patterned {
            return Ok(None);
        }

        let names: HashSet<_> = properties.iter().map(|(name, _)| *name).collect();
        let mut secret_fields = HashSet::new();
        for option in options(document, &family)? {
            for (name, property) in document.properties(&document.alternatives(option)?)? {
                if !names.contains(name) {
                    return Ok(None);
                }
                if document.may_be_secret(property)? {
                    secret_fields.insert(name);
                }
            }
        }
        Ok(Some(Self {
            family,
            properties,
            is_closed,
            is_secret: document.may_be_secret(schema)?,
            secret_fields,
        }))
    }

    pub(super) fn flatten(
        self,
        body_required: bool,
        encoding: Encoding,
        untyped_files: &HashMap<&str, Stock>,
        converter: &mut Converter<'a>,
        arguments: &mut Arguments<'a>,
    ) -> Result<Content, Reason> {
        let mode = if encoding == Encoding::Multipart {
            Mode::Part
        } else {
            Mode::Input
        };
        let declared = self.fields(arguments.document)?;
        let always_sent =
            body_required || declared.iter().any(|field| arguments.is_pinned(field.name));

        let mut fields = Vec::new();
        for Declared {
            name,
            schemas,
            required,
        } in declared
        {
            let mut field = Field::new(name, Vec::new());
            if let Some(&stock) = untyped_files.get(name) {
                field.schemas.push(converter.stock(stock));
                let described = schemas.iter().find_map(|one| text(&one["description"]));
                field.description = described.map(str::to_owned);
            } else {
                for schema in schemas {
                    field.schemas.push(converter.fragment(schema, mode)?);
                }
            }
            field.secret = self.is_secret || self.secret_fields.contains(name);
            field.required = required && always_sent;
            if required && !always_sent {
                field.note = Some("Required if any other field of the request body is given.");
            }
            fields.push(BodyField {
                name: name.to_owned(),
                required,
                slot: arguments.add(Location::Body, field)?,
            });
        }
        arguments.rest = self.rest(arguments.document, converter)?;
        Ok(Content::Fields(fields))
    }

    /// The fields that a caller may send, in the order of their first mention.
    fn fields(&self, document: &Document<'a>) -> Result<Vec<Declared<'a>>, Reason> {
        let read_only = document.flagged(&self.family, "readOnly")?;
        let described = self
            .properties
            .iter()
            .map(|&(name, schema)| (name, Some(schema)));
        // A name that is required and has no schema is a field all the same.
        let required = document.required(&self.family)?;
        let required = required.into_iter().map(|name| (name, None));

        let (mut fields, mut positions) = (Vec::new(), HashMap::new());
        for (name, schema) in described.chain(required) {
            if read_only.contains(name) {
                continue;
            }
            let position = *positions.entry(name).or_insert(fields.len());
            if position == fields.len() {
                fields.push(Declared {
                    name,
                    schemas: Vec::new(),
                    required: false,
                });
            }
            match schema {
                Some(schema) => fields[position].schemas.push(schema),
                None => fields[position].required = true,
            }
        }
        Ok(fields)
    }

    /// The schema of the fields that are not declared, if the body says that there may be some.
    fn rest(
        &self,
        document: &Document<'a>,
        converter: &mut Converter<'a>,
    ) -> Result<Option<Rest>, Reason> {
        const REST: &str = "additionalProperties";
        let first = self.family.iter().find(|part| part.get(REST).is_some());
        let (Some(first), false) = (first, self.is_closed) else {
            return Ok(None);
        };
        let schema = if first[REST].is_string() && is_set(first, REST) {
            converter.stock(Stock::Any)
        } else {
            converter.fragment(&first[REST], Mode::Input)?
        };
        let mut secret = self.is_secret;
        for rest in self.family.iter().filter_map(|part| part.get(REST)) {
            secret |= document.may_be_secret(rest)?;
        }
        Ok(Some(Rest { schema, secret }))
    }
}

/// The schemas that apply to only some values of an object: its branches, `then` and `else`.
fn options<'a>(document: &Document<'a>, family: &[&'a Value]) -> Result<Vec<&'a Value>, Reason> {
    let members: HashSet<_> = family.iter().map(|part| ptr::from_ref(*part)).collect();
    let mut options = Vec::new();
    for part in family {
        let resolved = branches(part).map(|branch| document.resolve(branch));
        let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
        // A parent that lists its children says nothing more about the child that this is.
        if resolved
            .iter()
            .any(|branch| members.contains(&ptr::from_ref(*branch)))
        {
            continue;
        }
        options.extend(resolved);
        options.extend(part.get("then"));
        options.extend(part.get("else"));
    }
    Ok(options)
}
