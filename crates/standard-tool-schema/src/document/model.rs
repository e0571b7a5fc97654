use std::{collections::HashSet, ptr};

use serde_json::Value;

use crate::{Budget, keywords::is_annotation, node::Node, value, walk};

const DEFINITIONS: &str = "#/$defs/";
/// The name under which a standalone part keeps the root. No other definition has a `$`.
const ROOT: &str = "$root";
/// References that are followed in a row. A loop has no end.
const MAX_ALIASES: usize = 16;

/// A schema of any draft, made easy to read: its keywords are those of 2020-12, and every
/// reference is `#` or `#/$defs/Name`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// The schema, without definitions.
    pub root: Value,
    /// The definitions that the root reaches.
    pub definitions: Node,
    /// Why some references could not be followed. They now allow anything.
    pub unresolved: Vec<String>,
}

impl Document {
    /// The reference to the definition of this name.
    pub fn reference_to(name: &str) -> String {
        format!("{DEFINITIONS}{name}")
    }

    /// The name of the definition that a reference leads to. The root has none.
    pub fn name_in(reference: &str) -> Option<&str> {
        reference.strip_prefix(DEFINITIONS)
    }

    /// The target of a reference.
    pub fn resolve(&self, reference: &str) -> Option<&Value> {
        match Self::name_in(reference) {
            Some(name) => self.definitions.get(name),
            None => Some(&self.root),
        }
    }

    /// The target of a schema's own `$ref`.
    pub fn target(&self, schema: &Value) -> Option<&Value> {
        self.resolve(walk::reference(schema)?)
    }

    /// What a schema stands for, if it is a reference with nothing but annotations beside it.
    pub fn unaliased<'a>(&'a self, mut schema: &'a Value) -> &'a Value {
        for _ in 0..MAX_ALIASES {
            let is_alias = |node: &Node| node.keys().all(|key| key == "$ref" || is_annotation(key));
            match self.target(schema) {
                Some(target) if schema.as_object().is_some_and(is_alias) => schema = target,
                _ => break,
            }
        }
        schema
    }

    /// The definitions, and then the root.
    pub fn schemas(&self) -> impl Iterator<Item = &Value> {
        self.definitions.values().chain([&self.root])
    }

    /// The definitions, and then the root.
    pub fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.definitions.values_mut().chain([&mut self.root])
    }

    /// About the length of its compact text.
    pub fn size(&self) -> usize {
        self.schemas()
            .filter_map(|it| value::size(it, 2 * value::MAX_DEPTH))
            .sum()
    }

    /// Every node, at any depth.
    pub fn nodes(&self) -> Vec<&Node> {
        walk::nodes(self.schemas())
    }

    /// These schemas and all that they lead to, by references and by the keywords that `follows`
    /// accepts. Each comes once, before what it leads to.
    pub fn reach<'a>(
        &'a self,
        schemas: Vec<&'a Value>,
        follows: impl Fn(&str) -> bool,
    ) -> Vec<&'a Node> {
        self.reach_by(schemas, |keyword, value| {
            follows(keyword).then(|| walk::held_by(keyword, value).collect())
        })
    }

    /// As [`reach`](Self::reach), where `follow` chooses among the subschemas of a keyword.
    pub(crate) fn reach_by<'a>(
        &'a self,
        mut pending: Vec<&'a Value>,
        mut follow: impl FnMut(&str, &'a Value) -> Option<Vec<&'a Value>>,
    ) -> Vec<&'a Node> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        pending.reverse();
        while let Some(schema) = pending.pop() {
            let (Value::Object(node), true) = (schema, seen.insert(ptr::from_ref(schema))) else {
                continue;
            };
            found.push(node);
            let first = pending.len();
            pending.extend(self.target(schema));
            for (keyword, value) in node {
                pending.extend(follow(keyword, value).unwrap_or_default());
            }
            pending[first..].reverse();
        }
        // It is linear, and an answer must be whole, so this one walk pays afterward.
        _ = Budget::current().spend(seen.len());
        found
    }

    /// One part of the document as a schema of its own, with the definitions that it reaches.
    pub fn standalone(&self, part: &Value) -> Value {
        let mut pending = walk::references(part);
        let mut reached = Node::new();
        while let Some(reference) = pending.pop() {
            let name = Self::name_in(reference).unwrap_or(ROOT);
            if !reached.contains_key(name)
                && let Some(target) = self.resolve(reference)
            {
                pending.extend(walk::references(target));
                reached.insert(name.to_owned(), detached(target));
            }
        }
        with_definitions(detached(part), "$defs", reached)
    }

    /// The root with its definitions under `$defs`.
    pub fn into_schema(self) -> Value {
        with_definitions(self.root, "$defs", self.definitions)
    }

    /// The root with `$schema` first, and its definitions under `keyword`.
    pub(crate) fn into_dialect(self, dialect: &str, keyword: &str) -> Value {
        let Value::Object(root) = self.root else {
            return self.root;
        };
        let mut schema = Node::from_iter([("$schema".to_owned(), dialect.into())]);
        schema.extend(root);
        with_definitions(schema.into(), keyword, self.definitions)
    }
}

/// A copy in which `#` has become a reference to a definition.
fn detached(schema: &Value) -> Value {
    let mut copy = schema.clone();
    walk::repoint(&mut copy, &|reference| {
        (reference == "#").then(|| Document::reference_to(ROOT))
    });
    copy
}

fn with_definitions(mut schema: Value, keyword: &str, definitions: Node) -> Value {
    if !definitions.is_empty()
        && let Value::Object(root) = &mut schema
    {
        root.insert(keyword.to_owned(), definitions.into());
    }
    schema
}
