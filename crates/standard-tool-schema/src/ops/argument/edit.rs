//! Edits each node that applies to the root object, and no node that applies to a part of it.
//!
//! An edit may find that a node now always holds, or never does. What follows from that is folded
//! away, since a provider can do little with `"if": {}` or a branch that is `false`.
//!
//! ```text
//! edited   {"oneOf": [false, {"if": {}, "then": {"required": ["a"]}}]}
//! folded   {"required": ["a"]}
//! ```

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::field::{Field, Unfit};
use crate::{
    document::{DRAFT_2020_12, Document},
    keywords::{is_annotation, is_in_place},
    node::{self, Node},
    ops::annotations::{absorb, has_only},
    types::Types,
    walk,
};

/// Schemas within schemas, all for the one object. Only a loop or a hostile schema gets here.
const MAX_DEPTH: usize = 64;

/// Changes the copy of a schema, whose subschemas are changed already. It gives false if no object
/// can fit any more.
pub(super) type Edit<'e> = &'e mut dyn FnMut(&Value, &mut Node) -> Result<bool, Unfit>;

impl Field<'_> {
    /// The whole schema after an edit, for objects alone. `None` if no object fits it.
    pub(super) fn edited(&self, edit: Edit<'_>) -> Result<Option<Value>, Unfit> {
        let mut editor = Editor {
            document: &self.document,
            edit,
            depth: 0,
            targets: HashMap::new(),
            copies: Vec::new(),
            vacuous: HashSet::new(),
        };
        let mut root = match editor.schema(&self.document.root)? {
            Value::Object(root) => root,
            _ => return Ok(None),
        };
        root.insert("type".to_owned(), "object".into());
        let document = assemble(&self.document, root.into(), editor.copies);
        Ok(Some(match self.names_draft {
            true => document.into_dialect(DRAFT_2020_12, "$defs"),
            false => document.into_schema(),
        }))
    }
}

struct Editor<'a, 'e> {
    document: &'a Document,
    edit: Edit<'e>,
    depth: usize,
    /// Where each reference now leads. `None` if no object fits its target.
    targets: HashMap<&'a str, Option<String>>,
    copies: Vec<Copied<'a>>,
    /// The new references whose targets every object fits.
    vacuous: HashSet<String>,
}

/// A definition, as it is for the root object.
struct Copied<'a> {
    original: &'a str,
    name: String,
    schema: Value,
}

impl<'a> Editor<'a, '_> {
    fn schema(&mut self, written: &'a Value) -> Result<Value, Unfit> {
        let Value::Object(own) = written else {
            return Ok(written.clone());
        };
        if !Types::declared(own).overlaps(Types::OBJECT) {
            return Ok(false.into());
        }
        if self.depth == MAX_DEPTH {
            return Err(Unfit::Unsound(format!(
                "the schema of the arguments loops, or is composed more than {MAX_DEPTH} levels deep"
            )));
        }
        self.depth += 1;
        let node = self.with_edited_subschemas(own)?;
        self.depth -= 1;
        let Some(mut node) = node else {
            return Ok(false.into());
        };
        let is_possible = (self.edit)(written, &mut node)? && self.fold(&mut node);
        Ok(if is_possible {
            node.into()
        } else {
            false.into()
        })
    }

    fn with_edited_subschemas(&mut self, own: &'a Node) -> Result<Option<Node>, Unfit> {
        let mut node = own.clone();
        for ((keyword, copy), written) in node.iter_mut().zip(own.values()) {
            if let ("$ref", Some(reference)) = (keyword.as_str(), written.as_str()) {
                match self.follow(reference)? {
                    Some(target) => *copy = target.into(),
                    None => return Ok(None),
                }
            } else if is_in_place(keyword) {
                let held = walk::held_by(keyword, written);
                for (copy, written) in walk::held_by_mut(keyword, copy).zip(held) {
                    *copy = self.schema(written)?;
                }
            }
        }
        Ok(Some(node))
    }

    fn follow(&mut self, reference: &'a str) -> Result<Option<String>, Unfit> {
        if let Some(target) = self.targets.get(reference) {
            return Ok(target.clone());
        }
        let written = self.document.resolve(reference).unwrap_or(&node::ANYTHING);
        let schema = self.schema(written)?;
        let is_vacuous = self.is_vacuous(&schema);
        let target = match Document::name_in(reference) {
            _ if schema == false => None,
            Some(original) if schema != *written => Some(self.keep(original, schema)),
            _ => Some(reference.to_owned()),
        };
        if is_vacuous {
            self.vacuous.extend(target.clone());
        }
        self.targets.insert(reference, target.clone());
        Ok(target)
    }

    /// Keeps a copy under a name of its own, and gives the reference to it.
    fn keep(&mut self, original: &'a str, schema: Value) -> String {
        let name = free_name(self.document, &format!("{original}_{}", self.copies.len()));
        let reference = Document::reference_to(&name);
        self.copies.push(Copied {
            original,
            name,
            schema,
        });
        reference
    }

    /// Whether every object fits.
    fn is_vacuous(&self, schema: &Value) -> bool {
        let asks_nothing = |(keyword, value): (&String, &Value)| match keyword.as_str() {
            "type" => Types::named(value).overlaps(Types::OBJECT),
            "properties" => node::is_blank(value),
            "$ref" => value.as_str().is_some_and(|to| self.vacuous.contains(to)),
            "allOf" => walk::held_by(keyword, value).all(|member| self.is_vacuous(member)),
            _ => is_annotation(keyword),
        };
        match schema {
            Value::Object(node) => node.iter().all(asks_nothing),
            _ => *schema == true,
        }
    }

    /// False if no object fits.
    fn fold(&self, node: &mut Node) -> bool {
        match node::get(node, "not") {
            Some(not) if self.is_vacuous(not) => return false,
            Some(Value::Bool(false)) => _ = node::remove(node, "not"),
            _ => {}
        }
        self.fold_condition(node);
        self.fold_union(node, "anyOf") && self.fold_union(node, "oneOf") && fold_all_of(node)
    }

    fn fold_condition(&self, node: &mut Node) {
        let taken = match node::get(node, "if") {
            Some(condition) if self.is_vacuous(condition) => "then",
            Some(Value::Bool(false)) => "else",
            _ => return,
        };
        let mut group = node::take_each(node, &["if", "then", "else"]);
        if let Some(consequence) = group.remove(taken) {
            node::also(node, consequence);
        }
    }

    fn fold_union(&self, node: &mut Node, keyword: &str) -> bool {
        let Some(Value::Array(branches)) = node.get_mut(keyword) else {
            return true;
        };
        branches.retain(|branch| *branch != false);
        // "This field or that one" asks nothing once one of them is sure to be there.
        let only_requires = |branch: &Value| match branch {
            Value::Object(branch) => has_only(branch, &["required"]),
            _ => true,
        };
        let is_met = keyword == "anyOf"
            && branches.iter().any(|branch| self.is_vacuous(branch))
            && branches.iter().all(only_requires);
        match branches.len() {
            0 => return false,
            _ if is_met => _ = node::remove(node, keyword),
            1 => {
                for only in node::take_list(node, keyword) {
                    node::also(node, only);
                }
            }
            _ => {}
        }
        true
    }
}

