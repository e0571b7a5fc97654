//! Renaming an object's keys, in every keyword that names keys.
//!
//! ```text
//! before   {"required": ["a b"], "dependentRequired": {"a b": ["c"]}, "default": {"a b": 1}}
//! after    {"required": ["a_b"], "dependentRequired": {"a_b": ["c"]}, "default": {"a_b": 1}}
//! ```

use serde_json::Value;

use crate::{
    keywords::{self, Role},
    node, walk,
};

/// Gives the new name of a key, if it has one.
pub type NewName<'f, 'n> = &'f dyn Fn(&str) -> Option<&'n str>;

/// Renames the keys of the object that a schema describes, and not those of its parts.
pub fn rename(schema: &mut Value, new_name: NewName<'_, '_>) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        rename_under(keyword, value, new_name);
    }
}

/// The same, under one keyword.
pub fn rename_under(keyword: &str, value: &mut Value, new_name: NewName<'_, '_>) {
    match keyword {
        "properties" | "dependentSchemas" => rename_fields(value, new_name),
        "default" | "example" | "const" => rename_fields(value, new_name),
        "examples" | "enum" => {
            for object in value.as_array_mut().into_iter().flatten() {
                rename_fields(object, new_name);
            }
        }
        "required" => rename_strings(Some(value), new_name),
        "dependentRequired" => {
            rename_fields(value, new_name);
            for (_, names) in value.as_object_mut().into_iter().flatten() {
                rename_strings(Some(names), new_name);
            }
        }
        "propertyNames" => rename_listed_names(value, new_name),
        "discriminator" => rename_strings(value.get_mut("propertyName"), new_name),
        _ => {}
    }
    if keywords::lookup(keyword).role == Role::InPlace {
        for schema in walk::held_by_mut(keyword, value) {
            rename(schema, new_name);
        }
    }
}

fn rename_fields(value: &mut Value, new_name: NewName<'_, '_>) {
    if let Value::Object(fields) = value {
        node::rename_each(fields, new_name);
    }
}

/// Renames one name, or each of a list.
fn rename_strings(value: Option<&mut Value>, new_name: NewName<'_, '_>) {
    match value {
        Some(Value::String(name)) => {
            if let Some(new) = new_name(name) {
                new.clone_into(name);
            }
        }
        Some(Value::Array(names)) => {
            for name in names {
                rename_strings(Some(name), new_name);
            }
        }
        _ => {}
    }
}

/// In the schema of the keys themselves, the listed values are names.
fn rename_listed_names(schema: &mut Value, new_name: NewName<'_, '_>) {
    rename_strings(schema.get_mut("const"), new_name);
    rename_strings(schema.get_mut("enum"), new_name);
    for child in walk::subschemas_mut(schema) {
        rename_listed_names(child, new_name);
    }
}
