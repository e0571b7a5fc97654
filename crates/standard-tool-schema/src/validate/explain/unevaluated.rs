//! The fields that `"unevaluatedProperties": false` refuses.
//!
//! A branch that fails evaluates none of its fields, so one bad value would have them all called
//! unknown, the tag included.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_core::Issue;

use super::{issues::MAX_ISSUES, keywords::unknown_field, place::Place};
use crate::{
    document::Document,
    keywords::{self, Role},
    node,
};

#[derive(Default)]
pub(super) struct Unevaluated {
    /// No part of the schema declares these.
    pub(super) unknown: Vec<Issue>,
    /// These belong to a part that doesn't hold. They are worth saying only if nothing else is.
    pub(super) misplaced: Vec<Issue>,
}

pub(super) fn sort(
    keys: &[String],
    node: &Value,
    document: &Document,
    place: &Place<'_>,
) -> Unevaluated {
    let is_in_place =
        |keyword: &str| keyword != "not" && keywords::lookup(keyword).role == Role::InPlace;
    let (mut declared, mut is_declared) = (Vec::new(), HashSet::new());
    for part in document.reach(vec![node], is_in_place) {
        for (name, _) in node::entries(part, "properties") {
            if is_declared.insert(name) {
                declared.push(name.as_str());
            }
        }
    }
    let mut sorted = Unevaluated::default();
    for key in keys.iter().take(MAX_ISSUES + 1) {
        if is_declared.contains(key) {
            let message = "belongs to a form of this object that the fields as given do not fit";
            sorted.misplaced.push(place.field(key).issue(message));
        } else {
            sorted.unknown.push(unknown_field(key, &declared, place));
        }
    }
    sorted
}
