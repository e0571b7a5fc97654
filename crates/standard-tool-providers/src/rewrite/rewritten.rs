//! What goes into a rewrite, and what comes out.

use std::collections::HashMap;

use standard_tool_schema::Document;

use super::{plan::Plan, rules::Rules};
use crate::FindingKind;

/// All that a rewrite depends on, beside the schema.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    pub(crate) rules: &'static Rules,
    /// How many optional properties must be spelled as required and nullable, to fit a limit.
    pub(crate) as_null: usize,
    /// Whether decoding mends what has only one reading. The declared schema is the same either way.
    pub(crate) repairs: bool,
}

impl Recipe {
    pub(crate) fn new(rules: &'static Rules) -> Self {
        Self {
            rules,
            as_null: 0,
            repairs: true,
        }
    }

    /// A strict model can't write a string where a number is declared.
    pub(crate) fn reads_quoted_numbers(self) -> bool {
        self.repairs && !self.rules.is_strict()
    }
}

/// A rewritten schema, and what decoding needs.
pub(crate) struct Rewritten {
    /// In JSON Schema, whatever the provider's spelling.
    pub(crate) declared: Document,
    /// By reference, the root's being `#`. Empty if no value is encoded.
    pub(crate) plans: HashMap<String, Plan>,
    /// From each forbidden key to its stand-in.
    pub(crate) keys: HashMap<String, String>,
    pub(crate) changes: Vec<Change>,
    pub(crate) recipe: Recipe,
}

impl Rewritten {
    /// A copy that can be declared, and decodes nothing.
    pub(crate) fn without_plans(&self) -> Self {
        Self {
            declared: self.declared.clone(),
            plans: HashMap::new(),
            keys: HashMap::new(),
            changes: Vec::new(),
            recipe: self.recipe,
        }
    }

    /// A key as the model sees it.
    pub(crate) fn sent_key<'a>(&'a self, name: &'a str) -> &'a str {
        self.keys.get(name).map_or(name, String::as_str)
    }
}

/// One entry of the report.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Change {
    /// Such as `items.*.qty`. Empty for the schema as a whole.
    pub(crate) path: String,
    pub(crate) kind: FindingKind,
    pub(crate) message: String,
}

impl Change {
    pub(crate) fn new(path: &str, kind: FindingKind, message: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            kind,
            message: message.into(),
        }
    }
}
