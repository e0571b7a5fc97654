//! Types in a notation close to TypeScript's, which people and models both read.

use serde_json::Value;

use crate::schema::{
    document::Document,
    shape::{Shape, Types},
    walk::subschemas,
};

/// The name by which a recursive root is called.
pub(super) const ROOT: &str = "Self";

pub(super) struct Notation {
    pub(super) whole: Document,
    /// The definitions that are written in place. The others are only named, which also ends every recursion.
    pub(super) inline: Document,
    /// Only the names and types of the top level are wanted.
    pub(super) is_brief: bool,
}

impl Notation {
    pub(super) fn new(schema: Value) -> Self {
        let whole = Document::take(schema);
        let simple = whole
            .definitions
            .iter()
            .filter(|(_, schema)| is_simple(schema));
        let definitions = simple
            .map(|(name, schema)| (name.clone(), schema.clone()))
            .collect();
        Self {
            inline: Document {
                root: Value::Bool(true),
                definitions,
                unresolved: Vec::new(),
            },
            whole,
            is_brief: false,
        }
    }

    /// The type of a node. `hidden` types are left out, unless nothing else remains.
    pub(super) fn of(&self, node: &Value, hidden: Types) -> String {
        let mut choices = self.choices(node, hidden);
        if choices.is_empty() {
            choices = self.choices(node, Types::NONE);
        }
        if choices.is_empty() {
            "never".to_owned()
        } else {
            choices.join(" | ")
        }
    }

    fn choices(&self, node: &Value, hidden: Types) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let all = self
            .inline
            .shapes(node)
            .into_iter()
            .flat_map(|shape| self.of_shape(&shape, hidden));
        all.filter(|choice| seen.insert(choice.clone())).collect()
    }

    fn of_shape(&self, shape: &Shape<'_>, hidden: Types) -> Vec<String> {
        let named: Vec<&str> = self.names(shape).collect();
        if !named.is_empty() {
            return vec![named.join(" & ")];
        }
        if let Some(literals) = shape.literals() {
            return literals
                .iter()
                .filter(|value| !hidden.overlaps(Types::of(value)))
                .map(Value::to_string)
                .collect();
        }
        match shape.types() {
            Types::ANY if shape.get("properties").is_some() => vec!["object".to_owned()],
            Types::ANY => vec!["any".to_owned()],
            types => types
                .without(hidden)
                .names()
                .into_iter()
                .map(|name| self.of_type(name, shape))
                .collect(),
        }
    }

    fn of_type(&self, name: &str, shape: &Shape<'_>) -> String {
        let of = |node: &Value| self.of(node, Types::NONE);
        let list = |items: &Value| match of(items) {
            union if union.contains(' ') => format!("({union})[]"),
            single => format!("{single}[]"),
        };
        match (
            name,
            shape.get("prefixItems").and_then(Value::as_array),
            shape.get("items"),
        ) {
            ("array", Some(slots), rest) => {
                let rest = rest
                    .filter(|rest| **rest != false)
                    .map(|rest| format!("...{}", list(rest)));
                format!(
                    "[{}]",
                    slots
                        .iter()
                        .map(of)
                        .chain(rest)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            ("array", None, items) => list(items.unwrap_or(&Value::Bool(true))),
            ("object", ..) => match map_values(shape).filter(|_| shape.properties().is_empty()) {
                Some(values) => format!("Record<string, {}>", of(values)),
                None => name.to_owned(),
            },
            _ => name.to_owned(),
        }
    }

    /// The definitions that a shape refers to by name.
    pub(super) fn names<'a>(&'a self, shape: &'a Shape<'a>) -> impl Iterator<Item = &'a str> {
        let references = shape
            .parts()
            .iter()
            .filter_map(|part| part.get("$ref")?.as_str());
        let names = references.map(|reference| reference.strip_prefix("#/$defs/").unwrap_or(ROOT));
        names.filter(|name| !self.inline.definitions.contains_key(*name))
    }
}

/// The schema of the values under undeclared keys, if it says anything.
pub(super) fn map_values<'a>(shape: &Shape<'a>) -> Option<&'a Value> {
    let patterned = || shape.get("patternProperties")?.as_object()?.values().next();
    shape
        .get("additionalProperties")
        .filter(|rest| **rest != false)
        .or_else(patterned)
}

fn is_simple(schema: &Value) -> bool {
    schema.get("properties").is_none()
        && schema.get("$ref").is_none()
        && subschemas(schema).all(is_simple)
}
