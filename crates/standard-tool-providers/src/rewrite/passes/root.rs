//! Every provider wants an object with properties at the root. Anything else becomes one property of an object.

use std::{borrow::Cow, collections::VecDeque};

use serde_json::{Value, json};
use standard_tool::{
    __private::{Document, Types},
    Issue, PathSegment,
};

use super::unions;
use crate::rewrite::{
    plan::Inverse,
    rules::Objects,
    step::{Step, into_node, list},
};

const COMBINATORS: [&str; 7] = ["$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"];

/// Moves a root that refers to itself into a definition, unless it is an object that will stay one.
pub(in crate::rewrite) fn detach(document: &Document) -> Cow<'_, Document> {
    let is_plain = document
        .root
        .get("type")
        .is_some_and(|name| name == "object")
        && document
            .root
            .get("properties")
            .and_then(Value::as_object)
            .is_some_and(|properties| !properties.is_empty())
        && COMBINATORS
            .iter()
            .all(|keyword| document.root.get(keyword).is_none());
    let mut schemas = document.definitions.values().chain([&document.root]);
    if is_plain || !schemas.any(|schema| Document::references(schema).contains(&"#")) {
        return Cow::Borrowed(document);
    }
    let mut detached = document.clone();
    let mut name = "Root".to_owned();
    while detached.definitions.contains_key(&name) {
        name.push('_');
    }
    let moved = format!("#/$defs/{name}");
    detached.definitions.insert(
        name,
        std::mem::replace(&mut detached.root, json!({"$ref": moved})),
    );
    for schema in detached.definitions.values_mut() {
        Document::repoint(schema, &|reference| {
            (reference == "#").then(|| moved.clone())
        });
    }
    Cow::Owned(detached)
}

pub(super) fn make_object(step: &mut Step<'_, '_>) {
    if !step.site.is_root() {
        return;
    }
    let rules = step.rewriter.rules;
    let is_refused = |keyword: &&str| rules.not_at_root.contains(keyword) || !rules.composition;
    for keyword in ["anyOf", "oneOf"].into_iter().filter(is_refused) {
        unions::restate_if_conditions(step, keyword);
    }
    let is_no_object = |branch: &Value| {
        step.rewriter
            .document
            .shapes(branch)
            .iter()
            .any(|shape| !shape.types().overlaps(Types::OBJECT))
    };
    let is_mixed = |keyword: &str| {
        !step.is(Types::OBJECT) && list(&step.node, keyword).iter().any(is_no_object)
    };
    let has_union = |keyword: &str| {
        step.has(keyword) && (is_refused(&keyword) || !step.has("properties") || is_mixed(keyword))
    };
    let must_wrap =
        has_union("anyOf") || has_union("oneOf") || step.has("enum") || step.has("const");
    let is_object = step.is(Types::OBJECT)
        || (step.is(Types::ANY) && !step.has("items") && !step.has("prefixItems"));
    let is_untyped = step.is(Types::ANY) && crate::rewrite::implied(&step.node).is_none();
    if step.is(Types::NULL) {
        step.reshape(json!({"type": "object", "properties": {}, "additionalProperties": false}));
        step.plan.before.push(Box::new(Nothing));
        step.rewritten("null is sent as an object without properties");
    } else if must_wrap || !is_object {
        let key = step.rewriter.fresh("input");
        let inner = std::mem::take(&mut step.node);
        step.node = into_node(
            json!({"type": "object", "properties": {&key: inner}, "required": [key], "additionalProperties": false}),
        );
        step.rewritten(format!(
            "the root is not a plain object, so it is sent as `{key}`"
        ));
        step.plan.before.push(Box::new(Wrapped { key }));
    } else {
        if is_untyped
            && rules.objects != Objects::Any
            && !step.has("required")
            && !step.is_impossible
        {
            step.narrowed(
                "the schema allows any value, and the tool is declared without parameters",
            );
        }
        if let Some(forbidden) = is_refused(&"not").then(|| step.take("not")).flatten() {
            step.add_condition(json!({"not": forbidden}));
        }
        step.set("type", "object");
        step.properties_mut();
    }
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
        let inner = fields
            .remove(&self.key)
            .ok_or_else(|| Issue::new("is required").with_path([self.key.as_str()]))?;
        match fields.keys().next() {
            Some(stray) => Err(Issue::new(format!(
                "unknown field, everything goes in `{}`",
                self.key
            ))
            .with_path([stray.as_str()])),
            None => Ok(inner),
        }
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
        match value.as_object().map(|fields| fields.keys().next()) {
            Some(Some(stray)) => Err(Issue::new("unknown field").with_path([stray.as_str()])),
            Some(None) => Ok(Value::Null),
            None => Ok(value),
        }
    }

    #[cfg(test)]
    fn encode(&self, _: Value) -> Option<Value> {
        Some(json!({}))
    }
}
