//! Respells a plain schema so that jsonschema reads each object only once.
//!
//! It reads an object once for `properties` and again for `required`, but only once for
//! both within an `allOf`.
//!
//! ```text
//! before   {"properties": P, "required": R}
//! after    {"allOf": [{"properties": P}, {"required": R}]}
//! ```

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::{node, walk};

/// It fuses fewer required names by itself, and more not at all.
const WORTH_IT: RangeInclusive<usize> = 3..=64;

pub(super) fn fuse(schema: &mut Value) {
    for child in walk::subschemas_mut(schema) {
        fuse(child);
    }
    let Value::Object(node) = schema else {
        return;
    };
    let is_worth_it = WORTH_IT.contains(&node::list(node, "required").len());
    let looks_at_siblings = node::has_any(node, &["additionalProperties", "unevaluatedProperties"]);
    if is_worth_it && node.contains_key("properties") && !looks_at_siblings {
        for keyword in ["properties", "required"] {
            let part = node::take_each(node, &[keyword]);
            node::also(node, part.into());
        }
    }
}

/// The schema with each list of properties closed. What that accepts is valid and has no undeclared
/// field, so it needs no second walk. `None` where closing a part could let more through, as under `not`.
pub(super) fn sealed(schema: &Value) -> Option<Value> {
    let is_literal = |branch: &Value| branch.get("const").or(branch.get("enum")).is_some();
    let is_in_the_way = |keyword: &str, value: &Value| match keyword {
        "oneOf" => !walk::held_by(keyword, value).all(is_literal),
        "not" | "if" | "contains" | "unevaluatedProperties" => true,
        // These are safe, but their members would refuse one another's fields.
        "allOf" | "dependentSchemas" => true,
        _ => false,
    };
    (!walk::any_keyword(schema, &is_in_the_way)).then(|| {
        let mut schema = schema.clone();
        seal(&mut schema);
        schema
    })
}

fn seal(schema: &mut Value) {
    for child in walk::subschemas_mut(schema) {
        seal(child);
    }
    if let Value::Object(node) = schema
        && node.contains_key("properties")
    {
        node.entry("additionalProperties").or_insert(false.into());
    }
}
