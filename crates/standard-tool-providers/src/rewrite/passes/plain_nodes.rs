//! One type to a node, and nothing beside a union. It changes how no value is written.
//!
//! ```text
//! before   {"type": ["string", "null"], "enum": ["a", null], "description": "D"}
//! after    {"anyOf": [{"type": "string", "enum": ["a"], "description": "D"}, {"type": "null"}]}
//! ```
//!
//! Needs every node to have been rewritten without composition, so that only annotations stand
//! beside a union.

use serde_json::Value;
use standard_tool_schema::{
    Node, Types,
    keywords::applies_to,
    node,
    ops::annotations::{absorb, take_constraints},
    walk,
};

use crate::rewrite::rules::{Objects, Rules};

pub(super) fn simplify(schema: &mut Value, rules: &Rules) {
    if !rules.type_lists || !rules.annotated_unions {
        simplify_node(schema, rules);
    }
}

fn simplify_node(schema: &mut Value, rules: &Rules) {
    let Value::Object(node) = schema else {
        return;
    };
    if rules.objects == Objects::Declared {
        node::remove(node, "additionalProperties");
    }
    if !rules.type_lists && node::get(node, "type").is_some_and(Value::is_array) {
        split_by_type(node, Types::declared(node));
    } else if !rules.type_lists && Types::declared(node) == Types::NULL {
        node::remove(node, "enum");
    }
    if !rules.annotated_unions {
        annotate_branches(node);
    }
    for child in walk::subschemas_mut(schema) {
        simplify_node(child, rules);
    }
}

/// Gives the node a branch for each of these types, with the constraints that concern it.
pub(super) fn split_by_type(node: &mut Node, types: Types) {
    let constraints = take_constraints(node);
    let mut branches = Vec::new();
    for (name, one_type) in types.each() {
        let mut branch = constraints.clone();
        branch.retain(|keyword, _| applies_to(keyword, one_type));
        branch.insert("type".to_owned(), name.into());
        if let Some(Value::Array(values)) = branch.get_mut("enum") {
            values.retain(|value| one_type.allows(value));
        }
        branches.push(Value::Object(branch));
    }
    node.insert("anyOf".to_owned(), branches.into());
}

/// Moves what stands beside a union into its first branch that is not null, and a default into the
/// first that has its type.
pub(in crate::rewrite) fn annotate_branches(node: &mut Node) {
    if node.len() < 2 || !node.contains_key("anyOf") {
        return;
    }
    let mut annotations = node::take_where(node, |keyword| keyword != "anyOf");
    let branches = node
        .get_mut("anyOf")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    let mut branches: Vec<&mut Node> = branches.filter_map(Value::as_object_mut).collect();
    branches.sort_by_key(|branch| Types::declared(branch) == Types::NULL);
    if let Some(default) = node::remove(&mut annotations, "default")
        && let Some(branch) = branches
            .iter_mut()
            .find(|it| Types::declared(it).allows(&default))
    {
        branch.insert("default".to_owned(), default);
    }
    if let Some(first) = branches.first_mut() {
        absorb(&mut annotations, std::mem::take(first));
        **first = annotations;
    }
}
