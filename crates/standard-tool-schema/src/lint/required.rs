//! Names that are required, and that the same node doesn't declare.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::{Value, json};

use super::{
    fault::{Fault, rules},
    fix,
    written::Written,
};
use crate::{
    keywords::is_in_place,
    node::{self, Node},
    ops::annotations::has_only,
    walk,
    words::{nearest, phrases::cut},
};

/// Looking for a misspelling compares each stray name with each property.
const MOST_COMPARISONS: usize = 10_000;

/// Where else a required name is accounted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// It is a mistake in any case.
    Nowhere,
    /// In another schema of the same value, or as a key of a map. Only some readers look there.
    Elsewhere,
}

/// A fault for each such name.
pub fn undeclared_required(written: &Written<'_>) -> Vec<(Fault, Declared)> {
    let mut missing = HashMap::new();
    for (index, node) in written.nodes() {
        let names = node::required(node).filter(|name| node::property(node, name).is_none());
        let names: HashSet<&str> = names.collect();
        if !names.is_empty() {
            missing.insert(index, names);
        }
    }
    if missing.is_empty() {
        return Vec::new();
    }
    let elsewhere = declared_elsewhere(written, &missing);
    let mut faults = Vec::new();
    for (index, node) in written.nodes() {
        let Some(names) = missing.get(&index) else {
            continue;
        };
        let properties = node::entries(node, "properties").count();
        let may_compare = names.len().saturating_mul(properties) <= MOST_COMPARISONS;
        // Under `not`, to require a name is to forbid it.
        let is_forbidding = written.way_out(index).any(|place| place.keyword == "not");
        // The last comes first, so that removing one doesn't move the next.
        for (position, name) in node::list(node, "required").iter().enumerate().rev() {
            let Some(name) = name.as_str().filter(|name| names.contains(name)) else {
                continue;
            };
            faults.push(if is_forbidding || elsewhere.contains(&(index, name)) {
                (not_beside(written, index, name), Declared::Elsewhere)
            } else {
                let meant = may_compare.then(|| misspelt(node, name)).flatten();
                let fault = nowhere(written, index, position, name, meant);
                (fault, Declared::Nowhere)
            });
        }
    }
    faults
}

/// The missing names that some schema of the same value accounts for.
fn declared_elsewhere<'a>(
    written: &Written<'_>,
    missing: &HashMap<usize, HashSet<&'a str>>,
) -> HashSet<(usize, &'a str)> {
    let document = &written.document;
    let mut values = vec![&document.root];
    for (keyword, value) in document.nodes().into_iter().flatten() {
        if !is_in_place(keyword) {
            values.extend(walk::held_by(keyword, value));
        }
    }
    let mut found = HashSet::new();
    let mut seen = HashSet::new();
    for value in values.into_iter().map(|value| document.unaliased(value)) {
        if !seen.insert(ptr::from_ref(value)) {
            continue;
        }
        let parts = document.reach(vec![value], is_in_place);
        let fields = parts
            .iter()
            .flat_map(|part| node::entries(part, "properties"));
        let declared: HashSet<&str> = fields.map(|(name, _)| name.as_str()).collect();
        let has_open_keys = parts.iter().any(|part| is_map(part));
        for index in parts.iter().filter_map(|part| written.place_of(part)) {
            for name in missing.get(&index).into_iter().flatten() {
                if has_open_keys || declared.contains(name) {
                    found.insert((index, *name));
                }
            }
        }
    }
    found
}

fn is_map(node: &Node) -> bool {
    let values = node::get(node, "additionalProperties").and_then(Value::as_object);
    node.contains_key("patternProperties") || values.is_some_and(|values| !has_only(values, &[]))
}

/// The optional property that a name was probably meant for.
fn misspelt<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    let required: HashSet<&str> = node::required(node).collect();
    let declared = node::entries(node, "properties").map(|(name, _)| name.as_str());
    nearest(name, declared.filter(|name| !required.contains(name)))
}

fn nowhere(
    written: &Written<'_>,
    index: usize,
    position: usize,
    name: &str,
    meant: Option<&str>,
) -> Fault {
    let pointer = format!("{}/{position}", written.pointer_to(index, "required"));
    let fix = match meant {
        Some(meant) => fix::set(&pointer, meant),
        None => fix::steps([fix::remove(&pointer), "or else declare it".to_owned()]),
    };
    let message = format!("`{}` is required, and no property has that name", cut(name));
    written.fault(index, rules::UNDECLARED_REQUIRED, message, fix)
}

fn not_beside(written: &Written<'_>, index: usize, name: &str) -> Fault {
    let pointer = fix::within(&written.pointer_to(index, "properties"), name);
    let message = format!(
        "`{}` is required, and is not among the `properties` of the same schema",
        cut(name)
    );
    let fix = fix::set(&pointer, json!({}));
    written.fault(index, rules::UNDECLARED_REQUIRED, message, fix)
}
