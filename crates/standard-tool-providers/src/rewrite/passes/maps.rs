//! An object with keys of the caller's choice, as a list of key and value pairs.
//!
//! ```text
//! before   {"type": "object", "additionalProperties": V}                      {"a": 1}
//! after    {"type": "array", "items": {"properties": {"key": K, "value": V}}}  [{"key": "a", "value": 1}]
//! ```
//!
//! Beside declared fields, at the root, or where a list could be taken for a neighbour's, the map
//! is first gathered under a property of its own.
//!
//! Needs `references` to have merged every `allOf`, and `type_lists` to have left objects alone.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{
    Node, Types, digits, node,
    ops::{annotations::has_only, merge::conjoin},
};

use super::{json_text, objects};
use crate::rewrite::{
    plan::Inverse,
    rules::{Maps, Objects},
    step::Step,
    words::excerpt,
};

pub(super) fn encode(step: &mut Step<'_, '_>) {
    if step.rules.composition || step.types() != Types::OBJECT || step.has_any(&["enum", "const"]) {
        return;
    }
    // With every `allOf` merged, the two keywords mean the same.
    if !step.has("additionalProperties") {
        node::rename(
            &mut step.node,
            "unevaluatedProperties",
            "additionalProperties",
        );
    }
    step.take("unevaluatedProperties");
    fold_patterns(step);

    // Silence means "anything" in an object without fields, and else "nothing more".
    let needs_own_object = step.has_properties() || step.site.is_root();
    let values = match step.get("additionalProperties") {
        None if !needs_own_object => Value::Bool(true),
        Some(values) if *values != false => values.clone(),
        _ => return,
    };
    let is_free_form = values
        .as_object()
        .is_none_or(|values| has_only(values, &[]));
    let disguise = if is_free_form {
        Types::STRING
    } else {
        Types::ARRAY
    };
    match step.rules.objects {
        Objects::Any => {}
        Objects::FieldsOrMap(maps) => keep_apart(step, maps, values),
        // A grammar takes an object to be closed unless it is told otherwise.
        Objects::UntypedMaps if is_free_form => step.set("additionalProperties", true),
        _ if needs_own_object || step.site.rivals.overlaps(disguise) => gather(step, values),
        _ if is_free_form => json_text::encode_object(step),
        _ => as_pairs(step, values),
    }
}

/// For a grammar that holds a map, but not beside fields: there it forbids each key that begins a
/// field's name. At the root, a model that writes parameters in tags could send none at all.
fn keep_apart(step: &mut Step<'_, '_>, maps: Maps, values: Value) {
    step.set("additionalProperties", values.clone());
    objects::declare_all_required(step);
    let names_keys = step
        .get("propertyNames")
        .is_some_and(|names| !node::allows_any_key(names));
    let is_keyed = names_keys || step.has_any(&["minProperties", "maxProperties"]);
    let wants_pairs = maps == Maps::PairsIfKeyed && is_keyed;
    if step.site.is_root() || (step.has_properties() && maps != Maps::AsWritten) {
        gather(step, values);
    } else if wants_pairs && !step.site.rivals.overlaps(Types::ARRAY) {
        as_pairs(step, values);
    }
}

/// Says `patternProperties` with `additionalProperties` and `propertyNames`, which is exact for a
/// lone pattern.
fn fold_patterns(step: &mut Step<'_, '_>) {
    let patterns = step
        .take("patternProperties")
        .map(node::into_node)
        .unwrap_or_default();
    if patterns.is_empty() {
        return;
    }
    let rest = step
        .take("additionalProperties")
        .filter(|rest| *rest != false);
    let takes_other_keys = rest.is_some() || step.has_properties();
    if patterns.len() > 1 || takes_other_keys {
        let patterns = excerpt(step.document, &patterns.clone().into());
        step.restate(
            "`patternProperties`",
            format!("By key pattern, values must match {patterns}."),
        );
    }
    if !takes_other_keys {
        let each: Vec<&str> = patterns.keys().map(String::as_str).collect();
        let names = step
            .node
            .entry("propertyNames")
            .or_insert(Value::Bool(true));
        conjoin(names, json!({"pattern": each.join("|")}));
    }
    let mut values: Vec<Value> = patterns.into_values().chain(rest).collect();
    let values = if values.len() == 1 {
        values.remove(0)
    } else {
        json!({"anyOf": values})
    };
    step.set("additionalProperties", values);
}

