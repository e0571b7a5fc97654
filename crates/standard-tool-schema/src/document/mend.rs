//! Mends slips: what published schemas often get wrong, where it can mean only one thing. No valid
//! schema is changed.
//!
//! ```text
//! before   {"required": ["a", "a"], "description": null, "pattern": "[\\w-.]"}
//! after    {"required": ["a"], "pattern": "[\\w\\-.]"}
//! ```

use std::collections::HashSet;

use serde_json::{Value, json, map::Entry};

use super::loose_pattern::strict_pattern;
use crate::{
    keywords::{self, Holds, Role},
    node::{self, Node},
};

/// What is wrong with one keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slip {
    /// It says nothing, so it goes.
    Idle,
    /// A name is listed twice.
    Repeat,
    LoosePattern,
    /// A key of `patternProperties` is a loose pattern.
    LooseKeys,
}

/// Whether [`mend`] would change a node on account of this keyword.
pub(crate) fn is_slip(keyword: &str, value: &Value) -> bool {
    find(keyword, value).is_some()
}

fn find(keyword: &str, value: &Value) -> Option<Slip> {
    let is_loose = |pattern: &String| strict_pattern(pattern) != *pattern;
    match (keyword, value) {
        ("required" | "type", Value::Array(names)) if has_repeat(names) => Some(Slip::Repeat),
        ("pattern", Value::String(pattern)) if is_loose(pattern) => Some(Slip::LoosePattern),
        ("patternProperties", Value::Object(named)) if named.keys().any(is_loose) => {
            Some(Slip::LooseKeys)
        }
        // Draft 3 marks a required property on the property itself. Its parent takes that over.
        ("required", Value::Bool(_)) => Some(Slip::Idle),
        // Draft 3's name for no type.
        ("type", name) if name == "any" => Some(Slip::Idle),
        // Generators write a node's own pointer here.
        ("$id", Value::String(id)) if id.starts_with("#/") => Some(Slip::Idle),
        (_, Value::Null) if is_unset_by_null(keyword) => Some(Slip::Idle),
        _ => is_malformed_annotation(keyword, value).then_some(Slip::Idle),
    }
}

/// Serialisers write a field that was never set as null.
fn is_unset_by_null(keyword: &str) -> bool {
    match keyword {
        "required" | "enum" | "format" | "pattern" | "minimum" | "maximum" => true,
        "minLength" | "maxLength" | "minItems" | "maxItems" => true,
        _ => keywords::lookup(keyword).holds.has_schemas(),
    }
}

fn is_malformed_annotation(keyword: &str, value: &Value) -> bool {
    let known = keywords::lookup(keyword);
    let is_sound = match known.holds {
        Holds::Text => value.is_string(),
        Holds::Flag => value.is_boolean(),
        Holds::List => value.is_array(),
        _ => true,
    };
    known.role == Role::Annotation && !is_sound
}

fn has_repeat(names: &[Value]) -> bool {
    let mut seen = HashSet::with_capacity(names.len());
    let mut names = names.iter().filter_map(Value::as_str);
    names.any(|name| !seen.insert(name))
}

/// Mends one node. `written` is the node as it was, since its properties are mended already.
pub fn mend(node: &mut Node, written: &Node) {
    node.retain(|keyword, value| find(keyword, value) != Some(Slip::Idle));
    for (name, field) in node::entries(written, "properties") {
        if field.get("required") == Some(&Value::Bool(true)) {
            node::push(node, "required", name.as_str().into());
        }
    }
    for (keyword, value) in node {
        match (find(keyword, value), value) {
            (Some(Slip::Repeat), Value::Array(names)) => {
                let mut seen = HashSet::new();
                names.retain(|name| seen.insert(name.to_string()));
            }
            (Some(Slip::LoosePattern), Value::String(pattern)) => {
                *pattern = strict_pattern(pattern)
            }
            (Some(Slip::LooseKeys), Value::Object(named)) => mend_keys(named),
            _ => {}
        }
    }
}

/// Two spellings may turn out to be one pattern, and then both of their schemas hold.
fn mend_keys(named: &mut Node) {
    for (pattern, schema) in std::mem::take(named) {
        let mut entry = match named.entry(strict_pattern(&pattern)) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert(schema);
                continue;
            }
        };
        match entry.get_mut() {
            // A flat list, so that many spellings can't nest deeply.
            Value::Object(all) if all.len() == 1 && !node::list(all, "allOf").is_empty() => {
                node::also(all, schema);
            }
            first => *first = json!({"allOf": [first.take(), schema]}),
        }
    }
}
