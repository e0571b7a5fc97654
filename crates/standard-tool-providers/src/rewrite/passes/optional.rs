//! An optional property as a required one that may be null.
//!
//! ```text
//! before   {"properties": {"n": {"type": "integer"}}}                              {}
//! after    {"properties": {"n": {"type": ["integer", "null"]}}, "required": ["n"]}  {"n": null}
//! ```
//!
//! Where null is a value of its own, `special_null` spells it and absence apart.
//!
//! `read_nulls` needs `maps`, `tuples` and `objects` to have declared their properties. `encode`
//! needs the properties to have been rewritten, since it adds null to their final form.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;
use standard_tool::Issue;
use standard_tool_schema::{
    Types, node,
    ops::nullable::{allow_null, forbid_null},
};

use super::special_null;
use crate::{
    FindingKind,
    rewrite::{plan::Inverse, rules::Optional, step::Step, words::quoted},
};

/// Notes what null means for each optional property, while its schema is still as written.
pub(super) fn read_nulls(step: &mut Step<'_, '_>) {
    if step.rules.optional != Optional::Allowed {
        for name in step.optional() {
            read_null(step, name);
        }
    }
}

fn read_null(step: &mut Step<'_, '_>, name: String) {
    let Some(schema) = node::property(&step.node, &name) else {
        return;
    };
    let types = step.document.shapes(schema).intended_types();
    // A free-form value is JSON text, which can spell a real null.
    if !types.names_null() {
        return;
    }
    // With `"default": null`, as an `Option` has, null and absence are the same.
    if schema.get("default") != Some(&Value::Null) {
        if step.rules.optional == Optional::AsNull {
            special_null::exclude(step, &name, types);
        }
        step.meaningful_nulls.insert(name);
    } else if step.rules.optional == Optional::Counted
        && types != Types::NULL
        && let Some(field) = step.property_mut(&name)
    {
        // It would count as a union, and those are scarce.
        node::remove(field, "default");
        forbid_null(field);
        let message = "null is left out, since absence means the same";
        step.report_field(&name, FindingKind::Rewritten, message);
    }
}

pub(super) fn encode(step: &mut Step<'_, '_>) {
    // A union's only branch may have been moved up here, already encoded.
    let is_encoded = !step.plan.branches.is_empty();
    if step.rules.optional == Optional::Allowed || !step.has("properties") || is_encoded {
        return;
    }
    let names = choose_nullable(step);
    if step.rules.optional == Optional::AsNull || !names.is_empty() {
        require_too(step, &names);
    }
    let (special, names): (Vec<_>, Vec<_>) = names
        .into_iter()
        .partition(|name| step.meaningful_nulls.contains(name));
    special_null::encode(step, special);
    if names.is_empty() {
        return;
    }
    for name in &names {
        if let Some(field) = step.property_mut(name) {
            allow_null(field);
        }
    }
    step.rewritten(format!(
        "optional, and sent as null when absent: {}",
        quoted(&names, ", ")
    ));
    step.plan
        .up
        .push(Box::new(NullIsAbsent(names.into_iter().collect())));
}

/// The optional properties that are to be sent as null.
fn choose_nullable(step: &mut Step<'_, '_>) -> Vec<String> {
    let mut names = step.optional();
    if step.rules.optional == Optional::Counted {
        names.retain(|name| !step.meaningful_nulls.contains(name));
        names.truncate(step.job.as_null);
        step.job.as_null -= names.len();
    }
    names
}

/// Adds to `required`, which then lists the properties in their own order.
fn require_too(step: &mut Step<'_, '_>, names: &[String]) {
    let mut required: HashSet<&str> = node::required(&step.node).collect();
    required.extend(names.iter().map(String::as_str));
    let in_order = step
        .property_names()
        .filter(|name| required.contains(name.as_str()));
    let in_order: Vec<String> = in_order.cloned().collect();
    step.set("required", in_order);
}

struct NullIsAbsent(BTreeSet<String>);

impl Inverse for NullIsAbsent {
    fn name(&self) -> &'static str {
        "null is absent"
    }

    fn decode(&self, mut value: Value) -> Result<Value, Issue> {
        if let Value::Object(fields) = &mut value {
            fields.retain(|name, field| !(field.is_null() && self.0.contains(name)));
        }
        Ok(value)
    }

    fn omits_null(&self, key: &str) -> bool {
        self.0.contains(key)
    }

    fn spells_absence(&self) -> bool {
        true
    }

    #[cfg(test)]
    fn encode(&self, mut value: Value) -> Option<Value> {
        for name in &self.0 {
            value.as_object_mut()?.entry(name).or_insert(Value::Null);
        }
        Some(value)
    }
}
