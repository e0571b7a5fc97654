//! Objects that declare what they require, and that are closed.
//!
//! ```text
//! before   {"type": "object", "properties": {"a": A}, "required": ["b"]}
//! after    {"type": "object", "properties": {"a": A, "b": {}}, "required": ["b"],
//!           "additionalProperties": false}
//! ```
//!
//! Needs `maps` to have run, so that closing an object takes no key away.

use serde_json::{Value, json};
use standard_tool_schema::{Types, node};

use crate::rewrite::{
    rules::{Maps, Objects},
    step::Step,
    words::{excerpt, quoted},
};

pub(super) fn declare_required(step: &mut Step<'_, '_>) {
    // A required name may have to be renamed, which only a declared one can be.
    let is_for_grammar = step.rules.grammar.is_some() && step.types() == Types::OBJECT;
    if step.rules.required_are_declared || is_for_grammar || !step.job.source.keys.is_empty() {
        declare_all_required(step);
    }
}

pub(super) fn declare_all_required(step: &mut Step<'_, '_>) {
    let missing = node::required(&step.node).filter(|name| !step.declares(name));
    let missing: Vec<String> = missing.map(str::to_owned).collect();
    if missing.is_empty() {
        return;
    }
    let names = quoted(&missing, ", ");
    let schema = match step.get("additionalProperties") {
        Some(rest) if *rest == false || step.has("patternProperties") => {
            step.loosened(format!("{names} must be given, but may not be allowed"));
            json!({})
        }
        Some(rest @ Value::Object(_)) => rest.clone(),
        _ => json!({}),
    };
    step.rewritten(format!("required, and so declared: {names}"));
    for name in missing {
        step.declare(name, schema.clone());
    }
}

pub(super) fn close(step: &mut Step<'_, '_>) {
    if step.rules.composition || step.types() != Types::OBJECT {
        return;
    }
    if let Some(names) = step.take("propertyNames")
        && !node::allows_any_key(&names)
    {
        let names = excerpt(step.document, &names);
        step.restate("`propertyNames`", format!("Keys must match {names}."));
    }
    let is_silent = !step.has("additionalProperties");
    let is_an_encoding = !step.plan.down.is_empty();
    match step.rules.objects {
        Objects::Closed | Objects::FieldsOrMap(Maps::PairsIfKeyed)
            if is_silent && !step.has_any(&["enum", "const"]) =>
        {
            step.set("additionalProperties", false);
            step.rewritten("the object is closed to undeclared fields");
        }
        // No sentence is added: a model that is shown a list of fields needs none.
        Objects::Declared if !is_silent && !is_an_encoding => {
            step.loosened(
                "`additionalProperties` is left out, and unknown fields are refused on the call",
            );
        }
        _ => {}
    }
    if matches!(step.rules.objects, Objects::Closed | Objects::Declared) {
        step.begin_properties();
    }
}
