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
    keywords::{self, Holds, applies_to, is_annotation},
    node,
    ops::annotations::absorb,
    walk,
};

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
    node::remove(node, "additionalProperties");
    if node.contains_key("type") {
        spell_one_type(node);
    }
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
        _ => split_by_type(node, types),
    }
}

fn split_by_type(node: &mut Node, types: Types) {
    let constraints = node::take_where(node, |keyword| {
        !is_annotation(keyword) && keyword != "nullable"
    });
    let mut branches = Vec::new();
    for (name, one_type) in types.each() {
        let mut branch = constraints.clone();
        branch.retain(|keyword, _| applies_to(keyword, one_type));
        branch.insert("type".to_owned(), name.into());
        branches.push(Value::Object(branch));
    }
    node.insert("anyOf".to_owned(), branches.into());
}
