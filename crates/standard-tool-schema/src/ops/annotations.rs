//! Keeping what describes a value apart from what constrains it.

use serde_json::Value;

use crate::{
    keywords::{is_annotation, marks_secret},
    node::{self, Node},
    walk,
};

/// Takes out everything but the annotations.
pub fn take_constraints(node: &mut Node) -> Node {
    node::take_where(node, |keyword| !is_annotation(keyword))
}

/// Whether the node has nothing but annotations and these keywords.
pub fn has_only(node: &Node, keywords: &[&str]) -> bool {
    let is_expected = |name: &String| is_annotation(name) || keywords.contains(&name.as_str());
    node.keys().all(is_expected)
}

/// Adds to the end of a node's description, unless it says so already.
pub fn describe(node: &mut Node, text: &str) {
    if text.is_empty() {
        return;
    }
    let before = node::get(node, "description").and_then(Value::as_str);
    let joined = match before.unwrap_or_default().trim_end() {
        "" => text.to_owned(),
        before if before.contains(text) => return,
        before if before.ends_with(['.', '!', '?', '。']) => format!("{before} {text}"),
        before => format!("{before}\n{text}"),
    };
    node.insert("description".to_owned(), joined.into());
}

/// Moves the keywords of `inner` into `outer`, whose own come first.
pub fn absorb(outer: &mut Node, inner: Node) {
    for (keyword, value) in inner {
        match value {
            Value::String(text) if keyword == "description" => describe(outer, &text),
            _ => _ = outer.entry(keyword).or_insert(value),
        }
    }
}

/// Takes out every `format` but `password`, which keeps a value out of a message.
pub fn remove_formats(schema: &mut Value) {
    if let Value::Object(node) = schema {
        node.retain(|keyword, value| keyword != "format" || marks_secret(keyword, value));
    }
    walk::subschemas_mut(schema).for_each(remove_formats);
}
