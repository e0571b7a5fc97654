//! Leaves each union as an `anyOf` with nothing but annotations beside it.
//!
//! ```text
//! before   {"required": ["id"], "oneOf": [A, B]}
//! after    {"anyOf": [{"allOf": [{"required": ["id"]}, A]}, {"allOf": [{"required": ["id"]}, B]}]}
//! ```
//!
//! Each branch is merged in its own turn. `isolate` needs `references` to have run, which brings
//! every union of the node into sight, and `root`. `tidy` needs the branches to be rewritten.

use std::collections::HashSet;

use serde_json::{Value, json};
use standard_tool_schema::{
    Shape, Shapes, Types, node,
    ops::{
        annotations::{absorb, take_constraints},
        equality::ValueSet,
        merge::{conjoin, nest},
        nullable::allow_null,
    },
};

use crate::rewrite::{limits::TooLarge, step::Step};

/// Branches are compared in pairs, so a longer `oneOf` is taken to overlap unless it lists values.
const MAX_COMPARED: usize = 128;

pub(super) fn isolate(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    if step.rules.composition || !step.has_any(&["anyOf", "oneOf"]) {
        return Ok(());
    }
    for keyword in ["anyOf", "oneOf"] {
        restate_if_conditions(step, keyword);
    }
    one_of_as_any_of(step)?;
    if !step.has("anyOf") {
        return Ok(());
    }
    let mut branches = step.take_list("anyOf");
    // It only hints at what the branches say anyway.
    step.take("discriminator");
    share_constraints(step, &mut branches)?;

    // A branch that takes anything makes the others idle, and they would clash with its JSON text.
    if step.rules.untyped || !branches.iter().any(|branch| takes_any_type(step, branch)) {
        step.set("anyOf", branches);
    } else if !branches.iter().any(node::is_blank) {
        step.add_condition(json!({"anyOf": branches}));
    }
    Ok(())
}

/// A union that declares no property of its own, beside an object that does, only says which
/// fields go together.
pub(super) fn restate_if_conditions(step: &mut Step<'_, '_>, keyword: &str) {
    if !step.has(keyword) || !step.has_properties() {
        return;
    }
    let only_requires = |shape: Shape<'_>| {
        shape.types().overlaps(Types::OBJECT)
            && !shape.has_properties()
            && shape.required().all(|name| step.declares(name))
    };
    let branches = step.list(keyword).iter();
    if branches
        .flat_map(|branch| step.document.shapes(branch))
        .all(only_requires)
    {
        let branches = step.take(keyword);
        step.add_condition(json!({keyword: branches}));
    }
}

fn one_of_as_any_of(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    if step.has("anyOf")
        && let Some(second) = step.take("oneOf")
    {
        let copies = step.list("anyOf").len().saturating_sub(1);
        step.job.grow(&second, copies)?;
        nest(&mut step.node, "oneOf", &second);
    }
    if !step.has("oneOf") {
        return Ok(());
    }
    if are_disjoint(step, step.list("oneOf")) {
        step.rewritten("`oneOf` is sent as `anyOf`");
    } else {
        step.restate("`oneOf`", "Must fit exactly one of the alternatives.");
    }
    node::rename(&mut step.node, "oneOf", "anyOf");
    Ok(())
}

fn are_disjoint(step: &Step<'_, '_>, branches: &[Value]) -> bool {
    let shapes: Vec<Shapes<'_>> = branches
        .iter()
        .map(|branch| step.document.shapes(branch))
        .collect();
    let lists: Option<Vec<_>> = shapes.iter().flatten().map(Shape::literals).collect();
    if let Some(lists) = lists {
        let mut seen = ValueSet::default();
        return lists.into_iter().flatten().all(|value| seen.insert(value));
    }
    if shapes.len() > MAX_COMPARED {
        return false;
    }
    for (index, one) in shapes.iter().enumerate() {
        if shapes[index + 1..]
            .iter()
            .any(|other| step.job.comparison.overlap(one, other))
        {
            return false;
        }
    }
    true
}

/// Moves the keywords that stand beside the union into each branch.
fn share_constraints(step: &mut Step<'_, '_>, branches: &mut [Value]) -> Result<(), TooLarge> {
    let shared = take_constraints(&mut step.node);
    if shared.is_empty() {
        return Ok(());
    }
    let shared = Value::Object(shared);
    step.job.grow(&shared, branches.len())?;
    step.rewritten("the keywords beside the union are moved into each alternative");
    for branch in branches {
        let own = std::mem::replace(branch, shared.clone());
        conjoin(branch, own);
    }
    Ok(())
}

fn takes_any_type(step: &Step<'_, '_>, branch: &Value) -> bool {
    let shapes = step.document.shapes(branch);
    shapes
        .iter()
        .any(|shape| shape.intended_types() == Types::ANY)
}

/// Flattens what the other passes have nested.
pub(super) fn tidy(step: &mut Step<'_, '_>) {
    if step.rules.composition || !step.has("anyOf") {
        return;
    }
    let mut branches = flatten(step.take_list("anyOf"));
    match branches.as_mut_slice() {
        [] => step.is_impossible = true,
        [only] => absorb(&mut step.node, node::into_node(only.take())),
        [only, null] if step.was_type_list && *null == json!({"type": "null"}) => {
            let mut only = node::into_node(only.take());
            allow_null(&mut only);
            absorb(&mut step.node, only);
        }
        _ => step.set("anyOf", branches),
    }
}

/// The branches, each once, with those of a branch that is nothing but a union in its place.
fn flatten(branches: Vec<Value>) -> Vec<Value> {
    let mut flat = Vec::new();
    for branch in branches {
        match branch {
            Value::Object(mut union) if union.len() == 1 && union.contains_key("anyOf") => {
                flat.extend(node::take_list(&mut union, "anyOf"));
            }
            branch => flat.push(branch),
        }
    }
    let mut seen = HashSet::new();
    flat.retain(|branch| seen.insert(branch.to_string()));
    flat
}