/// Moves the undeclared keys under one property, whose own turn will encode it.
fn gather(step: &mut Step<'_, '_>, values: Value) {
    let has_fields = step.has_properties();
    if has_fields {
        objects::declare_all_required(step);
    }
    let mut map = node::take_where(&mut step.node, |keyword| match keyword {
        "additionalProperties" | "propertyNames" => true,
        "minProperties" | "maxProperties" | "required" => !has_fields,
        _ => false,
    });
    map.insert("type".to_owned(), "object".into());
    map.insert("additionalProperties".to_owned(), values);

    let key = step.job.fresh_key(if has_fields {
        "other_fields"
    } else {
        "entries"
    });
    let needs_entries = map.get("minProperties").and_then(Value::as_u64) > Some(0);
    if has_fields {
        map.insert(
            "description".to_owned(),
            "Fields other than those named here.".into(),
        );
    } else if step.rules.objects == Objects::Closed {
        // Without it the map is simply empty, but an optional property costs more in strict mode.
        step.set("required", json!([key]));
    } else if needs_entries && step.rules.grammar.is_some() {
        step.set("required", json!([key]));
    }
    let declared = step.property_names().cloned().collect();
    step.declare(key.clone(), map.into());
    step.set("additionalProperties", false);
    step.rewritten(format!(
        "the keys that are not declared are sent under `{key}`"
    ));
    step.plan.down.push(Box::new(Gathered { key, declared }));
}

fn as_pairs(step: &mut Step<'_, '_>, values: Value) {
    let mut key = json!({"type": "string"});
    if let Some(names) = step.take("propertyNames") {
        conjoin(&mut key, names);
    }
    let mut pair = json!({
        "type": "object",
        "properties": {"key": key, "value": values},
        "required": ["key", "value"],
    });
    if step.rules.objects == Objects::Closed {
        pair["additionalProperties"] = false.into();
    }
    let mut pairs = json!({"type": "array", "items": pair});
    for (from, to) in [("minProperties", "minItems"), ("maxProperties", "maxItems")] {
        if let Some(count) = step.take(from) {
            pairs[to] = count;
        }
    }
    if pairs["minItems"].as_u64() > Some(1) {
        step.loosened(
            "a repeated key can fill the least number of entries, and is refused on the call",
        );
    }
    step.notes
        .push("A map, as a list of entries with distinct keys.".to_owned());
    for keyword in ["required", "dependentRequired"] {
        if let Some(keys) = step.take(keyword)
            && keys != json!([])
        {
            step.restate(&format!("`{keyword}`"), format!("Required keys: {keys}."));
        }
    }
    step.reshape(pairs);
    step.rewritten("the map is sent as a list of key and value pairs");
    step.plan.down.push(Box::new(Pairs));
}

struct Pairs;

impl Inverse for Pairs {
    fn name(&self) -> &'static str {
        "pairs"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::Array(pairs) = value else {
            return Ok(value);
        };
        let mut map = Node::new();
        for (index, pair) in pairs.into_iter().enumerate() {
            let Some((key, value)) = key_and_value(pair) else {
                let message = "must be an object with a string `key`, a `value`, and nothing else";
                return Err(Issue::new(message).with_path([index]));
            };
            if map.insert(key, value).is_some() {
                let path = [PathSegment::from(index), PathSegment::from("key")];
                return Err(Issue::new("repeats an earlier key").with_path(path));
            }
        }
        Ok(map.into())
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        if let (Some(PathSegment::Key(key)), Value::Array(pairs)) = (path.front(), sent)
            && let Some(index) = pairs.iter().position(|pair| pair["key"] == *key)
        {
            path[0] = "value".into();
            path.push_front(index.into());
        }
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        let entries = value.as_object()?.iter();
        Some(
            entries
                .map(|(key, value)| json!({"key": key, "value": value}))
                .collect(),
        )
    }
}

fn key_and_value(pair: Value) -> Option<(String, Value)> {
    let mut pair = node::into_node(pair);
    let Value::String(key) = pair.remove("key").filter(|key| digits::of(key).is_none())? else {
        return None;
    };
    let value = pair.remove("value")?;
    pair.is_empty().then_some((key, value))
}

struct Gathered {
    key: String,
    declared: HashSet<String>,
}

impl Inverse for Gathered {
    fn name(&self) -> &'static str {
        "gathered"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::Object(mut fields) = value else {
            return Ok(value);
        };
        let issue = |message: String| Issue::new(message).with_path([self.key.as_str()]);
        let others = match node::remove(&mut fields, &self.key) {
            Some(Value::Object(others)) => others,
            None | Some(Value::Null) => Node::new(),
            Some(_) => return Err(issue("must hold a map of further fields".to_owned())),
        };
        for (name, value) in others {
            if fields.contains_key(&name) {
                return Err(issue(format!("repeats the field `{name:.100}`")));
            }
            fields.insert(name, value);
        }
        Ok(fields.into())
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        if let Some(PathSegment::Key(name)) = path.front()
            && !self.declared.contains(name)
            && sent.get(name).is_none()
        {
            path.push_front(self.key.as_str().into());
        }
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        let mut fields = value.as_object()?.clone();
        let others = node::take_where(&mut fields, |name| !self.declared.contains(name));
        if !others.is_empty() || self.declared.is_empty() {
            fields.insert(self.key.clone(), others.into());
        }
        Some(fields.into())
    }
}
