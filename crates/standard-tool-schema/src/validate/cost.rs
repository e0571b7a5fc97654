//! What jsonschema would take exponential time for, found before it is asked.

use serde_json::Value;

use crate::{
    Document,
    keywords::{self, Role},
    node, walk,
};

/// Each level has all that is within it checked once more.
const MAX_UNEVALUATED_LEVELS: usize = 8;

/// Refuses a schema in which `unevaluated*` keywords nest for one and the same value. A reference
/// ends the count, since its verdict is remembered.
pub(super) fn check_nesting(schema: &Value) -> Result<(), String> {
    if unevaluated_levels(schema) > MAX_UNEVALUATED_LEVELS {
        return Err(format!(
            "it nests `unevaluatedProperties` or `unevaluatedItems` more than {MAX_UNEVALUATED_LEVELS} \
             levels deep, which takes exponential time to check; move the inner levels to `$defs`"
        ));
    }
    Ok(())
}

fn unevaluated_levels(schema: &Value) -> usize {
    let Value::Object(node) = schema else {
        return 0;
    };
    let looks_again = node::has_any(node, &["unevaluatedProperties", "unevaluatedItems"]);
    let levels = node.iter().flat_map(|(keyword, value)| {
        let is_level = looks_again && keywords::lookup(keyword).role == Role::InPlace;
        walk::held_by(keyword, value)
            .map(move |child| unevaluated_levels(child) + usize::from(is_level))
    });
    levels.max().unwrap_or(0)
}

/// Pays a step for each way in which a subschema meets a part of the value. Listing errors takes
/// every one, and two references to one definition double them. False once the steps are spent.
pub(super) fn pay_for_errors(
    document: &Document,
    schema: &Value,
    value: &Value,
    steps: &mut usize,
) -> bool {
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
        let Some(left) = steps.checked_sub(pending.len() - before) else {
            *steps = 0;
            return false;
        };
        *steps = left;
    }
    true
}
