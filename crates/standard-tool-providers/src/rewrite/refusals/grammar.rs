//! For a server that compiles the schema to a grammar: what fails the request, or costs every tool
//! of it the grammar.

use standard_tool_schema::{lint::fix, node, plain_pattern::plain_pattern, walk};

use super::{
    keywords,
    review::Review,
    rules::{FORBIDDEN_KEY, UNSUPPORTED_REFERENCE, UNSUPPORTED_VALUE, UNTYPED},
    structure::{renaming, report_field},
};
use crate::rewrite::rules::Support;

/// The keywords whose subschemas are compiled.
const COMPILED: [&str; 8] = [
    "properties",
    "additionalProperties",
    "items",
    "prefixItems",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
];

pub(super) fn check(review: &mut Review<'_>) {
    let written = review.written;
    let mut is_compiled = vec![false; written.places.len()];
    for (index, place) in written.places.iter().enumerate() {
        let is_part = COMPILED.contains(&place.keyword);
        is_compiled[index] = place
            .outer
            .is_none_or(|outer| is_compiled[outer] && is_part);
        if !is_compiled[index] {
            continue;
        }
        if place.schema.is_boolean() && place.keyword != "additionalProperties" && index > 0 {
            let fix = review.with_type(index);
            review.report(index, UNTYPED, "the schema has no `type`", fix);
        }
        if walk::reference(place.schema) == Some("#") {
            let pointer = written.pointer_to(index, "$ref");
            let fix = format!("copy the root into `$defs`, and lead `{pointer}` there");
            let message = "a reference can't lead to the root";
            review.report(index, UNSUPPORTED_REFERENCE, message, fix);
        }
        check_keywords(review, index);
    }
}

fn check_keywords(review: &mut Review<'_>, index: usize) {
    let (Some(node), Some(most_rules)) = (review.node(index), review.rules.pattern_rules) else {
        return;
    };
    if node::property(node, "$ref").is_some() {
        let steps = renaming(review, index, "$ref", "ref");
        let message = "the key is taken for a reference";
        report_field(review, index, "$ref", FORBIDDEN_KEY, message, steps);
    }
    for (keyword, value) in node {
        let is_kept = (review.rules.keyword)(keyword, value) == Support::Kept;
        if is_kept || (review.rules.as_written.takes)(node, keyword) {
            continue;
        }
        let pattern = value.as_str().filter(|_| keyword == "pattern");
        match pattern.and_then(|pattern| plain_pattern(pattern, most_rules)) {
            Some(plain) => {
                let fix = fix::set(&review.written.pointer_to(index, keyword), plain);
                let message = "no grammar can be made of the pattern as it is spelt";
                review.report(index, UNSUPPORTED_VALUE, message, fix);
            }
            None => keywords::report(review, index, keyword, value),
        }
    }
}
