//! Mends slips: what published schemas often get wrong, where it can mean only one thing. No valid
//! schema is changed.
//!
//! ```text
//! before   {"type": "String", "minLength": "1", "title": null, "pattern": "[\\w-.]"}
//! after    {"type": "string", "minLength": 1, "pattern": "[\\w\\-.]"}
//! ```

use std::collections::HashSet;

use serde_json::{Value, json, map::Entry};

use super::loose_pattern::strict_pattern;
use crate::{
    keywords::{self, Holds, Keyword, Role},
    node::{self, Node},
    types::Types,
};

/// What is wrong with one keyword.
#[derive(PartialEq)]
enum Slip {
    /// It says nothing, so it goes.
    Idle,
    /// This is what was meant.
    Misspelt(Value),
    /// Some of the schemas that it holds are [empty in another language's way](is_empty_schema).
    EmptyMembers,
    /// A key of `patternProperties` is a loose pattern.
    LooseKeys,
}

/// Whether [`mend`] would change a node on account of this keyword.
pub(crate) fn is_slip(keyword: &str, value: &Value) -> bool {
    find(keyword, value).is_some()
}

fn find(keyword: &str, value: &Value) -> Option<Slip> {
    let known = keywords::lookup(keyword);
    if let Some(meant) = respelled(keyword, known.holds, value) {
        return Some(Slip::Misspelt(meant));
    }
    if is_idle(keyword, known, value) {
        return Some(Slip::Idle);
    }
    let is_loose = |pattern: &String| strict_pattern(pattern) != *pattern;
    match (known.holds, value) {
        // Its members may be lists of names.
        _ if keyword == "dependencies" => None,
        (Holds::NamedSchemas, Value::Object(named)) if named.values().any(is_empty_schema) => {
            Some(Slip::EmptyMembers)
        }
        (Holds::Schemas, Value::Array(list)) if list.iter().any(is_empty_list) => {
            Some(Slip::EmptyMembers)
        }
        (_, Value::Object(named)) if keyword == "patternProperties" => {
            named.keys().any(is_loose).then_some(Slip::LooseKeys)
        }
        _ => None,
    }
}

/// The value as the standard spells it, if that is not how it was written.
pub(super) fn respelled(keyword: &str, holds: Holds, value: &Value) -> Option<Value> {
    match (keyword, holds, value) {
        ("type", _, _) => type_names(value),
        ("required", _, Value::Array(names)) => without_repeats(names),
        ("pattern", _, Value::String(pattern)) => {
            let strict = strict_pattern(pattern);
            (strict != *pattern).then(|| strict.into())
        }
        (_, Holds::Count | Holds::Number, Value::String(text)) => {
            Some(Value::Number(text.trim().parse().ok()?))
        }
        ("additionalProperties", _, Value::String(text))
        | (_, Holds::Flag, Value::String(text)) => {
            Some(Value::Bool(text.trim().to_ascii_lowercase().parse().ok()?))
        }
        // PHP has one empty array for lists and objects alike, and Lua one empty table.
        ("items", ..) => None,
        ("dependentRequired", ..) | (_, Holds::Schema | Holds::NamedSchemas, _) => {
            is_empty_list(value).then(|| json!({}))
        }
        ("required", _, Value::Object(names)) => names.is_empty().then(|| json!([])),
        _ => None,
    }
}

/// `type` in lower case and without repeats. An unquoted `null` in YAML is the value, where the
/// type's name was meant.
fn type_names(written: &Value) -> Option<Value> {
    let Value::Array(members) = written else {
        return type_name(written.as_str()?).map(Value::from);
    };
    let mut names = members.clone();
    for name in &mut names {
        if name.is_null() {
            *name = "null".into();
        } else if let Some(meant) = name.as_str().and_then(type_name) {
            *name = meant.into();
        }
    }
    without_repeats(&names).or_else(|| (names != *members).then(|| names.into()))
}

/// The name that was meant, if it is not the one that was written.
fn type_name(written: &str) -> Option<String> {
    if Types::from_name(written).is_some() {
        return None;
    }
    let meant = written.trim().to_ascii_lowercase();
    Types::from_name(&meant).map(|_| meant)
}

/// Each name once, if any is repeated.
fn without_repeats(names: &[Value]) -> Option<Value> {
    let mut seen = HashSet::with_capacity(names.len());
    let distinct: Vec<&Value> = names.iter().filter(|name| seen.insert(*name)).collect();
    (distinct.len() < names.len()).then(|| json!(distinct))
}

fn is_idle(keyword: &str, known: Keyword, value: &Value) -> bool {
    match (keyword, value) {
        // Draft 3 marks a required property on the property itself. Its parent takes that over.
        ("required", Value::Bool(_)) => true,
        // Draft 3's name for no type.
        ("type", Value::String(name)) => name.eq_ignore_ascii_case("any"),
        // Generators write a node's own pointer here.
        ("$id", Value::String(id)) => id.starts_with("#/"),
        ("allOf" | "prefixItems", Value::Array(members)) => members.is_empty(),
        // Serialisers write a field that was never set as null.
        ("type" | "dependentRequired", Value::Null) => true,
        (_, Value::Null) => known.holds != Holds::Data,
        _ => is_malformed_annotation(known, value),
    }
}

pub(super) fn is_empty_list(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
}

/// `{}` as PHP writes it, or as YAML reads a key with nothing after it.
pub fn is_empty_schema(value: &Value) -> bool {
    value.is_null() || is_empty_list(value)
}

fn is_malformed_annotation(known: Keyword, value: &Value) -> bool {
    let is_sound = match known.holds {
        Holds::Text => value.is_string(),
        Holds::Flag => value.is_boolean(),
        Holds::List => value.is_array(),
        _ => true,
    };
    known.role == Role::Annotation && !is_sound
}

/// Mends one node. `written` is the node as it was, since its properties are mended already.
pub fn mend(node: &mut Node, written: &Node) {
    node.retain(|keyword, value| find(keyword, value) != Some(Slip::Idle));
    for (keyword, value) in node.iter_mut() {
        mend_keyword(keyword, value);
    }
    let mut requires_more = false;
    for (name, field) in node::entries(written, "properties") {
        if field.get("required") == Some(&Value::Bool(true)) {
            node::push(node, "required", name.as_str().into());
            requires_more = true;
        }
    }
    if requires_more && let Some(required) = node.get_mut("required") {
        mend_keyword("required", required);
    }
}

fn mend_keyword(keyword: &str, value: &mut Value) {
    match (find(keyword, value), &mut *value) {
        (Some(Slip::Misspelt(meant)), value) => *value = meant,
        (Some(Slip::LooseKeys), Value::Object(named)) => mend_keys(named),
        (Some(Slip::EmptyMembers), Value::Array(list)) => {
            for member in list.iter_mut().filter(|member| is_empty_list(member)) {
                *member = json!({});
            }
        }
        (Some(Slip::EmptyMembers), Value::Object(named)) => {
            for member in named.values_mut().filter(|member| is_empty_schema(member)) {
                *member = json!({});
            }
            // Its keys may be loose patterns too.
            mend_keyword(keyword, value);
        }
        _ => {}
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
