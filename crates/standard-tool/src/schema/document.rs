use serde_json::{Map, Value};

use super::{plain, references, walk::subschemas, walk::subschemas_mut};

/// A schema of any draft, made easy to read: its keywords are 2020-12, and every reference is `#` or `#/$defs/Name`.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The schema, without definitions.
    pub root: Value,
    /// The definitions that the root reaches.
    pub definitions: Map<String, Value>,
    /// Why some references could not be followed. They now allow anything.
    pub unresolved: Vec<String>,
}

impl Document {
    /// The name under which [`standalone`](Self::standalone) keeps the root. No other definition has a `$`.
    const ROOT: &str = "$root";

    /// Reads a schema.
    pub fn new(schema: &Value) -> Self {
        references::localize(schema)
    }

    /// Reads a schema that the caller has no more use for, which is usually quicker.
    pub fn take(schema: Value) -> Self {
        if plain::is_plain(&schema) {
            plain::into_document(schema)
        } else {
            Self::new(&schema)
        }
    }

    /// The target of a reference.
    pub fn resolve(&self, reference: &str) -> Option<&Value> {
        match reference.strip_prefix("#/$defs/") {
            Some(name) => self.definitions.get(name),
            None => Some(&self.root),
        }
    }

    /// One part of the document as a schema of its own, with the definitions that it reaches.
    pub fn standalone(&self, node: &Value) -> Value {
        let mut pending = Vec::new();
        let mut schema = Self::detach(node, &mut pending);
        let mut reached = Map::new();
        while let Some(reference) = pending.pop() {
            let name = reference.strip_prefix("#/$defs/").unwrap_or(Self::ROOT);
            if let (false, Some(target)) = (reached.contains_key(name), self.resolve(&reference)) {
                reached.insert(name.to_owned(), Self::detach(target, &mut pending));
            }
        }
        if let (false, Some(schema)) = (reached.is_empty(), schema.as_object_mut()) {
            schema.insert("$defs".to_owned(), reached.into());
        }
        schema
    }

    fn detach(node: &Value, references: &mut Vec<String>) -> Value {
        references.extend(Self::references(node).into_iter().map(str::to_owned));
        let mut copy = node.clone();
        Self::repoint(&mut copy, &|reference| {
            (reference == "#").then(|| format!("#/$defs/{}", Self::ROOT))
        });
        copy
    }

    /// Every reference within a node.
    pub fn references(node: &Value) -> Vec<&str> {
        let (mut found, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            found.extend(node.get("$ref").and_then(Value::as_str));
            pending.extend(subschemas(node));
        }
        found
    }

    /// Replaces each reference within a node for which `to` gives another.
    pub fn repoint(node: &mut Value, to: &impl Fn(&str) -> Option<String>) {
        if let Some(Value::String(reference)) = node.get_mut("$ref")
            && let Some(moved) = to(reference)
        {
            *reference = moved;
        }
        subschemas_mut(node).for_each(|child| Self::repoint(child, to));
    }

    /// The root with its definitions under `keyword`, and `$schema` first.
    pub(crate) fn into_schema(self, dialect: &str, keyword: &str) -> Value {
        let Value::Object(root) = self.root else {
            return self.root;
        };
        let mut schema = Map::from_iter([("$schema".to_owned(), dialect.into())]);
        schema.extend(root);
        if !self.definitions.is_empty() {
            schema.insert(keyword.to_owned(), self.definitions.into());
        }
        schema.into()
    }
}
