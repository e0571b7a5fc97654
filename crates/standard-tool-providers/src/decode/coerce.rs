//! The two changes that the schema's types alone call for: repairing a stringified value, and making integers exact.

use serde_json::Value;
use standard_tool::{
    __private::{Document, Shape, Types, whole_number},
    Error, Issue, PathSegment,
};

/// Validation refuses anything deeper.
const MAX_DEPTH: usize = 128;
static ANYTHING: Value = Value::Bool(true);

/// Reads a string as JSON where no alternative of the schema takes a string and the JSON has a type that one does.
pub(super) fn repair(document: &Document, value: &mut Value) {
    walk(
        document,
        &document.shapes(&document.root),
        value,
        &mut Vec::new(),
        &mut |value, types, _| {
            if let (Value::String(text), false) = (&*value, types.overlaps(Types::STRING))
                && let Ok(parsed) = serde_json::from_str::<Value>(text)
                && types.overlaps(Types::of(&parsed))
            {
                *value = parsed;
            }
        },
    );
}

/// Where only an integer will do, `5.0` becomes `5`, and a float too large to be exact is refused.
pub(super) fn exact_integers(document: &Document, value: &mut Value) -> Result<(), Error> {
    let mut issues = Vec::new();
    walk(
        document,
        &document.shapes(&document.root),
        value,
        &mut Vec::new(),
        &mut |value, types, path| {
            if !value.is_f64()
                || types & Types::NUMBER != Types::INTEGER
                || Types::of(value) != Types::INTEGER
            {
                return;
            }
            match value.as_number().and_then(whole_number) {
                Some(whole) => *value = whole.into(),
                None => {
                    let message = format!(
                        "arrived as the float {value} and may have been rounded, so send all its digits as a string"
                    );
                    issues.push(Issue::new(message).with_path(path.iter().cloned()));
                }
            }
        },
    );
    if issues.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid_input(issues))
    }
}

/// Visits each value, outermost first, with the types that it may have.
fn walk(
    document: &Document,
    shapes: &[Shape<'_>],
    value: &mut Value,
    path: &mut Vec<PathSegment>,
    visit: &mut impl FnMut(&mut Value, Types, &[PathSegment]),
) {
    visit(value, shapes.iter().map(Shape::types).collect(), path);
    if path.len() == MAX_DEPTH || !(value.is_object() || value.is_array()) {
        return;
    }
    let likeness: Vec<_> = shapes
        .iter()
        .filter_map(|shape| Some((shape, shape.likeness(value, document)?)))
        .collect();
    let is_tagged_otherwise = |likeness: i64| likeness < Shape::MISMATCH;
    let any_fits = likeness
        .iter()
        .any(|(_, likeness)| !is_tagged_otherwise(*likeness));
    let shapes: Vec<&Shape<'_>> = likeness
        .iter()
        .filter(|(_, l)| !any_fits || !is_tagged_otherwise(*l))
        .map(|(shape, _)| *shape)
        .collect();
    let expand = |schemas: Vec<_>| -> Vec<Shape<'_>> {
        // The same definition is reached along many branches of a recursive union.
        let mut seen = std::collections::HashSet::new();
        let all = schemas
            .into_iter()
            .flat_map(|schema| document.shapes(schema));
        all.filter(|shape| {
            seen.insert(
                shape
                    .parts()
                    .iter()
                    .map(|part| std::ptr::from_ref(*part))
                    .collect::<Vec<_>>(),
            )
        })
        .collect()
    };
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                let mut schemas: Vec<&Value> = shapes
                    .iter()
                    .filter_map(|shape| shape.property(name))
                    .collect();
                let is_declared = !schemas.is_empty();
                schemas.extend(
                    shapes
                        .iter()
                        .filter(|shape| shape.property(name).is_none())
                        .flat_map(|shape| undeclared(shape, is_declared)),
                );
                path.push(name.as_str().into());
                walk(document, &expand(schemas), field, path, visit);
                path.pop();
            }
        }
        Value::Array(items) => {
            let slot_count = shapes
                .iter()
                .filter_map(|shape| Some(shape.get("prefixItems")?.as_array()?.len()))
                .max()
                .unwrap_or(0);
            let mut current = Vec::new();
            for (index, item) in items.iter_mut().enumerate() {
                if index <= slot_count {
                    current = expand(
                        shapes
                            .iter()
                            .map(|shape| shape.item(index).unwrap_or(&ANYTHING))
                            .collect(),
                    );
                }
                path.push(index.into());
                walk(document, &current, item, path, visit);
                path.pop();
            }
        }
        _ => {}
    }
}

/// What an object may take under a key that it doesn't declare. An object with fields that is silent on other keys
/// yields to an alternative that declares this one.
fn undeclared<'a>(shape: &Shape<'a>, is_declared_elsewhere: bool) -> Vec<&'a Value> {
    let patterned = shape
        .get("patternProperties")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(|all| all.values());
    let silent = (!is_declared_elsewhere || shape.get("properties").is_none()).then_some(&ANYTHING);
    patterned
        .chain(shape.get("additionalProperties").or(silent))
        .collect()
}
