//! One node on its way through the passes.

use std::rc::Rc;

use serde_json::{Map, Value};
use standard_tool::__private::{ANNOTATIONS, Types, keyword, remove};

use super::{Rewriter, plan::Plan};
use crate::FindingKind;

pub(super) type Node = Map<String, Value>;

/// A private keyword: a list of schemas that also hold, and that can only be put in words.
pub(super) const CONDITIONS: &str = "standard-tool:conditions";

/// Where a node stands.
#[derive(Clone, Default)]
pub(super) struct Site {
    /// Such as `items.*.qty`, for the report.
    pub(super) path: String,
    pub(super) depth: usize,
    /// The recursive references that were inlined on the way here.
    pub(super) inlined: Vec<Rc<str>>,
    /// How many of the last of those were inlined for this same value.
    pub(super) inlined_here: usize,
    /// The types of the other branches, within a union. An encoding must not pose as one of them.
    pub(super) rivals: Types,
    pub(super) under_items: bool,
}

impl Site {
    pub(super) fn is_root(&self) -> bool {
        self.depth == 0
    }

    /// The site of a part of this value.
    pub(super) fn inside(&self, step: &str) -> Self {
        let path = if self.path.is_empty() {
            step.to_owned()
        } else {
            format!("{}.{step}", self.path)
        };
        Self {
            path,
            depth: self.depth + 1,
            inlined_here: 0,
            rivals: Types::NONE,
            inlined: self.inlined.clone(),
            ..*self
        }
    }

    /// The site of another schema for this same value.
    pub(super) fn beside(&self, rivals: Types) -> Self {
        Self {
            depth: self.depth + 1,
            rivals: self.rivals | rivals,
            ..self.clone()
        }
    }
}

pub(super) struct Step<'r, 'd> {
    pub(super) rewriter: &'r mut Rewriter<'d>,
    pub(super) site: Site,
    pub(super) node: Node,
    pub(super) plan: Plan,
    /// Sentences for the end of the description.
    pub(super) notes: Vec<String>,
    /// No value fits.
    pub(super) is_impossible: bool,
    /// Its `anyOf` was a list of types, and can be one again.
    pub(super) was_type_list: bool,
    /// The optional properties for which null is a value of its own.
    pub(super) meaningful_nulls: Vec<String>,
}

impl Step<'_, '_> {
    pub(super) fn rewritten(&mut self, message: impl Into<String>) {
        self.rewriter
            .report(&self.site.path, FindingKind::Rewritten, message.into());
    }

    pub(super) fn loosened(&mut self, message: impl Into<String>) {
        self.rewriter
            .report(&self.site.path, FindingKind::Loosened, message.into());
    }

    pub(super) fn narrowed(&mut self, message: impl Into<String>) {
        self.rewriter
            .report(&self.site.path, FindingKind::Narrowed, message.into());
    }

    /// Puts a constraint that the model would not see into the description.
    pub(super) fn restate(&mut self, what: &str, sentence: String) {
        self.loosened(format!(
            "{what} is stated in the description, and enforced on the call"
        ));
        self.notes.push(sentence);
    }

    pub(super) fn take(&mut self, keyword: &str) -> Option<Value> {
        remove(&mut self.node, keyword)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        keyword(&self.node, name)
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub(super) fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.node.insert(keyword.to_owned(), value.into());
    }

    /// Whether the node's own keywords allow these types and no other.
    pub(super) fn is(&self, types: Types) -> bool {
        Types::declared(&self.node) == types
    }

    /// Takes out everything but the annotations.
    pub(super) fn take_constraints(&mut self) -> Node {
        let (annotations, constraints) = std::mem::take(&mut self.node)
            .into_iter()
            .partition(|(key, _)| is_annotation(key));
        self.node = annotations;
        constraints
    }

    /// Gives the node another form. Its default and examples are in the old one, so they are not kept as such.
    pub(super) fn reshape(&mut self, form: Value) {
        self.take_constraints();
        self.take("examples");
        if let Some(default) = self.take("default").filter(|default| !default.is_null()) {
            self.notes.push(format!("Default: {default}."));
        }
        self.node.extend(into_node(form));
    }

    pub(super) fn add_condition(&mut self, condition: Value) {
        push(&mut self.node, CONDITIONS, condition);
    }

    pub(super) fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
    }

    pub(super) fn properties_mut(&mut self) -> Option<&mut Node> {
        self.node
            .entry("properties")
            .or_insert_with(|| Node::new().into())
            .as_object_mut()
    }

    pub(super) fn required(&self) -> impl Iterator<Item = &str> {
        list(&self.node, "required")
            .iter()
            .filter_map(Value::as_str)
    }

    /// The names of the properties that are not required.
    pub(super) fn optional(&self) -> Vec<String> {
        let required: std::collections::HashSet<&str> = self.required().collect();
        self.properties()
            .map(|(name, _)| name)
            .filter(|name| !required.contains(name.as_str()))
            .cloned()
            .collect()
    }
}

pub(super) fn is_annotation(keyword: &str) -> bool {
    ANNOTATIONS.contains(&keyword) || keyword == "example" || keyword.starts_with("x-")
}

pub(super) fn into_node(schema: Value) -> Node {
    if let Value::Object(node) = schema {
        node
    } else {
        Node::new()
    }
}

pub(super) fn list<'a>(node: &'a Node, name: &str) -> &'a [Value] {
    keyword(node, name)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

pub(super) fn into_list(value: Option<Value>) -> Vec<Value> {
    if let Some(Value::Array(items)) = value {
        items
    } else {
        Vec::new()
    }
}

pub(super) fn push(node: &mut Node, keyword: &str, value: Value) {
    if let Value::Array(items) = node
        .entry(keyword)
        .or_insert_with(|| Value::Array(Vec::new()))
    {
        items.push(value);
    }
}

/// `type`, as one name where it can be.
pub(super) fn spell(types: Types) -> Value {
    match types.names()[..] {
        [name] => name.into(),
        ref names => names.into(),
    }
}

/// Adds to the end of a node's description.
pub(super) fn describe(node: &mut Node, text: &str) {
    let joined = match node
        .get("description")
        .and_then(Value::as_str)
        .map(str::trim_end)
    {
        _ if text.is_empty() => return,
        Some(before) if before.contains(text) => return,
        Some("") | None => text.to_owned(),
        Some(before) if before.ends_with(['.', '!', '?', '。']) => format!("{before} {text}"),
        Some(before) => format!("{before}\n{text}"),
    };
    node.insert("description".to_owned(), joined.into());
}

/// Moves the keywords of `inner` into `outer`, whose annotations come first.
pub(super) fn absorb(outer: &mut Node, inner: Node) {
    for (keyword, value) in inner {
        match value.as_str() {
            Some(text) if keyword == "description" => describe(outer, text),
            _ => _ = outer.entry(keyword).or_insert(value),
        }
    }
}

pub(super) fn quoted<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names
        .into_iter()
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}
