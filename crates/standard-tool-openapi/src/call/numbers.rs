//! A request has the digits that its caller wrote, or is not sent.
//!
//! Arguments that arrive as text keep theirs. In a tree, whoever parsed it has rounded a long number
//! already, and all that can be done is to refuse what looks like one.

use serde_json::Value;
use standard_tool::{Error, ErrorKind, Issue, Json, PathSegment};
use standard_tool_schema::{Document, Types, digits, value::parts};

use crate::schema::LazySchema;

/// From 2^53 on, a float stands for several integers.
const EXACT: f64 = (1_u64 << 53) as f64;
/// A measure such as 6.02214076e23 has few digits, where a rounded id has about 16.
const DIGITS_OF_A_MEASURE: usize = 9;

/// The arguments, with a [stand-in](digits) for each long number.
pub(super) fn read_arguments(input: Json, schema: &LazySchema) -> Result<Value, Error> {
    if let Some(Ok(arguments)) = input.as_text().map(digits::read) {
        return Ok(arguments);
    }
    let arguments = input.into_value()?;
    let floats = large_floats(&arguments);
    if floats.is_empty() {
        return Ok(arguments);
    }
    let document = schema.document();
    for (path, float) in floats {
        let is_measure = digits::significant(&format!("{float:e}")).len() <= DIGITS_OF_A_MEASURE;
        if !is_measure || !asks_for_number(&document, &path) {
            let message = "is too long to have arrived with all its digits, so nothing was sent; \
                           give it as a string if the schema allows one";
            return Err(Error::invalid_input([Issue::new(message).with_path(path)]));
        }
    }
    Ok(arguments)
}

pub(super) fn check_pinned(value: &Value) -> Result<(), Error> {
    if large_floats(value).is_empty() {
        return Ok(());
    }
    let message = "a pinned number is too long to have kept all its digits, so nothing was sent; \
                   pin it as a string";
    Err(Error::new(ErrorKind::Internal, message))
}

fn large_floats(value: &Value) -> Vec<(Vec<PathSegment>, f64)> {
    if let Some(float) = value.as_f64()
        && value.is_f64()
        && float.abs() >= EXACT
    {
        return vec![(Vec::new(), float)];
    }
    let mut found = Vec::new();
    for (step, part) in parts(value) {
        for (mut path, float) in large_floats(part) {
            path.insert(0, step.clone());
            found.push((path, float));
        }
    }
    found
}

/// Whether the schema names the type `number` at this place, and not `integer` or no type.
fn asks_for_number(document: &Document, path: &[PathSegment]) -> bool {
    let mut shapes = document.shapes(&document.root);
    for step in path {
        shapes = match step {
            PathSegment::Index(index) => {
                document.item_of_any(&shapes.of_type(Types::ARRAY), *index)
            }
            key => document.field_of_any(&shapes.of_type(Types::OBJECT), &key.to_string()),
        };
    }
    let types = shapes.types();
    types != Types::ANY && types & Types::NUMBER == Types::NUMBER
}
