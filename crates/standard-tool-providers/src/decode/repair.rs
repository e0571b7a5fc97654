//! Mends what a model gets wrong, where the schema leaves only one reading.

use serde_json::Value;
use standard_tool_schema::{Document, Shape, Shapes, Types, typed_walk::walk};

use crate::near_json;

/// Gives whether each part of the value then has a type that the schema allows.
pub(super) fn repair(document: &Document, value: &mut Value) -> bool {
    let mut is_as_declared = true;
    // What the budget leaves unmended is validated as it was sent.
    _ = walk(document, value, &mut |value, place| {
        let types = place.shapes.types();
        unquote(value, types);
        drop_nulls(document, value, place.shapes);
        is_as_declared &= types.allows(value);
    });
    is_as_declared
}

/// Reads a string as JSON where no alternative takes a string, and one takes what it holds.
fn unquote(value: &mut Value, types: Types) {
    if let Value::String(text) = value
        && !types.overlaps(Types::STRING)
        && let Ok(parsed) = near_json::parse(text)
        && types.allows(&parsed)
    {
        *value = parsed;
    }
}

/// Removes the nulls that can only mean "absent".
fn drop_nulls(document: &Document, value: &mut Value, shapes: &Shapes<'_>) {
    if !value
        .as_object()
        .is_some_and(|fields| fields.values().any(Value::is_null))
    {
        return;
    }
    let objects = document.meant_for(shapes, value);
    if let Value::Object(fields) = value {
        fields
            .retain(|name, field| !field.is_null() || !null_means_absent(document, &objects, name));
    }
}

/// It does for an optional field that takes no null. Without its tag, though, a value would go to
/// whichever branch comes first.
fn null_means_absent(document: &Document, objects: &[&Shape<'_>], name: &str) -> bool {
    let is_optional = |object: &&Shape<'_>| object.declares(name) && !object.requires(name);
    let takes_null = |field: &Shape<'_>| field.admits(&Value::Null);
    objects.iter().any(is_optional)
        && !document.field_of_any(objects, name).iter().any(takes_null)
        && document.tag_values(objects.iter().copied(), name).is_none()
}
