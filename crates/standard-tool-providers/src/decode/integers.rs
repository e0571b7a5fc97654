//! Where only an integer will do, `5.0` becomes `5`, and a float too large to be exact is refused.

use serde_json::Value;
use standard_tool::{Error, Issue};
use standard_tool_schema::{Document, Types, value::whole_number};

use super::typed_walk::walk;

pub(super) fn make_exact(document: &Document, value: &mut Value) -> Result<(), Error> {
    let mut issues = Vec::new();
    walk(document, value, &mut |value, place| {
        let wants_integer = place.shapes.types() & Types::NUMBER == Types::INTEGER;
        if !wants_integer || !value.is_f64() || !Types::INTEGER.allows(value) {
            return;
        }
        match value.as_number().and_then(whole_number) {
            Some(whole) => *value = whole.into(),
            None => {
                let message = format!(
                    "arrived as the float {value} and may have been rounded, so send all its digits as a string"
                );
                issues.push(Issue::new(message).with_path(place.path.iter().cloned()));
            }
        }
    });
    if issues.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid_input(issues))
    }
}
