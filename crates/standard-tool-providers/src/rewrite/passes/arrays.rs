//! `items` for every array. No element type is invented: an open one stays open, or becomes JSON
//! text in its own turn.
//!
//! ```text
//! before   {"type": "array"}
//! after    {"type": "array", "items": {}}
//! ```
//!
//! Needs `tuples` to have run, so that `"items": false` is left only where an array must be empty.

use serde_json::{Value, json};
use standard_tool_schema::Types;

use crate::rewrite::step::Step;

pub(super) fn give_items(step: &mut Step<'_, '_>) {
    if step.rules.arrays_need_items && !step.has("items") && names_array(step) {
        // `items` would take away the elements that `unevaluatedItems` is there to judge.
        let items = match step.get("unevaluatedItems") {
            Some(rest) if !step.has_any(&["allOf", "$ref"]) => rest.clone(),
            _ => json!({}),
        };
        step.set("items", items);
        step.rewritten("the array is given an `items` that allows anything");
    }
    let must_be_empty = step.get("items") == Some(&Value::Bool(false));
    let needs_schema =
        !step.rules.tuples || (step.rules.grammar.is_some() && !step.has("prefixItems"));
    if must_be_empty && needs_schema && step.types() == Types::ARRAY {
        step.set("items", json!({"type": "null"}));
        step.set("maxItems", 0);
    }
}

fn names_array(step: &Step<'_, '_>) -> bool {
    step.get("type")
        .is_some_and(|names| Types::named(names).overlaps(Types::ARRAY))
}
