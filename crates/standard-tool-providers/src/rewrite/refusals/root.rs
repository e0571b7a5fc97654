//! The root, which is the object of a call's arguments.

use serde_json::{Value, json};
use standard_tool_schema::{Types, lint::fix, node};

use super::{review::Review, rules::ROOT_SCHEMA};

pub(super) fn check(review: &mut Review<'_>) {
    let written = review.written;
    let name = written.root["type"].as_str().unwrap_or_default();
    // Its spelling is a slip, and is reported as one.
    if !name.trim().eq_ignore_ascii_case("object") {
        let shapes = written.document.shapes(&written.document.root);
        let pointer = written.pointer(0);
        let fix = if !written.root.is_object() {
            fix::set(&pointer, json!({"type": "object", "properties": {}}))
        } else if shapes.intended_types().overlaps(Types::OBJECT) {
            fix::set(&fix::within(&pointer, "type"), "object")
        } else {
            under_a_property(&pointer)
        };
        let message = "the root must have `\"type\": \"object\"`";
        review.report(0, ROOT_SCHEMA, message, fix);
    } else if !review.rules.as_written.bare_root && written.root.get("properties").is_none() {
        let fix = fix::set(&written.pointer_to(0, "properties"), json!({}));
        review.report(0, ROOT_SCHEMA, "the root has no `properties`", fix);
    }
}

pub(super) fn check_keywords(review: &mut Review<'_>) {
    let Some(root) = review.node(0) else {
        return;
    };
    for keyword in review.rules.not_at_root {
        let Some(value) = node::get(root, keyword) else {
            continue;
        };
        let mut branches = value.as_array().into_iter().flatten();
        let has_fields = |branch: &Value| branch.get("properties").or(branch.get("$ref")).is_some();
        let fix = if *keyword == "allOf" {
            review.without(0, keyword)
        } else if root.contains_key("properties") && !branches.any(has_fields) {
            let step = fix::remove(&review.written.pointer_to(0, keyword));
            fix::steps([step, "state its rule in the description".to_owned()])
        } else {
            under_a_property(&review.written.pointer(0))
        };
        let message = format!("`{keyword}` can't stand at the root");
        review.report(0, ROOT_SCHEMA, message, fix);
    }
}

fn under_a_property(pointer: &str) -> String {
    format!("make `{pointer}` an object with one required property, and move the schema there")
}
