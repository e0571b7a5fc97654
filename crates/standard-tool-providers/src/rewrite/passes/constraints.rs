//! Moves the constraints that the model would not see into the description, and drops what means nothing to it.

use serde_json::Value;
use standard_tool::__private::{Types, limit};

use crate::rewrite::{rules::Support, step::Step};

/// These have passes of their own.
const STRUCTURE: [&str; 12] = [
    "type",
    "description",
    "enum",
    "const",
    "anyOf",
    "$ref",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "prefixItems",
    "allOf",
];

/// Defaults and examples longer than this are not worth their room in a description.
const LONGEST_SAMPLE: usize = 200;

pub(super) fn filter(step: &mut Step<'_, '_>) {
    let support = step.rewriter.rules.keyword;
    if step
        .get("format")
        .and_then(Value::as_str)
        .is_some_and(is_width)
    {
        step.take("format");
        step.rewritten("the integer's width is left out");
    }
    make_bounds_inclusive(step);
    let is_unsupported = |(keyword, value): &(&String, &Value)| {
        !STRUCTURE.contains(&keyword.as_str()) && support(keyword, value) != Support::Kept
    };
    let unsupported: Vec<_> = step
        .node
        .iter()
        .filter(is_unsupported)
        .map(|(k, v)| (k.clone(), v.clone()))
        .collect();
    for (keyword, value) in unsupported {
        let is_refused = support(&keyword, &value) == Support::Refused;
        if is_refused {
            step.take(&keyword);
        }
        let counted = || {
            keyword
                .ends_with("ontains")
                .then(|| format!("`{keyword}` is {value}"))
        };
        if let Some(limit) = limit(&keyword, &value).or_else(counted) {
            step.restate(&format!("`{keyword}`"), sentence(&limit));
            // "Not empty" may still be sayable.
            if is_refused && keyword == "minItems" && support(&keyword, &1.into()) == Support::Kept
            {
                step.set(&keyword, 1);
            }
        } else if let Some(note) = annotation(&keyword, &value) {
            step.rewritten(format!("`{keyword}` is moved into the description"));
            step.notes.push(note);
        } else if is_refused && !value.is_null() {
            step.rewritten(format!("`{keyword}` is left out"));
        }
    }
}

/// `int32`, `uint` and the like.
fn is_width(format: &str) -> bool {
    format
        .trim_start_matches('u')
        .strip_prefix("int")
        .is_some_and(|bits| bits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Where only inclusive bounds work, an exclusive one on an integer moves by one, and on a number it is approximated.
fn make_bounds_inclusive(step: &mut Step<'_, '_>) {
    let support = step.rewriter.rules.keyword;
    for (exclusive, inclusive, inward) in [
        ("exclusiveMinimum", "minimum", 1),
        ("exclusiveMaximum", "maximum", -1),
    ] {
        let Some(bound) = step.get(exclusive).cloned() else {
            continue;
        };
        if support(exclusive, &bound) == Support::Kept
            || support(inclusive, &bound) != Support::Kept
            || step.has(inclusive)
        {
            continue;
        }
        let is_integer = Types::declared(&step.node).without(Types::NULL) == Types::INTEGER;
        match bound
            .as_i64()
            .and_then(|bound| bound.checked_add(inward))
            .filter(|_| is_integer)
        {
            Some(moved) => {
                step.take(exclusive);
                step.set(inclusive, moved);
                step.rewritten(format!("`{exclusive}` is sent as `{inclusive}`"));
            }
            None => step.set(inclusive, bound),
        }
    }
}

fn annotation(keyword: &str, value: &Value) -> Option<String> {
    let text =
        Some(value.to_string()).filter(|text| text.len() <= LONGEST_SAMPLE && !value.is_null())?;
    match keyword {
        "default" => Some(format!("Default: {text}.")),
        "example" => Some(format!("Example: {text}.")),
        "examples" => Some(format!("Examples: {text}.")),
        "deprecated" if *value == true => Some("Deprecated.".to_owned()),
        _ => None,
    }
}

/// `at most 5` as `At most 5.` A pattern gets no full stop, which could be read as a part of it.
pub(super) fn sentence(phrase: &str) -> String {
    if let Some(pattern) = phrase.strip_prefix("matches ") {
        return format!("Must match the pattern `{pattern}`.");
    }
    let mut chars = phrase.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .chain(['.'])
        .collect()
}
