//! Names each definition for its content, where all the tools of a request share their names.
//!
//! ```text
//! before   {"properties": {"next": {"$ref": "#"}}}
//! after    {"properties": {"next": {"$ref": "#/$defs/Root_5d1c07aa"}}, "$defs": {"Root_5d1c07aa": ..}}
//! ```
//!
//! Otherwise the first tool's `Filter` would be every tool's, and `#` would be no one's. Needs
//! nothing more to be rewritten, since the plans know the old names.

use serde_json::Value;
use standard_tool_schema::{Document, Node, node, ops::names::hash, walk};

use crate::rewrite::rules::{References, Rules};

pub(super) fn name_apart(schema: &mut Value, rules: &Rules) {
    if rules.references != References::SharedByRequest {
        return;
    }
    let Value::Object(root) = schema else {
        return;
    };
    let mut targets = Vec::new();
    for (name, target) in node::remove(root, "$defs")
        .map(node::into_node)
        .unwrap_or_default()
    {
        targets.push((Document::reference_to(&name), target));
    }
    let refers_to_root = |schema: &Value| walk::references(schema).contains(&"#");
    if refers_to_root(schema) || targets.iter().any(|(_, target)| refers_to_root(target)) {
        targets.push(("#".to_owned(), schema.clone()));
    }
    if targets.is_empty() {
        return;
    }

    // What a definition means depends on those that it refers to, so all of them are hashed.
    let mut salt = 0;
    for (reference, target) in &targets {
        salt = hash(&target.to_string(), hash(reference, salt));
    }
    let new_name = |reference: &str| {
        let name = Document::name_in(reference).unwrap_or("Root");
        format!("{name}_{:08x}", hash(reference, salt))
    };
    let new_reference = |reference: &str| Some(Document::reference_to(&new_name(reference)));
    walk::repoint(schema, &new_reference);
    let mut definitions = Node::new();
    for (reference, mut target) in targets {
        walk::repoint(&mut target, &new_reference);
        definitions.insert(new_name(&reference), target);
    }
    schema["$defs"] = definitions.into();
}
