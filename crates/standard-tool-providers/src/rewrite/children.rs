//! Rewrites the subschemas of a node, and gathers their plans.

use serde_json::Value;
use standard_tool::__private::{Types, subschemas_mut};

use super::{
    Part, TooLarge,
    plan::{Branch, Plan},
    step::{Site, Step, into_list},
};

/// Only providers that take composition see these, and for those no value is encoded, so there is nothing to undo.
const UNPLANNED: [&str; 13] = [
    "allOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "patternProperties",
    "propertyNames",
    "contains",
    "contentSchema",
    "unevaluatedProperties",
    "unevaluatedItems",
];

pub(super) fn rewrite(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    properties(step)?;
    if step
        .get("additionalProperties")
        .is_some_and(Value::is_object)
    {
        step.plan.other_fields = single(step, "additionalProperties", step.site.inside("*"))?;
    }
    for (index, slot) in take(step, "prefixItems")
        .map(|slots| into_list(Some(slots)))
        .into_iter()
        .flatten()
        .enumerate()
    {
        let part = step
            .rewriter
            .node(slot, step.site.inside(&index.to_string()))?;
        let (slot, plan) = placed(step, part);
        put_back(step, "prefixItems", slot);
        step.plan.slots.push(plan);
    }
    if step.get("items").is_some_and(|items| *items != false) {
        step.plan.items = single(
            step,
            "items",
            Site {
                under_items: true,
                ..step.site.inside("*")
            },
        )?;
    }
    branches(step)?;
    for (keyword, value) in step
        .node
        .iter_mut()
        .filter(|(keyword, _)| UNPLANNED.contains(&keyword.as_str()))
    {
        let mut holder = Value::from_iter([(keyword.as_str(), value.take())]);
        for child in subschemas_mut(&mut holder) {
            *child = step
                .rewriter
                .node(child.take(), step.site.beside(Types::NONE))?
                .or_placeholder()
                .0;
        }
        *value = holder.get_mut(keyword).map(Value::take).unwrap_or_default();
    }
    Ok(())
}

/// Leaves the keyword in its place, so that the order stays.
fn take(step: &mut Step<'_, '_>, keyword: &str) -> Option<Value> {
    step.node
        .iter_mut()
        .find(|(name, _)| *name == keyword)
        .map(|(_, value)| std::mem::replace(value, Value::Array(Vec::new())))
}

fn put_back(step: &mut Step<'_, '_>, keyword: &str, schema: Value) {
    super::step::push(&mut step.node, keyword, schema);
}

fn placed(step: &mut Step<'_, '_>, part: Part) -> (Value, Plan) {
    if matches!(part, Part::Impossible) {
        step.loosened("a part that no value fits is declared as null");
    }
    part.or_placeholder()
}

fn single(
    step: &mut Step<'_, '_>,
    keyword: &str,
    site: Site,
) -> Result<Option<Box<Plan>>, TooLarge> {
    let Some(schema) = take(step, keyword) else {
        return Ok(None);
    };
    let part = step.rewriter.node(schema, site)?;
    let (schema, plan) = placed(step, part);
    step.set(keyword, schema);
    Ok(Some(Box::new(plan)))
}

fn properties(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let Some(properties) = take(step, "properties") else {
        return Ok(());
    };
    let mut rewritten = serde_json::Map::new();
    for (name, schema) in super::step::into_node(properties) {
        let part = step.rewriter.node(schema, step.site.inside(&name))?;
        if matches!(part, Part::Impossible) && step.required().all(|required| required != name) {
            step.rewritten(format!("`{name}` is left out, since no value fits it"));
            continue;
        }
        let (schema, plan) = placed(step, part);
        step.plan.fields.insert(name.clone(), plan);
        rewritten.insert(name, schema);
    }
    step.set("properties", rewritten);
    Ok(())
}

fn branches(step: &mut Step<'_, '_>) -> Result<(), TooLarge> {
    let Some(branches) = take(step, "anyOf") else {
        return Ok(());
    };
    let branches = into_list(Some(branches));
    let is_planned = !step.rewriter.rules.composition;
    let types: Vec<Types> = branches
        .iter()
        .map(|b| {
            if is_planned {
                step.rewriter.types(b)
            } else {
                Types::NONE
            }
        })
        .collect();
    let (once, twice) = types
        .iter()
        .fold((Types::NONE, Types::NONE), |(once, twice), &own| {
            (once | own, twice | (once & own))
        });
    for (branch, own) in branches.into_iter().zip(types) {
        if let Part::Schema(declared, plan) = step
            .rewriter
            .node(branch, step.site.beside(twice | once.without(own)))?
        {
            if is_planned {
                step.plan.branches.push(Branch {
                    declared: declared.clone(),
                    plan,
                    validator: Default::default(),
                });
            }
            put_back(step, "anyOf", declared);
        }
    }
    Ok(())
}
