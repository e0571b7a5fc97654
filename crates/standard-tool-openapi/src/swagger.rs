//! From an operation of Swagger 2.0 to one of OpenAPI 3.0.
//!
//! ```text
//! before   consumes: [application/json]
//!          parameters:
//!            - {name: tags, in: query, type: array, items: {type: string}, collectionFormat: pipes}
//!            - {name: pet, in: body, schema: {$ref: "#/definitions/Pet"}}
//! after    parameters:
//!            - {name: tags, in: query, style: pipeDelimited, explode: false, schema: {type: array, …}}
//!          requestBody: {content: {application/json: {schema: {$ref: "#/definitions/Pet"}}}}
//! ```
//!
//! The document itself stays as it is, so a reference to any part of it keeps its meaning.

use serde_json::{Map, Value, json};

use crate::{
    document::{Document, entries, items, text},
    error::{Reason, quoted},
    media_type::Format,
    parameter,
    responses::may_succeed,
    source::Source,
};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
/// The keys of a parameter that are not about its value. The others are its schema.
const NOT_SCHEMA: &[&str] = &[
    "name",
    "in",
    "required",
    "description",
    "collectionFormat",
    "allowEmptyValue",
];
/// About what one node of a tree takes in memory.
const NODE_BYTES: usize = 128;

/// The operation, with its path's parameters and its document's server.
pub(crate) fn upgrade<'a>(document: &Document<'a>, source: &Source<'a>) -> Result<Value, Reason> {
    let operation = document
        .resolve(source.operation)
        .map_err(|reason| format!("the operation: {reason}"))?;
    if !operation.is_object() {
        return Err("an operation must be an object".to_owned());
    }
    let upgrade = Upgrade {
        document,
        operation,
    };

    let (mut parameters, mut bodies, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    for (name, node) in parameter::merged(document, [source.item, operation])? {
        let about = |reason| format!("the parameter {}: {reason}", quoted(name));
        match node["in"].as_str() {
            Some("body") => bodies.push(node),
            Some("formData") => fields.push((name, node)),
            _ => parameters.push(upgrade.parameter(node).map_err(about)?),
        }
    }
    let mut upgraded = upgrade.copy_of(operation, &["summary", "description", "deprecated"])?;
    // The operation's body comes after the path's, and replaces it whatever its name.
    upgraded["requestBody"] = match (bodies.last(), fields.is_empty()) {
        (None, true) => Value::Null,
        (Some(body), true) => upgrade.body(body)?,
        (None, false) => upgrade.form(&fields)?,
        (Some(_), false) => return Err("it has both a body and form parameters".to_owned()),
    };
    upgraded["parameters"] = parameters.into();
    upgraded["responses"] = upgrade.responses()?;
    upgraded["servers"] = upgrade.servers()?;
    Ok(upgraded)
}

struct Upgrade<'a, 'd> {
    document: &'d Document<'a>,
    operation: &'a Value,
}

