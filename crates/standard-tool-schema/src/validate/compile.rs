//! The one place that configures jsonschema.

use jsonschema::{PatternOptions, ValidationError, Validator, json::Json};
use serde_json::{Number, Value};

use super::serde_rules;
use crate::{hints, walk, widths};

/// Steps that one match of a backtracking pattern may take. Other patterns run in linear time.
const BACKTRACK_LIMIT: usize = 1_000_000;
/// Bytes that one compiled pattern may take.
const PATTERN_SIZE_LIMIT: usize = 32 << 20;

/// Where a schema came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It was written as JSON Schema.
    Written,
    /// From a Rust type that is read, so a number must also fit the type that its format names.
    Derived,
    /// From a Rust type that is written, whose numbers fit by themselves.
    DerivedOutput,
}

pub(super) fn compile<F: Json>(
    schema: &Value,
    origin: Origin,
) -> Result<Validator<F>, ValidationError<'static>> {
    let patterns = PatternOptions::fancy_regex()
        .backtrack_limit(BACKTRACK_LIMIT)
        .size_limit(PATTERN_SIZE_LIMIT);
    // Another crate in the build can switch fetching back on, so the features are not enough.
    let mut options = jsonschema::options_for::<F>()
        .offline()
        .should_validate_formats(true)
        .with_pattern_options(patterns);
    if origin == Origin::Derived {
        for (format, least, greatest) in widths::INTEGERS {
            // `minimum` already speaks for a negative number.
            let least = if least == 0 { i128::MIN } else { least };
            let fits = move |number: &Number| (least..=greatest).contains(&widen(number));
            options = options.with_number_format(format, fits);
        }
        options = options.with_number_format("float", fits_f32);
        for node in walk::nodes([schema]) {
            let format = node
                .get("format")
                .and_then(Value::as_str)
                .unwrap_or_default();
            if let Some(check) = serde_rules::quoted_bound(format) {
                options = options.with_format(format, check);
            }
        }
    }
    if origin != Origin::Written {
        for (format, check) in hints::lenient::checks() {
            options = options.with_format(format, check);
        }
    } else if hints::any(schema) {
        let mut rules = schema.clone();
        hints::remove_formats(&mut rules, &|_| true);
        return options.build(&rules);
    }
    options.build(schema)
}

fn widen(number: &Number) -> i128 {
    match (number.as_i128(), number.as_f64()) {
        (Some(integer), _) => integer,
        (None, Some(float)) => float as i128,
        (None, None) => i128::MAX,
    }
}

fn fits_f32(number: &Number) -> bool {
    number
        .as_f64()
        .is_some_and(|float| (float as f32).is_finite())
}
