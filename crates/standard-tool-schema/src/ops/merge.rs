//! The conjunction of two nodes.
//!
//! ```text
//! before   {"minimum": 1, "properties": {"a": A}} and {"minimum": 5, "properties": {"a": B}}
//! after    {"minimum": 5, "properties": {"a": {"allOf": [A, B]}}}
//! ```
//!
//! Where both describe a child, the child becomes an `allOf`, to be merged in its turn.

use serde_json::{Value, json};

use super::{
    annotations::describe,
    equality::{ValueSet, equal},
};
use crate::{
    keywords::{self, GROUPS, Role, is_annotation, is_union},
    node::{self, Node},
    types::Types,
};

/// A private keyword: the list of schemas that hold too, and that the node has no room for, such
/// as a second `pattern`.
pub const CONDITIONS: &str = "standard-tool:conditions";

/// What a merge came upon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Merged {
    /// No value fits both.
    pub is_impossible: bool,
    /// One side declares a property that the other forbids. Whoever writes that means to extend
    /// the object, so the property is kept.
    pub kept_forbidden_property: bool,
}

/// Makes `theirs` hold in `ours` too. Neither may have a `$ref` or an `allOf` of its own.
pub fn merge(ours: &mut Node, mut theirs: Node) -> Merged {
    let mut merged = Merged::default();
    set_groups_aside(ours, &mut theirs);
    merged.kept_forbidden_property |= cover(ours, &mut theirs);
    merged.kept_forbidden_property |= cover(&theirs, ours);
    merge_slots(ours, &mut theirs);
    for (keyword, value) in theirs {
        if is_union(&keyword) && nest(ours, &keyword, &value) {
            continue;
        }
        merged.is_impossible |= !merge_keyword(ours, keyword, value);
    }
    merged
}

/// Removes the repeats that merges have left in a node's lists. Once for all of them is linear.
pub fn finish(node: &mut Node) {
    for keyword in ["required", CONDITIONS] {
        if let Some(Value::Array(members)) = node.get_mut(keyword) {
            let mut seen = ValueSet::default();
            let is_new: Vec<bool> = members.iter().map(|member| seen.insert(member)).collect();
            let mut is_new = is_new.into_iter();
            members.retain(|_| is_new.next() == Some(true));
        }
    }
}

/// What [`merge`] would copy, each with the most copies that it would add.
pub fn copies<'a>(ours: &'a Node, theirs: &'a Node) -> Vec<(&'a Value, usize)> {
    let mut copied = Vec::new();
    let mut branches = node::list(ours, first_union(ours)).len();
    for (keyword, union) in theirs.iter().filter(|(keyword, _)| is_union(keyword)) {
        if branches == 0 {
            // This one becomes the first, and a second goes into its branches.
            branches = node::list(theirs, keyword).len();
        } else {
            copied.push((Some(union), branches - 1));
        }
    }
    for (one, other) in [(ours, theirs), (theirs, ours)] {
        let fields = node::get(other, "properties")
            .and_then(Value::as_object)
            .map_or(0, Node::len);
        let slots = node::list(other, "prefixItems").len();
        copied.push((node::get(one, "additionalProperties"), fields));
        copied.push((node::get(one, "items"), slots));
    }
    copied
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .filter_map(|(value, count)| Some((value?, count)))
        .collect()
}

