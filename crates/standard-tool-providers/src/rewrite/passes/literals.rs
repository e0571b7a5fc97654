//! `const` as `enum`, and listed values as strings where the provider takes no others.
//!
//! ```text
//! before   {"enum": [1, 2]}                         2
//! after    {"type": "string", "enum": ["1", "2"]}   "2"
//! ```
//!
//! Needs `references` and `unions` to have run, so that the node holds all that limits its list.

use std::{
    collections::{HashMap, HashSet},
    slice,
};

use serde_json::{Value, json};
use standard_tool::Issue;
use standard_tool_schema::{
    Node, Types,
    keywords::is_annotation,
    node,
    ops::{annotations::has_only, equality::is_among},
    value::has_key,
};

use crate::rewrite::{
    plan::Inverse,
    rules::{Literals, Rules},
    step::Step,
};

const LEFT_OUT: &str = "the constraints beside `enum` are left out, and enforced on the call";

pub(super) fn simplify(step: &mut Step<'_, '_>) {
    if !step.has_any(&["const", "enum"]) {
        return;
    }
    const_as_enum(step);
    if !takes_lists(step.rules, &step.node) && step.types() != Types::NONE {
        return restate_list(step);
    }
    if step.rules.composition {
        return;
    }
    let types = step.types();
    if let Some(Value::Array(values)) = step.node.get_mut("enum") {
        values.retain(|value| types.allows(value));
    }
    if step
        .list("enum")
        .iter()
        .all(|value| can_list(step.rules.literals, value))
    {
        drop_encoded_structure(step);
    } else if !can_list_as_strings(step, types) {
        restate_list(step);
    } else {
        list_as_strings(step, types);
    }
}

/// Whether the provider takes what the node lists under `enum` and `const`.
pub(super) fn takes_lists(rules: &Rules, node: &Node) -> bool {
    let only = node::get(node, "const").map_or(&[][..], slice::from_ref);
    (rules.takes_list)(node::list(node, "enum")) && (rules.takes_list)(only)
}

fn restate_list(step: &mut Step<'_, '_>) {
    step.set("type", step.types().spell());
    let only = step.take("const").map(|only| json!([only]));
    let values = only.or(step.take("enum")).unwrap_or_default();
    step.restate("`enum`", format!("One of {values}."));
}

fn can_list_as_strings(step: &Step<'_, '_>, types: Types) -> bool {
    let could_be_a_neighbours = step.site.rivals.overlaps(Types::STRING);
    match step.rules.literals {
        // Any object can be sent as it is there, so nothing calls for a form that may be ambiguous.
        Literals::WithoutReferences => false,
        _ => !could_be_a_neighbours || types.overlaps(Types::CONTAINER),
    }
}

pub(in crate::rewrite) fn can_list(literals: Literals, value: &Value) -> bool {
    match literals {
        Literals::Any => true,
        Literals::WithoutReferences => !has_key(value, "$ref"),
        Literals::Scalars => !Types::CONTAINER.allows(value),
        Literals::Strings => value.is_null() || value.as_str().is_some_and(|text| !text.is_empty()),
    }
}

fn const_as_enum(step: &mut Step<'_, '_>) {
    let Some(only) = step.get("const") else {
        return;
    };
    let rules = step.rules;
    let needs_one_list = step.has("enum") && !rules.composition;
    if rules.constants && can_list(rules.literals, only) && !needs_one_list {
        return;
    }
    let is_listed = !step.has("enum") || is_among(only, step.list("enum"));
    let only = step.take("const");
    step.set("enum", if is_listed { json!([only]) } else { json!([]) });
    step.rewritten("`const` is sent as `enum`");
}

/// A listed array or object is sent as it is, so a tuple or fields that would be encoded can't
/// stand beside the list.
fn drop_encoded_structure(step: &mut Step<'_, '_>) {
    if !step.types().overlaps(Types::CONTAINER) {
        return;
    }
    let has_tuple = !step.rules.tuples && step.has("prefixItems");
    let has_keys = !step.job.source.keys.is_empty() && step.has_any(&["properties", "required"]);
    if has_tuple || has_keys {
        let stays =
            |keyword: &str| is_annotation(keyword) || matches!(keyword, "type" | "enum" | "const");
        step.node.retain(|keyword, _| stays(keyword));
        step.loosened(LEFT_OUT);
    }
}

fn list_as_strings(step: &mut Step<'_, '_>, types: Types) {
    if !has_only(&step.node, &["type", "enum", "format"]) {
        step.loosened(LEFT_OUT);
    }
    let values = step.take_list("enum");
    let stays = |value: &Value| can_list(Literals::Strings, value);
    // `1` and `"1"` need telling apart, and then every string is quoted.
    let strings: HashSet<&str> = values.iter().filter_map(Value::as_str).collect();
    let quotes_all = values
        .iter()
        .any(|value| !stays(value) && strings.contains(value.to_string().as_str()));

    let mut listed = Vec::new();
    let mut meanings = HashMap::new();
    for value in values {
        if value.is_null() || (stays(&value) && !quotes_all) {
            listed.push(value);
        } else {
            listed.push(value.to_string().into());
            meanings.insert(value.to_string(), value);
        }
    }
    let types = Types::STRING | (types & Types::NULL);
    step.reshape(json!({"type": types.spell(), "enum": listed}));
    step.rewritten("the listed values are sent as strings");
    step.plan.down.push(Box::new(AsStrings(meanings)));
}

/// The value that each text stands for, where that is not the text itself.
struct AsStrings(HashMap<String, Value>);

impl Inverse for AsStrings {
    fn name(&self) -> &'static str {
        "listed strings"
    }

    fn decode(&self, sent: Value) -> Result<Value, Issue> {
        let meaning = sent.as_str().and_then(|text| self.0.get(text));
        Ok(meaning.cloned().unwrap_or(sent))
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        let found = self.0.iter().find(|(_, listed)| **listed == value);
        Some(found.map_or(value, |(text, _)| text.as_str().into()))
    }
}
