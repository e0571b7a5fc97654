//! Where only an integer will do, `5.0` becomes `5`, and a float too large to be exact is refused.

use serde_json::Value;
use standard_tool::{Error, Issue};
use standard_tool_schema::{
    Document, Shape, Shapes, Types,
    validate::{MAX_ISSUES, finish_issues},
    value::{has_whole_float, whole_number},
};

use super::typed_walk::walk;
use crate::rewrite::Recipe;

pub(super) fn make_exact(
    document: &Document,
    recipe: Recipe,
    value: &mut Value,
) -> Result<(), Error> {
    // Following the schema through a value costs far more than this look.
    if !has_whole_float(value) {
        return Ok(());
    }
    let mut issues = Vec::new();
    walk(document, value, &mut |value, place| {
        let wants_integer = place.shapes.types() & Types::NUMBER == Types::INTEGER;
        if !wants_integer || !value.is_f64() || !Types::INTEGER.allows(value) {
            return;
        }
        if let Some(whole) = value.as_number().and_then(whole_number) {
            *value = whole.into();
        } else if issues.len() <= MAX_ISSUES {
            let advice = advice(value.as_f64().unwrap_or_default(), place.shapes, recipe);
            issues.push(Issue::new(advice).with_path(place.path.iter().cloned()));
        }
    });
    if issues.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid_input(finish_issues(issues)))
    }
}

/// What to do about a float that may have been rounded. It names only a way that works here.
fn advice(float: f64, shapes: &Shapes<'_>, recipe: Recipe) -> String {
    let takes_digits = shapes.iter().any(takes_any_string);
    let fits_64_bits = float > i64::MIN as f64 && float < u64::MAX as f64;
    if !fits_64_bits && !takes_digits {
        return format!(
            "must be from {} to {}, which is all that can be held exactly",
            i64::MIN,
            u64::MAX
        );
    }
    // A strict model can't write a string where an integer is declared.
    let string_is_repaired =
        recipe.repairs && !recipe.rules.is_strict() && !shapes.types().overlaps(Types::STRING);
    let how = if takes_digits || string_is_repaired {
        "as a string"
    } else {
        "with no point or exponent"
    };
    format!("arrived as a float and may have been rounded, so send all its digits {how}")
}

fn takes_any_string(shape: &Shape<'_>) -> bool {
    let limits = ["pattern", "format", "minLength", "maxLength"];
    shape.types().overlaps(Types::STRING)
        && !shape.has_literals()
        && !limits.iter().any(|limit| shape.has(limit))
}
