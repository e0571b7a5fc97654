//! The last resort: a value as JSON text in a string. It is for free-form values, and for references
//! that can't be inlined once more.
//!
//! ```text
//! before   {}                                                          {"any": [1]}
//! after    {"type": "string", "description": "Any value, written.."}   "{\"any\": [1]}"
//! ```
//!
//! Needs `type_lists` to have run, which gives a node the type that it implies, and `conditions`.

use serde_json::{Value, json};
use standard_tool::Issue;
use standard_tool_schema::{digits, node, ops::annotations::take_constraints};

use crate::{
    near_json,
    rewrite::{
        plan::{Inverse, JSON_TEXT},
        step::Step,
        words::excerpt,
    },
};

pub(super) fn encode_untyped(step: &mut Step<'_, '_>) {
    let is_typed = step.has_any(&["type", "anyOf", "$ref", "enum", "const"]);
    if !is_typed && !step.rules.untyped && !step.is_impossible {
        let note = "Any value, written as JSON text: a string needs its quotes.";
        encode(step, note, "a free-form value");
    }
}

pub(super) fn encode_object(step: &mut Step<'_, '_>) {
    node::take_each(
        &mut step.node,
        &["type", "properties", "additionalProperties"],
    );
    let note = "An object with any fields, written as JSON text.";
    encode(step, note, "a free-form object");
}

pub(super) fn encode_reference(step: &mut Step<'_, '_>, kind: &str, name: &str, schema: &Value) {
    let schema = excerpt(step.document, schema);
    let note = format!("A nested `{name}`, written as JSON text that matches {schema}.");
    encode(step, &note, &format!("the {kind} `{name}`"));
}

fn encode(step: &mut Step<'_, '_>, note: &str, what: &str) {
    step.notes.push(note.to_owned());
    let constraints = take_constraints(&mut step.node);
    if !constraints.is_empty() {
        let constraints = excerpt(step.document, &constraints.into());
        step.notes.push(format!("It must match {constraints}."));
    }
    step.reshape(json!({"type": "string"}));
    step.loosened(format!(
        "{what} is sent as JSON text in a string, and checked on the call"
    ));
    let repairs = step.job.source.recipe.repairs;
    step.plan.down.push(Box::new(JsonText { repairs }));
}

struct JsonText {
    repairs: bool,
}

impl Inverse for JsonText {
    fn name(&self) -> &'static str {
        JSON_TEXT
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let (Value::String(text), None) = (&value, digits::of(&value)) else {
            return Ok(value);
        };
        let parsed = if self.repairs {
            near_json::parse(text)
        } else {
            digits::read(text)
        };
        parsed.map_err(|error| {
            Issue::new(format!(
                "must hold JSON text, with quotes around a string ({error})"
            ))
        })
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        Some(value.to_string().into())
    }
}
