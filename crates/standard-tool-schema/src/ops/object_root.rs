//! An object at the root of a schema, for consumers that accept nothing else there.
//!
//! ```text
//! before   {"type": "array"}
//! after    {"type": "object", "properties": {"input": {"type": "array"}}, "required": ["input"]}
//! ```

use serde_json::{Value, json};
use standard_tool_core::{Error, ErrorKind, Issue, PathSegment};

use crate::{
    document::Document,
    node::{self, Node},
    types::Types,
    walk,
};

/// The property that holds input that is not an object.
pub const INPUT: &str = "input";

/// A draft 2020-12 schema with `"type": "object"` at its root.
#[derive(Clone, Debug)]
pub struct ObjectRoot {
    /// The schema.
    pub schema: Value,
    /// Whether the original's values are now one property of an object.
    pub is_wrapped: bool,
}

impl ObjectRoot {
    /// For arguments. Offering less than the tool accepts does no harm, so a root that is silent
    /// on its type, or that also takes null, is only narrowed.
    pub fn for_input(schema: Value) -> Self {
        let types = root_types(&schema);
        let is_wrapped = types != Types::ANY && types.without(Types::NULL) != Types::OBJECT;
        Self::new(schema, is_wrapped, INPUT)
    }

    /// For results, which are wrapped as `key` unless each is sure to be an object.
    pub fn for_output(schema: Value, key: &str) -> Self {
        let is_wrapped = root_types(&schema) != Types::OBJECT;
        Self::new(schema, is_wrapped, key)
    }

    fn new(schema: Value, is_wrapped: bool, key: &str) -> Self {
        let mut root = if is_wrapped {
            wrap(schema, key)
        } else {
            node::into_node(schema)
        };
        root.insert("type".to_owned(), "object".into());
        Self {
            schema: root.into(),
            is_wrapped,
        }
    }

    /// The tool's input, from arguments that follow a wrapped schema.
    pub fn unwrap_input(arguments: Value) -> Result<Value, Error> {
        unwrap(&mut node::into_node(arguments), INPUT)
            .map_err(|issue| Error::invalid_input([issue]))
    }
}

/// Moves an error's issues under `key`, where the caller of a [wrapped](wrap) schema put the value.
pub fn wrap_issues(error: Error, key: &str) -> Error {
    if error.kind() != ErrorKind::InvalidInput {
        return error;
    }
    let mut moved = Vec::new();
    for issue in error.issues() {
        let path = [&[PathSegment::from(key)], issue.path()].concat();
        moved.push(issue.clone().with_path(path));
    }
    error.with_issues(moved)
}

fn root_types(schema: &Value) -> Types {
    let document = Document::new(schema);
    document.types(&document.root)
}

/// The schema as the one property of an object. What belongs to the document stays at its root.
pub fn wrap(mut schema: Value, key: &str) -> Node {
    let id = schema["$id"].as_str().unwrap_or_default();
    let id = id.trim_end_matches('#').to_owned();
    relocate(&mut schema, &id, key);
    let mut outer = match &mut schema {
        Value::Object(inner) => node::take_where(inner, |keyword| {
            matches!(keyword, "$schema" | "$id" | "$defs")
        }),
        _ => Node::new(),
    };
    outer.insert("type".to_owned(), "object".into());
    outer.insert("properties".to_owned(), Value::from_iter([(key, schema)]));
    outer.insert("required".to_owned(), json!([key]));
    outer
}

/// Takes the value out of an object that follows a [wrapped](wrap) schema.
pub fn unwrap(fields: &mut Node, key: &str) -> Result<Value, Issue> {
    let missing = || Issue::new("is required").with_path([key]);
    fields.remove(key).ok_or_else(missing)
}

/// Points the references into the old root at its new place.
fn relocate(schema: &mut Value, id: &str, key: &str) {
    if let Some(Value::String(target)) = schema.get_mut("$ref") {
        let (document, pointer) = target.split_once('#').unwrap_or((target, ""));
        let is_here = document.is_empty() || document == id;
        let is_pointer = pointer.is_empty() || pointer.starts_with('/');
        if is_here && is_pointer && !pointer.starts_with("/$defs/") {
            *target = format!("#/properties/{key}{pointer}");
        }
    }
    for inner in walk::subschemas_mut(schema) {
        // The references under an `$id` are relative to that.
        if !inner["$id"].is_string() {
            relocate(inner, id, key);
        }
    }
}
