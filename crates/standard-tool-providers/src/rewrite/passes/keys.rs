//! Stand-ins for the property names that a provider forbids.
//!
//! ```text
//! before   {"properties": {"a b": {}}, "required": ["a b"]}                  {"a b": 1}
//! after    {"properties": {"a_b": {"description": "Stands for \"a b\"."}},   {"a_b": 1}
//!           "required": ["a_b"]}
//! ```
//!
//! `rename_mentions` must run before any keyword that names keys is put into words. It and
//! `rename` need `objects` to have declared each required name. `rename` also needs `optional`
//! to have run: that pass and the plans of the fields know the names as they were written.

use std::collections::{BTreeSet, HashMap, VecDeque};

use serde_json::Value;
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{
    keywords::{self, Role},
    node,
    ops::{annotations::describe, keys, names::NameRule, rule_names},
    walk,
};

use crate::{
    FindingKind,
    rewrite::{plan::Inverse, source::Source, step::Step},
};

/// Chooses one stand-in for each name, wherever in the schema it is used.
pub(super) fn choose(source: &mut Source<'_>) {
    source.keys = match source.rules.keys {
        Some(rule) => rule.rename_keys(source.property_names().into_iter()),
        None if source.rules.grammar.is_some() => choose_for_grammar(source),
        None => return,
    };
    // A renamed key must be found again in the arguments, which takes one schema for each object.
    if !source.keys.is_empty() {
        source.rules.composition = false;
    }
}

/// A property named `$ref` would be followed as a reference. For a model that writes each parameter
/// in a tag of its own, the grammar also has a rule named after each of the root's.
fn choose_for_grammar(source: &Source<'_>) -> HashMap<String, String> {
    let shapes = source.document.shapes(&source.document.root);
    let mut parameters = BTreeSet::new();
    for shape in shapes.iter() {
        parameters.extend(shape.property_names());
        parameters.extend(shape.required());
    }
    let clashing = rule_names::clashing(&parameters, &[]);
    let can_stay = |name: &str| name != "$ref" && !clashing.contains(name);
    NameRule::new("-", 64).rename_unless(source.property_names().into_iter(), can_stay)
}

/// The keywords that the other passes read, and that so keep the written names until the last.
const DECLARING: [&str; 2] = ["properties", "required"];

/// The stand-ins that hold in this node. A key that it doesn't declare is sent as it is.
fn own_stand_ins<'d>(step: &Step<'_, 'd>) -> HashMap<String, &'d str> {
    let mut own = HashMap::new();
    let declared = step.property_names().map(String::as_str);
    for name in declared.chain(node::required(&step.node)) {
        if let Some(key) = step.job.source.keys.get(name) {
            own.insert(name.to_owned(), key.as_str());
        }
    }
    own
}

pub(super) fn rename_mentions(step: &mut Step<'_, '_>) {
    if step.job.source.keys.is_empty() {
        return;
    }
    let own = own_stand_ins(step);
    for (keyword, value) in &mut step.node {
        // Each branch is renamed in its own turn.
        if !DECLARING.contains(&keyword.as_str()) && keyword != "anyOf" {
            keys::rename_under(keyword, value, &|name| own.get(name).copied());
        }
    }
}

/// Gives a condition of the node the keys that the model sees, before it is put into words.
pub(super) fn rename_in_condition(step: &Step<'_, '_>, condition: &mut Value) {
    let all = &step.job.source.keys;
    if !all.is_empty() {
        let own = own_stand_ins(step);
        keys::rename(condition, &|name| own.get(name).copied());
        rename_in_parts(condition, all);
    }
}

fn rename_in_parts(schema: &mut Value, all: &HashMap<String, String>) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        let is_part = keywords::lookup(keyword).role != Role::InPlace;
        for child in walk::held_by_mut(keyword, value) {
            if is_part {
                keys::rename(child, &|name| all.get(name).map(String::as_str));
            }
            rename_in_parts(child, all);
        }
    }
}

pub(super) fn rename(step: &mut Step<'_, '_>) {
    let all_keys = &step.job.source.keys;
    if all_keys.is_empty() {
        return;
    }
    let mut renamed = Renamed::default();
    for name in step.property_names().cloned().collect::<Vec<_>>() {
        let Some(key) = all_keys.get(&name) else {
            continue;
        };
        if let Some(field) = step.property_mut(&name) {
            describe(
                field,
                &format!("Stands for {}.", Value::from(name.as_str())),
            );
        }
        step.report_field(
            &name,
            FindingKind::Rewritten,
            format!("the key is sent as `{key}`"),
        );
        renamed.names.insert(key.clone(), name.clone());
        renamed.keys.insert(name, key.clone());
    }
    if renamed.keys.is_empty() {
        return;
    }
    for keyword in DECLARING {
        if let Some(value) = step.node.get_mut(keyword) {
            keys::rename_under(keyword, value, &|name| renamed.key_for(name));
        }
    }
    step.plan.up.push(Box::new(renamed));
}

#[derive(Default)]
struct Renamed {
    /// From each name to its stand-in.
    keys: HashMap<String, String>,
    /// The other way round.
    names: HashMap<String, String>,
}

impl Renamed {
    fn key_for(&self, name: &str) -> Option<&str> {
        self.keys.get(name).map(String::as_str)
    }
}

impl Inverse for Renamed {
    fn name(&self) -> &'static str {
        "renamed"
    }

    fn decode(&self, mut value: Value) -> Result<Value, Issue> {
        let Value::Object(fields) = &mut value else {
            return Ok(value);
        };
        for name in fields.keys() {
            if let Some(key) = self.key_for(name)
                && fields.contains_key(key)
            {
                return Err(
                    Issue::new(format!("is given as `{key}` too")).with_path([name.as_str()])
                );
            }
        }
        node::rename_each(fields, |key| self.names.get(key).map(String::as_str));
        Ok(value)
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        if let Some(PathSegment::Key(name)) = path.front_mut()
            && sent.get(name.as_str()).is_none()
            && let Some(key) = self.key_for(name)
        {
            key.clone_into(name);
        }
    }

    #[cfg(test)]
    fn encode(&self, mut value: Value) -> Option<Value> {
        node::rename_each(value.as_object_mut()?, |name| self.key_for(name));
        Some(value)
    }
}
