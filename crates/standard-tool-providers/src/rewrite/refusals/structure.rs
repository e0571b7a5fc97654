//! Types, arrays and objects.

use std::collections::HashSet;

use serde_json::{Value, json};
use standard_tool_schema::{
    Node, Types,
    keywords::applies_to,
    lint::{Fault, Rule, fix},
    node,
    ops::{names::NameRule, nullable::allow_null},
    walk,
};

use super::{
    review::Review,
    rules::{
        ARRAY_ITEMS, FORBIDDEN_KEY, NOT_CLOSED, OPTIONAL_PROPERTY, UNSUPPORTED_VALUE, UNTYPED,
    },
};
use crate::rewrite::{
    passes::annotate_branches,
    rules::{Objects, Optional},
    site::path_inside,
};

/// The keys that every provider takes.
const PORTABLE_KEYS: NameRule = NameRule::new("", 64).starting_with_letter();
/// Any of these tells a provider what kind of value to expect.
const TYPING: [&str; 7] = ["type", "anyOf", "oneOf", "allOf", "$ref", "enum", "const"];

pub(super) fn check(review: &mut Review<'_>, index: usize) {
    let place = &review.written.places[index];
    let is_for_other_keys = place.keyword == "additionalProperties";
    let is_typed = place
        .node()
        .is_some_and(|node| review.rules.as_written.untyped || node::has_any(node, &TYPING));
    // The root, and the keys that an object doesn't declare, have checks of their own.
    if !review.rules.untyped && !is_typed && !is_for_other_keys && index > 0 {
        let fix = match place.node().and_then(Types::implied) {
            Some(types) => fix::set(&review.written.pointer_to(index, "type"), types.spell()),
            None => review.with_type(index),
        };
        review.report(index, UNTYPED, "the schema has no `type`", fix);
    }
    let Some(node) = place.node() else {
        return;
    };
    if !review.rules.as_written.loose_enums
        && node.contains_key("enum")
        && !node.contains_key("type")
    {
        let fix = fix::set(
            &review.written.pointer_to(index, "type"),
            Types::declared(node).spell(),
        );
        review.report(index, UNTYPED, "the `enum` has no `type`", fix);
    }
    if review.rules.arrays_need_items && names(node, "array") && !node.contains_key("items") {
        give_items(review, index, node);
    }
    if review.rules.objects == Objects::Declared
        && node::get(node, "type").is_some_and(Value::is_array)
    {
        split_types(review, index, node);
    }
    let is_object = names(node, "object") || node.contains_key("properties");
    if review.rules.objects == Objects::Closed && is_object {
        close(review, index, node);
    }
    if review.rules.optional == Optional::AsNull {
        require_all(review, index, node);
    }
    rename_keys(review, index, node);
}

fn names(node: &Node, name: &str) -> bool {
    node::get(node, "type").is_some_and(|only| only == name)
        || node::list(node, "type").contains(&name.into())
}

fn give_items(review: &mut Review<'_>, index: usize, node: &Node) {
    let pointer = review.written.pointer_to(index, "items");
    let fix = if node.contains_key("prefixItems") {
        fix::set(&pointer, json!({}))
    } else {
        let advice = "if the items are not strings, give their own schema".to_owned();
        fix::steps([fix::set(&pointer, json!({"type": "string"})), advice])
    };
    review.report(index, ARRAY_ITEMS, "the array has no `items`", fix);
}

fn split_types(review: &mut Review<'_>, index: usize, node: &Node) {
    let pointer = review.written.pointer(index);
    let fix = if has_subschemas(node) {
        format!("give `{pointer}` an `anyOf` with one branch for each type, and its keywords")
    } else {
        let mut split = node.clone();
        let shared = node::take_where(&mut split, |keyword| {
            keyword == "type" || !applies_to(keyword, Types::NULL)
        });
        let mut branches = Vec::new();
        for (name, one_type) in Types::declared(&shared).each() {
            let mut branch = shared.clone();
            branch.retain(|keyword, _| applies_to(keyword, one_type));
            branch.insert("type".to_owned(), name.into());
            branches.push(branch);
        }
        split.insert("anyOf".to_owned(), branches.into());
        annotate_branches(&mut split);
        fix::between(&pointer, node, &split)
    };
    review.report(index, UNSUPPORTED_VALUE, "`type` can't be a list", fix);
}

