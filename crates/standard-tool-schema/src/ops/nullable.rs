//! Letting null in, and keeping it out.

use serde_json::{Value, json};

use super::annotations::{absorb, has_only, take_constraints};
use crate::{
    node::{self, Node},
    types::Types,
};

/// Lets a node take null too.
///
/// ```text
/// before   {"type": "string", "enum": ["a"]}                  {"$ref": R}
/// after    {"type": ["string", "null"], "enum": ["a", null]}  {"anyOf": [{"$ref": R}, {"type": "null"}]}
/// ```
pub fn allow_null(node: &mut Node) {
    let null_branch = json!({"type": "null"});
    // These can refuse null by means that no edit of this node would reach.
    if node::has_any(node, &["$ref", "allOf", "oneOf", "not", "if"]) {
        let constraints = take_constraints(node);
        node.insert("anyOf".to_owned(), json!([constraints, null_branch]));
        return;
    }
    if node::get(node, "const").is_some_and(|only| !only.is_null()) {
        let only = node::remove(node, "const");
        node.insert("enum".to_owned(), json!([only]));
    }
    for (keyword, value) in node {
        match (keyword.as_str(), value) {
            ("anyOf", Value::Array(branches)) if !branches.iter().any(names_null_type) => {
                branches.push(null_branch.clone());
            }
            ("enum", Value::Array(values)) if !values.contains(&Value::Null) => {
                values.push(Value::Null);
            }
            ("type", names) if !Types::named(names).overlaps(Types::NULL) => match names {
                Value::Array(names) => names.push("null".into()),
                name => *name = json!([name.take(), "null"]),
            },
            _ => {}
        }
    }
}

fn names_null_type(branch: &Value) -> bool {
    branch.as_object().is_some_and(|branch| {
        branch.contains_key("type") && Types::declared(branch).overlaps(Types::NULL)
    })
}

/// Takes null out of a node's own lists of types, values and branches.
///
/// ```text
/// before   {"anyOf": [{"type": "string"}, {"type": "null"}]}
/// after    {"type": "string"}
/// ```
pub fn forbid_null(node: &mut Node) {
    let spellings = [
        ("type", json!("null")),
        ("enum", Value::Null),
        ("anyOf", json!({"type": "null"})),
    ];
    for (keyword, null) in spellings {
        if let Some(Value::Array(choices)) = node.get_mut(keyword) {
            choices.retain(|choice| *choice != null);
        }
    }
    if matches!(node::list(node, "anyOf"), [Value::Object(_)]) && has_only(node, &["anyOf"]) {
        let only = node::take_list(node, "anyOf").pop().unwrap_or_default();
        absorb(node, node::into_node(only));
    }
}

/// Whether a schema, or a branch of its `anyOf`, allows null by name.
pub fn names_null(schema: &Value) -> bool {
    let Value::Object(node) = schema else {
        return false;
    };
    Types::declared(node).names_null() || node::list(node, "anyOf").iter().any(names_null)
}
