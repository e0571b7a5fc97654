//! The one place that configures jsonschema.

use jsonschema::{PatternOptions, ValidationError, Validator, json::Json};
use serde_json::{Number, Value};

/// Steps that one match of a backtracking pattern may take. Other patterns run in linear time.
const BACKTRACK_LIMIT: usize = 1_000_000;
/// Bytes that one compiled pattern may take.
const PATTERN_SIZE_LIMIT: usize = 32 << 20;

/// The formats by which schemars names a Rust number, with each one's least and greatest value.
const WIDTHS: [(&str, i128, i128); 10] = [
    ("int8", i8::MIN as i128, i8::MAX as i128),
    ("int16", i16::MIN as i128, i16::MAX as i128),
    ("int32", i32::MIN as i128, i32::MAX as i128),
    ("int64", i64::MIN as i128, i64::MAX as i128),
    ("int", isize::MIN as i128, isize::MAX as i128),
    ("uint8", 0, u8::MAX as i128),
    ("uint16", 0, u16::MAX as i128),
    ("uint32", 0, u32::MAX as i128),
    ("uint64", 0, u64::MAX as i128),
    ("uint", 0, usize::MAX as i128),
];

/// Where a schema came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Written,
    /// From a Rust type, so a number must also fit the type that its format names.
    Derived,
}

pub(super) fn compile<F: Json>(
    schema: &Value,
    origin: Origin,
) -> Result<Validator<F>, ValidationError<'static>> {
    let patterns = PatternOptions::fancy_regex()
        .backtrack_limit(BACKTRACK_LIMIT)
        .size_limit(PATTERN_SIZE_LIMIT);
    // Another crate in the build can switch fetching back on, so the features alone are not enough.
    let mut options = jsonschema::options_for::<F>()
        .offline()
        .should_validate_formats(true)
        .with_pattern_options(patterns);
    if origin == Origin::Derived {
        for (format, least, greatest) in WIDTHS {
            // `minimum` already speaks for a negative number.
            let least = if least == 0 { i128::MIN } else { least };
            options = options.with_number_format(format, move |number| {
                (least..=greatest).contains(&widen(number))
            });
        }
        options = options.with_number_format("float", |number| {
            number.as_f64().is_some_and(|n| (n as f32).is_finite())
        });
    }
    options.build(schema)
}

fn widen(number: &Number) -> i128 {
    number
        .as_i128()
        .unwrap_or_else(|| number.as_f64().map_or(i128::MAX, |float| float as i128))
}

/// The least and greatest value of an integer format.
pub(crate) fn width(format: &str) -> Option<(i128, i128)> {
    WIDTHS
        .iter()
        .find(|width| width.0 == format)
        .map(|width| (width.1, width.2))
}
