//! The message for each keyword. None holds a semicolon, which separates issues.

use jsonschema::{ValidationError, error::ValidationErrorKind as Kind};
use serde_json::Value;
use standard_tool_core::Issue;

use super::{issues::MAX_ISSUES, place::Place};
use crate::{
    ops::equality::is_among,
    types::Types,
    widths,
    words::{
        nearest,
        phrases::{self, choices, count, cut_at},
    },
};

const LONGEST_SCHEMA: usize = 200;

/// The issues of one error. `node` is the schema that holds the keyword, or null if that is unknown.
pub(super) fn describe(error: &ValidationError<'_>, node: &Value, place: &Place<'_>) -> Vec<Issue> {
    match error.kind() {
        Kind::Required { property } => {
            vec![missing_field(
                property.as_str().unwrap_or_default(),
                node,
                place,
            )]
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unknown_fields(unexpected.iter().map(String::as_str), node, place)
        }
        Kind::FalseSchema if takes_no_fields(error, node, place) => {
            unknown_fields(place.keys(), node, place)
        }
        Kind::PropertyNames { error } => wrong_key(error, place),
        _ => match message(error, node, place) {
            Some(message) => vec![place.issue(message)],
            None => Vec::new(),
        },
    }
}

/// `None` where another keyword of the node says it better.
fn message(error: &ValidationError<'_>, node: &Value, place: &Place<'_>) -> Option<String> {
    let got = place.got();
    let sized = |bound: &str, limit: &u64, unit: &str| {
        format!(
            "must have {bound} {}{}",
            count(limit, unit),
            place.got_length()
        )
    };
    let contained = || excerpt(&node["contains"]);
    Some(match error.kind() {
        Kind::Type { .. } => wrong_type(node, place.value)? + &got,
        Kind::Format { format } => wrong_format(format, node, place.value)? + &got,
        Kind::Enum { options } => {
            let allowed: Vec<&Value> = options.as_array().into_iter().flatten().collect();
            format!(
                "must be {}{}",
                choices(&allowed),
                place.got_instead_of(&allowed)
            )
        }
        Kind::Constant { expected_value } => format!("must be {}{got}", choices(&[expected_value])),
        Kind::Minimum { limit } => format!("must be at least {limit}{got}"),
        Kind::Maximum { limit } => format!("must be at most {limit}{got}"),
        Kind::ExclusiveMinimum { limit } => format!("must be greater than {limit}{got}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}{got}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}{got}"),
        Kind::MinLength { limit } => sized("at least", limit, "character"),
        Kind::MaxLength { limit } => sized("at most", limit, "character"),
        Kind::MinItems { limit } => sized("at least", limit, "item"),
        Kind::MaxItems { limit } => sized("at most", limit, "item"),
        Kind::MinProperties { limit } => sized("at least", limit, "field"),
        Kind::MaxProperties { limit } => sized("at most", limit, "field"),
        Kind::Pattern { pattern } => {
            format!(
                "must match the pattern {}{got}",
                cut_at(pattern, LONGEST_SCHEMA)
            )
        }
        Kind::BacktrackLimitExceeded { .. } => {
            "takes too long to match against its pattern".to_owned()
        }
        Kind::UniqueItems => "must not repeat an item".to_owned(),
        Kind::Contains => format!("must have an item that matches {}", contained()),
        Kind::MinContains { limit } => {
            format!("must have at least {limit} matching {}", contained())
        }
        Kind::MaxContains { limit } => {
            format!("must have at most {limit} matching {}", contained())
        }
        Kind::AdditionalItems { .. } | Kind::UnevaluatedItems { .. } => {
            "has more items than are allowed".to_owned()
        }
        Kind::Not { schema } => format!("must not match {}", excerpt(schema)),
        Kind::FalseSchema => "is not allowed".to_owned(),
        _ => cut_at(&error.masked().to_string(), LONGEST_SCHEMA),
    })
}

fn excerpt(schema: &Value) -> String {
    cut_at(&schema.to_string(), LONGEST_SCHEMA)
}

fn wrong_type(node: &Value, value: &Value) -> Option<String> {
    // The list of values says it all.
    if node["enum"]
        .as_array()
        .is_some_and(|listed| !is_among(value, listed))
    {
        return None;
    }
    Some(match node.as_object().map(Types::declared) {
        Some(Types::NONE) | None => "has the wrong type".to_owned(),
        Some(types) => format!("must be {}", phrases::types(types)),
    })
}

fn wrong_format(format: &str, node: &Value, value: &Value) -> Option<String> {
    if let Some((least, greatest)) = widths::range(format) {
        let tighter_bound_has_spoken = node.get("maximum").is_some() && value.as_f64() > Some(0.0);
        return (!tighter_bound_has_spoken).then(|| format!("must be from {least} to {greatest}"));
    }
    // The formats that are most often nearly right get a sample.
    let sample = match format {
        "float" => return Some("must fit a 32-bit float".to_owned()),
        "date-time" => " such as 2026-01-31T09:30:00Z",
        "date" => " such as 2026-01-31",
        "time" => " such as 09:30:00Z",
        "duration" => " such as P1DT12H",
        _ => "",
    };
    Some(format!("must be a valid {format}{sample}"))
}

fn missing_field(name: &str, node: &Value, place: &Place<'_>) -> Issue {
    // A closed object reports the misspelt key itself.
    let is_open = node["additionalProperties"] != false;
    let strays = place
        .keys()
        .filter(|key| is_open && node["properties"].get(key).is_none());
    place
        .field(name)
        .issue(match nearest(name, strays.take(MAX_ISSUES)) {
            Some(stray) => format!("is required (is `{stray}` a misspelling of it?)"),
            None => "is required".to_owned(),
        })
}

/// For a closed object without properties, the validator blames the value of its first field.
fn takes_no_fields(error: &ValidationError<'_>, node: &Value, place: &Place<'_>) -> bool {
    let Value::Object(fields) = place.value else {
        return false;
    };
    error
        .schema_path()
        .as_str()
        .ends_with("/additionalProperties")
        && (error.instance_path().as_str().is_empty() || node.is_object())
        && fields
            .values()
            .any(|field| field == error.instance().as_ref())
}

fn unknown_fields<'a>(
    keys: impl Iterator<Item = &'a str>,
    node: &Value,
    place: &Place<'_>,
) -> Vec<Issue> {
    let properties = node["properties"].as_object().into_iter().flatten();
    let declared: Vec<&str> = properties.map(|(name, _)| name.as_str()).collect();
    keys.take(MAX_ISSUES + 1)
        .map(|key| unknown_field(key, &declared, place))
        .collect()
}

pub(super) fn unknown_field(key: &str, declared: &[&str], place: &Place<'_>) -> Issue {
    let message = phrases::unknown_field(key, declared.iter().copied());
    place.field(key).issue(message)
}

/// `error` is that of the key itself, as a string.
fn wrong_key(error: &ValidationError<'_>, place: &Place<'_>) -> Vec<Issue> {
    let key = error.instance();
    let field = place.field(key.as_str().unwrap_or_default());
    let reasons = describe(error, &Value::Null, &Place::whole(key.as_ref(), None));
    reasons
        .iter()
        .map(|reason| field.issue(format!("the key {reason}")))
        .collect()
}
