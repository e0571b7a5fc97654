//! Gives up composition for a schema in which a refused pattern or list can't simply be taken out.
//!
//! ```text
//! before   {"type": "string", "not": {"pattern": "\\p{L}"}}
//! after    {"type": "string", "description": "Must not match {\"pattern\":\"\\\\p{L}\"}."}
//! ```
//!
//! `constraints` takes out a pattern that the provider can't read, and restates it. That lets more
//! through, except under `not`, `if`, `oneOf` or a counted `contains`, where it would refuse valid
//! values, and a key of `patternProperties` can't be taken out at all. Without composition, other
//! passes put each of those into words.
//!
//! Needs nothing to have run.

use serde_json::Value;
use standard_tool_schema::{Node, node, walk};

use super::literals::takes_lists;
use crate::rewrite::{rules::Support, source::Source};

pub(super) fn flatten_if_refused(source: &mut Source<'_>) {
    if !source.rules.composition {
        return;
    }
    let is_refused =
        |pattern: &Value| (source.rules.keyword)("pattern", pattern) == Support::Refused;
    let mut has_refused_key = false;
    let mut tests = Vec::new();
    for node in source.document.nodes() {
        let mut keys = node::entries(node, "patternProperties");
        has_refused_key |= keys.any(|(key, _)| is_refused(&key.as_str().into()));
        tests.extend(tests_of(node));
    }
    let within_tests = source.document.reach(tests, |_| true);
    let has_refused = |node: &&Node| {
        node::get(node, "pattern").is_some_and(is_refused) || !takes_lists(&source.rules, node)
    };
    if has_refused_key || within_tests.iter().any(has_refused) {
        source.rules.composition = false;
    }
}

/// The subschemas that make a node refuse more when they allow more.
fn tests_of(node: &Node) -> Vec<&Value> {
    let mut tests = Vec::new();
    for (keyword, value) in node {
        let is_counted = keyword == "contains" && node.contains_key("maxContains");
        if is_counted || matches!(keyword.as_str(), "not" | "if" | "oneOf") {
            tests.extend(walk::held_by(keyword, value));
        }
    }
    tests
}
