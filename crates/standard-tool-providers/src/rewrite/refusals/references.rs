//! References, and the cycles that they make.

use std::{collections::BTreeSet, ptr};

use serde_json::{Value, json};
use standard_tool_schema::{Document, lint::fix, node, walk, words::phrases::cut};

use super::{
    review::Review,
    rules::{RECURSION, UNSUPPORTED_REFERENCE},
};
use crate::rewrite::{cycles::Cycles, passes::unavoidable, rules::References};

pub(super) fn check(review: &mut Review<'_>, index: usize) {
    let written = review.written;
    let (Some(node), Some(reference)) = (
        review.node(index),
        walk::reference(written.places[index].schema),
    ) else {
        return;
    };
    if review.rules.references == References::None {
        let fix = review.without(index, "$ref");
        return review.report(index, UNSUPPORTED_REFERENCE, "`$ref` is not supported", fix);
    }
    if !review.rules.as_written.deep_references && !is_to_a_definition(reference) {
        let shown = Value::from(cut(reference));
        let message = format!("the reference {shown} must lead to the root or to a definition");
        let fix = review.without(index, "$ref");
        review.report(index, UNSUPPORTED_REFERENCE, message, fix);
    }
    if !review.rules.annotated_references && node.len() > 1 && index > 0 {
        let at = |keyword| written.pointer_to(index, keyword);
        let fix = if node.contains_key("anyOf") {
            review.without(index, "$ref")
        } else {
            let wrapped = json!([{"$ref": reference}]);
            fix::steps([fix::remove(&at("$ref")), fix::set(&at("anyOf"), wrapped)])
        };
        let message = "`$ref` can't have other keywords beside it";
        review.report(index, UNSUPPORTED_REFERENCE, message, fix);
    }
}

fn is_to_a_definition(reference: &str) -> bool {
    let steps: Vec<&str> = reference.split('/').collect();
    matches!(steps[..], ["#"] | ["#", "$defs" | "definitions", _])
}

pub(super) fn check_cycles(review: &mut Review<'_>) {
    let (looping, message, advice) = match review.rules.references {
        References::Acyclic => (
            in_cycles(review, walk::references),
            "the schema can't be recursive",
            "with copies of its target to a fixed depth, or with a string of JSON text",
        ),
        References::Escapable => (
            in_cycles(review, |schema| unavoidable(schema, false)),
            "the recursion has no way out: an optional property, a null branch, or an array that \
             may be empty",
            "with an `anyOf` of it and {\"type\":\"null\"}, or make its property optional",
        ),
        _ => return,
    };
    for index in looping {
        let pointer = review.written.pointer_to(index, "$ref");
        let fix = format!("replace `{pointer}` {advice}");
        review.report(index, RECURSION, message, fix);
    }
}

/// The places whose reference leads back to them along `edges`.
fn in_cycles(review: &Review<'_>, edges: fn(&Value) -> Vec<&str>) -> BTreeSet<usize> {
    let document = &review.written.document;
    let cycles = Cycles::find(document, edges);
    let names = document.definitions.keys();
    let owners = names.map(|name| Document::reference_to(name));
    let mut places = BTreeSet::new();
    for (owner, schema) in owners.chain(["#".to_owned()]).zip(document.schemas()) {
        // Two references may have one text, so each is known by its address.
        let looping = edges(schema).into_iter();
        let looping = looping.filter(|reference| cycles.join(&owner, reference));
        let looping: BTreeSet<*const str> = looping.map(ptr::from_ref).collect();
        for node in walk::nodes([schema]) {
            let reference = node::get(node, "$ref").and_then(Value::as_str);
            if reference.is_some_and(|reference| looping.contains(&ptr::from_ref(reference))) {
                places.extend(review.written.place_of(node));
            }
        }
    }
    places
}
