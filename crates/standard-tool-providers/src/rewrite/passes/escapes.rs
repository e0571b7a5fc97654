//! Gives every cycle a way out that Gemini recognises: an optional property, a null branch, or an empty array.
//!
//! It runs last, over the whole declared schema, and changes how no value is written.

use std::collections::HashMap;

use serde_json::{Value, json};
use standard_tool::__private::{Types, remove, rename, subschemas_mut};

use crate::{
    FindingKind,
    rewrite::{
        Change, Rewritten, cycles,
        step::{Node, describe, is_annotation, list},
    },
};

pub(in crate::rewrite) fn add(rewritten: &mut Rewritten) {
    let Rewritten {
        declared, changes, ..
    } = rewritten;
    let before = changes.len();
    // The second round is for loops that have nothing to relax, such as a reference to itself.
    for cuts in [false, true] {
        let cycles = cycles::find(declared, unavoidable);
        let named = declared
            .definitions
            .iter_mut()
            .map(|(name, schema)| (format!("#/$defs/{name}"), name.as_str(), schema));
        for (reference, name, schema) in named.chain([("#".to_owned(), "", &mut declared.root)]) {
            if let Some(&cycle) = cycles.get(&reference) {
                Relaxer {
                    cycles: &cycles,
                    cycle,
                    cuts,
                    changes,
                }
                .relax(schema, name);
            }
        }
    }
    if changes[before..]
        .iter()
        .any(|(_, kind, _)| *kind == FindingKind::Loosened)
    {
        // A looser branch may now overlap its neighbour, and `oneOf` would refuse the values between them.
        declared
            .definitions
            .values_mut()
            .chain([&mut declared.root])
            .for_each(one_of_as_any_of);
    }
}

fn one_of_as_any_of(schema: &mut Value) {
    if let Some(node) = schema
        .as_object_mut()
        .filter(|node| !node.contains_key("anyOf"))
    {
        rename(node, "oneOf", "anyOf");
    }
    subschemas_mut(schema).for_each(one_of_as_any_of);
}

fn has_null_branch(node: &Node) -> bool {
    list(node, "anyOf")
        .iter()
        .any(|branch| branch.get("type").is_some_and(|name| name == "null"))
}

fn may_be_empty(node: &Node) -> bool {
    node.get("type").is_some_and(|name| name == "array")
        && node.get("minItems").is_none_or(|least| *least == 0)
}

/// The references that no value of a schema can avoid.
fn unavoidable(schema: &Value) -> Vec<&str> {
    let Value::Object(node) = schema else {
        return Vec::new();
    };
    let required = list(node, "required")
        .iter()
        .filter_map(|name| node.get("properties")?.get(name.as_str()?));
    let listed = ["oneOf", "allOf", "prefixItems"]
        .into_iter()
        .chain((!has_null_branch(node)).then_some("anyOf"));
    let children = required
        .chain(listed.flat_map(|keyword| list(node, keyword)))
        .chain(node.get("items").filter(|_| !may_be_empty(node)));
    children
        .flat_map(unavoidable)
        .chain(node.get("$ref").and_then(Value::as_str))
        .collect()
}

struct Relaxer<'a> {
    cycles: &'a HashMap<String, usize>,
    cycle: usize,
    cuts: bool,
    changes: &'a mut Vec<Change>,
}

impl Relaxer<'_> {
    fn loops(&self, schema: &Value) -> bool {
        unavoidable(schema)
            .iter()
            .any(|reference| self.cycles.get(*reference) == Some(&self.cycle))
    }

    /// Relaxes as far inside as it can, where the least is lost.
    fn relax(&mut self, schema: &mut Value, path: &str) {
        if !self.loops(schema) {
            return;
        }
        subschemas_mut(schema).for_each(|child| self.relax(child, path));
        let Value::Object(node) = schema else { return };
        let target = node
            .get("$ref")
            .and_then(Value::as_str)
            .and_then(|reference| self.cycles.get(reference));
        if self.cuts && target == Some(&self.cycle) {
            remove(node, "$ref");
            let message =
                "a cycle without a way out is declared as any value, and enforced on the call";
            self.changes
                .push((path.to_owned(), FindingKind::Loosened, message.to_owned()));
        }
        let looping = |name: &&str| {
            node.get("properties")
                .and_then(|all| all.get(name))
                .is_some_and(|field| self.loops(field))
        };
        let names: Vec<String> = list(node, "required")
            .iter()
            .filter_map(Value::as_str)
            .filter(looping)
            .map(str::to_owned)
            .collect();
        for name in names {
            if let Some(Value::Array(required)) = node.get_mut("required") {
                required.retain(|required| *required != name);
            }
            if let Some(Value::Object(field)) = node
                .get_mut("properties")
                .and_then(|all| all.get_mut(&name))
            {
                describe(field, "Required.");
            }
            let message = format!(
                "`{name}` is declared optional, to give a cycle a way out, and is required on the call"
            );
            self.changes
                .push((path.to_owned(), FindingKind::Loosened, message));
        }
        if !may_be_empty(node) && node.get("items").is_some_and(|items| self.loops(items)) {
            self.relax_array(node, path);
        }
    }

    fn relax_array(&mut self, node: &mut Node, path: &str) {
        let types = Types::declared(node);
        if types.overlaps(Types::NULL)
            && types.without(Types::NULL) == Types::ARRAY
            && !node.contains_key("anyOf")
        {
            let (annotations, mut array): (Node, Node) = std::mem::take(node)
                .into_iter()
                .partition(|(k, _)| is_annotation(k));
            array.insert("type".to_owned(), "array".into());
            *node = annotations;
            node.insert("anyOf".to_owned(), json!([array, {"type": "null"}]));
            let message = "the nullable array is sent as `anyOf`, to give a cycle a way out";
            self.changes
                .push((path.to_owned(), FindingKind::Rewritten, message.to_owned()));
        } else if let Some(least) = remove(node, "minItems") {
            describe(node, &format!("At least {least} items."));
            let message = "`minItems` is stated in the description, to give a cycle a way out, and enforced on the call";
            self.changes
                .push((path.to_owned(), FindingKind::Loosened, message.to_owned()));
        }
    }
}
