//! The message for each keyword. None holds a semicolon, which separates issues.

use jsonschema::{ValidationError, error::ValidationErrorKind as Kind};
use serde_json::Value;

use super::{
    MAX_ISSUES, Place,
    phrases::{self, choices, count, cut_at, given, suggestion},
};
use crate::{
    Issue,
    nearest::nearest,
    schema::{shape::Types, validator::width},
};

const LONGEST_SCHEMA: usize = 200;

/// `node` is the schema that holds the keyword, or null if that is unknown.
pub(super) fn describe(
    error: &ValidationError<'_>,
    node: &Value,
    place: &Place<'_>,
    issues: &mut Vec<Issue>,
) {
    let is_secret = node["writeOnly"] == true || node["format"] == "password";
    let got = if is_secret {
        String::new()
    } else {
        format!(", got {}", given(place.value))
    };
    let declared = || {
        node["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str())
    };
    let length = place
        .value
        .as_array()
        .map(Vec::len)
        .or(place.value.as_object().map(|fields| fields.len()));
    let length = length
        .or(place.value.as_str().map(|text| text.chars().count()))
        .unwrap_or(0);
    let sized = |bound: &str, limit: &u64, one: &str, many: &str| {
        format!(
            "must have {bound} {}, got {length}",
            count(limit, one, many)
        )
    };
    let schema = |schema: &Value| cut_at(&schema.to_string(), LONGEST_SCHEMA);
    let message = match error.kind() {
        Kind::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            let sent = place
                .value
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, _)| key.as_str());
            // A closed object reports the misspelt key itself.
            let strays = sent.filter(|key| {
                node["additionalProperties"] != false && node["properties"].get(key).is_none()
            });
            let hint = nearest(name, strays.take(MAX_ISSUES))
                .map(|stray| format!(" (is `{stray}` a misspelling of it?)"));
            return issues
                .push(place.issue_at(name, format!("is required{}", hint.unwrap_or_default())));
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let unknown = unexpected.iter().take(MAX_ISSUES + 1);
            return issues
                .extend(unknown.map(|key| place.issue_at(key, unknown_field(key, declared()))));
        }
        Kind::FalseSchema
            if error
                .schema_path()
                .as_str()
                .ends_with("/additionalProperties") =>
        {
            match place
                .value
                .as_object()
                .filter(|_| error.instance_path().as_str().is_empty() || node.is_object())
            {
                Some(fields)
                    if fields
                        .values()
                        .any(|field| field == error.instance().as_ref()) =>
                {
                    let unknown = fields.keys().take(MAX_ISSUES + 1);
                    return issues.extend(
                        unknown.map(|key| place.issue_at(key, unknown_field(key, declared()))),
                    );
                }
                _ => "is not allowed".to_owned(),
            }
        }
        // The list of values says it all.
        Kind::Type { .. }
            if node.get("enum").is_some_and(|all| {
                all.as_array().is_some_and(|all| !all.contains(place.value))
            }) =>
        {
            return;
        }
        Kind::Type { .. } => match node
            .as_object()
            .map(Types::declared)
            .filter(|types| *types != Types::NONE)
        {
            Some(types) => format!("must be {}{got}", phrases::types(types)),
            None => format!("has the wrong type{got}"),
        },
        Kind::Enum { options } => {
            let allowed: Vec<&Value> = options.as_array().into_iter().flatten().collect();
            format!(
                "must be {}{got}{}",
                choices(&allowed),
                suggestion(place.value, &allowed)
            )
        }
        Kind::Constant { expected_value } => format!("must be {}{got}", choices(&[expected_value])),
        Kind::Minimum { limit } => format!("must be at least {limit}{got}"),
        Kind::Maximum { limit } => format!("must be at most {limit}{got}"),
        Kind::ExclusiveMinimum { limit } => format!("must be greater than {limit}{got}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}{got}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}{got}"),
        Kind::MinLength { limit } => sized("at least", limit, "character", "characters"),
        Kind::MaxLength { limit } => sized("at most", limit, "character", "characters"),
        Kind::MinItems { limit } => sized("at least", limit, "item", "items"),
        Kind::MaxItems { limit } => sized("at most", limit, "item", "items"),
        Kind::MinProperties { limit } => sized("at least", limit, "field", "fields"),
        Kind::MaxProperties { limit } => sized("at most", limit, "field", "fields"),
        Kind::Pattern { pattern } => format!(
            "must match the pattern {}{got}",
            cut_at(pattern, LONGEST_SCHEMA)
        ),
        Kind::BacktrackLimitExceeded { .. } => {
            "takes too long to match against its pattern".to_owned()
        }
        Kind::Format { format } => match width(format) {
            // A tighter bound has spoken already.
            Some(_) if node.get("maximum").is_some() && place.value.as_f64() > Some(0.0) => return,
            Some((least, greatest)) => format!("must be from {least} to {greatest}{got}"),
            None if format == "float" => format!("must fit a 32-bit float{got}"),
            None => format!("must be a valid {format}{}{got}", sample(format)),
        },
        Kind::UniqueItems => "must not repeat an item".to_owned(),
        Kind::Contains => format!(
            "must have an item that matches {}",
            schema(&node["contains"])
        ),
        Kind::MinContains { limit } => format!(
            "must have at least {limit} matching {}",
            schema(&node["contains"])
        ),
        Kind::MaxContains { limit } => format!(
            "must have at most {limit} matching {}",
            schema(&node["contains"])
        ),
        Kind::AdditionalItems { .. } | Kind::UnevaluatedItems { .. } => {
            "has more items than are allowed".to_owned()
        }
        Kind::PropertyNames { error } => {
            let key = error.instance();
            let key_place = Place {
                value: key.as_ref(),
                path: Vec::new(),
                depth: 0,
            };
            let mut reasons = Vec::new();
            describe(error, &Value::Null, &key_place, &mut reasons);
            let named = |reason: &Issue| {
                place.issue_at(
                    key.as_str().unwrap_or_default(),
                    format!("the key {reason}"),
                )
            };
            return issues.extend(reasons.iter().map(named));
        }
        Kind::Not { schema: forbidden } => format!("must not match {}", schema(forbidden)),
        Kind::FalseSchema => "is not allowed".to_owned(),
        _ => cut_at(&error.masked().to_string(), LONGEST_SCHEMA),
    };
    issues.push(place.issue(message));
}

pub(super) fn unknown_field<'a>(
    key: &str,
    declared: impl Iterator<Item = &'a str> + Clone,
) -> String {
    match nearest(key, declared.clone()) {
        Some(nearest) => format!("unknown field, did you mean `{nearest}`?"),
        None if declared.clone().next().is_none() => "unknown field".to_owned(),
        None => format!("unknown field, the fields are {}", phrases::names(declared)),
    }
}

/// The formats that are most often nearly right.
fn sample(format: &str) -> &'static str {
    match format {
        "date-time" => " such as 2026-01-31T09:30:00Z",
        "date" => " such as 2026-01-31",
        "time" => " such as 09:30:00Z",
        "duration" => " such as P1DT12H",
        _ => "",
    }
}
