//! Keywords that a provider doesn't have, and values that it doesn't take for them.

use serde_json::Value;
use standard_tool_schema::{Node, Types, lint::fix, node, words::phrases::cut};

use super::{
    review::Review,
    rules::{UNSUPPORTED_KEYWORD, UNSUPPORTED_VALUE},
};
use crate::rewrite::{
    passes::can_list,
    rules::{Objects, References, Rules, Support},
};

pub(super) fn check(review: &mut Review<'_>, index: usize) {
    let Some(node) = review.node(index) else {
        return;
    };
    for (keyword, value) in node {
        let is_roots_fault = index == 0 && review.rules.not_at_root.contains(&keyword.as_str());
        if !is_roots_fault && is_refused(review.rules, index, node, keyword) {
            report(review, index, keyword, value);
        } else if keyword == "enum" || keyword == "const" {
            check_literals(review, index, keyword, value);
        } else if keyword == "patternProperties" {
            check_pattern_keys(review, index, node);
        }
    }
}

/// Whether the fix for a keyword takes its subschemas away.
pub(super) fn must_go(review: &Review<'_>, index: usize, keyword: &str) -> bool {
    let stays = ["anyOf", "oneOf", "allOf", "$ref", "$defs", "definitions"];
    let is_refused = |node| is_refused(review.rules, index, node, keyword);
    !stays.contains(&keyword) && review.node(index).is_some_and(is_refused)
}

fn is_refused(rules: &Rules, index: usize, node: &Node, keyword: &str) -> bool {
    let is_kept = match keyword {
        "type" | "description" | "enum" | "properties" | "required" | "items" | "$ref" => true,
        "additionalProperties" => rules.objects != Objects::Declared,
        "anyOf" | "oneOf" | "allOf" => rules.composition,
        "const" => rules.constants || rules.composition,
        "prefixItems" => rules.tuples,
        "$defs" | "definitions" => rules.references != References::None,
        "$schema" | "$id" if index == 0 => rules.objects != Objects::Declared,
        _ => node::get(node, keyword)
            .is_none_or(|value| (rules.keyword)(keyword, value) != Support::Refused),
    };
    !is_kept && !(rules.as_written.takes)(node, keyword)
}

pub(super) fn report(review: &mut Review<'_>, index: usize, keyword: &str, value: &Value) {
    if keyword == "anyOf" {
        let message = if review.rules.annotated_unions {
            "`anyOf` can't stand beside a type or an object's keywords"
        } else {
            "`anyOf` can't stand beside any other keyword"
        };
        let pointer = review.written.pointer_to(index, keyword);
        let fix = format!("move the keywords beside `{pointer}` into each of its branches");
        return review.report(index, UNSUPPORTED_KEYWORD, message, fix);
    }
    let fix = review.without(index, keyword);
    // Each of these is taken with some values, by some provider.
    let depends_on_value = ["pattern", "format", "minItems"].contains(&keyword);
    if depends_on_value || review.rules.grammar.is_some() {
        let message = format!("`{keyword}` can't be {}", cut(&value.to_string()));
        review.report(index, UNSUPPORTED_VALUE, message, fix);
    } else {
        let message = format!("`{}` is not supported", cut(keyword));
        review.report(index, UNSUPPORTED_KEYWORD, message, fix);
    }
}

fn check_literals(review: &mut Review<'_>, index: usize, keyword: &str, value: &Value) {
    let listed = match value {
        Value::Array(listed) if keyword == "enum" => listed.as_slice(),
        only => std::slice::from_ref(only),
    };
    let rules = review.rules;
    let is_refused = |value: &Value| {
        let refuses_null = rules.objects == Objects::Declared
            || (!rules.as_written.loose_enums && listed.iter().any(Value::is_number));
        !can_list(rules.literals, value)
            || !(rules.takes_list)(std::slice::from_ref(value))
            || (value.is_null() && refuses_null)
    };
    let Some(first) = listed.iter().find(|value| is_refused(value)) else {
        return;
    };
    let pointer = review.written.pointer_to(index, keyword);
    let others: Vec<Value> = listed.iter().filter(|v| !is_refused(v)).cloned().collect();
    let is_absence = |value: &Value| value.is_null() || value == "";
    let only_absence = listed.iter().filter(|v| is_refused(v)).all(is_absence);
    let fix = if only_absence && !others.is_empty() {
        let advice = "let the field be left out instead".to_owned();
        fix::steps([fix::set(&pointer, others), advice])
    } else {
        let advice = "list the values in the description".to_owned();
        let has_type = review.node(index).is_some_and(|n| n.contains_key("type"));
        let types: Types = listed.iter().map(Types::of).collect();
        let typing = fix::set(&review.written.pointer_to(index, "type"), types.spell());
        let typing = if has_type { String::new() } else { typing };
        fix::steps([fix::remove(&pointer), typing, advice])
    };
    let message = format!("`{keyword}` can't hold {}", cut(&first.to_string()));
    review.report(index, UNSUPPORTED_VALUE, message, fix);
}

fn check_pattern_keys(review: &mut Review<'_>, index: usize, node: &Node) {
    for (key, _) in node::entries(node, "patternProperties") {
        if (review.rules.keyword)("pattern", &key.as_str().into()) == Support::Refused {
            let patterns = review.written.pointer_to(index, "patternProperties");
            let fix = format!(
                "respell the key of `{}` without lookaround, named groups and Unicode classes",
                fix::within(&patterns, key)
            );
            let message = format!("a key's pattern can't be {}", Value::from(cut(key)));
            review.report(index, UNSUPPORTED_VALUE, message, fix);
        }
    }
}
