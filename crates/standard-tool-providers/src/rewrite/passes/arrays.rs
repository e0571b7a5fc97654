//! `items` for every array. No element type is invented: an open one stays open, or becomes JSON text.

use serde_json::json;
use standard_tool::__private::Types;

use crate::rewrite::step::Step;

pub(super) fn give_items(step: &mut Step<'_, '_>) {
    let rules = step.rewriter.rules;
    let names_array = step.get("type").is_some_and(|t| {
        t == "array"
            || t.as_array()
                .is_some_and(|all| all.contains(&json!("array")))
    });
    if rules.arrays_need_items && names_array && !step.has("items") {
        // `items` would take away the elements that `unevaluatedItems` is there to judge.
        let items = step
            .get("unevaluatedItems")
            .filter(|_| !step.has("allOf") && !step.has("$ref"))
            .cloned();
        step.set("items", items.unwrap_or(json!({})));
        step.rewritten("the array is given an `items` that allows anything");
    }
    if !rules.tuples
        && step.is(Types::ARRAY)
        && step.get("items").is_some_and(|items| *items == false)
    {
        step.set("items", json!({"type": "null"}));
        step.set("maxItems", 0);
    }
}
