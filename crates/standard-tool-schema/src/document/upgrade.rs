//! From the older drafts to 2020-12.
//!
//! ```text
//! before   {"items": [A], "additionalItems": B, "minimum": 1, "exclusiveMinimum": true}
//! after    {"prefixItems": [A], "items": B, "exclusiveMinimum": 1}
//! ```

use serde_json::Value;

use super::{
    draft::DRAFT_2020_12,
    mend::{is_empty_list, is_slip},
};
use crate::{
    keywords::{self, EXCLUSIVE_BOUNDS, Holds},
    node::{self, Node},
    value::whole_number,
    walk,
};

/// Whether a schema is anything but sound draft 2020-12.
pub(crate) fn is_needed(schema: &Value) -> bool {
    let is_other_draft = schema
        .get("$schema")
        .is_some_and(|draft| draft != DRAFT_2020_12);
    is_other_draft || is_empty_list(schema) || walk::any_keyword(schema, &is_old_or_slip)
}

fn is_old_or_slip(keyword: &str, value: &Value) -> bool {
    match keyword {
        "items" if value.is_array() => true,
        "exclusiveMinimum" | "exclusiveMaximum" if value.is_boolean() => true,
        "dependencies" => true,
        _ => is_slip(keyword, value),
    }
}

/// Whether mending or upgrading may change a node on account of this keyword.
pub(super) fn is_respelled(keyword: &str, value: &Value) -> bool {
    is_old_or_slip(keyword, value)
        || keyword == "additionalItems"
        || (value.is_f64() && keywords::lookup(keyword).holds == Holds::Count)
}

/// Respells one node.
pub fn upgrade(node: &mut Node) {
    upgrade_tuple(node);
    upgrade_counts(node);
    upgrade_bounds(node);
    upgrade_dependencies(node);
}

fn upgrade_tuple(node: &mut Node) {
    if node::get(node, "items").is_some_and(Value::is_array) {
        node::rename(node, "items", "prefixItems");
        node::rename(node, "additionalItems", "items");
        if node::list(node, "prefixItems").is_empty() {
            node::remove(node, "prefixItems");
        }
    }
    node::remove(node, "additionalItems");
}

/// A count may be written `2.0`, which older dialects refuse.
fn upgrade_counts(node: &mut Node) {
    for (keyword, value) in node {
        if let Some(whole) = value.as_number().and_then(whole_number)
            && keywords::lookup(keyword).holds == Holds::Count
        {
            *value = whole.into();
        }
    }
}

/// Draft 4 makes a bound exclusive with a flag beside it.
fn upgrade_bounds(node: &mut Node) {
    for (exclusive, inclusive) in EXCLUSIVE_BOUNDS {
        let Some(&Value::Bool(is_exclusive)) = node::get(node, exclusive) else {
            continue;
        };
        node::remove(node, exclusive);
        if is_exclusive {
            node::rename(node, inclusive, exclusive);
        }
    }
}

fn upgrade_dependencies(node: &mut Node) {
    let Some(Value::Object(dependencies)) = node::remove(node, "dependencies") else {
        return;
    };
    for (name, needs) in dependencies {
        let keyword = if needs.is_array() {
            "dependentRequired"
        } else {
            "dependentSchemas"
        };
        if let Value::Object(named) = node.entry(keyword).or_insert(Node::new().into()) {
            named.insert(name, needs);
        }
    }
}
