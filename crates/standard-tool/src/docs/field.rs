//! One row of a table of fields.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::{Node, Shape, Shapes, Types, words::limit};

use super::notation::Notation;

/// One row.
#[derive(Debug, Default)]
pub struct Field {
    /// Such as `items[].qty`.
    pub name: String,
    /// Whether it is within another field.
    pub is_nested: bool,
    /// Its type, such as `string[]`.
    pub kind: String,
    /// Whether it must be given.
    pub required: bool,
    /// Which alternative of a union it belongs to.
    pub when: Option<String>,
    /// Its constraints, in words.
    pub limits: Vec<String>,
    /// Its default, as JSON.
    pub default: Option<String>,
    /// What it means.
    pub description: String,
}

impl Field {
    /// A row with the name, type and default alone.
    pub(super) fn brief(notation: &Notation, name: String, schema: &Value, required: bool) -> Self {
        let shapes = notation.inline.shapes(schema);
        let default = shapes.first().and_then(|shape| shape.get("default"));
        let null_is_absent = !required && default.is_some_and(Value::is_null);
        let hidden = if null_is_absent {
            Types::NULL
        } else {
            Types::NONE
        };
        Self {
            name,
            kind: notation.without(schema, hidden),
            required,
            default: default
                .filter(|default| !default.is_null())
                .map(Value::to_string),
            ..Self::default()
        }
    }

    pub(super) fn new(notation: &Notation, name: String, schema: &Value, required: bool) -> Self {
        let shapes = notation.inline.shapes(schema);
        Self {
            limits: limits(&shapes),
            description: description(schema, &shapes),
            ..Self::brief(notation, name, schema, required)
        }
    }

    /// The name, with `?` unless the field is always required.
    pub fn label(&self) -> String {
        let mark = if self.required && self.when.is_none() {
            ""
        } else {
            "?"
        };
        format!("{}{mark}", self.name)
    }

    /// The condition, limits and default, as one phrase.
    pub fn notes(&self) -> String {
        let mut notes = Vec::new();
        if let Some(when) = &self.when {
            let need = if self.required { "required" } else { "only" };
            notes.push(format!("{need} {when}"));
        }
        notes.extend(self.limits.iter().cloned());
        if let Some(default) = &self.default {
            notes.push(format!("default {default}"));
        }
        notes.join(", ")
    }
}

fn limits(shapes: &Shapes<'_>) -> Vec<String> {
    let mut limits = Vec::new();
    let mut seen = HashSet::new();
    for part in shapes.iter().flat_map(Shape::parts) {
        for (keyword, value) in *part {
            if let Some(limit) = limit(keyword, value)
                && seen.insert(limit.clone())
            {
                limits.push(limit);
            }
        }
    }
    // Lower bounds come first, whatever the order of the keys.
    limits.sort_by_key(|limit| !limit.starts_with("at least") && !limit.starts_with("greater"));
    limits
}

/// The field's own description, or else its type's, and then what each listed value means.
fn description(schema: &Value, shapes: &Shapes<'_>) -> String {
    let is_union = shapes.len() > 1;
    let of_type = shapes.iter().flat_map(Shape::parts).copied();
    let of_type = of_type.filter(|part| !is_union || !part.contains_key("const"));
    let own = schema.as_object().into_iter().chain(of_type).find_map(text);

    let mut lines: Vec<String> = own.into_iter().map(str::to_owned).collect();
    for shape in shapes {
        if is_union
            && let Some(branch) = shape.parts().last()
            && let (Some(value), Some(meaning)) = (branch.get("const"), text(branch))
        {
            lines.push(format!("{value}: {meaning}"));
        }
    }
    lines.join("\n")
}

fn text(node: &Node) -> Option<&str> {
    Some(node.get("description")?.as_str()?.trim())
}
