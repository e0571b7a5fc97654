//! What jsonschema would take too long for, found before it is asked.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    Budget, Document,
    budget::Limited,
    keywords::{self, Role},
    node::{self, Node},
    pattern, walk,
};

/// What compiling a schema costs, in copies of it.
pub const COPIES_IN_A_VALIDATOR: usize = 24;
/// What one error of jsonschema's costs, with its paths.
const STEPS_PER_ERROR: usize = 8;
/// Each level has all that is within it checked once more.
const MAX_UNEVALUATED_LEVELS: usize = 8;

/// Refuses a schema that would take too long to compile, or exponential time to check.
pub(super) fn check(schema: &Value, bytes: usize) -> Result<(), String> {
    if unevaluated_levels(schema) > MAX_UNEVALUATED_LEVELS {
        return Err(format!(
            "it nests `unevaluatedProperties` or `unevaluatedItems` more than {MAX_UNEVALUATED_LEVELS} \
             levels deep, which takes exponential time to check; move the inner levels to `$defs`"
        ));
    }
    if super::loops::may_exist(schema)
        && super::loops::pay(&Document::new(schema), &Budget::for_bytes(bytes)).is_err()
    {
        return Err("its references loop back without stepping into the value, by so many paths that a check takes exponential time; remove the loop".to_owned());
    }
    let is_costly = |keyword: &str, _: &Value| {
        keyword.starts_with("pattern") || keyword.starts_with("unevaluated")
    };
    if !walk::any_keyword(schema, &is_costly) {
        return Ok(());
    }
    let budget = Budget::for_bytes(bytes);
    let nodes = walk::nodes([schema]);
    let mut patterns = HashSet::new();
    for node in &nodes {
        patterns.extend(node::get(node, "pattern").and_then(Value::as_str));
        patterns.extend(node::entries(node, "patternProperties").map(|(it, _)| it.as_str()));
    }
    if patterns
        .into_iter()
        .any(|it| budget.spend(pattern::compile_steps(it)).is_err())
    {
        return Err("its patterns are too large to compile; shorten their counted repeats, as with `maxLength`".to_owned());
    }
    if nodes.into_iter().any(looks_again) {
        let too_many =
            "its `unevaluatedProperties` or `unevaluatedItems` look through too many references";
        budget
            .run(|| pay_for_unevaluated(&Document::new(schema)))
            .map_err(|_| too_many)?;
    }
    Ok(())
}

fn looks_again(node: &Node) -> bool {
    node::has_any(node, &["unevaluatedProperties", "unevaluatedItems"])
}

/// Each such keyword gets a validator of its own for all that holds beside it.
fn pay_for_unevaluated(document: &Document) {
    let budget = Budget::current();
    for node in document
        .nodes()
        .into_iter()
        .filter(|node| looks_again(node))
    {
        let beside = node
            .iter()
            .filter(|(keyword, _)| keywords::is_in_place(keyword));
        let mut schemas: Vec<&Value> = beside
            .flat_map(|(keyword, value)| walk::held_by(keyword, value))
            .collect();
        schemas.extend(node::get(node, "$ref").and_then(|it| document.resolve(it.as_str()?)));
        let reached = document.reach(schemas, keywords::is_in_place);
        if budget.spend(reached.len() * COPIES_IN_A_VALIDATOR).is_err() {
            return;
        }
    }
}

/// A reference ends the count, since its verdict is remembered.
fn unevaluated_levels(schema: &Value) -> usize {
    let Value::Object(node) = schema else {
        return 0;
    };
    let looks_again = looks_again(node);
    let levels = node.iter().flat_map(|(keyword, value)| {
        let is_level = looks_again
            && (keywords::lookup(keyword).role == Role::InPlace || keyword == "contains");
        walk::held_by(keyword, value)
            .map(move |child| unevaluated_levels(child) + usize::from(is_level))
    });
    levels.max().unwrap_or(0)
}

/// Pays a step for each way in which a subschema meets a part of the value. Listing errors takes
/// every one, and two references to one definition double them.
pub(super) fn pay_for_errors(document: &Document, schema: &Value, value: &Value) -> Limited<()> {
    let budget = Budget::current();
    let mut pending = vec![(schema, value)];
    while let Some((schema, value)) = pending.pop() {
        let Value::Object(node) = schema else {
            continue;
        };
        let before = pending.len();
        pending.extend(document.target(schema).map(|target| (target, value)));
        for (keyword, held) in node {
            let held = walk::held_by(keyword, held);
            match (keyword.as_str(), value) {
                ("allOf" | "then" | "else" | "dependentSchemas", _) => {
                    pending.extend(held.map(|it| (it, value)))
                }
                ("properties", Value::Object(fields)) => {
                    let declared = fields
                        .iter()
                        .filter_map(|(name, it)| Some((node::property(node, name)?, it)));
                    pending.extend(declared);
                }
                ("additionalProperties" | "patternProperties", Value::Object(fields)) => {
                    let others = || {
                        fields.iter().filter(|(name, _)| {
                            keyword == "patternProperties" || node::property(node, name).is_none()
                        })
                    };
                    pending.extend(held.flat_map(|it| others().map(move |(_, field)| (it, field))));
                }
                ("prefixItems", Value::Array(items)) => pending.extend(held.zip(items)),
                ("items", Value::Array(items)) => {
                    pending.extend(held.flat_map(|it| items.iter().map(move |item| (it, item))))
                }
                _ => {}
            }
        }
        budget.spend((pending.len() - before) * STEPS_PER_ERROR)?;
    }
    Ok(())
}
