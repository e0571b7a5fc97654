//! The words of a fix: steps, each on one JSON Pointer.
//!
//! ```text
//! remove `/inputSchema/properties/id/required`; add "id" to `/inputSchema/required`
//! ```

use serde_json::Value;

use crate::node::Node;

/// The pointer of a key or an index within another's value.
pub fn within(pointer: &str, step: &str) -> String {
    format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1"))
}

/// Gives a key this value, whether or not it has one.
pub fn set(pointer: &str, value: impl Into<Value>) -> String {
    format!("set `{pointer}` to {}", value.into())
}

/// Takes out a key or a member of a list.
pub fn remove(pointer: &str) -> String {
    format!("remove `{pointer}`")
}

/// Gives a key another name.
pub fn rename(pointer: &str, name: &str) -> String {
    format!("rename `{pointer}` to {}", Value::from(name))
}

/// Adds to the end of a list, which is begun if need be.
pub fn add(pointer: &str, member: impl Into<Value>) -> String {
    format!("add {} to `{pointer}`", member.into())
}

/// Several steps, in order. An empty one is left out.
pub fn steps(steps: impl IntoIterator<Item = String>) -> String {
    let steps: Vec<String> = steps.into_iter().filter(|step| !step.is_empty()).collect();
    steps.join("; ")
}

/// The steps that make one node of another.
pub fn between(pointer: &str, before: &Node, after: &Node) -> String {
    let mut edits = Vec::new();
    for keyword in before.keys().filter(|key| !after.contains_key(*key)) {
        edits.push(remove(&within(pointer, keyword)));
    }
    for (keyword, value) in after {
        if before.get(keyword) != Some(value) {
            edits.push(set(&within(pointer, keyword), value.clone()));
        }
    }
    steps(edits)
}
