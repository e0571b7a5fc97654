//! A schema as tables of fields, which Markdown, the prompt and the terminal each lay out in their
//! own way.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    field::Field,
    notation::Notation,
    table::{Detail, rows},
};
use crate::ConversionError;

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

impl Outline {
    /// Outlines a side's schema, if it has one that can be written.
    pub fn new(schema: Result<Option<Value>, ConversionError>) -> Option<Self> {
        let notation = Notation::new(schema.ok()??);
        let mut types = Vec::new();
        for (name, schema) in &notation.whole.definitions {
            if notation.is_named(name) {
                types.push(Section::of_definition(&notation, name, schema));
            }
        }
        let root = Section::of_root(&notation, Detail::Full);
        Some(Self { root, types })
    }

    /// The [parameters](Self::parameters) alone, without the cost of the rest.
    pub fn signature(schema: Value) -> String {
        Section::of_root(&Notation::new(schema), Detail::Brief).parameters()
    }

    /// The parameters, such as `id: integer, note?: string`.
    pub fn parameters(&self) -> String {
        self.root.parameters()
    }
}

impl Section {
    fn of_root(notation: &Notation, detail: Detail) -> Self {
        let root = &notation.whole.root;
        Self {
            summary: Field::new(notation, String::new(), root, true),
            fields: rows(notation, &notation.whole.shapes(root), detail),
        }
    }

    fn of_definition(notation: &Notation, name: &str, schema: &Value) -> Self {
        // A union of named types lists their names. Anything else is opened, so that inherited
        // fields are in sight.
        let mut shapes = notation.whole.shapes(schema);
        if shapes.len() != 1 {
            shapes = notation.inline.shapes(schema);
        }
        Self {
            summary: Field::new(notation, name.to_owned(), schema, true),
            fields: rows(notation, &shapes, Detail::Full),
        }
    }

    fn parameters(&self) -> String {
        let mut seen = HashSet::new();
        let mut listed = Vec::new();
        for field in &self.fields {
            if !field.is_nested && seen.insert((&field.name, &field.kind)) {
                listed.push(format!("{}: {}", field.label(), field.kind));
            }
        }
        if listed.is_empty() && self.summary.kind != "object" {
            return self.summary.kind.clone();
        }
        listed.join(", ")
    }
}
