//! A schema as tables of fields, which Markdown, the prompt and the terminal each lay out in their own way.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    limits::limit,
    notation::{Notation, map_values},
};
use crate::{
    ConversionError,
    schema::shape::{Shape, Types},
};

/// Unions multiply the fields that they share, so a table has a limit.
const MAX_FIELDS: usize = 5000;

/// One side of a tool.
#[derive(Debug, Default)]
pub struct Outline {
    /// The value itself.
    pub root: Section,
    /// The named types that it reaches.
    pub types: Vec<Section>,
}

/// One type.
#[derive(Debug, Default)]
pub struct Section {
    /// The type as a whole. A root has no name.
    pub summary: Field,
    /// Its fields, and those of the unnamed objects within it.
    pub fields: Vec<Field>,
}

/// One row.
#[derive(Debug, Default, PartialEq, Eq, Hash, Clone)]
#[allow(missing_docs)]
pub struct Field {
    /// Such as `items[].qty`.
    pub name: String,
    pub is_nested: bool,
    pub kind: String,
    pub required: bool,
    /// Which alternative of a union it belongs to.
    pub when: Option<String>,
    pub limits: Vec<String>,
    pub default: Option<String>,
    pub description: String,
}

impl Outline {
    /// Outlines a side's schema, if it has one that can be written.
    pub fn new(schema: Result<Option<Value>, ConversionError>) -> Option<Self> {
        let notation = Notation::new(schema.ok()??);
        let named = notation
            .whole
            .definitions
            .iter()
            .filter(|(name, _)| !notation.inline.definitions.contains_key(*name));
        let types = named
            .map(|(name, schema)| notation.section(name, schema))
            .collect();
        Some(Self {
            root: notation.section("", &notation.whole.root),
            types,
        })
    }

    /// The [parameters](Self::parameters) alone, without the cost of the named types, nested fields and notes.
    pub fn signature(schema: Value) -> String {
        let notation = Notation {
            is_brief: true,
            ..Notation::new(schema)
        };
        Self {
            root: notation.section("", &notation.whole.root),
            types: Vec::new(),
        }
        .parameters()
    }

    /// The parameters, such as `id: integer, note?: string`.
    pub fn parameters(&self) -> String {
        let Section { summary, fields } = &self.root;
        let mut seen = HashSet::new();
        let top = fields
            .iter()
            .filter(|field| !field.is_nested && seen.insert((&field.name, &field.kind)));
        let listed: Vec<String> = top
            .map(|field| format!("{}: {}", field.label(), field.kind))
            .collect();
        if listed.is_empty() && summary.kind != "object" {
            summary.kind.clone()
        } else {
            listed.join(", ")
        }
    }
}

impl Field {
    /// The name, with `?` unless the field is always required.
    pub fn label(&self) -> String {
        format!(
            "{}{}",
            self.name,
            if self.required && self.when.is_none() {
                ""
            } else {
                "?"
            }
        )
    }

