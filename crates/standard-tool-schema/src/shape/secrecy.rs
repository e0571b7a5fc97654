//! Which values a message must not quote.
//!
//! A value is secret if a schema that may apply to it, or to anything around it, has `writeOnly`
//! or the format `password`. Any branch of a union may apply: a wrong tag is no reason to tell.

use std::{collections::HashSet, ptr};

use serde_json::Value;
use standard_tool_core::PathSegment;

use crate::{
    document::Document,
    keywords::{is_in_place, marks_secret},
    node::{self, Node},
    value::parts,
    walk,
};

fn is_marked(node: &&Node) -> bool {
    node.iter()
        .any(|(keyword, value)| marks_secret(keyword, value))
}

impl Document {
    /// Whether anything in the schema is marked as secret.
    pub fn has_secrets(&self) -> bool {
        self.schemas()
            .any(|schema| walk::any_keyword(schema, &marks_secret))
    }

    /// Whether the value at a path is secret, or should hold something that is. A string that
    /// stands where an object should is often that object's JSON.
    pub fn may_hold_secret(&self, path: &[PathSegment]) -> bool {
        let mut schemas = vec![&self.root];
        for step in path {
            let nodes = self.reach(schemas, is_in_place);
            if nodes.iter().any(is_marked) {
                return true;
            }
            schemas = nodes
                .into_iter()
                .flat_map(|node| may_apply_at(node, step))
                .collect();
        }
        self.reach(schemas, |_| true).iter().any(is_marked)
    }

    /// A copy of a valid value, with `mask` for each part that is secret.
    pub fn masked(&self, value: &Value, mask: &str) -> Value {
        fn copy(value: &Value, secrets: &HashSet<*const Value>, mask: &str) -> Value {
            match value {
                _ if secrets.contains(&ptr::from_ref(value)) => mask.into(),
                Value::Array(items) => items.iter().map(|it| copy(it, secrets, mask)).collect(),
                Value::Object(fields) => {
                    let fields = fields.iter();
                    fields
                        .map(|(name, it)| (name, copy(it, secrets, mask)))
                        .collect()
                }
                _ => value.clone(),
            }
        }
        let secrets = self.secrets_in(value).into_iter().map(ptr::from_ref);
        copy(value, &secrets.collect(), mask)
    }

    /// The parts of a valid value that are secret.
    pub fn secrets_in<'v>(&self, value: &'v Value) -> Vec<&'v Value> {
        let mut secrets = Vec::new();
        let mut pending = vec![(value, vec![&self.root])];
        while let Some((value, schemas)) = pending.pop() {
            let nodes = self.reach(schemas, is_in_place);
            if nodes.iter().any(is_marked) {
                secrets.push(value);
                continue;
            }
            for (step, part) in parts(value) {
                let schemas = nodes.iter().flat_map(|node| may_apply_at(node, &step));
                pending.push((part, schemas.collect()));
            }
        }
        secrets
    }
}

/// The subschemas of a node that may apply one step into its value.
fn may_apply_at<'a>(node: &'a Node, step: &PathSegment) -> Vec<&'a Value> {
    let (own, otherwise, in_any_case) = match step {
        PathSegment::Index(index) => (
            node::list(node, "prefixItems").get(*index),
            ["items", "unevaluatedItems"],
            "contains",
        ),
        key => (
            node::property(node, &key.to_string()),
            ["additionalProperties", "unevaluatedProperties"],
            "patternProperties",
        ),
    };
    let mut schemas: Vec<&Value> = match own {
        Some(schema) => vec![schema],
        None => otherwise
            .iter()
            .filter_map(|keyword| node.get(*keyword))
            .collect(),
    };
    if let Some(value) = node.get(in_any_case) {
        schemas.extend(walk::held_by(in_any_case, value));
    }
    schemas
}