impl<'a> Upgrade<'a, '_> {
    fn parameter(&self, node: &Value) -> Result<Value, Reason> {
        let mut parameter = self.copy_of(node, &["name", "in", "required", "description"])?;
        parameter["schema"] = self.schema(node)?;
        if let Some((style, explode)) = style(node)? {
            parameter["style"] = style.into();
            parameter["explode"] = explode.into();
        }
        Ok(parameter)
    }

    /// The schema of a parameter that is no body. Its keywords stand on the parameter itself.
    fn schema(&self, node: &Value) -> Result<Value, Reason> {
        // That is not allowed here, but its meaning is plain.
        if node["schema"].is_object() && node.get("type").is_none() {
            return self.copy(&node["schema"]);
        }
        self.document.spend(entries(node).count())?;
        let mut schema = Map::new();
        for (key, value) in entries(node).filter(|(key, _)| !NOT_SCHEMA.contains(key)) {
            let key = if key == "x-example" { "example" } else { key };
            self.document.spend(key.len())?;
            schema.insert(key.to_owned(), self.copy(value)?);
        }
        schema.entry("type").or_insert("string".into());
        Ok(schema.into())
    }

    fn body(&self, node: &Value) -> Result<Value, Reason> {
        let mut body = self.copy_of(node, &["required", "description"])?;
        let mut media_types = self.inherited("consumes")?;
        if media_types.is_empty() {
            media_types.push(JSON);
        }
        body["content"] = self.content(&media_types, node)?;
        Ok(body)
    }

    fn form(&self, fields: &[(&str, &Value)]) -> Result<Value, Reason> {
        let (mut properties, mut encoding, mut required) = (Map::new(), Map::new(), Vec::new());
        for &(name, node) in fields {
            let about = |reason| format!("the parameter {}: {reason}", quoted(name));
            let mut schema = self.schema(node)?;
            if let Some(description) = node.get("description") {
                schema["description"] = self.copy(description)?;
            }
            properties.insert(name.to_owned(), schema);
            if let Some((style, explode)) = style(node).map_err(about)? {
                encoding.insert(name.to_owned(), json!({"style": style, "explode": explode}));
            }
            if node["required"] == true {
                required.push(name);
            }
        }

        let consumed: Vec<_> = self
            .inherited("consumes")?
            .into_iter()
            .map(Format::of)
            .collect();
        let is_file = |node: &Value| node["type"] == "file" || node["format"] == "binary";
        let has_file = fields
            .iter()
            .any(|(_, node)| is_file(node) || is_file(&node["items"]));
        let takes_only_multipart =
            consumed.contains(&Format::Multipart) && !consumed.contains(&Format::Form);
        let media_type = if has_file || takes_only_multipart {
            MULTIPART
        } else {
            FORM
        };
        let schema = json!({"type": "object", "properties": properties, "required": required});
        Ok(json!({
            "required": !required.is_empty(),
            "content": {media_type: {"schema": schema, "encoding": encoding}},
        }))
    }

    /// Only those that may be a success, since no other is read.
    fn responses(&self) -> Result<Value, Reason> {
        let produced = self.inherited("produces")?;
        let mut responses = Map::new();
        for (status, written) in entries(&self.operation["responses"]) {
            self.document.spend(NODE_BYTES + status.len())?;
            if !may_succeed(status) {
                continue;
            }
            let response = match self.document.resolve(written) {
                // A broken reference matters only if output is checked, and is reported then.
                Err(_) => self.copy(written)?,
                Ok(node) if produced.is_empty() && node["schema"].is_object() => {
                    json!({"content": self.content(&["*/*"], node)?})
                }
                Ok(node) => json!({"content": self.content(&produced, node)?}),
            };
            responses.insert(status.to_owned(), response);
        }
        Ok(responses.into())
    }

    /// The schema of a body or a response, under each of its media types.
    fn content(&self, media_types: &[&str], node: &Value) -> Result<Value, Reason> {
        let mut content = Map::new();
        for &media_type in media_types {
            self.document.spend(NODE_BYTES + media_type.len())?;
            content.insert(media_type.to_owned(), self.copy_of(node, &["schema"])?);
        }
        Ok(content.into())
    }

    /// One for each scheme, HTTPS first. What is left out is that of the document's own URL.
    fn servers(&self) -> Result<Value, Reason> {
        let root = self.document.root;
        let base_path = text(&root["basePath"])
            .unwrap_or_default()
            .trim_start_matches('/');
        let mut urls = Vec::new();
        if let Some(host) = text(&root["host"]) {
            let schemes = self.inherited("schemes")?;
            let is_listed =
                |scheme: &str| schemes.iter().any(|one| one.eq_ignore_ascii_case(scheme));
            if schemes.is_empty() {
                urls.push(format!("//{host}/{base_path}"));
            }
            if is_listed("https") || schemes.is_empty() {
                urls.push(format!("https://{host}/{base_path}"));
            }
            if is_listed("http") {
                urls.push(format!("http://{host}/{base_path}"));
            }
            if urls.is_empty() {
                return Err("none of its `schemes` is http or https".to_owned());
            }
        } else {
            urls.push(format!("/{base_path}"));
        }
        self.copy(&urls.iter().map(|url| json!({"url": url})).collect())
    }

    /// The operation's list of names, or else the document's.
    fn inherited(&self, key: &str) -> Result<Vec<&'a str>, Reason> {
        let list = self.operation.get(key).unwrap_or(&self.document.root[key]);
        self.document.spend(footprint(list))?;
        Ok(items(list).iter().chain([list]).filter_map(text).collect())
    }

    /// An object of those of these keys that a node has.
    fn copy_of(&self, node: &Value, keys: &[&str]) -> Result<Value, Reason> {
        let mut copy = Map::new();
        for &key in keys {
            if let Some(value) = node.get(key) {
                copy.insert(key.to_owned(), self.copy(value)?);
            }
        }
        Ok(copy.into())
    }

    /// Every operation gets its own copy of what they share, so each counts against the limit.
    fn copy(&self, value: &Value) -> Result<Value, Reason> {
        self.document.within_limit()?;
        self.document.spend(footprint(value))?;
        Ok(value.clone())
    }
}

/// The `style` and `explode` that write a list as its `collectionFormat` says.
fn style(node: &Value) -> Result<Option<(&'static str, bool)>, Reason> {
    if node["type"] != "array" {
        return Ok(None);
    }
    if node["items"]["type"] == "array" {
        return Err("writing a list of lists is not supported".to_owned());
    }
    Ok(Some(
        match text(&node["collectionFormat"]).unwrap_or("csv") {
            "csv" => ("form", false),
            "multi" => ("form", true),
            "ssv" => ("spaceDelimited", false),
            "tsv" => ("tabDelimited", false),
            "pipes" => ("pipeDelimited", false),
            other => return Err(format!("{} is not a `collectionFormat`", quoted(other))),
        },
    ))
}

fn footprint(value: &Value) -> usize {
    let within: usize = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(footprint).sum(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| key.len() + footprint(field))
            .sum(),
        _ => 0,
    };
    NODE_BYTES + within
}
