//! Defaults and examples that their own schema refuses. A model copies them, and the call fails.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use standard_tool_core::Issue;

use super::{
    fault::{Fault, rules},
    fix,
    written::Written,
};
use crate::{
    Checker,
    node::{self, Node},
};

/// A fault for each. A schema that is itself invalid has none.
pub fn invalid_samples(written: &Written<'_>) -> Vec<Fault> {
    let mut sampled = BTreeMap::new();
    for node in written.document.nodes() {
        if node::has_any(node, &["default", "example", "examples"])
            && let Some(index) = written.place_of(node)
        {
            sampled.insert(index, node);
        }
    }
    let Some(judge) = Judge::new(written, &sampled) else {
        return Vec::new();
    };
    let has_secrets = written.document.has_secrets();
    let mut faults = Vec::new();
    for (index, node) in sampled {
        for (steps, sample) in samples(node) {
            let Some(reason) = judge.refusal(index, sample) else {
                continue;
            };
            let pointer = format!("{}/{steps}", written.pointer(index));
            // A secret is not repeated.
            let meant = judge.meant_by(index, sample).filter(|_| !has_secrets);
            let fix = match meant {
                Some(meant) => fix::set(&pointer, meant),
                None => fix::remove(&pointer),
            };
            let (rule, what) = match steps.as_str() {
                "default" => (rules::INVALID_DEFAULT, "the default"),
                _ => (rules::INVALID_EXAMPLE, "an example"),
            };
            let message = format!("{what} breaks its own schema: {reason}");
            faults.push(written.fault(index, rule, message, fix));
        }
    }
    faults
}

/// Each with its pointer from the node. Removing one doesn't move those that follow it here.
fn samples(node: &Node) -> Vec<(String, &Value)> {
    let mut samples = Vec::new();
    for keyword in ["default", "example"] {
        samples.extend(node::get(node, keyword).map(|value| (keyword.to_owned(), value)));
    }
    for (position, example) in node::list(node, "examples").iter().enumerate().rev() {
        samples.push((format!("examples/{position}"), example));
    }
    samples
}

/// One validator for all the nodes: each is a property, named by the index of its place.
struct Judge(Checker);

impl Judge {
    fn new(written: &Written<'_>, nodes: &BTreeMap<usize, &Node>) -> Option<Self> {
        if nodes.is_empty() {
            return None;
        }
        let mut properties = Node::new();
        for (index, node) in nodes {
            properties.insert(index.to_string(), Value::Object((*node).clone()));
        }
        let all = json!({"properties": properties});
        Checker::new(written.document.standalone(&all))
            .ok()
            .map(Self)
    }

    fn refusal(&self, index: usize, sample: &Value) -> Option<String> {
        let error = self.0.check(&json!({index.to_string(): sample})).err()?;
        let issue = error.issues().first()?;
        let path = issue.path().iter().skip(1).cloned();
        Some(Issue::new(issue.message()).with_path(path).to_string())
    }

    /// `5` for `"5"`, and the other way round.
    fn meant_by(&self, index: usize, sample: &Value) -> Option<Value> {
        let meant = match sample {
            Value::String(text) => serde_json::from_str(text).ok()?,
            Value::Number(_) | Value::Bool(_) => sample.to_string().into(),
            _ => return None,
        };
        self.refusal(index, &meant).is_none().then_some(meant)
    }
}
