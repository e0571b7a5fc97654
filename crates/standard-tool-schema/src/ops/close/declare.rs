//! Says in the schema that an object is closed, where one node can say it.
//!
//! ```text
//! before   {"properties": {"a": A}}
//! after    {"properties": {"a": A}, "additionalProperties": false}
//!
//! before   {"allOf": [{"$ref": "#/$defs/HasA"}, {"properties": {"b": B}}]}
//! after    {"allOf": [..], "properties": {"a": {}, "b": {}}, "additionalProperties": false}
//! ```
//!
//! A definition may apply at many places, and is closed only if that suits them all. The branches
//! of an untagged union stay as they are: naming one's fields in another would offer them there.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::{Value, json};

use super::{gather::Part, survey::survey};
use crate::{
    document::{DRAFT_2020_12, Document},
    node::{self, Node},
    walk,
};

/// For each node, the names that it must gain to be closed. `None` if it must stay open.
type Verdicts = HashMap<*const Node, Option<Vec<String>>>;

/// The schema with its objects closed. It refuses only what the [plan](super::Plan) refuses.
pub fn declare(schema: Value) -> Value {
    let mut document = Document::take(schema.clone());
    let mut verdicts = Verdicts::new();
    let (_, is_whole) = survey(&document, &mut |parts, names| {
        judge(parts, names, &mut verdicts);
    });
    for node in tests(&document) {
        verdicts.insert(ptr::from_ref(node), None);
    }
    if !is_whole || verdicts.values().all(Option::is_none) {
        return schema;
    }
    for schema in document.schemas_mut() {
        close(schema, &mut verdicts);
    }
    match schema.get("$schema") {
        Some(_) => document.into_dialect(DRAFT_2020_12, "$defs"),
        None => document.into_schema(),
    }
}

/// The nodes that ask a question of a value, and don't describe it.
fn tests(document: &Document) -> Vec<&Node> {
    let mut tests = Vec::new();
    for node in document.nodes() {
        let keywords = ["if", "not", "contains", "contentSchema"].into_iter();
        tests.extend(keywords.filter_map(|keyword| node::get(node, keyword)));
    }
    document.reach(tests, |_| true)
}

/// Notes what one form of an object allows each of its nodes.
fn judge(parts: &[Part<'_>], names: Option<&[&str]>, verdicts: &mut Verdicts) {
    let speaker = names.and_then(|names| speaker(parts, names));
    for &Part { node, .. } in parts {
        let may_close = |names: &&[&str]| {
            let is_speaker = speaker.is_some_and(|speaker| ptr::eq(speaker, node));
            is_speaker || (lists_all(node, names) && is_silent(node))
        };
        let missing = names.filter(may_close).map(|names| {
            let missing = names
                .iter()
                .filter(|name| node::property(node, name).is_none());
            missing.map(|name| (*name).to_owned()).collect()
        });
        let verdict = verdicts
            .entry(ptr::from_ref(node))
            .or_insert_with(|| missing.clone());
        if *verdict != missing {
            *verdict = None;
        }
    }
}

/// The node that is to list the fields of all the others, if none does yet.
fn speaker<'a>(parts: &[Part<'a>], names: &[&str]) -> Option<&'a Node> {
    let has_spoken = |part: &Part<'_>| lists_all(part.node, names) || !is_silent(part.node);
    let certain = parts.iter().filter(|part| part.is_certain);
    let mut nodes = certain.map(|part| part.node);
    let sure_names: HashSet<&str> = nodes.clone().flat_map(node::field_names).collect();
    if parts.iter().any(has_spoken) || sure_names.len() < names.len() {
        return None;
    }
    nodes.find(|node| node::has_any(node, &["properties", "allOf"]))
}

fn lists_all(node: &Node, names: &[&str]) -> bool {
    let listed = node::get(node, "properties").and_then(Value::as_object);
    listed.is_some_and(|listed| listed.len() == names.len())
}

fn is_silent(node: &Node) -> bool {
    !node::has_any(node, &["additionalProperties", "unevaluatedProperties"])
}

/// The inner nodes come first: they are known by their address, and a new keyword may move them.
fn close(schema: &mut Value, verdicts: &mut Verdicts) {
    for child in walk::subschemas_mut(schema) {
        close(child, verdicts);
    }
    let Value::Object(node) = schema else {
        return;
    };
    let Some(Some(missing)) = verdicts.remove(&ptr::from_ref(node)) else {
        return;
    };
    if let Value::Object(properties) = node.entry("properties").or_insert(json!({})) {
        properties.extend(missing.into_iter().map(|name| (name, json!({}))));
    }
    node.insert("additionalProperties".to_owned(), false.into());
}
