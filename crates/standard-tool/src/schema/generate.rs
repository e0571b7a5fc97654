//! The schema that schemars gives a type, corrected where it is not what serde does.

use std::collections::HashSet;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};
use standard_tool_schema::{Node, hints, node, ops::nullable::names_null, walk};

use crate::keep_null;

pub(super) fn generate<T: JsonSchema + ?Sized>(settings: SchemaSettings) -> Value {
    let is_input = settings.contract.is_deserialize();
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    // A title that nobody wrote is only the type's name.
    if schema["title"] == *T::schema_name()
        && let Value::Object(root) = &mut schema
    {
        node::remove(root, "title");
    }
    correct(&mut schema, is_input);
    hints::mark(&mut schema, &hints::lenient::FORMATS);
    schema
}

fn correct(schema: &mut Value, is_input: bool) {
    let Value::Object(node) = schema else {
        return;
    };
    if is_input {
        mark_options(node);
    }
    if node::remove(node, keep_null::MARK).is_some() && node.get("default") == Some(&Value::Null) {
        node::remove(node, "default");
    }
    if node::get(node, "type").is_some_and(|name| name == "object") {
        spell_unit_variants_as_fields(node);
    }
    for child in walk::subschemas_mut(schema) {
        correct(child, is_input);
    }
}

/// Gives each `Option` field `"default": null`, which tells consumers that null and absence mean
/// the same there.
fn mark_options(object: &mut Node) {
    let required: HashSet<String> = node::required(object).map(str::to_owned).collect();
    if let Some(Value::Object(properties)) = object.get_mut("properties") {
        for (name, field) in properties {
            if !required.contains(name) && names_null(field) && field.get("default").is_none() {
                field["default"] = Value::Null;
            }
        }
    }
}

/// A flattened enum's unit variant is the field `{"Name": null}`. schemars leaves one that has a
/// doc comment as the string `"Name"`, which no object can be.
fn spell_unit_variants_as_fields(object: &mut Node) {
    for (keyword, value) in object {
        if !matches!(keyword.as_str(), "allOf" | "anyOf" | "oneOf") {
            continue;
        }
        for branch in walk::held_by_mut(keyword, value).filter_map(Value::as_object_mut) {
            if keyword == "oneOf"
                && let Some(Value::String(name)) = branch.get("const").cloned()
            {
                node::remove(branch, "const");
                branch.insert("type".to_owned(), "object".into());
                branch.insert("properties".to_owned(), json!({&name: {"type": "null"}}));
                branch.insert("required".to_owned(), json!([name]));
            }
            spell_unit_variants_as_fields(branch);
        }
    }
}
