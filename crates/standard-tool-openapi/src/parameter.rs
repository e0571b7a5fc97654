//! Reads an operation's parameters.

use std::collections::{HashMap, HashSet};

use http::HeaderName;
use serde_json::Value;
use standard_tool_schema::document::openapi::is_secret;

use crate::{
    arguments::Arguments,
    body,
    call::{Parameter, body::Body, style::Style, template::Template},
    document::{Document, entries, text},
    error::{Reason, quoted},
    location::Location,
    media_type::Format,
    reserved::Reserved,
    schema::{Converter, Field, Mode, Stock},
    source::Source,
};

/// The ordinary parameters, and the one that is the whole query.
pub(crate) fn plan<'a>(
    source: &Source<'a>,
    template: &Template,
    reserved: &Reserved,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a>,
) -> Result<(Vec<Parameter>, Option<Body>), Reason> {
    let mut unfilled: HashSet<&str> = template.names().collect();
    let fixed: HashSet<&str> = template.fixed_query_names().collect();
    let in_query: HashSet<&str> = template.query_placeholders().collect();
    let (mut parameters, mut query_string) = (Vec::new(), None);
    for (name, node) in merged(arguments.document, [source.item, source.operation])? {
        let mut location = location(name, node)?;
        let about = |reason| format!("the parameter {}: {reason}", quoted(name));
        if location == Location::QueryString {
            if query_string.is_some() {
                return Err(about("only one may be the whole query".to_owned()));
            }
            let planned = body::plan_query_string(name, node, converter, arguments);
            query_string = Some(planned.map_err(about)?);
            continue;
        }
        // Some documents write a query parameter into the path, as in `/search?q={q}`.
        if matches!(location, Location::Path | Location::Query) && unfilled.contains(name) {
            if location == Location::Path || in_query.contains(name) {
                unfilled.remove(name);
                location = Location::Path;
            }
        } else if location == Location::Path || location == Location::Query && fixed.contains(name)
        {
            continue;
        }
        let is_reserved = reserved.contains(location, name);
        if is_reserved && !arguments.is_pinned(name) {
            continue;
        }

        let parameter = one(location, name, node, is_reserved, converter, arguments);
        parameters.push(parameter.map_err(about)?);
    }
    // A placeholder that the document forgot to declare still needs a value.
    for name in template.names().filter(|name| unfilled.remove(name)) {
        parameters.push(one(
            Location::Path,
            name,
            &Value::Null,
            false,
            converter,
            arguments,
        )?);
    }
    Ok((parameters, query_string))
}

/// The path's parameters and the operation's, where the operation's replace those of the same name and place.
pub(crate) fn merged<'a>(
    document: &Document<'a>,
    scopes: [&'a Value; 2],
) -> Result<Vec<(&'a str, &'a Value)>, Reason> {
    let (mut found, mut positions) = (Vec::new(), HashMap::new());
    for list in scopes.map(|scope| &scope["parameters"]) {
        if list.is_null() {
            continue;
        }
        for node in list.as_array().ok_or("`parameters` must be a list")? {
            let node = document
                .resolve(node)
                .map_err(|reason| format!("a parameter: {reason}"))?;
            let name = node["name"]
                .as_str()
                .filter(|name| !name.is_empty())
                .ok_or("a parameter has no name")?;
            let place = node["in"].as_str().unwrap_or_default();
            document.spend(16 + name.len() + place.len())?;
            // Swagger 2.0's own places are parts of the body.
            let location = Location::of_parameter(place).unwrap_or(Location::Body);
            let position = *positions
                .entry(location.identity(name))
                .or_insert(found.len());
            match found.get_mut(position) {
                Some(earlier) => *earlier = (name, node),
                None => found.push((name, node)),
            }
        }
    }
    Ok(found)
}

fn location(name: &str, node: &Value) -> Result<Location, Reason> {
    let location = node["in"].as_str().and_then(Location::of_parameter);
    location.ok_or_else(|| {
        format!(
            "the parameter {} must be `in` the path, query, header or cookie",
            quoted(name)
        )
    })
}

fn one<'a>(
    location: Location,
    name: &str,
    node: &'a Value,
    is_credential: bool,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a>,
) -> Result<Parameter, Reason> {
    if location == Location::Header && name.parse::<HeaderName>().is_err() {
        return Err("that is not a header's name".to_owned());
    }
    let content = entries(&node["content"]).next();
    let holder = content.map_or(node, |(_, media)| arguments.document.media(media));
    let schema = match holder.get("schema") {
        Some(schema) => converter.fragment(schema, Mode::Input)?,
        None if content.is_some() => converter.stock(Stock::Any),
        None => converter.stock(Stock::String),
    };
    let mut field = Field::new(name, vec![schema]);
    field.required = location == Location::Path || node["required"] == true;
    field.description = text(&node["description"]).map(str::to_owned);
    field.deprecated = node["deprecated"] == true;
    // Documents that began as Swagger 2.0 mark the parameter, and not its schema.
    field.secret = is_credential || is_secret(node);
    field.example = node
        .get("example")
        .filter(|example| !example.is_array() && !example.is_object())
        .cloned();
    Ok(Parameter {
        name: name.to_owned(),
        location,
        style: Style::read(node, location)?.in_version(location, arguments.document.is_3_2),
        required: field.required,
        defaults_to_null: holder["schema"].get("default").is_some_and(Value::is_null),
        as_json: content.is_some_and(|(media_type, _)| Format::of(media_type).is_json()),
        slot: arguments.add(location, field)?,
    })
}
