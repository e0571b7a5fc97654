//! Moves the constraints that the model would not see into the description, and drops what means
//! nothing to it.
//!
//! ```text
//! before   {"type": "integer", "format": "uint8", "maximum": 5}
//! after    {"type": "integer", "description": "At most 5."}
//! ```
//!
//! Needs every other pass on the way down to have run, since those add constraints of their own.

use serde_json::Value;
use standard_tool_schema::{
    Types, hints, keywords::EXCLUSIVE_BOUNDS, widths::is_integer_width, words::limit,
};

use crate::rewrite::{rules::Support, step::Step, words::sentence};

/// Defaults and examples longer than this are not worth their room in a description.
const LONGEST_SAMPLE: usize = 200;

pub(super) fn filter(step: &mut Step<'_, '_>) {
    // The format is still what a model should write, and the mark is only for our own checks.
    step.take(hints::MARK);
    if step
        .get("format")
        .and_then(Value::as_str)
        .is_some_and(is_integer_width)
    {
        step.take("format");
        step.rewritten("the integer's width is left out");
    }
    for (exclusive, inclusive) in EXCLUSIVE_BOUNDS {
        make_inclusive(step, exclusive, inclusive);
    }
    let mut unsupported = Vec::new();
    for (keyword, value) in &step.node {
        if has_own_pass(keyword) {
            continue;
        }
        let support = support_of(step, keyword, value);
        if support != Support::Kept {
            unsupported.push((keyword.clone(), value.clone(), support));
        }
    }
    for (keyword, value, support) in unsupported {
        put_in_words(step, &keyword, &value, support == Support::Refused);
    }
}

fn support_of(step: &Step<'_, '_>, keyword: &str, value: &Value) -> Support {
    if (step.rules.holds)(&step.node, keyword) {
        (step.rules.keyword)(keyword, value)
    } else {
        Support::Refused
    }
}

fn has_own_pass(keyword: &str) -> bool {
    matches!(
        keyword,
        "type"
            | "description"
            | "enum"
            | "const"
            | "anyOf"
            | "allOf"
            | "$ref"
            | "properties"
            | "required"
            | "additionalProperties"
            | "items"
            | "prefixItems"
    )
}

/// Where only inclusive bounds work, an exclusive one on an integer moves by one, and on a number
/// it is approximated.
fn make_inclusive(step: &mut Step<'_, '_>, exclusive: &str, inclusive: &str) {
    let Some(bound) = step.get(exclusive).cloned() else {
        return;
    };
    let is_kept = |keyword| (step.rules.keyword)(keyword, &bound) == Support::Kept;
    if is_kept(exclusive) || !is_kept(inclusive) || step.has(inclusive) {
        return;
    }
    let inward = if inclusive == "minimum" { 1 } else { -1 };
    let is_integer = step.types().without(Types::NULL) == Types::INTEGER;
    match bound.as_i64().and_then(|bound| bound.checked_add(inward)) {
        Some(moved) if is_integer => {
            step.take(exclusive);
            step.set(inclusive, moved);
            step.rewritten(format!("`{exclusive}` is sent as `{inclusive}`"));
        }
        _ => step.set(inclusive, bound),
    }
}

fn put_in_words(step: &mut Step<'_, '_>, keyword: &str, value: &Value, is_refused: bool) {
    if is_refused {
        step.take(keyword);
    }
    if let Some(phrase) = constraint_in_words(keyword, value) {
        step.restate(&format!("`{keyword}`"), sentence(&phrase));
        // "Not empty" may still be sayable.
        if is_refused
            && keyword == "minItems"
            && support_of(step, keyword, &1.into()) == Support::Kept
        {
            step.set(keyword, 1);
        }
    } else if let Some(note) = annotation_in_words(keyword, value) {
        step.rewritten(format!("`{keyword}` is moved into the description"));
        step.notes.push(note);
    } else if is_refused && !value.is_null() {
        step.rewritten(format!("`{keyword}` is left out"));
    }
}

fn constraint_in_words(keyword: &str, value: &Value) -> Option<String> {
    match keyword {
        "contains" | "minContains" | "maxContains" => Some(format!("`{keyword}` is {value}")),
        _ => limit(keyword, value),
    }
}

fn annotation_in_words(keyword: &str, value: &Value) -> Option<String> {
    let label = match keyword {
        "default" => "Default",
        "example" => "Example",
        "examples" => "Examples",
        "deprecated" if *value == true => return Some("Deprecated.".to_owned()),
        _ => return None,
    };
    let text = value.to_string();
    (text.len() <= LONGEST_SAMPLE && !value.is_null()).then(|| format!("{label}: {text}."))
}
