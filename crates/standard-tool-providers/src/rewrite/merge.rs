//! The conjunction of two nodes. Where both describe a child, the child becomes an `allOf`, to be merged in its turn.

use serde_json::{Value, json};
use standard_tool::__private::{Types, remove};

use super::step::{CONDITIONS, Node, Step, describe, into_list, is_annotation, list, push, spell};

/// Keywords that only mean something together.
const GROUPS: [&[&str]; 2] = [
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
];

pub(super) fn merge(step: &mut Step<'_, '_>, mut other: Node) {
    for group in GROUPS {
        if step.has(group[0]) && other.contains_key(group[0]) {
            let parts = group
                .iter()
                .filter_map(|keyword| Some((*keyword, remove(&mut other, keyword)?)));
            step.add_condition(parts.collect());
        }
    }
    undeclared(step, &mut other);
    slots(&mut step.node, &mut other);
    for (keyword, theirs) in other {
        if matches!(keyword.as_str(), "anyOf" | "oneOf") && nest(&mut step.node, &keyword, &theirs)
        {
            continue;
        }
        let Some(ours) = step.node.get_mut(&keyword) else {
            step.node.insert(keyword, theirs);
            continue;
        };
        match (keyword.as_str(), ours, theirs) {
            (_, ours, theirs) if *ours == theirs => {}
            ("description", _, Value::String(text)) => describe(&mut step.node, &text),
            (keyword, ..) if is_annotation(keyword) => {}
            ("type", ours, theirs) => match types(ours) & types(&theirs) {
                Types::NONE => step.is_impossible = true,
                common => *ours = spell(common),
            },
            ("const", ..) => step.is_impossible = true,
            ("enum", Value::Array(ours), Value::Array(theirs)) => {
                ours.retain(|value| theirs.contains(value))
            }
            ("required" | CONDITIONS, Value::Array(ours), Value::Array(theirs)) => {
                let new: Vec<Value> = theirs
                    .into_iter()
                    .filter(|value| !ours.contains(value))
                    .collect();
                ours.extend(new);
            }
            ("properties" | "patternProperties", Value::Object(ours), Value::Object(theirs)) => {
                for (name, schema) in theirs {
                    conjoin(ours.entry(name).or_insert(Value::Bool(true)), schema);
                }
            }
            (
                "items" | "additionalProperties" | "propertyNames" | "unevaluatedProperties",
                ours,
                theirs,
            ) => conjoin(ours, theirs),
            ("uniqueItems", ours, _) => *ours = true.into(),
            (bound, ours, theirs) if is_bound(bound) => {
                let is_lower = bound.starts_with("min") || bound == "exclusiveMinimum";
                if (theirs.as_f64() > ours.as_f64()) == is_lower {
                    *ours = theirs;
                }
            }
            (keyword, _, theirs) => step.add_condition(json!({keyword: theirs})),
        }
    }
}

fn is_bound(keyword: &str) -> bool {
    ["min", "max", "exclusiveM"]
        .iter()
        .any(|start| keyword.starts_with(start))
}

fn types(value: &Value) -> Types {
    Types::declared(&Node::from_iter([("type".to_owned(), value.clone())]))
}

pub(super) fn conjoin(ours: &mut Value, theirs: Value) {
    if *ours == true || theirs == false {
        *ours = theirs;
    } else if theirs != true && *ours != false && *ours != theirs {
        *ours = json!({"allOf": [ours.take(), theirs]});
    }
}

/// A node has room for one union, so a second goes into each branch of the first. False if there is no first.
pub(super) fn nest(node: &mut Node, keyword: &str, second: &Value) -> bool {
    let first = if node.contains_key("anyOf") {
        "anyOf"
    } else {
        "oneOf"
    };
    let Some(Value::Array(branches)) = node.get_mut(first) else {
        return false;
    };
    branches
        .iter_mut()
        .for_each(|branch| conjoin(branch, json!({keyword: second})));
    true
}

/// One side's `additionalProperties` also covers the properties that only the other side declares.
fn undeclared(step: &mut Step<'_, '_>, other: &mut Node) {
    if cover(&step.node, other) | cover(other, &mut step.node) {
        // Whoever writes this means to extend the object, so the property is not hidden from the model.
        step.loosened("one part of an `allOf` declares a property that another forbids");
    }
}

/// True if `owner` forbids a property of `other`.
fn cover(owner: &Node, other: &mut Node) -> bool {
    let Some(rest) = owner.get("additionalProperties") else {
        return false;
    };
    let mut is_forbidden = false;
    for (name, schema) in other
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        if owner
            .get("properties")
            .and_then(|own| own.get(name))
            .is_some()
        {
            continue;
        }
        if *rest == false || owner.contains_key("patternProperties") {
            is_forbidden = true;
        } else {
            conjoin(schema, rest.clone());
        }
    }
    is_forbidden
}

/// Gives `ours` the conjunction at each position of a tuple. What follows the tuple is merged as `items`.
fn slots(ours: &mut Node, theirs: &mut Node) {
    let count = list(ours, "prefixItems")
        .len()
        .max(list(theirs, "prefixItems").len());
    let padded = |node: &mut Node| {
        let mut slots = into_list(remove(node, "prefixItems"));
        slots.resize(
            count,
            node.get("items").cloned().unwrap_or(Value::Bool(true)),
        );
        slots
    };
    if count > 0 {
        for (mut slot, other) in padded(ours).into_iter().zip(padded(theirs)) {
            conjoin(&mut slot, other);
            push(ours, "prefixItems", slot);
        }
    }
}
