//! A short cut for the usual schema, in which nothing needs resolving or respelling.
//!
//! It gives the result of the long way, without a copy. That matters for large sets, of which most
//! tools are never called.

use std::collections::VecDeque;

use serde_json::Value;

use super::{draft::DRAFT_2020_12, model::Document, upgrade::is_respelled};
use crate::{
    node::{self, Node},
    ops::names::is_definition_name,
    walk,
};

/// Whether it is draft 2020-12 without identifiers or anchors, and each reference is `#` or one of
/// the root's `$defs`.
pub(crate) fn is_plain(root: &Value) -> bool {
    let Value::Object(own) = root else {
        return root.is_boolean();
    };
    let definitions = node::get(own, "$defs").and_then(Value::as_object);
    let needs_work = |keyword: &str, value: &Value| !is_plain_keyword(keyword, value, definitions);
    let is_plain_at_root = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "$schema" => value == DRAFT_2020_12,
        "$defs" => value.is_object() && !is_respelled(keyword, value),
        _ => !needs_work(keyword, value),
    };
    own.iter().all(is_plain_at_root)
        && !walk::subschemas(root).any(|child| walk::any_keyword(child, &needs_work))
}

fn is_plain_keyword(keyword: &str, value: &Value, definitions: Option<&Node>) -> bool {
    match keyword {
        "$ref" => value == "#" || is_defined(value, definitions),
        "definitions" => false,
        _ if keyword.starts_with('$') && keyword != "$comment" => false,
        _ => !is_respelled(keyword, value),
    }
}

fn is_defined(reference: &Value, definitions: Option<&Node>) -> bool {
    let name = reference.as_str().and_then(Document::name_in);
    let (Some(name), Some(definitions)) = (name, definitions) else {
        return false;
    };
    is_definition_name(name) && definitions.get(name).is_some_and(node::is_schema)
}

/// A [plain](is_plain) schema as a document.
pub(super) fn into_document(mut root: Value) -> Document {
    let mut written = Node::new();
    if let Value::Object(root) = &mut root {
        node::remove(root, "$schema");
        written = node::remove(root, "$defs")
            .map(node::into_node)
            .unwrap_or_default();
    }
    let mut definitions = Node::with_capacity(written.len());
    let mut reached = VecDeque::new();
    reach(&root, &mut written, &mut reached);
    while let Some((name, schema)) = reached.pop_front() {
        reach(&schema, &mut written, &mut reached);
        definitions.insert(name, schema);
    }
    Document {
        root,
        definitions,
        unresolved: Vec::new(),
    }
}

/// Moves the definitions that a schema refers to, in the order of their mention.
fn reach(schema: &Value, written: &mut Node, reached: &mut VecDeque<(String, Value)>) {
    if written.is_empty() {
        return;
    }
    if let Some(name) = walk::reference(schema).and_then(Document::name_in)
        && let Some(definition) = written.remove_entry(name)
    {
        reached.push_back(definition);
    }
    for child in walk::subschemas(schema) {
        reach(child, written, reached);
    }
}
