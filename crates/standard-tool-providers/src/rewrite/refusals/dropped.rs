//! For a server that reads properties into a small struct. It keeps what is under `items` whole,
//! and elsewhere drops in silence what the struct has no field for.

use super::{
    review::Review,
    rules::{DROPPED_KEYWORD, UNTYPED},
};
use crate::rewrite::rules::Rules;

pub(super) fn check(review: &mut Review<'_>) {
    let Review { written, rules, .. } = *review;
    let mut is_read = vec![false; written.places.len()];
    for (index, place) in written.places.iter().enumerate() {
        let is_field = matches!(place.keyword, "properties" | "anyOf");
        is_read[index] = place.outer.is_none_or(|outer| is_read[outer] && is_field);
        if !is_read[index] {
            continue;
        }
        let Some(node) = place.node() else {
            if index > 0 {
                let fix = review.with_type(index);
                review.report(index, UNTYPED, "the schema has no `type`", fix);
            }
            continue;
        };
        for keyword in node.keys().filter(|key| is_dropped(rules, index, key)) {
            let pointer = written.pointer_to(index, keyword);
            let fix = match keyword.as_str() {
                "anyOf" | "oneOf" if index == 0 => {
                    format!("move `{pointer}` under a property, or state its rule in words")
                }
                "definitions" => format!("call `{pointer}` `$defs`, in each reference too"),
                _ => review.without(index, keyword),
            };
            let message = format!("the server drops `{keyword}` here, so the model never sees it");
            review.report(index, DROPPED_KEYWORD, message, fix);
        }
    }
}

/// Only structure counts. A lost bound still leaves the model a value of the right form.
fn is_dropped(rules: &Rules, index: usize, keyword: &str) -> bool {
    match keyword {
        "$ref" => true,
        "oneOf" | "allOf" => !rules.composition,
        "const" => !rules.constants,
        "prefixItems" => !rules.tuples,
        "anyOf" | "definitions" => index == 0,
        _ => false,
    }
}
