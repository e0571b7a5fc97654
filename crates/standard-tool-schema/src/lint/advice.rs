//! What is valid, and still leads a model astray.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::{
    fault::{Fault, rules},
    fix,
    written::Written,
};
use crate::{
    Document, Shape, Types,
    keywords::is_in_place,
    node::{self, Node},
    ops::{annotations::has_only, close},
    words::phrases::cut,
};

/// Names that would suit any parameter, with or without a number or an `s` at the end.
const VAGUE_NAMES: [&str; 22] = [
    "arg",
    "argument",
    "body",
    "config",
    "data",
    "extra",
    "filter",
    "flag",
    "info",
    "input",
    "item",
    "kind",
    "kwarg",
    "mode",
    "obj",
    "opt",
    "option",
    "param",
    "parameter",
    "payload",
    "type",
    "value",
];

/// The objects in which a misspelt optional field would be ignored. A misspelt required one is
/// missed, and so is noticed.
pub fn open_objects(written: &Written<'_>) -> Vec<Fault> {
    let closed = Document::take(close::declare(written.document.clone().into_schema()));
    let mut gained = BTreeMap::new();
    for node in closed.nodes() {
        if let Some(index) = written.place_of(node)
            && node::get(node, "additionalProperties") == Some(&Value::Bool(false))
        {
            gained.insert(index, node);
        }
    }
    let mut faults = Vec::new();
    for (index, own) in written.nodes() {
        let Some(node) = gained.get(&index) else {
            continue;
        };
        if own.contains_key("additionalProperties") {
            continue;
        }
        let parts = closed.reach(node::list(node, "allOf").iter().collect(), is_in_place);
        let parts = parts.into_iter().chain([*node]);
        let required: HashSet<&str> = parts.flat_map(node::required).collect();
        let mut names = node::entries(node, "properties").map(|(name, _)| name.as_str());
        let Some(optional) = names.find(|name| !required.contains(name)) else {
            continue;
        };
        let message = format!(
            "the object takes any field, so a misspelt `{}` would be ignored",
            cut(optional)
        );
        let fix = closing(written, index, own, node);
        faults.push(written.fault(index, rules::OPEN_OBJECT, message, fix));
    }
    faults
}

/// `additionalProperties` sees only the `properties` beside it, so inherited ones are listed too.
fn closing(written: &Written<'_>, index: usize, own: &Node, closed: &Node) -> String {
    let mut steps = Vec::new();
    for (name, _) in node::entries(closed, "properties") {
        if node::property(own, name).is_none() {
            let pointer = fix::within(&written.pointer_to(index, "properties"), name);
            steps.push(fix::set(&pointer, json!({})));
        }
    }
    let pointer = written.pointer_to(index, "additionalProperties");
    steps.push(fix::set(&pointer, false));
    fix::steps(steps)
}

/// The properties without a description whose name or type leaves a model to guess.
pub fn unclear_parameters(written: &Written<'_>) -> Vec<Fault> {
    let document = &written.document;
    let mut unclear = BTreeMap::new();
    for object in document.nodes() {
        // Further in, the names around a field tell what it is.
        let is_at_root = written.place_of(object) == Some(0);
        // A branch or a condition only adds to what is declared around it.
        let is_declaration = is_at_root || object.contains_key("type");
        for (name, field) in node::entries(object, "properties").filter(|_| is_declaration) {
            if let Some(index) = field.as_object().and_then(|field| written.place_of(field))
                && let Some(reason) = why_unclear(document, field, is_at_root && is_vague(name))
            {
                unclear.insert(index, reason);
            }
        }
    }
    let fault = |(index, reason)| {
        let pointer = written.pointer_to(index, "description");
        let fix = format!("say in `{pointer}` what to send, with an example");
        let message = format!("the parameter has no description, and {reason}");
        written.fault(index, rules::UNCLEAR_PARAMETER, message, fix)
    };
    unclear.into_iter().map(fault).collect()
}

fn why_unclear(document: &Document, field: &Value, has_vague_name: bool) -> Option<&'static str> {
    let mut shapes = document.shapes(field).to_vec();
    shapes.retain(|shape| shape.types() != Types::NULL);
    if shapes.iter().any(|shape| is_described(document, shape)) {
        return None;
    }
    if shapes.iter().any(is_free_form) {
        return Some("its schema takes anything");
    }
    let speaks_for_itself = |shape: &Shape<'_>| {
        let items = document.item(shape, 0);
        let has_fields = shape.has_properties() || items.iter().any(Shape::has_properties);
        has_fields || shape.has_literals() || shape.has("format") || items.literals().is_some()
    };
    (has_vague_name && !shapes.iter().all(speaks_for_itself)).then_some("its name says little")
}

fn is_described(document: &Document, shape: &Shape<'_>) -> bool {
    let has_words = |shape: &Shape<'_>| {
        let description = shape.get("description").and_then(Value::as_str);
        shape.has("examples") || description.is_some_and(|text| !text.trim().is_empty())
    };
    has_words(shape) || document.item(shape, 0).iter().any(has_words)
}

fn is_free_form(shape: &Shape<'_>) -> bool {
    let says_nothing_of_fields = !shape.has_properties()
        && !shape.has("patternProperties")
        && shape.get("additionalProperties").is_none_or(|rest| {
            *rest == true || rest.as_object().is_some_and(|rest| has_only(rest, &[]))
        });
    match shape.intended_types() {
        Types::ANY => !shape.has("type"),
        Types::OBJECT => says_nothing_of_fields,
        _ => false,
    }
}

fn is_vague(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let is_letter = stem.len() <= 1 && !matches!(stem, "x" | "y" | "z");
    is_letter || VAGUE_NAMES.contains(&stem.strip_suffix('s').unwrap_or(stem))
}