/// A fix that moved these would repeat them in full.
fn has_subschemas(node: &Node) -> bool {
    node.iter()
        .any(|(keyword, value)| walk::held_by(keyword, value).next().is_some())
}

fn close(review: &mut Review<'_>, index: usize, node: &Node) {
    let rest = node::get(node, "additionalProperties");
    if rest == Some(&Value::Bool(false)) {
        return;
    }
    let has_fields = node::entries(node, "properties").next().is_some();
    let fix = if (has_fields || index == 0) && rest.is_none_or(node::is_blank) {
        let pointer = review.written.pointer_to(index, "additionalProperties");
        fix::set(&pointer, false)
    } else {
        format!(
            "declare every field of `{}` and close it, or take its entries as a list of objects \
             with a `key` and a `value`",
            review.written.pointer(index)
        )
    };
    let message = "strict mode needs `\"additionalProperties\": false` on each object";
    review.report(index, NOT_CLOSED, message, fix);
}

fn require_all(review: &mut Review<'_>, index: usize, node: &Node) {
    let required: HashSet<&str> = node::required(node).collect();
    for (name, field) in node::entries(node, "properties") {
        if required.contains(name.as_str()) {
            continue;
        }
        let at = |keyword| review.written.pointer_to(index, keyword);
        let mut steps = vec![fix::add(&at("required"), name.as_str())];
        if let Value::Object(field) = field {
            let mut nullable = field.clone();
            allow_null(&mut nullable);
            let pointer = fix::within(&at("properties"), name);
            steps.push(fix::between(&pointer, field, &nullable));
        }
        steps.push("read null as absent".to_owned());
        let message = "strict mode has no optional properties";
        report_field(review, index, name, OPTIONAL_PROPERTY, message, steps);
    }
}

fn rename_keys(review: &mut Review<'_>, index: usize, node: &Node) {
    let Some(rule) = review.rules.keys else {
        return;
    };
    let names = || node::entries(node, "properties").map(|(name, _)| name.as_str());
    let refused = rule.rename_keys(names());
    if refused.is_empty() {
        return;
    }
    let portable = PORTABLE_KEYS.rename_keys(names());
    for name in names().filter(|name| refused.contains_key(*name)) {
        let message = "the key is refused: a safe one has up to 64 ASCII letters, digits and `_`, \
                       and starts with no digit";
        let new = portable.get(name).unwrap_or(&refused[name]);
        let steps = renaming(review, index, name, new);
        report_field(review, index, name, FORBIDDEN_KEY, message, steps);
    }
}

/// The steps that give a property another name.
pub(super) fn renaming(review: &Review<'_>, index: usize, name: &str, new: &str) -> Vec<String> {
    let at = |keyword| review.written.pointer_to(index, keyword);
    let mut steps = vec![fix::rename(&fix::within(&at("properties"), name), new)];
    let required = review.node(index).map(|node| node::list(node, "required"));
    if let Some(position) = required.into_iter().flatten().position(|one| one == name) {
        steps.push(fix::set(&format!("{}/{position}", at("required")), new));
    }
    steps
}

pub(super) fn report_field(
    review: &mut Review<'_>,
    index: usize,
    name: &str,
    rule: Rule,
    message: &str,
    steps: Vec<String>,
) {
    review.faults.push(Fault {
        rule,
        path: path_inside(&review.written.path(index), name),
        message: message.to_owned(),
        fix: fix::steps(steps),
    });
}
