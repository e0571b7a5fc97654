//! An object with keys of the caller's choice, as a list of key and value pairs.

use std::collections::VecDeque;

use serde_json::{Value, json};
use standard_tool::{
    __private::{Types, rename},
    Issue, PathSegment,
};

use super::json_text;
use crate::rewrite::{
    merge::conjoin,
    plan::Inverse,
    rules::Objects,
    step::{Node, Step, into_node, is_annotation},
};

const MAP_KEYWORDS: [&str; 3] = ["additionalProperties", "patternProperties", "propertyNames"];

pub(super) fn encode(step: &mut Step<'_, '_>) {
    let rules = step.rewriter.rules;
    if rules.composition || !step.is(Types::OBJECT) || step.has("enum") || step.has("const") {
        return;
    }
    // With every `allOf` merged, the two keywords mean the same.
    if !step.has("additionalProperties") {
        rename(
            &mut step.node,
            "unevaluatedProperties",
            "additionalProperties",
        );
    }
    step.take("unevaluatedProperties");
    fold_patterns(step);
    let has_fields = step.properties().next().is_some();
    // Silence means "anything" in an object without fields, and "nothing more" beside fields and at the root.
    let values = match step.get("additionalProperties") {
        None if !has_fields && !step.site.is_root() => Value::Bool(true),
        Some(values) if *values != false => values.clone(),
        _ => return,
    };
    let is_free = values
        .as_object()
        .is_none_or(|values| values.keys().all(|keyword| is_annotation(keyword)));
    let disguise = if is_free { Types::STRING } else { Types::ARRAY };
    match rules.objects {
        Objects::Any => {}
        // llama.cpp takes an object to be closed unless it is told otherwise.
        Objects::UntypedMaps if is_free => step.set("additionalProperties", true),
        _ if has_fields || step.site.is_root() || step.site.rivals.overlaps(disguise) => {
            gather(step, values, has_fields)
        }
        _ if is_free => json_text::encode_object(step),
        _ => as_pairs(step, values),
    }
}

/// Says `patternProperties` with `additionalProperties` and `propertyNames`, which is exact for a lone pattern.
fn fold_patterns(step: &mut Step<'_, '_>) {
    let patterns = step
        .take("patternProperties")
        .map(into_node)
        .unwrap_or_default();
    if patterns.is_empty() {
        return;
    }
    let has_fields = step.properties().next().is_some();
    let rest = step
        .take("additionalProperties")
        .filter(|rest| *rest != false);
    if patterns.len() > 1 || rest.is_some() || has_fields {
        let sentence = format!(
            "By key pattern, values must match {}.",
            json_text::excerpt(step.rewriter.document, &patterns.clone().into())
        );
        step.restate("`patternProperties`", sentence);
    }
    if rest.is_none() && !has_fields {
        let names: Vec<&str> = patterns.keys().map(String::as_str).collect();
        conjoin(
            step.node
                .entry("propertyNames")
                .or_insert(Value::Bool(true)),
            json!({"pattern": names.join("|")}),
        );
    }
    let mut values: Vec<Value> = patterns
        .into_iter()
        .map(|(_, schema)| schema)
        .chain(rest)
        .collect();
    step.set(
        "additionalProperties",
        if values.len() == 1 {
            values.remove(0)
        } else {
            json!({"anyOf": values})
        },
    );
}

/// Moves the undeclared keys under one property, whose own turn will encode it.
fn gather(step: &mut Step<'_, '_>, values: Value, has_fields: bool) {
    if has_fields {
        super::objects::declare_all_required(step);
    }
    let key = step.rewriter.fresh(if has_fields {
        "other_fields"
    } else {
        "entries"
    });
    let moves = |keyword: &str| {
        MAP_KEYWORDS.contains(&keyword)
            || (!has_fields && (keyword.ends_with("Properties") || keyword == "required"))
    };
    let (mut map, kept): (Node, Node) = std::mem::take(&mut step.node)
        .into_iter()
        .partition(|(keyword, _)| moves(keyword));
    step.node = kept;
    map.extend([
        ("type".to_owned(), "object".into()),
        ("additionalProperties".to_owned(), values),
    ]);
    if has_fields {
        map.insert(
            "description".to_owned(),
            "Fields other than those named here.".into(),
        );
    } else if step.rewriter.rules.objects == Objects::Closed {
        // Without it the map is simply empty, but an optional property costs more in strict mode.
        step.set("required", json!([key]));
    }
    let names = step.properties().map(|(name, _)| name.clone()).collect();
    if let Some(properties) = step.properties_mut() {
        properties.insert(key.clone(), map.into());
    }
    step.set("additionalProperties", false);
    step.rewritten(format!(
        "the keys that are not declared are sent under `{key}`"
    ));
    step.plan.before.push(Box::new(Gathered { key, names }));
}