    /// The condition, limits and default, as one phrase.
    pub fn notes(&self) -> String {
        let when = self
            .when
            .iter()
            .map(|when| format!("{} {when}", if self.required { "required" } else { "only" }));
        let default = self
            .default
            .iter()
            .map(|default| format!("default {default}"));
        when.chain(self.limits.iter().cloned())
            .chain(default)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Notation {
    fn section(&self, name: &str, schema: &Value) -> Section {
        let mut fields = Vec::new();
        // A union of named types lists their names. Anything else is opened, so that inherited fields are in sight.
        let shapes = self.whole.shapes(schema);
        let is_opened = shapes.len() == 1 || name.is_empty();
        self.add_fields(
            &if is_opened {
                shapes
            } else {
                self.inline.shapes(schema)
            },
            "",
            None,
            &mut fields,
        );
        Section {
            summary: self.field(name.to_owned(), schema, true),
            fields,
        }
    }

    fn add_fields(
        &self,
        shapes: &[Shape<'_>],
        prefix: &str,
        outer: Option<&str>,
        fields: &mut Vec<Field>,
    ) {
        if self.is_brief && !prefix.is_empty() {
            return;
        }
        let objects: Vec<_> = shapes
            .iter()
            .filter(|shape| shape.get("properties").is_some())
            .collect();
        let mut shared = HashSet::new();
        for (index, shape) in objects.iter().enumerate() {
            let variant = self.variant(shape, index);
            for (name, schema) in shape.properties() {
                let is_required =
                    |shape: &Shape<'_>| shape.required().any(|required| required == name);
                let same = |other: &&Shape<'_>| other.property(name) == shape.property(name);
                // A union's tag is one field with several values, not a field of each alternative.
                let tag = |other: &&Shape<'_>| {
                    other
                        .property(name)
                        .filter(|tag| self.whole.literals(tag).is_some())
                        .cloned()
                };
                let is_same = objects.iter().all(same);
                let tags = (!is_same && !shared.contains(name))
                    .then(|| objects.iter().map(tag).collect::<Option<Vec<_>>>())
                    .flatten();
                let tags = tags.map(|tags| serde_json::json!({"anyOf": tags}));
                let is_shared = is_same || tags.is_some() || shared.contains(name);
                if fields.len() >= MAX_FIELDS || (is_shared && !shared.insert(name)) {
                    continue;
                }
                let when = if is_shared {
                    outer
                } else {
                    Some(variant.as_str())
                };
                let required = if is_shared {
                    objects.iter().all(|shape| is_required(shape))
                } else {
                    is_required(shape)
                };
                let path = if prefix.is_empty() {
                    name.to_owned()
                } else {
                    format!("{prefix}.{name}")
                };
                let field = self.field(path.clone(), tags.as_ref().unwrap_or(schema), required);
                fields.push(Field {
                    is_nested: !prefix.is_empty(),
                    when: when.map(str::to_owned),
                    ..field
                });
                self.add_fields(&self.inline.shapes(schema), &path, when, fields);
            }
        }
        for shape in shapes {
            let slots = shape
                .get("prefixItems")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .enumerate();
            let slots = slots.map(|(index, slot)| (format!("{prefix}[{index}]"), slot));
            let items = shape
                .get("items")
                .map(|items| (format!("{prefix}[]"), items));
            let values = map_values(shape).map(|values| {
                (
                    format!("{prefix}{}*", if prefix.is_empty() { "" } else { "." }),
                    values,
                )
            });
            for (path, schema) in slots.chain(items).chain(values) {
                if fields.len() >= MAX_FIELDS {
                    return;
                }
                // The parent's type already says what the elements are, so they get a row only to say more.
                let field = self.field(path.clone(), schema, false);
                if !field.limits.is_empty() || !field.description.is_empty() {
                    fields.push(Field {
                        is_nested: true,
                        required: true,
                        ..field
                    });
                }
                self.add_fields(&self.inline.shapes(schema), &path, outer, fields);
            }
        }
    }

    fn variant(&self, shape: &Shape<'_>, index: usize) -> String {
        let tag =
            shape.required().find_map(
                |name| match self.whole.literals(shape.property(name)?)?[..] {
                    [tag] => Some(format!("when {name} is {tag}")),
                    _ => None,
                },
            );
        tag.unwrap_or_else(|| format!("in form {}", index + 1))
    }

    fn field(&self, name: String, schema: &Value, required: bool) -> Field {
        let shapes = self.inline.shapes(schema);
        let mut seen = HashSet::new();
        let keywords = shapes
            .iter()
            .filter(|_| !self.is_brief)
            .flat_map(Shape::parts)
            .flat_map(|part| part.iter());
        let limits = keywords
            .filter_map(|(keyword, value)| limit(keyword, value))
            .filter(|l| seen.insert(l.clone()));
        let mut limits: Vec<String> = limits.collect();
        // Lower bounds come first, whatever the order of the keys.
        limits.sort_by_key(|limit| !limit.starts_with("at least") && !limit.starts_with("greater"));
        let default = shapes.first().and_then(|shape| shape.get("default"));
        let null_is_absent = !required && default.is_some_and(Value::is_null);
        Field {
            name,
            kind: self.of(
                schema,
                if null_is_absent {
                    Types::NULL
                } else {
                    Types::NONE
                },
            ),
            required,
            limits,
            default: default
                .filter(|default| !default.is_null())
                .map(Value::to_string),
            description: describe(schema, &shapes),
            ..Field::default()
        }
    }
}

/// The field's own description, or else its type's, and then what each listed value means.
fn describe(schema: &Value, shapes: &[Shape<'_>]) -> String {
    let text = |part: &serde_json::Map<String, Value>| {
        Some(part.get("description")?.as_str()?.trim().to_owned())
    };
    let general = shapes
        .iter()
        .flat_map(Shape::parts)
        .filter(|part| shapes.len() == 1 || !part.contains_key("const"));
    let own = schema
        .as_object()
        .into_iter()
        .chain(general.copied())
        .find_map(text);
    let last = shapes
        .iter()
        .filter(|_| shapes.len() > 1)
        .filter_map(|shape| shape.parts().last());
    let meanings = last.filter_map(|part| Some(format!("{}: {}", part.get("const")?, text(part)?)));
    own.into_iter()
        .chain(meanings)
        .collect::<Vec<_>>()
        .join("\n")
}
