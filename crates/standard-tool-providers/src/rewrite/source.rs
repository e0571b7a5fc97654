use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use standard_tool_schema::{
    Document,
    integers::{has_whole_float, replace_all},
    node,
};

use super::{
    rewritten::{Change, Recipe},
    rules::Rules,
};

/// The schema as a whole, before any node is rewritten. The first passes prepare it.
pub(super) struct Source<'d> {
    pub(super) document: Cow<'d, Document>,
    pub(super) recipe: Recipe,
    /// The recipe's rules, which a pass may tighten for this one schema.
    pub(super) rules: Rules,
    /// From each forbidden key to its stand-in.
    pub(super) keys: HashMap<String, String>,
    pub(super) changes: Vec<Change>,
    /// Whether the alternatives of each union are sent under keys of their own.
    pub(super) names_alternatives: bool,
}

impl<'d> Source<'d> {
    pub(super) fn new(document: &'d Document, recipe: Recipe) -> Self {
        let mut document = Cow::Borrowed(document);
        // A description may quote a number. JavaScript can't tell `1.0` from `1`, and must declare the same.
        if document.schemas().any(has_whole_float) {
            document.to_mut().schemas_mut().for_each(replace_all);
        }
        Self {
            document,
            recipe,
            rules: *recipe.rules,
            keys: HashMap::new(),
            changes: Vec::new(),
            names_alternatives: false,
        }
    }

    pub(super) fn replace(&mut self, document: Document) {
        self.document = Cow::Owned(document);
    }

    /// Every name that the schema declares or requires, at any depth.
    pub(super) fn property_names(&self) -> HashSet<&str> {
        let mut names = HashSet::new();
        for node in self.document.nodes() {
            names.extend(node::entries(node, "properties").map(|(name, _)| name.as_str()));
            names.extend(node::required(node));
        }
        names
    }
}
