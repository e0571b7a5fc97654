//! Where only an integer will do, `5.0` becomes `5`. A float that may be a rounded integer is refused.

use serde_json::Value;
use standard_tool_core::{Error, Issue};

use crate::{
    Document, Shape, Shapes, Types, digits,
    typed_walk::walk,
    validate::{MAX_ISSUES, finish_issues},
    value::{EXACT, whole_number},
};

/// A measure such as 6.02214076e23 has few digits, where a rounded id has about 16.
const DIGITS_OF_A_MEASURE: usize = 9;

/// Whether a float without a fraction is anywhere in a value. If none is, [`normalize`] has nothing
/// to do, and this look costs far less than following a schema.
pub fn has_whole_float(value: &Value) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ if whole_float(value).is_some() => return true,
            _ => {}
        }
    }
    false
}

fn whole_float(value: &Value) -> Option<f64> {
    let float = match digits::of(value) {
        Some(text) if text != "-0" && !text.contains(['.', 'e', 'E']) => return None,
        Some(text) => text.parse().ok()?,
        None => value.as_f64().filter(|_| value.is_f64())?,
    };
    (float.fract() == 0.0).then_some(float)
}

/// Replaces each float that is exactly an integer by that integer, whatever the schema.
pub fn replace_all(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(replace_all),
        Value::Object(fields) => fields.values_mut().for_each(replace_all),
        _ if digits::would_round(value) => {}
        _ => {
            if let Some(whole) = digits::plain(value).as_number().and_then(whole_number) {
                *value = whole.into();
            }
        }
    }
}

/// `reads_strings` says that a quoted number would be read as a number, which the advice can then name.
pub fn normalize(document: &Document, value: &mut Value, reads_strings: bool) -> Result<(), Error> {
    let mut issues = Vec::new();
    let walked = walk(document, value, &mut |value, place| {
        let Some(float) = whole_float(value) else {
            return;
        };
        let numbers = place.shapes.types() & Types::NUMBER;
        if float.abs() < EXACT {
            if numbers == Types::INTEGER {
                replace_all(value);
            }
            return;
        }
        // A stand-in has the digits that were written. A bare float was rounded by someone's parser.
        let is_bare = value.is_f64();
        let is_refused = match numbers {
            Types::NONE => false,
            // A literal such as 12345678901234567.89 is held as a whole float.
            Types::INTEGER => is_bare || !place.shapes.iter().all(Shape::has_literals),
            _ => is_bare && !is_meant_as_float(float, place.shapes),
        };
        if is_refused && issues.len() <= MAX_ISSUES {
            let advice = advice(float, is_bare, place.shapes, reads_strings);
            issues.push(Issue::new(advice).with_path(place.path.iter().cloned()));
        }
    });
    issues.extend(walked.err().map(Issue::from));
    if issues.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid_input(finish_issues(issues)))
    }
}

/// The first number of JSON text that a handler's type would round in silence: a decimal, which is
/// exact only when it is quoted, or an integer where any value goes and `has_values` holds those as a [`Value`].
pub fn first_rounded(document: &Document, text: &str, has_values: bool) -> Option<Issue> {
    let mut found = None;
    let walked = walk(
        document,
        &mut digits::read(text).ok()?,
        &mut |value, place| {
            let Some(number) =
                digits::of(value).filter(|it| found.is_none() && digits::changes_value(it))
            else {
                return;
            };
            let types = place.shapes.types();
            let message = if types == Types::ANY {
                (has_values && !digits::is_float(number)).then(out_of_range)
            } else {
                let is_decimal = types.overlaps(Types::FRACTION) && types.overlaps(Types::STRING);
                is_decimal.then(|| {
                    "has more digits than a float holds, so send it as a string".to_owned()
                })
            };
            found = message.map(|it| Issue::new(it).with_path(place.path.iter().cloned()));
        },
    );
    found.or(walked.err().map(Issue::from))
}

fn out_of_range() -> String {
    let (least, most) = (i64::MIN, u64::MAX);
    format!("must be from {least} to {most}, which is all that can be held exactly")
}

fn is_meant_as_float(float: f64, shapes: &Shapes<'_>) -> bool {
    let is_held_as_one = |shape: &Shape<'_>| {
        let format = shape.get("format");
        format.is_some_and(|format| format == "double" || format == "float")
    };
    let is_measure = digits::significant(&format!("{float:e}")).len() <= DIGITS_OF_A_MEASURE;
    shapes.iter().any(is_held_as_one) || (is_measure && shapes.types() != Types::ANY)
}

/// What to do about a float that may have been rounded. It names only a way that works here.
fn advice(float: f64, is_bare: bool, shapes: &Shapes<'_>, reads_strings: bool) -> String {
    let takes_digits = shapes.iter().any(takes_any_string)
        || (reads_strings && !shapes.types().overlaps(Types::STRING));
    let fits_64_bits = float > i64::MIN as f64 && float < u64::MAX as f64;
    let how = if takes_digits {
        "as a string"
    } else if fits_64_bits || !is_bare {
        "with no point or exponent"
    } else {
        return out_of_range();
    };
    format!("arrived as a float and may have been rounded, so send all its digits {how}")
}

fn takes_any_string(shape: &Shape<'_>) -> bool {
    let limits = ["pattern", "format", "minLength", "maxLength"];
    shape.types().overlaps(Types::STRING)
        && !shape.has_literals()
        && !limits.iter().any(|limit| shape.has(limit))
}