fn as_pairs(step: &mut Step<'_, '_>, values: Value) {
    let mut key = json!({"type": "string"});
    conjoin(
        &mut key,
        step.take("propertyNames").unwrap_or(Value::Bool(true)),
    );
    let mut pair = json!({
        "type": "object",
        "properties": {"key": key, "value": values},
        "required": ["key", "value"],
    });
    if step.rewriter.rules.objects == Objects::Closed {
        pair["additionalProperties"] = false.into();
    }
    let mut pairs = into_node(json!({"type": "array", "items": pair}));
    for (from, to) in [("minProperties", "minItems"), ("maxProperties", "maxItems")] {
        pairs.extend(step.take(from).map(|count| (to.to_owned(), count)));
    }
    if pairs.get("minItems").and_then(Value::as_u64) > Some(1) {
        step.loosened(
            "a repeated key can fill the least number of entries, and is refused on the call",
        );
    }
    step.notes
        .push("A map, as a list of entries with distinct keys.".to_owned());
    for keyword in ["required", "dependentRequired"] {
        if let Some(keys) = step.take(keyword).filter(|keys| *keys != json!([])) {
            step.restate(&format!("`{keyword}`"), format!("Required keys: {keys}."));
        }
    }
    step.reshape(pairs.into());
    step.rewritten("the map is sent as a list of key and value pairs");
    step.plan.before.push(Box::new(Pairs));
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
            let mut pair = into_node(pair);
            let (Some(Value::String(key)), Some(value), true) =
                (pair.remove("key"), pair.remove("value"), pair.is_empty())
            else {
                return Err(Issue::new(
                    "must be an object with a string `key`, a `value`, and nothing else",
                )
                .with_path([index]));
            };
            if map.insert(key, value).is_some() {
                return Err(Issue::new("repeats an earlier key")
                    .with_path([index.into(), PathSegment::from("key")]));
            }
        }
        Ok(map.into())
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        let Some(PathSegment::Key(key)) = path.front() else {
            return;
        };
        if let Some(index) = sent
            .as_array()
            .and_then(|pairs| pairs.iter().position(|pair| pair["key"] == *key))
        {
            path[0] = "value".into();
            path.push_front(index.into());
        }
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        Some(
            value
                .as_object()?
                .iter()
                .map(|(key, value)| json!({"key": key, "value": value}))
                .collect(),
        )
    }
}

struct Gathered {
    key: String,
    /// The declared properties.
    names: Vec<String>,
}

impl Inverse for Gathered {
    fn name(&self) -> &'static str {
        "gathered"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::Object(mut fields) = value else {
            return Ok(value);
        };
        let others = match standard_tool::__private::remove(&mut fields, &self.key) {
            Some(Value::Object(others)) => others,
            None | Some(Value::Null) => Node::new(),
            Some(_) => {
                return Err(
                    Issue::new("must hold a map of further fields").with_path([self.key.as_str()])
                );
            }
        };
        for (name, value) in others {
            if fields.contains_key(&name) {
                return Err(Issue::new(format!("repeats the field `{name:.100}`"))
                    .with_path([self.key.as_str()]));
            }
            fields.insert(name, value);
        }
        Ok(fields.into())
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        if matches!(path.front(), Some(PathSegment::Key(key)) if !self.names.contains(key) && sent.get(key).is_none())
        {
            path.push_front(self.key.as_str().into());
        }
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        let (mut fields, others): (Node, Node) = value
            .as_object()?
            .clone()
            .into_iter()
            .partition(|(key, _)| self.names.contains(key));
        if !others.is_empty() || self.names.is_empty() {
            fields.insert(self.key.clone(), others.into());
        }
        Some(fields.into())
    }
}
