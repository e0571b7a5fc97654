//! The last resort: a value as JSON text in a string. It is for free-form values, and for cycles.

use serde_json::{Value, json};
use standard_tool::{__private::Document, Issue};

use crate::rewrite::{plan::Inverse, step::Step};

/// The most characters of a schema that go into a description.
const LONGEST_EXCERPT: usize = 1200;

pub(super) fn encode_untyped(step: &mut Step<'_, '_>) {
    let is_untyped = ["type", "anyOf", "$ref", "enum", "const"]
        .iter()
        .all(|keyword| !step.has(keyword));
    if is_untyped && !step.rewriter.rules.untyped && !step.is_impossible {
        encode(
            step,
            "Any value, written as JSON text: a string needs its quotes.",
            "a free-form value",
        );
    }
}

pub(super) fn encode_object(step: &mut Step<'_, '_>) {
    step.node.retain(|keyword, _| {
        !["type", "properties", "additionalProperties"].contains(&keyword.as_str())
    });
    encode(
        step,
        "An object with any fields, written as JSON text.",
        "a free-form object",
    );
}

pub(super) fn encode_cycle(step: &mut Step<'_, '_>, name: &str, schema: &Value) {
    let note = format!(
        "A nested `{name}`, written as JSON text that matches {}.",
        excerpt(step.rewriter.document, schema)
    );
    encode(step, &note, &format!("the recursive `{name}`"));
}

fn encode(step: &mut Step<'_, '_>, note: &str, what: &str) {
    step.notes.push(note.to_owned());
    let constraints = step.take_constraints();
    if !constraints.is_empty() {
        step.notes.push(format!(
            "It must match {}.",
            excerpt(step.rewriter.document, &constraints.into())
        ));
    }
    step.reshape(json!({"type": "string"}));
    step.loosened(format!(
        "{what} is sent as JSON text in a string, and checked on the call"
    ));
    step.plan.before.push(Box::new(JsonText));
}

/// A schema as text for a description, with what it refers to if that fits.
pub(super) fn excerpt(document: &Document, schema: &Value) -> String {
    let mut text = schema.to_string();
    let mut pending = Document::references(schema);
    let mut shown = Vec::new();
    while let Some(reference) = pending.pop().filter(|_| text.len() < LONGEST_EXCERPT) {
        if let Some(target) = document
            .resolve(reference)
            .filter(|target| *target != schema && !shown.contains(&reference))
        {
            text += &format!(", where {reference} is {target}");
            shown.push(reference);
            pending.extend(Document::references(target));
        }
    }
    text.char_indices()
        .nth(LONGEST_EXCERPT)
        .map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

struct JsonText;

impl Inverse for JsonText {
    fn name(&self) -> &'static str {
        "JSON text"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::String(text) = &value else {
            return Ok(value);
        };
        serde_json::from_str(text).map_err(|error| {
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
