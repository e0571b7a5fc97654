//! Keeps a converter from making a grammar that is broken, or that forbids valid values.
//!
//! ```text
//! before   {}                                  {"type": "array", "prefixItems": [A]}
//! after    {"description": "Any value."}       {"type": "array", "prefixItems": [A],
//!                                               "anyOf": [{"type": "array"}]}
//! ```
//!
//! llama.cpp takes `{}` for an object, and compiles nothing that stands beside a union. So a union
//! that adds no constraint hides a structure from the grammar, while the model still reads it.
//!
//! `respell_pattern` must run before `constraints` judges the pattern. `shield` needs `unions` to
//! have tidied, which would take its union apart.

use serde_json::{Value, json};
use standard_tool_schema::plain_pattern::plain_pattern;

use crate::rewrite::{rules::Grammar, step::Step};

const ANY_VALUE: &str = "Any value.";

pub(super) fn respell_pattern(step: &mut Step<'_, '_>) {
    if let Some(most_rules) = step.rules.pattern_rules
        && let Some(Value::String(pattern)) = step.get("pattern")
        && let Some(plain) = plain_pattern(pattern, most_rules)
        && plain != *pattern
    {
        step.set("pattern", plain);
        step.rewritten("the pattern is spelled so that a grammar can hold it");
    }
}

pub(super) fn shield(step: &mut Step<'_, '_>) {
    let Some(grammar) = step.rules.grammar else {
        return;
    };
    if step.node.is_empty() && step.notes.is_empty() {
        step.notes.push(ANY_VALUE.to_owned());
    }
    if step.has_any(&["anyOf", "enum", "const"]) {
        return;
    }
    if let Some(what) = unheld(step, grammar) {
        let looser = match step.get("type") {
            Some(name) => json!({"type": name}),
            None => json!({"description": ANY_VALUE}),
        };
        step.set("anyOf", json!([looser]));
        step.loosened(format!(
            "{what} is left out of the grammar, and enforced on the call"
        ));
    }
}

/// What the grammar would get wrong about the node's structure.
fn unheld(step: &Step<'_, '_>, grammar: Grammar) -> Option<&'static str> {
    if step.has("prefixItems") {
        return Some("the tuple");
    }
    if !step.has_properties() {
        return None;
    }
    let takes_other_keys = step
        .get("additionalProperties")
        .is_some_and(|rest| *rest != false);
    if takes_other_keys || !step.has("type") {
        Some("the object, which takes more than its declared fields,")
    } else if step.optional().len() > grammar.optional_properties {
        Some("the object, which has too many optional fields,")
    } else {
        None
    }
}
