//! Gives the alternatives of a union a key each, where two would look alike once they are encoded.
//!
//! ```text
//! before   {"anyOf": [{"items": {"type": "string"}}, {"items": {"type": "object"}}]}    [{}]
//! after    {"anyOf": [{"properties": {"form1": ..}}, {"properties": {"form2": ..}}]}    {"form2": ["{}"]}
//! ```
//!
//! A schema is rewritten this way only once `ambiguity` has found a clash in it. `wrap` needs
//! `unions` and `type_lists` to have run, and `unwrap` needs the branches to be rewritten.

use std::collections::VecDeque;

use serde_json::{Value, json};
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{Types, node};

use crate::rewrite::{plan::Inverse, step::Step};

pub(super) fn wrap(step: &mut Step<'_, '_>) {
    if !step.job.source.names_alternatives {
        return;
    }
    let types = step
        .list("anyOf")
        .iter()
        .map(|branch| step.document.shapes(branch).intended_types());
    let types: Vec<Types> = types.collect();
    let choices = types.iter().filter(|types| **types != Types::NULL).count();
    if choices < 2 || !types.iter().any(|types| types.overlaps(Types::CONTAINER)) {
        return;
    }
    let mut branches = step.take_list("anyOf");
    for (index, branch) in branches.iter_mut().enumerate() {
        if types[index].overlaps(Types::CONTAINER) {
            let key = step.job.fresh_key(&format!("form{}", index + 1));
            let properties = json!({&key: branch.take()});
            *branch = json!({"type": "object", "properties": properties, "required": [key], "additionalProperties": false});
            step.form_keys.push(key);
        }
    }
    step.set("anyOf", branches);
    step.take("default");
    step.take("examples");
    step.rewritten("each alternative is sent under a key of its own, since two would look alike");
}

pub(super) fn unwrap(step: &mut Step<'_, '_>) {
    for branch in step
        .plan
        .branches
        .iter_mut()
        .filter(|_| !step.form_keys.is_empty())
    {
        let key = branch
            .plan
            .fields
            .keys()
            .find(|key| step.form_keys.contains(key));
        if let Some(key) = key.cloned() {
            branch.plan.down.insert(0, Box::new(Form(key)));
            step.job.encodes = true;
        }
    }
}

struct Form(String);

impl Inverse for Form {
    fn name(&self) -> &'static str {
        "form"
    }

    fn decode(&self, mut value: Value) -> Result<Value, Issue> {
        let alone = value.as_object_mut().filter(|fields| fields.len() == 1);
        Ok(alone
            .and_then(|fields| node::remove(fields, &self.0))
            .unwrap_or(value))
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        if sent.get(&self.0).is_some() {
            path.push_front(self.0.as_str().into());
        }
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        Some(json!({&self.0: value}))
    }
}
