//! Types in a notation close to TypeScript's, which people and models both read.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::{Document, Node, Shape, Types, node, walk};

/// The name by which a recursive root is called.
pub(super) const ROOT: &str = "Self";

pub(super) struct Notation {
    pub(super) whole: Document,
    /// The definitions that are written in place. The others are only named, which also ends every
    /// recursion.
    pub(super) inline: Document,
}

impl Notation {
    pub(super) fn new(schema: Value) -> Self {
        let whole = Document::take(schema);
        let mut definitions = Node::new();
        for (name, schema) in &whole.definitions {
            if is_simple(schema) {
                definitions.insert(name.clone(), schema.clone());
            }
        }
        let inline = Document {
            root: Value::Bool(true),
            definitions,
            unresolved: Vec::new(),
        };
        Self { whole, inline }
    }

    /// Whether a definition is called by its name, and not written in place.
    pub(super) fn is_named(&self, name: &str) -> bool {
        !self.inline.definitions.contains_key(name)
    }

    /// The type of a schema.
    pub(super) fn of(&self, schema: &Value) -> String {
        self.without(schema, Types::NONE)
    }

    /// The type of a schema, with the `hidden` types left out unless nothing else remains.
    pub(super) fn without(&self, schema: &Value, hidden: Types) -> String {
        let mut choices = Vec::new();
        for shape in self.inline.shapes(schema) {
            choices.extend(self.of_shape(&shape, hidden));
        }
        let mut seen = HashSet::new();
        choices.retain(|choice| seen.insert(choice.clone()));
        match choices.as_slice() {
            [] if hidden == Types::NONE => "never".to_owned(),
            [] => self.of(schema),
            _ => choices.join(" | "),
        }
    }

    fn of_shape(&self, shape: &Shape<'_>, hidden: Types) -> Vec<String> {
        let named = self.names(shape);
        if !named.is_empty() {
            return vec![named.join(" & ")];
        }
        if let Some(literals) = shape.literals() {
            let shown = literals.into_iter().filter(|value| !hidden.allows(value));
            return shown.map(Value::to_string).collect();
        }
        match shape.types() {
            Types::ANY if shape.has("properties") => vec!["object".to_owned()],
            Types::ANY => vec!["any".to_owned()],
            types => types
                .without(hidden)
                .each()
                .map(|(name, _)| self.of_type(name, shape))
                .collect(),
        }
    }

    fn of_type(&self, name: &str, shape: &Shape<'_>) -> String {
        match name {
            "array" if shape.has("prefixItems") => self.of_tuple(shape),
            "array" => self.list_of(&shape.item_schema(0)),
            "object" => match map_values(shape) {
                Some(values) if !shape.has_properties() => {
                    format!("Record<string, {}>", self.of(values))
                }
                _ => name.to_owned(),
            },
            _ => name.to_owned(),
        }
    }

    fn of_tuple(&self, shape: &Shape<'_>) -> String {
        let count = shape.slot_count();
        let mut members: Vec<String> = (0..count)
            .map(|index| self.of(&shape.item_schema(index)))
            .collect();
        if shape.get("items").is_some_and(|rest| *rest != false) {
            members.push(format!("...{}", self.list_of(&shape.item_schema(count))));
        }
        format!("[{}]", members.join(", "))
    }

    fn list_of(&self, items: &Value) -> String {
        match self.of(items) {
            union if union.contains(' ') => format!("({union})[]"),
            single => format!("{single}[]"),
        }
    }

    /// The definitions that a shape refers to by name.
    fn names<'a>(&self, shape: &Shape<'a>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for part in shape.parts() {
            if let Some(Value::String(reference)) = node::get(part, "$ref") {
                names.push(Document::name_in(reference).unwrap_or(ROOT));
            }
        }
        names.retain(|name| self.is_named(name));
        names
    }
}

/// The schema of the values under undeclared keys, if it says anything.
pub(super) fn map_values<'a>(shape: &Shape<'a>) -> Option<&'a Value> {
    match shape.get("additionalProperties") {
        Some(rest) if *rest != false => Some(rest),
        _ => shape.get("patternProperties")?.as_object()?.values().next(),
    }
}

fn is_simple(schema: &Value) -> bool {
    !walk::any_keyword(schema, &|keyword, _| {
        keyword == "properties" || keyword == "$ref"
    })
}
