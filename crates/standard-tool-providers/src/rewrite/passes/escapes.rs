//! Gives every cycle a way out that Gemini recognises: an optional property, a null branch, or an
//! array that may be empty. In structured output only the first counts. It changes how no value is
//! written.
//!
//! ```text
//! before   {"properties": {"next": {"$ref": "#"}}, "required": ["next"]}
//! after    {"properties": {"next": {"$ref": "#", "description": "Required."}}, "required": []}
//! ```
//!
//! Needs every node to have been rewritten, since merging makes and breaks cycles.

use serde_json::{Value, json};
use standard_tool_schema::{
    Document, Node, Types, node,
    ops::annotations::{describe, take_constraints},
    walk,
};

use crate::{
    FindingKind,
    rewrite::{
        cycles::Cycles,
        rewritten::{Change, Rewritten},
        rules::References,
    },
};

/// What one round may do to a cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    Relax,
    /// For the loops that have nothing to relax, such as a reference to itself.
    Cut,
}

pub(super) fn add(rewritten: &mut Rewritten) {
    let only_absence = match rewritten.recipe.rules.references {
        References::Escapable => false,
        References::ThroughOptional => true,
        _ => return,
    };
    let mut changes = Vec::new();
    for round in [Round::Relax, Round::Cut] {
        run_round(&mut rewritten.declared, round, only_absence, &mut changes);
    }
    // A looser branch may now overlap its neighbour, and `oneOf` would refuse what is in both.
    if changes
        .iter()
        .any(|change| change.kind == FindingKind::Loosened)
    {
        for schema in rewritten.declared.schemas_mut() {
            one_of_as_any_of(schema);
        }
    }
    rewritten.changes.extend(changes);
}

fn run_round(declared: &mut Document, round: Round, only_absence: bool, changes: &mut Vec<Change>) {
    let cycles = Cycles::find(declared, |schema| unavoidable(schema, only_absence));
    let mut relax = |reference: &str, schema: &mut Value| {
        if cycles.contains(reference) {
            let mut relaxer = Relaxer {
                cycles: &cycles,
                reference,
                round,
                only_absence,
                changes,
            };
            relaxer.relax(schema);
        }
    };
    for (name, schema) in &mut declared.definitions {
        relax(&Document::reference_to(name), schema);
    }
    relax("#", &mut declared.root);
}

fn one_of_as_any_of(schema: &mut Value) {
    if let Value::Object(node) = schema
        && !node.contains_key("anyOf")
    {
        node::rename(node, "oneOf", "anyOf");
    }
    for child in walk::subschemas_mut(schema) {
        one_of_as_any_of(child);
    }
}

fn may_be_empty(node: &Node) -> bool {
    let is_array = node.get("type").is_some_and(|name| name == "array");
    is_array && node.get("minItems").is_none_or(|least| *least == 0)
}

/// The references that no value of a schema can avoid. With `only_absence`, leaving out a property
/// is the one way to avoid any.
pub(in crate::rewrite) fn unavoidable(schema: &Value, only_absence: bool) -> Vec<&str> {
    let Value::Object(node) = schema else {
        return Vec::new();
    };
    let mut children: Vec<&Value> = node::required(node)
        .filter_map(|name| node::property(node, name))
        .collect();
    for keyword in ["oneOf", "allOf", "prefixItems"] {
        children.extend(node::list(node, keyword));
    }
    let branches = node::list(node, "anyOf");
    if only_absence || !branches.iter().any(|branch| branch["type"] == "null") {
        children.extend(branches);
    }
    if only_absence || !may_be_empty(node) {
        children.extend(node.get("items"));
    }
    let mut references = Vec::new();
    for child in children {
        references.extend(unavoidable(child, only_absence));
    }
    references.extend(walk::reference(schema));
    references
}

/// Opens the cycle of one definition.
struct Relaxer<'a> {
    cycles: &'a Cycles,
    reference: &'a str,
    round: Round,
    only_absence: bool,
    changes: &'a mut Vec<Change>,
}

impl Relaxer<'_> {
    fn report(&mut self, kind: FindingKind, message: impl Into<String>) {
        let name = Document::name_in(self.reference).unwrap_or_default();
        self.changes.push(Change::new(name, kind, message));
    }

    fn leads_back(&self, reference: &str) -> bool {
        self.cycles.join(self.reference, reference)
    }

    fn loops(&self, schema: &Value) -> bool {
        unavoidable(schema, self.only_absence)
            .into_iter()
            .any(|reference| self.leads_back(reference))
    }

    /// Relaxes as far inside as it can, where the least is lost.
    fn relax(&mut self, schema: &mut Value) {
        if !self.loops(schema) {
            return;
        }
        for child in walk::subschemas_mut(schema) {
            self.relax(child);
        }
        let is_own_loop =
            walk::reference(schema).is_some_and(|reference| self.leads_back(reference));
        let Value::Object(node) = schema else {
            return;
        };
        if is_own_loop && self.round == Round::Cut {
            node::remove(node, "$ref");
            let message =
                "a cycle without a way out is declared as any value, and enforced on the call";
            self.report(FindingKind::Loosened, message);
        }
        self.relax_object(node);
        let has_looping_items = node.get("items").is_some_and(|items| self.loops(items));
        if has_looping_items && !may_be_empty(node) && !self.only_absence {
            self.relax_array(node);
        }
    }

    fn relax_object(&mut self, node: &mut Node) {
        let Some(Value::Array(required)) = node.get("required").cloned() else {
            return;
        };
        let mut still_required = Vec::new();
        for name in required.iter().filter_map(Value::as_str) {
            let field = node.get_mut("properties").and_then(|all| all.get_mut(name));
            let Some(Value::Object(field)) = field.filter(|field| self.loops(field)) else {
                still_required.push(name);
                continue;
            };
            describe(field, "Required.");
            let message = format!(
                "`{name}` is declared optional, to give a cycle a way out, and is required on the call"
            );
            self.report(FindingKind::Loosened, message);
        }
        node.insert("required".to_owned(), still_required.into());
    }

    fn relax_array(&mut self, node: &mut Node) {
        if Types::declared(node) == Types::ARRAY | Types::NULL && !node.contains_key("anyOf") {
            let mut array = take_constraints(node);
            array.insert("type".to_owned(), "array".into());
            node.insert("anyOf".to_owned(), json!([array, {"type": "null"}]));
            let message = "the nullable array is sent as `anyOf`, to give a cycle a way out";
            self.report(FindingKind::Rewritten, message);
        } else if let Some(least) = node::remove(node, "minItems") {
            describe(node, &format!("At least {least} items."));
            let message = "`minItems` is stated in the description, to give a cycle a way out, and \
                           enforced on the call";
            self.report(FindingKind::Loosened, message);
        }
    }
}
