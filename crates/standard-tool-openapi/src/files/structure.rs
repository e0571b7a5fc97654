//! Where a `$ref` is a reference. In a description, a default, an enum or an example it is data.

use serde_json::Value;
use standard_tool_schema::walk::subschemas_mut;

use crate::{ImportError, paths::is_method, responses::may_succeed};

/// What stands at a place in a document.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Paths,
    PathItem,
    Operation,
    /// A parameter, a request body, a response or a media type.
    Message,
    Schema,
    SecuritySchemes,
    SecurityScheme,
}

/// Takes a reference, and what it leads to.
type Visit<'v> = dyn FnMut(&mut String, Kind) -> Result<(), ImportError> + 'v;

/// Visits each reference in a node that the importer may follow.
pub(super) fn each_reference(
    node: &mut Value,
    kind: Kind,
    visit: &mut Visit<'_>,
) -> Result<(), ImportError> {
    if let Some(Value::String(reference)) = node.get_mut("$ref") {
        visit(reference, kind)?;
    }
    if kind == Kind::Schema {
        return subschemas_mut(node).try_for_each(|schema| each_reference(schema, kind, visit));
    }
    for (key, value) in node.as_object_mut().into_iter().flatten() {
        let (children, kind) = match (kind, key.as_str()) {
            (Kind::Paths, path) if !path.starts_with("x-") => (vec![value], Kind::PathItem),
            (Kind::PathItem, method) if is_method(method) => (vec![value], Kind::Operation),
            (Kind::PathItem, "additionalOperations") => (members(value), Kind::Operation),
            (Kind::PathItem | Kind::Operation, "parameters") => (members(value), Kind::Message),
            (Kind::Operation, "requestBody") => (vec![value], Kind::Message),
            (Kind::Operation, "responses") => (successes(value), Kind::Message),
            (Kind::Message, "content") => (members(value), Kind::Message),
            // A parameter of Swagger 2.0 has `items` of its own.
            (Kind::Message, "schema" | "items") => (vec![value], Kind::Schema),
            (Kind::SecuritySchemes, _) => (vec![value], Kind::SecurityScheme),
            _ => continue,
        };
        for child in children {
            each_reference(child, kind, visit)?;
        }
    }
    Ok(())
}

fn members(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    }
}

fn successes(responses: &mut Value) -> Vec<&mut Value> {
    let all = responses.as_object_mut().into_iter().flatten();
    all.filter(|(status, _)| may_succeed(status))
        .map(|(_, response)| response)
        .collect()
}
