//! Gives each node one kind of structure, so that the passes for objects and arrays need not think
//! of other types.
//!
//! ```text
//! before   {"type": ["array", "string"], "items": A, "minLength": 1}
//! after    {"anyOf": [{"type": "array", "items": A}, {"type": "string", "minLength": 1}]}
//! ```
//!
//! Needs `unions` to have run, so that a node with a union has no type beside it, and `literals`,
//! which may change the type.

use serde_json::{Value, json};
use standard_tool_schema::{Types, keywords::applies_to, ops::annotations::take_constraints};

use crate::rewrite::step::Step;

pub(super) fn split(step: &mut Step<'_, '_>) {
    if step.rules.composition || step.has_any(&["$ref", "anyOf"]) {
        return;
    }
    let mut types = step.types();
    if types == Types::NONE {
        step.is_impossible = true;
        return;
    }
    if types == Types::ANY && !step.has("type") {
        match Types::implied(&step.node) {
            Some(implied) => types = implied,
            None => return,
        }
    }
    let count = types.each().count();
    if count > 1 && types.overlaps(Types::CONTAINER) && !step.has("enum") {
        as_union(step, types);
        return;
    }
    step.node.retain(|keyword, _| applies_to(keyword, types));
    // What was written stays if it will do: a list in its order, and `number` beside whole values.
    let will_do = match step.get("type") {
        Some(Value::Array(names)) => count > 1 && names.len() == count,
        Some(name) => name == "number",
        None => false,
    };
    if !will_do {
        step.set("type", types.spell());
    }
}

fn as_union(step: &mut Step<'_, '_>, types: Types) {
    let constraints = take_constraints(&mut step.node);
    let mut branches = Vec::new();
    for (name, one_type) in types.each() {
        let mut branch = json!({"type": name});
        for (keyword, value) in &constraints {
            if one_type != Types::NULL && keyword != "type" && applies_to(keyword, one_type) {
                branch[keyword] = value.clone();
            }
        }
        branches.push(branch);
    }
    step.set("anyOf", branches);
    step.was_type_list = true;
}
