//! A part of a document as a schema of its own, with nothing in it but what can refuse a value.
//!
//! ```text
//! before   {"title": "Pet", "required": ["b", "a"], "$ref": "#/$defs/Animal"}
//! after    {"$ref": "#/$defs/0", "required": ["a", "b"], "$defs": {"0": ..}}
//! ```
//!
//! Two that differ only in words, order or the names of definitions come out equal.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::cases::{Case, Cases, Version, is_constraint, is_expanded};
use crate::{
    budget::Limited,
    document::Document,
    hints,
    keywords::{self, Holds},
    node::{self, Node},
    types::Types,
    widths,
};

/// The keywords that are compared field by field, or item by item.
const OF_MEMBERS: [&str; 8] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "required",
    "prefixItems",
    "items",
    "unevaluatedItems",
];

/// Whether a keyword asks something of a value of these types itself, and not of its members.
pub(super) fn is_own(keyword: &str, types: Types) -> bool {
    !is_expanded(keyword) && !OF_MEMBERS.contains(&keyword) && keywords::applies_to(keyword, types)
}

/// All that a place asks.
pub(super) fn whole<'a>(version: &Version<'a>, place: &[&'a Value]) -> Limited<Value> {
    let mut copier = Copier::new(version);
    let mut all = vec![Value::Bool(true)];
    all.extend(place.iter().map(|schema| copier.schema(schema)));
    copier.finish(json!({"allOf": all}))
}

/// All that a case asks of these types.
pub(super) fn case<'a>(version: &Version<'a>, case: &Case<'a>, types: Types) -> Limited<Value> {
    let mut copier = Copier::new(version);
    let root = copier.case(case, types, &|keyword| !is_expanded(keyword));
    copier.finish(root)
}

/// What a case asks of these types, whatever their members are.
pub(super) fn own<'a>(version: &Version<'a>, case: &Case<'a>, types: Types) -> Limited<Value> {
    let mut copier = Copier::new(version);
    let root = copier.case(case, types, &|keyword| is_own(keyword, types));
    copier.finish(root)
}

/// The scalars that a place allows, and any object or array if it allows some.
pub(super) fn overview<'a>(version: &Version<'a>, cases: &Cases<'a>) -> Limited<Value> {
    let scalars = Types::ANY.without(Types::CONTAINER);
    let mut copier = Copier::new(version);
    let mut branches = vec![Value::Bool(false)];
    // A union of many constants costs a proof far less as one list.
    let mut listed = Vec::new();
    for case in cases.of_type(scalars) {
        let only_lists = (case.constraints()).all(|(name, _)| name == "enum" || name == "const");
        match case.literals() {
            Some(literals) if only_lists => listed.extend(literals),
            None if only_lists && case.types == Types::NULL => listed.push(&Value::Null),
            _ => branches.push(copier.case(case, scalars, &|keyword| is_own(keyword, scalars))),
        }
    }
    if !listed.is_empty() {
        branches.push(json!({"enum": sorted(listed)}));
    }
    let containers = cases.types() & Types::CONTAINER;
    if containers != Types::NONE {
        branches.push(json!({"type": containers.spell()}));
    }
    copier.finish(json!({"anyOf": sorted(&branches)}))
}

fn sorted<'v>(values: impl IntoIterator<Item = &'v Value>) -> Value {
    let mut values: Vec<&Value> = values.into_iter().collect();
    values.sort_by_cached_key(|value| value.to_string());
    values.dedup();
    values.into_iter().cloned().collect()
}

fn by_name(node: &Node) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = node.iter().collect();
    entries.sort_by_key(|(name, _)| *name);
    entries
}

struct Copier<'v, 'a> {
    version: &'v Version<'a>,
    /// The number of each reference, which is its target's place in `targets`.
    numbers: HashMap<&'a str, usize>,
    targets: Vec<&'a Value>,
}

impl<'v, 'a> Copier<'v, 'a> {
    fn new(version: &'v Version<'a>) -> Self {
        Self {
            version,
            numbers: HashMap::new(),
            targets: Vec::new(),
        }
    }

    fn finish(mut self, mut root: Value) -> Limited<Value> {
        let mut definitions = Node::new();
        while let Some(target) = self.targets.get(definitions.len()).copied() {
            definitions.insert(definitions.len().to_string(), self.schema(target));
        }
        if !definitions.is_empty() {
            root["$defs"] = definitions.into();
        }
        self.version.budget.spend_on(&root, 1)?;
        Ok(root)
    }

    fn case(&mut self, case: &Case<'a>, types: Types, keeps: &dyn Fn(&str) -> bool) -> Value {
        let mut all = vec![json!({"type": (case.types & types).spell()})];
        all.extend(case.parts.iter().map(|part| self.node(part, keeps)));
        all.retain(|schema| !node::is_blank(schema));
        json!({"allOf": all})
    }

    fn schema(&mut self, schema: &'a Value) -> Value {
        match schema {
            Value::Object(node) => self.node(node, &|_| true),
            other => other.clone(),
        }
    }

    fn node(&mut self, node: &'a Node, keeps: &dyn Fn(&str) -> bool) -> Value {
        let mut copy = Node::new();
        for (keyword, value) in by_name(node) {
            if is_constraint(keyword) && keeps(keyword) {
                copy.insert(keyword.clone(), self.held(keyword, value));
            }
        }
        if node::get(node, hints::MARK) == Some(&Value::Bool(true)) {
            node::remove(&mut copy, "format");
        }
        // A validator passes over `int32`, but whoever stores the number doesn't.
        let format = node::get(node, "format").and_then(Value::as_str);
        if let Some((least, greatest)) = format.and_then(widths::range)
            && keeps("minimum")
        {
            node::remove(&mut copy, "format");
            node::also(&mut copy, json!({"minimum": least, "maximum": greatest}));
        }
        copy.into()
    }

    fn held(&mut self, keyword: &str, value: &'a Value) -> Value {
        match (keywords::lookup(keyword).holds, value) {
            (_, Value::String(reference)) if keyword == "$ref" => self.reference(reference),
            (Holds::NamedSchemas, Value::Object(named)) => by_name(named)
                .into_iter()
                .map(|(name, schema)| (name.clone(), self.schema(schema)))
                .collect(),
            (Holds::Schemas, Value::Array(list)) => {
                list.iter().map(|schema| self.schema(schema)).collect()
            }
            (Holds::Schema, schema) => self.schema(schema),
            (_, Value::Array(list)) if keyword != "const" => sorted(list),
            _ => value.clone(),
        }
    }

    fn reference(&mut self, reference: &'a str) -> Value {
        let number = *self.numbers.entry(reference).or_insert(self.targets.len());
        if number == self.targets.len() {
            let target = self.version.document.resolve(reference);
            self.targets.push(target.unwrap_or(&node::ANYTHING));
        }
        Document::reference_to(&number.to_string()).into()
    }
}
