//! An object at the root of a schema, for consumers that accept nothing else there.

use serde_json::{Map, Value, json};

use super::{document::Document, shape::Types, walk::subschemas_mut};
use crate::{Error, ErrorKind, Issue, PathSegment};

/// The property that holds input that is not an object.
const INPUT: &str = "input";

/// A draft 2020-12 schema with `"type": "object"` at its root.
#[derive(Clone, Debug)]
pub struct ObjectRoot {
    /// The schema.
    pub schema: Value,
    /// Whether the original's values are now one property of an object.
    pub is_wrapped: bool,
}

impl ObjectRoot {
    /// For arguments. Offering less than the tool accepts does no harm, so a root that is silent on its type, or that
    /// also takes null, is only narrowed.
    pub fn for_input(schema: Value) -> Self {
        let types = types(&schema);
        let is_wrapped = types != Types::ANY && types.without(Types::NULL) != Types::OBJECT;
        Self::new(schema, is_wrapped, INPUT)
    }

    /// For results, which are wrapped as `key` unless each is sure to be an object.
    pub fn for_output(schema: Value, key: &str) -> Self {
        let is_wrapped = types(&schema) != Types::OBJECT;
        Self::new(schema, is_wrapped, key)
    }

    fn new(schema: Value, is_wrapped: bool, key: &str) -> Self {
        let mut schema = if is_wrapped {
            wrap(schema, key)
        } else {
            schema
        };
        if !schema.is_object() {
            schema = json!({});
        }
        schema["type"] = "object".into();
        Self { schema, is_wrapped }
    }

    /// The tool's input, from arguments that follow a wrapped schema.
    pub fn unwrap_input(mut arguments: Value) -> Result<Value, Error> {
        let missing = || Error::invalid_input([Issue::new("is required").with_path([INPUT])]);
        arguments
            .get_mut(INPUT)
            .map(Value::take)
            .ok_or_else(missing)
    }

    /// Moves an error's issues to where the caller of a wrapped schema put the input.
    pub fn wrap_issues(error: Error) -> Error {
        if error.kind() != ErrorKind::InvalidInput {
            return error;
        }
        let moved = error.issues().iter().map(|issue| {
            let path = [PathSegment::from(INPUT)]
                .into_iter()
                .chain(issue.path().iter().cloned());
            Issue::new(issue.message()).with_path(path)
        });
        let moved: Vec<_> = moved.collect();
        error.with_issues(moved)
    }
}

fn types(schema: &Value) -> Types {
    let document = Document::new(schema);
    document.types(&document.root)
}

/// The schema as the one property of an object. What belongs to the document stays at its root.
fn wrap(mut schema: Value, key: &str) -> Value {
    let id = schema["$id"]
        .as_str()
        .unwrap_or_default()
        .trim_end_matches('#')
        .to_owned();
    relocate(&mut schema, &id, key);
    let mut outer = Map::new();
    if let Value::Object(keywords) = &mut schema {
        let is_of_document = |keyword: &str| matches!(keyword, "$schema" | "$id" | "$defs");
        (outer, *keywords) = std::mem::take(keywords)
            .into_iter()
            .partition(|(keyword, _)| is_of_document(keyword));
    }
    outer.insert("type".into(), "object".into());
    outer.insert("properties".into(), Value::from_iter([(key, schema)]));
    outer.insert("required".into(), json!([key]));
    outer.into()
}

/// Points the references into the old root at its new place.
fn relocate(schema: &mut Value, id: &str, key: &str) {
    if let Some(Value::String(target)) = schema.get_mut("$ref") {
        let (document, pointer) = target.split_once('#').unwrap_or((target, ""));
        let is_pointer = pointer.is_empty() || pointer.starts_with('/');
        if (document.is_empty() || document == id) && is_pointer && !pointer.starts_with("/$defs/")
        {
            *target = format!("#/properties/{key}{pointer}");
        }
    }
    // The references under an `$id` are relative to that.
    subschemas_mut(schema)
        .filter(|inner| !inner["$id"].is_string())
        .for_each(|inner| relocate(inner, id, key));
}