fn fold_all_of(node: &mut Node) -> bool {
    let is_bare = has_only(node, &["type", "allOf"]);
    let Some(Value::Array(members)) = node.get_mut("allOf") else {
        return true;
    };
    if members.contains(&Value::Bool(false)) {
        return false;
    }
    members.retain(|member| !node::is_blank(member));
    if members.is_empty() || (members.len() == 1 && is_bare) {
        for only in node::take_list(node, "allOf") {
            absorb(node, node::into_node(only));
        }
    }
    true
}

fn free_name(document: &Document, wanted: &str) -> String {
    let mut name = wanted.to_owned();
    while document.definitions.contains_key(&name) {
        name.push('_');
    }
    name
}

/// The edited root, with the definitions that it still reaches. One that only the field used may
/// list its values, and so must go.
fn assemble(written: &Document, root: Value, copies: Vec<Copied<'_>>) -> Document {
    let mut document = Document {
        root,
        definitions: written.definitions.clone(),
        unresolved: Vec::new(),
    };
    let mut originals = HashMap::new();
    for copy in copies {
        originals.insert(copy.name.clone(), copy.original);
        document.definitions.insert(copy.name, copy.schema);
    }
    // A nested value that is like the root still has the field.
    let nested = free_name(&document, "Nested");
    document
        .definitions
        .insert(nested.clone(), written.root.clone());
    for schema in document.schemas_mut() {
        walk::repoint(schema, &|to| {
            (to == "#").then(|| Document::reference_to(&nested))
        });
    }
    drop_unreached(&mut document);

    // A copy takes the name of an original that nothing else needs.
    originals.retain(|_, original| !document.definitions.contains_key(*original));
    let original_of = |name: &str| originals.get(name).copied();
    node::rename_each(&mut document.definitions, original_of);
    for schema in document.schemas_mut() {
        walk::repoint(schema, &|to| {
            original_of(Document::name_in(to)?).map(Document::reference_to)
        });
    }
    document
}

fn drop_unreached(document: &mut Document) {
    let mut reached = HashSet::new();
    let mut pending = walk::references(&document.root);
    while let Some(reference) = pending.pop() {
        if let Some(name) = Document::name_in(reference)
            && reached.insert(name.to_owned())
            && let Some(target) = document.resolve(reference)
        {
            pending.extend(walk::references(target));
        }
    }
    document
        .definitions
        .retain(|name, _| reached.contains(name));
}

/// Makes a node require these names too.
pub(super) fn require(node: &mut Node, names: Vec<Value>) {
    let mut known: HashSet<Value> = node::list(node, "required").iter().cloned().collect();
    for name in names {
        if known.insert(name.clone()) {
            node::push(node, "required", name);
        }
    }
}
