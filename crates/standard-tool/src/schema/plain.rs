//! Short cuts for the usual schema, in which nothing needs resolving or respelling.
//!
//! Each gives the result of the long way. They matter for large sets, of which most tools are never called.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Mutex, PoisonError},
};

use jsonschema::json::SerdeJson;
use serde_json::{Map, Value, json};

use super::{
    convert::{DRAFT_2020_12, upgrade::is_respelled},
    document::Document,
    references::is_name_character,
    validator::{Origin, compile},
    walk::{also, is_schema, keyword, remove, subschemas, subschemas_mut},
};

/// Whether it is draft 2020-12 without identifiers or anchors, and each reference is `#` or one of the root's `$defs`.
pub(super) fn is_plain(root: &Value) -> bool {
    let definitions = root.get("$defs").and_then(Value::as_object);
    let is_defined = |name: &str| {
        !name.is_empty()
            && name.chars().all(is_name_character)
            && definitions
                .and_then(|all| all.get(name))
                .is_some_and(is_schema)
    };
    everywhere(root, &|node, name, value| match name {
        "$schema" => std::ptr::eq(node, root) && value == DRAFT_2020_12,
        "$defs" => std::ptr::eq(node, root) && value.is_object(),
        "$ref" => {
            value == "#"
                || value
                    .as_str()
                    .and_then(|to| to.strip_prefix("#/$defs/"))
                    .is_some_and(is_defined)
        }
        "definitions" => false,
        _ => (name == "$comment" || !name.starts_with('$')) && !is_respelled(name, value),
    })
}

/// Whether `holds` is true of each node, keyword and value.
fn everywhere(node: &Value, holds: &impl Fn(&Value, &str, &Value) -> bool) -> bool {
    node.as_object()
        .into_iter()
        .flatten()
        .all(|(name, value)| holds(node, name, value))
        && subschemas(node).all(|child| everywhere(child, holds))
}

/// A plain schema as a document, without a copy.
pub(super) fn into_document(mut root: Value) -> Document {
    let mut written = Map::new();
    if let Some(root) = root.as_object_mut() {
        remove(root, "$schema");
        if let Some(Value::Object(all)) = remove(root, "$defs") {
            written = all;
        }
    }
    let (mut reached, mut definitions) = (VecDeque::new(), Map::with_capacity(written.len()));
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

/// Moves the definitions that a node refers to, in the order of their mention.
fn reach(node: &Value, written: &mut Map<String, Value>, reached: &mut VecDeque<(String, Value)>) {
    if !written.is_empty() {
        let name = node
            .as_object()
            .and_then(|node| keyword(node, "$ref")?.as_str()?.strip_prefix("#/$defs/"));
        reached.extend(name.and_then(|name| written.remove_entry(name)));
        subschemas(node).for_each(|child| reach(child, written, reached));
    }
}

/// Whether a schema is certain to compile, so that compiling it can wait for its first value.
pub(super) fn will_compile(schema: &Value) -> bool {
    // With its references in order, only a pattern can stop a schema that fits the meta-schema.
    let compiles = |_: &Value, name: &str, value: &Value| match name {
        "pattern" => value.as_str().is_some_and(pattern_compiles),
        "patternProperties" => false,
        _ => true,
    };
    is_plain(schema)
        && jsonschema::draft202012::meta::is_valid(schema)
        && everywhere(schema, &compiles)
}

/// Generators repeat a few costly patterns, such as those of dates and addresses, in tool after tool.
fn pattern_compiles(pattern: &str) -> bool {
    const MAX_KNOWN: usize = 256;
    const MAX_LENGTH: usize = 2048;
    static KNOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if known().contains(pattern) {
        return true;
    }
    if pattern.len() > MAX_LENGTH
        || compile::<SerdeJson>(&json!({"pattern": pattern}), Origin::Written).is_err()
    {
        return false;
    }
    let mut known = known();
    if known.len() == MAX_KNOWN {
        known.clear();
    }
    known.insert(pattern.to_owned());
    true
}

/// Respells a plain schema so that it gives the same verdicts sooner.
///
/// jsonschema reads an object once for `properties` and again for `required`, but only once for both within `allOf`.
pub(super) fn fuse(node: &mut Value) {
    subschemas_mut(node).for_each(fuse);
    let Some(node) = node.as_object_mut() else {
        return;
    };
    // It fuses fewer names by itself, and more not at all.
    let is_worth_it = keyword(node, "required")
        .and_then(Value::as_array)
        .is_some_and(|r| (3..=64).contains(&r.len()));
    let looks_at_siblings = ["additionalProperties", "unevaluatedProperties"]
        .iter()
        .any(|k| node.contains_key(*k));
    if is_worth_it && node.contains_key("properties") && !looks_at_siblings {
        for name in ["properties", "required"] {
            let part = Value::from_iter(remove(node, name).map(|value| (name, value)));
            also(node, part);
        }
    }
}
