//! Reads an operation's parameters.

use std::collections::{HashMap, HashSet};

use http::HeaderName;
use serde_json::Value;
use standard_tool_schema::document::openapi::is_secret;

use crate::{
    arguments::Arguments,
    call::{Parameter, style::Style, template::Template},
    document::{entries, text},
    error::{Reason, quoted},
    location::Location,
    media_type::Format,
    reserved::Reserved,
    schema::{Converter, Field, Mode, Stock},
    source::Source,
};

pub(crate) fn plan<'a>(
    source: &Source<'a>,
    template: &Template,
    reserved: &Reserved,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a, '_>,
) -> Result<Vec<Parameter>, Reason> {
    let mut unfilled: HashSet<&str> = template.names().collect();
    let fixed: HashSet<&str> = template.fixed_query_names().collect();
    let in_query: HashSet<&str> = template.query_placeholders().collect();
    let mut parameters = Vec::new();
    for (mut location, name, node) in declared(source, arguments)? {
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
        if reserved.contains(location, name) && arguments.pin(location, name).is_none() {
            continue;
        }
        let parameter = one(location, name, node, converter, arguments);
        parameters
            .push(parameter.map_err(|reason| format!("the parameter {}: {reason}", quoted(name)))?);
    }
    // A placeholder that the document forgot to declare still needs a value.
    for name in template.names().filter(|name| unfilled.remove(name)) {
        parameters.push(one(
            Location::Path,
            name,
            &Value::Null,
            converter,
            arguments,
        )?);
    }
    Ok(parameters)
}

/// The path's parameters and the operation's, where the operation's replace those of the same name and place.
fn declared<'a>(
    source: &Source<'a>,
    arguments: &Arguments<'a, '_>,
) -> Result<Vec<(Location, &'a str, &'a Value)>, Reason> {
    let (mut found, mut positions) = (Vec::new(), HashMap::new());
    for list in [&source.item["parameters"], &source.operation["parameters"]] {
        if list.is_null() {
            continue;
        }
        for node in list.as_array().ok_or("`parameters` must be a list")? {
            let node = arguments
                .document
                .resolve(node)
                .map_err(|reason| format!("a parameter: {reason}"))?;
            let name = node["name"]
                .as_str()
                .filter(|name| !name.is_empty())
                .ok_or("a parameter has no name")?;
            arguments.document.spend(16 + name.len())?;
            let location = node["in"]
                .as_str()
                .and_then(Location::of_parameter)
                .ok_or_else(|| {
                    format!(
                        "the parameter {} must be `in` the path, query, header or cookie",
                        quoted(name)
                    )
                })?;
            let position = *positions
                .entry(location.identity(name))
                .or_insert(found.len());
            match found.get_mut(position) {
                Some(earlier) => *earlier = (location, name, node),
                None => found.push((location, name, node)),
            }
        }
    }
    Ok(found)
}

fn one<'a>(
    location: Location,
    name: &str,
    node: &'a Value,
    converter: &mut Converter<'a>,
    arguments: &mut Arguments<'a, '_>,
) -> Result<Parameter, Reason> {
    if location == Location::Header && name.parse::<HeaderName>().is_err() {
        return Err("that is not a header's name".to_owned());
    }
    let content = entries(&node["content"]).next();
    let schema = match content.map_or(node, |(_, media)| media).get("schema") {
        Some(schema) => converter.fragment(schema, Mode::Input)?,
        None if content.is_some() => converter.stock(Stock::Any),
        None => converter.stock(Stock::String),
    };
    let mut field = Field::new(name, vec![schema]);
    field.required = location == Location::Path || node["required"] == true;
    field.description = text(&node["description"]).map(str::to_owned);
    field.deprecated = node["deprecated"] == true;
    // Documents that began as Swagger 2.0 mark the parameter, and not its schema.
    field.secret = is_secret(node);
    field.example = node
        .get("example")
        .filter(|example| !example.is_array() && !example.is_object())
        .cloned();
    Ok(Parameter {
        name: name.to_owned(),
        location,
        style: Style::read(node, location)?,
        as_json: content.is_some_and(|(media_type, _)| Format::of(media_type).is_json()),
        slot: arguments.add(location, field)?,
    })
}
