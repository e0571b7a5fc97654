//! Objects that declare what they require, and that are closed.

use serde_json::{Value, json};
use standard_tool::__private::Types;

use crate::rewrite::{
    rules::Objects,
    step::{Step, quoted},
};

pub(super) fn declare_required(step: &mut Step<'_, '_>) {
    // A required name may have to be renamed, which only a declared one can be.
    if step.rewriter.rules.required_are_declared || !step.rewriter.keys.is_empty() {
        declare_all_required(step);
    }
}

pub(super) fn declare_all_required(step: &mut Step<'_, '_>) {
    let is_missing = |name: &&str| {
        step.get("properties")
            .and_then(|properties| properties.get(name))
            .is_none()
    };
    let missing: Vec<String> = step
        .required()
        .filter(is_missing)
        .map(str::to_owned)
        .collect();
    if missing.is_empty() {
        return;
    }
    let schema = match step.get("additionalProperties") {
        Some(rest) if *rest == false || step.has("patternProperties") => {
            step.loosened(format!(
                "{} must be given, but may not be allowed",
                quoted(&missing)
            ));
            json!({})
        }
        Some(rest @ Value::Object(_)) => rest.clone(),
        _ => json!({}),
    };
    step.rewritten(format!("required, and so declared: {}", quoted(&missing)));
    if let Some(properties) = step.properties_mut() {
        properties.extend(missing.into_iter().map(|name| (name, schema.clone())));
    }
}

pub(super) fn close(step: &mut Step<'_, '_>) {
    let rules = step.rewriter.rules;
    if rules.composition || !step.is(Types::OBJECT) {
        return;
    }
    if let Some(names) = step
        .take("propertyNames")
        .filter(|names| ![json!(true), json!({}), json!({"type": "string"})].contains(names))
    {
        step.restate(
            "`propertyNames`",
            format!(
                "Keys must match {}.",
                super::json_text::excerpt(step.rewriter.document, &names)
            ),
        );
    }
    let is_encoding = !step.plan.before.is_empty();
    match (rules.objects, step.has("additionalProperties")) {
        (Objects::Closed, false) => {
            step.set("additionalProperties", false);
            step.rewritten("the object is closed to undeclared fields");
        }
        // No sentence is added: a model that is shown a list of fields needs none.
        (Objects::Declared, true) if !is_encoding => {
            step.loosened(
                "`additionalProperties` is left out, and unknown fields are refused on the call",
            );
        }
        _ => {}
    }
    if matches!(rules.objects, Objects::Closed | Objects::Declared) {
        step.properties_mut();
    }
}