/// False if the two values contradict each other.
fn merge_keyword(node: &mut Node, keyword: String, theirs: Value) -> bool {
    let Some(ours) = node.get_mut(&keyword) else {
        node.insert(keyword, theirs);
        return true;
    };
    if equal(ours, &theirs) {
        return true;
    }
    let role = keywords::lookup(&keyword).role;
    match (keyword.as_str(), ours, theirs) {
        ("description", _, Value::String(text)) => describe(node, &text),
        (keyword, ..) if is_annotation(keyword) => {}
        ("type", ours, theirs) => match Types::named(ours) & Types::named(&theirs) {
            Types::NONE => return false,
            common => *ours = common.spell(),
        },
        ("const", ..) => return false,
        ("enum", Value::Array(ours), Value::Array(theirs)) => {
            let theirs: ValueSet<'_> = theirs.iter().collect();
            ours.retain(|value| theirs.contains(value));
        }
        ("required" | CONDITIONS, Value::Array(ours), Value::Array(theirs)) => ours.extend(theirs),
        ("properties" | "patternProperties", Value::Object(ours), Value::Object(theirs)) => {
            for (name, schema) in theirs {
                conjoin(ours.entry(name).or_insert(Value::Bool(true)), schema);
            }
        }
        ("items" | "propertyNames", ours, theirs) => conjoin(ours, theirs),
        ("additionalProperties" | "unevaluatedProperties", ours, theirs) => conjoin(ours, theirs),
        ("uniqueItems", ours, _) => *ours = true.into(),
        (_, ours, theirs) if role == Role::LowerBound || role == Role::UpperBound => {
            if role.is_tighter(&theirs, ours) {
                *ours = theirs;
            }
        }
        (keyword, _, theirs) => node::push(node, CONDITIONS, json!({keyword: theirs})),
    }
    true
}

/// Makes a second schema hold beside the first, as an `allOf` where neither says it all.
pub fn conjoin(ours: &mut Value, theirs: Value) {
    if *ours == true || theirs == false {
        *ours = theirs;
    } else if theirs != true && *ours != false && *ours != theirs {
        match ours {
            Value::Object(node) if node.len() == 1 && node.contains_key("allOf") => {
                node::also(node, theirs)
            }
            _ => *ours = Value::from_iter([("allOf", vec![ours.take(), theirs])]),
        }
    }
}

/// A node has room for one union, so a second goes into each branch of the first. False if there
/// is no first.
pub fn nest(node: &mut Node, keyword: &str, second: &Value) -> bool {
    let Some(Value::Array(branches)) = node.get_mut(first_union(node)) else {
        return false;
    };
    for branch in branches {
        conjoin(branch, json!({keyword: second}));
    }
    true
}

fn first_union(node: &Node) -> &'static str {
    if node.contains_key("anyOf") {
        "anyOf"
    } else {
        "oneOf"
    }
}

/// Where both sides have a group of keywords, such as `if` and `then`, theirs must stay whole.
fn set_groups_aside(ours: &mut Node, theirs: &mut Node) {
    for group in GROUPS {
        if ours.contains_key(group[0]) && theirs.contains_key(group[0]) {
            node::push(ours, CONDITIONS, node::take_each(theirs, group).into());
        }
    }
}

/// One side's `additionalProperties` also covers the properties that only the other declares.
/// True if `owner` forbids one of them.
fn cover(owner: &Node, other: &mut Node) -> bool {
    let Some(rest) = owner.get("additionalProperties") else {
        return false;
    };
    let Some(Value::Object(properties)) = other.get_mut("properties") else {
        return false;
    };
    let mut forbids_one = false;
    for (name, schema) in properties {
        if node::property(owner, name).is_some() {
            continue;
        }
        if *rest == false || owner.contains_key("patternProperties") {
            forbids_one = true;
        } else {
            conjoin(schema, rest.clone());
        }
    }
    forbids_one
}

/// Gives `ours` the conjunction at each position of a tuple. What follows is merged as `items`.
fn merge_slots(ours: &mut Node, theirs: &mut Node) {
    let length = |node: &Node| node::list(node, "prefixItems").len();
    let count = length(ours).max(length(theirs));
    if count == 0 {
        return;
    }
    let mut slots = take_slots(ours, count);
    for (slot, other) in slots.iter_mut().zip(take_slots(theirs, count)) {
        conjoin(slot, other);
    }
    ours.insert("prefixItems".to_owned(), slots.into());
}

/// The schemas of the first `count` items.
fn take_slots(node: &mut Node, count: usize) -> Vec<Value> {
    let mut slots = node::take_list(node, "prefixItems");
    slots.resize(
        count,
        node.get("items").cloned().unwrap_or(Value::Bool(true)),
    );
    slots
}
