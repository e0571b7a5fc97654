//! The same meaning in the spelling of Gemini's `Schema` message, a subset of OpenAPI.
//!
//! ```text
//! before   {"type": ["array", "null"], "minItems": 1}
//! after    {"type": "ARRAY", "nullable": true, "minItems": "1"}
//! ```
//!
//! Needs every other pass to have run: what it writes is no longer JSON Schema.

use serde_json::{Value, json};
use standard_tool_schema::{
    Node, Types,
    keywords::{self, Holds},
    node,
    ops::annotations::absorb,
    walk,
};

use super::plain_nodes::{annotate_branches, split_by_type};
use crate::rewrite::rules::Rules;

pub(super) fn respell(schema: &mut Value, rules: &Rules) {
    if rules.openapi {
        respell_node(schema);
    }
}

fn respell_node(schema: &mut Value) {
    let Value::Object(node) = schema else {
        return;
    };
    null_branches_as_nullable(node);
    if node.contains_key("type") {
        spell_one_type(node);
    }
    annotate_branches(node);
    for (keyword, value) in node {
        // The counts are 64-bit integers, which its JSON form writes as strings.
        if value.is_number() && keywords::lookup(keyword).holds == Holds::Count {
            *value = value.to_string().into();
        }
    }
    for child in walk::subschemas_mut(schema) {
        respell_node(child);
    }
}

fn null_branches_as_nullable(node: &mut Node) {
    // A branch that is left alone moves up, and may bring a union of its own.
    while let Some(Value::Array(branches)) = node.get_mut("anyOf") {
        let before = branches.len();
        branches.retain(|branch| branch.as_object().map(Types::declared) != Some(Types::NULL));
        let left = branches.len();
        if left < before {
            node.insert("nullable".to_owned(), true.into());
        }
        if left > 1 {
            return;
        }
        let only = node::take_list(node, "anyOf").pop();
        absorb(
            node,
            node::into_node(only.unwrap_or(json!({"type": "null"}))),
        );
    }
}

fn spell_one_type(node: &mut Node) {
    let types = Types::declared(node);
    if let Some(Value::Array(values)) = node.get_mut("enum") {
        values.retain(|value| !value.is_null());
        if values.is_empty() {
            node::remove(node, "enum");
        }
    }
    if types.overlaps(Types::NULL) && types != Types::NULL {
        node.insert("nullable".to_owned(), true.into());
    }
    let types = types.without(Types::NULL);
    match types.names().as_slice() {
        [] => _ = node.insert("type".to_owned(), "NULL".into()),
        [name] => _ = node.insert("type".to_owned(), name.to_uppercase().into()),
        _ => {
            let nullable = node::take_each(node, &["nullable"]);
            split_by_type(node, types);
            node.extend(nullable);
        }
    }
}
