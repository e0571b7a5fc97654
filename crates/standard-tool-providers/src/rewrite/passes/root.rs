//! Every provider wants an object with properties at the root. Anything else becomes one property
//! of an object.
//!
//! ```text
//! before   {"type": "array"}                                                     [1, 2]
//! after    {"type": "object", "properties": {"input": {"type": "array"}}, ..}   {"input": [1, 2]}
//! ```
//!
//! `make_object` needs `detach` to have run, so that `#` never means the wrapper, and `references`,
//! which brings the root's type into sight.

use std::collections::VecDeque;

use serde_json::{Value, json};
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{Document, Shape, Types, node, ops::object_root, walk};

use super::unions;
use crate::rewrite::{plan::Inverse, rules::Objects, source::Source, step::Step};

/// Moves a root that refers to itself into a definition, unless it is an object that will stay one.
pub(super) fn detach(source: &mut Source<'_>) {
    let refers_to_root = |schema| walk::references(schema).contains(&"#");
    if is_plain_object(&source.document.root) || !source.document.schemas().any(refers_to_root) {
        return;
    }
    let document = source.document.to_mut();
    let mut name = "Root".to_owned();
    while document.definitions.contains_key(&name) {
        name.push('_');
    }
    let moved = Document::reference_to(&name);
    let root = std::mem::replace(&mut document.root, json!({"$ref": moved}));
    document.definitions.insert(name, root);
    for schema in document.definitions.values_mut() {
        walk::repoint(schema, &|reference| {
            (reference == "#").then(|| moved.clone())
        });
    }
}

fn is_plain_object(schema: &Value) -> bool {
    let Value::Object(root) = schema else {
        return false;
    };
    let combinators = ["$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"];
    schema["type"] == "object"
        && node::entries(root, "properties").next().is_some()
        && !node::has_any(root, &combinators)
}

pub(super) fn make_object(step: &mut Step<'_, '_>) {
    if !step.site.is_root() {
        return;
    }
    for keyword in ["anyOf", "oneOf"] {
        if is_refused(step, keyword) {
            unions::restate_if_conditions(step, keyword);
        }
    }
    if step.types() == Types::NULL {
        step.reshape(json!({"type": "object", "properties": {}, "additionalProperties": false}));
        step.plan.down.push(Box::new(Nothing));
        step.rewritten("null is sent as an object without properties");
    } else if must_wrap(step) {
        wrap(step);
    } else {
        declare_as_object(step);
    }
}

fn is_refused(step: &Step<'_, '_>, keyword: &str) -> bool {
    !step.rules.composition || step.rules.not_at_root.contains(&keyword)
}

fn must_wrap(step: &Step<'_, '_>) -> bool {
    let may_be_object = match step.types() {
        Types::OBJECT => true,
        Types::ANY => !step.has_any(&["items", "prefixItems"]),
        _ => false,
    };
    !may_be_object
        || step.has_any(&["enum", "const"])
        || has_misplaced_union(step, "anyOf")
        || has_misplaced_union(step, "oneOf")
}

/// A union may stay at the root only beside properties, and only if all of it is objects.
fn has_misplaced_union(step: &Step<'_, '_>, keyword: &str) -> bool {
    if !step.has(keyword) {
        return false;
    }
    if is_refused(step, keyword) || !step.has("properties") {
        return true;
    }
    let is_no_object = |shape: Shape<'_>| !shape.types().overlaps(Types::OBJECT);
    let mut shapes = step
        .list(keyword)
        .iter()
        .flat_map(|branch| step.document.shapes(branch));
    step.types() != Types::OBJECT && shapes.any(is_no_object)
}

fn wrap(step: &mut Step<'_, '_>) {
    let key = step.job.fresh_key(object_root::INPUT);
    let inner = std::mem::take(&mut step.node);
    step.node = object_root::wrap(inner.into(), &key);
    step.set("additionalProperties", false);
    step.rewritten(format!(
        "the root is not a plain object, so it is sent as `{key}`"
    ));
    step.plan.down.push(Box::new(Wrapped { key }));
}

fn declare_as_object(step: &mut Step<'_, '_>) {
    let is_untyped = step.types() == Types::ANY && Types::implied(&step.node).is_none();
    if is_untyped
        && step.rules.objects != Objects::Any
        && !step.has("required")
        && !step.is_impossible
    {
        if !matches!(step.rules.objects, Objects::FieldsOrMap(_)) {
            step.narrowed(
                "the schema allows any value, and the tool is declared without parameters",
            );
        } else if !step.has("unevaluatedProperties") {
            step.set("additionalProperties", true);
        }
    }
    if is_refused(step, "not")
        && let Some(forbidden) = step.take("not")
    {
        step.add_condition(json!({"not": forbidden}));
    }
    step.set("type", "object");
    step.begin_properties();
}

struct Wrapped {
    key: String,
}

impl Inverse for Wrapped {
    fn name(&self) -> &'static str {
        "wrapped"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::Object(mut fields) = value else {
            return Ok(value);
        };
        let inner = object_root::unwrap(&mut fields, &self.key)?;
        if let Some(stray) = fields.keys().next() {
            let message = format!("unknown field, everything goes in `{}`", self.key);
            return Err(Issue::new(message).with_path([stray.as_str()]));
        }
        Ok(inner)
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, _: &Value) {
        path.push_front(self.key.as_str().into());
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        Some(json!({&self.key: value}))
    }
}

struct Nothing;

impl Inverse for Nothing {
    fn name(&self) -> &'static str {
        "nothing"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::Object(fields) = value else {
            return Ok(value);
        };
        match fields.keys().next() {
            Some(stray) => Err(Issue::new("unknown field").with_path([stray.as_str()])),
            None => Ok(Value::Null),
        }
    }

    #[cfg(test)]
    fn encode(&self, _: Value) -> Option<Value> {
        Some(json!({}))
    }
}
