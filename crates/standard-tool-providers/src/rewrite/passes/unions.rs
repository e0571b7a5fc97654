//! Leaves each union as an `anyOf` with nothing but annotations beside it.

use serde_json::{Value, json};
use standard_tool::__private::{Shape, Types, rename};

use super::type_lists;
use crate::rewrite::{
    TooLarge,
    merge::{conjoin, nest},
    step::{Step, absorb, into_list, into_node, list},
};

/// Branches are compared in pairs, so a longer `oneOf` is taken to overlap unless it is a list of values.
const MAX_COMPARED: usize = 128;

pub(super) fn isolate(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    if step.rewriter.rules.composition {
        return Ok(());
    }
    for keyword in ["anyOf", "oneOf"] {
        restate_if_conditions(step, keyword);
    }
    if step.has("anyOf")
        && let Some(second) = step.take("oneOf")
    {
        nest(&mut step.node, "oneOf", &second);
    }
    if step.has("oneOf") {
        if are_disjoint(step, list(&step.node, "oneOf")) {
            step.rewritten("`oneOf` is sent as `anyOf`");
        } else {
            step.restate(
                "`oneOf`",
                "Must fit exactly one of the alternatives.".to_owned(),
            );
        }
        rename(&mut step.node, "oneOf", "anyOf");
    }
    let Some(branches) = step.take("anyOf") else {
        return Ok(());
    };
    let mut branches = into_list(Some(branches));
    // It only hints at what the branches say anyway.
    step.take("discriminator");
    let shared = Value::Object(step.take_constraints());
    if shared != json!({}) {
        step.rewriter.grow(&shared, branches.len())?;
        step.rewritten("the keywords beside the union are moved into each alternative");
        for branch in &mut branches {
            let own = std::mem::replace(branch, shared.clone());
            conjoin(branch, own);
        }
    }
    // A branch that takes anything makes the others idle, and they would clash with its JSON text.
    let takes_anything = |branch: &Value| {
        let shapes = step.rewriter.document.shapes(branch);
        shapes
            .iter()
            .any(|shape| crate::rewrite::intended(shape) == Types::ANY)
    };
    if step.rewriter.rules.untyped || !branches.iter().any(takes_anything) {
        step.set("anyOf", branches);
    } else if !branches
        .iter()
        .any(|branch| *branch == true || *branch == json!({}))
    {
        step.add_condition(json!({"anyOf": branches}));
    }
    Ok(())
}

/// A union that declares no property of its own, beside an object that does, only says which fields go together.
pub(super) fn restate_if_conditions(step: &mut Step<'_, '_>, keyword: &str) {
    if !step.has(keyword) || step.properties().next().is_none() {
        return;
    }
    let is_declared = |name: &str| {
        step.get("properties")
            .and_then(|own| own.get(name))
            .is_some()
    };
    let only_requires = |shape: &Shape<'_>| {
        shape.types().overlaps(Types::OBJECT)
            && shape.properties().is_empty()
            && shape.required().all(is_declared)
    };
    let shapes = |branch| step.rewriter.document.shapes(branch);
    if list(&step.node, keyword)
        .iter()
        .all(|branch| shapes(branch).iter().all(only_requires))
    {
        let branches = step.take(keyword);
        step.add_condition(json!({keyword: branches}));
    }
}

fn are_disjoint(step: &Step<'_, '_>, branches: &[Value]) -> bool {
    let document = step.rewriter.document;
    let shapes: Vec<Vec<Shape<'_>>> = branches
        .iter()
        .map(|branch| document.shapes(branch))
        .collect();
    if let Some(lists) = shapes
        .iter()
        .flatten()
        .map(Shape::literals)
        .collect::<Option<Vec<_>>>()
    {
        let mut seen = std::collections::HashSet::new();
        return lists
            .into_iter()
            .flatten()
            .all(|value| seen.insert(value.to_string()));
    }
    let is_apart = |(index, a): (usize, &Vec<Shape<'_>>)| {
        shapes
            .iter()
            .skip(index + 1)
            .all(|b| !step.rewriter.comparison.overlap(a, b))
    };
    shapes.len() <= MAX_COMPARED && shapes.iter().enumerate().all(is_apart)
}

/// Flattens what the other passes have nested.
pub(super) fn tidy(step: &mut Step<'_, '_>) {
    if step.rewriter.rules.composition || !step.has("anyOf") {
        return;
    }
    let is_bare_union = |branch: &Value| {
        branch
            .as_object()
            .is_some_and(|b| b.len() == 1 && b.contains_key("anyOf"))
    };
    let (mut branches, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for mut branch in into_list(step.take("anyOf")) {
        let flat = if is_bare_union(&branch) {
            into_list(branch.get_mut("anyOf").map(Value::take))
        } else {
            vec![branch]
        };
        branches.extend(
            flat.into_iter()
                .filter(|branch| seen.insert(branch.to_string())),
        );
    }
    match &mut branches[..] {
        [] => step.is_impossible = true,
        [only] => absorb(&mut step.node, into_node(only.take())),
        [only, null] if step.was_type_list && *null == json!({"type": "null"}) => {
            let mut only = into_node(only.take());
            type_lists::allow_null(&mut only);
            absorb(&mut step.node, only);
        }
        _ => step.set("anyOf", branches),
    }
}
