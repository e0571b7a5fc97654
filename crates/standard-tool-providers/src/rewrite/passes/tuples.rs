//! A tuple as an object with a property for each position.
//!
//! ```text
//! before   {"prefixItems": [A], "items": B}                           ["a", 1, 2]
//! after    {"properties": {"item1": A, "more_items": {"items": B}}}   {"item1": "a", "more_items": [1, 2]}
//! ```
//!
//! Needs `references` to have merged every `allOf`, `type_lists` to have left arrays alone, and
//! `maps` to have run, which is for objects that were written as such.

use std::collections::VecDeque;

use serde_json::{Value, json};
use standard_tool::{Issue, PathSegment};
use standard_tool_schema::{Node, Types, node, words::limit};

use crate::rewrite::{plan::Inverse, step::Step, words::sentence};

pub(super) fn encode(step: &mut Step<'_, '_>) {
    if step.rules.composition || step.types() != Types::ARRAY || step.has_any(&["enum", "const"]) {
        return;
    }
    // With every `allOf` merged, the two keywords mean the same.
    if !step.has("items") {
        node::rename(&mut step.node, "unevaluatedItems", "items");
    }
    step.take("unevaluatedItems");
    if !step.rules.tuples && step.has("prefixItems") {
        as_object(step);
    }
}

fn as_object(step: &mut Step<'_, '_>) {
    let least = take_count(step, "minItems").unwrap_or(0);
    let most = take_count(step, "maxItems");
    let mut properties = slots_as_properties(step, most);
    let names: Vec<String> = (1..=properties.len())
        .map(|position| slot_name(step, position))
        .collect();
    let mut required: Vec<String> = names.iter().take(least).cloned().collect();

    let rest = step.job.fresh_key("more_items");
    let needs_more = least > names.len();
    match more_items(step, names.len(), least, most) {
        Some(more) => {
            properties.insert(rest.clone(), more);
            if needs_more {
                required.push(rest.clone());
            }
        }
        None => step.is_impossible |= needs_more,
    }

    step.notes
        .push("A tuple, with its items as fields.".to_owned());
    if properties.len() - required.len() > 1 {
        step.restate(
            "the order of the optional items",
            "An item needs all those before it.",
        );
    }
    if let Some(phrase) = step
        .take("uniqueItems")
        .and_then(|unique| limit("uniqueItems", &unique))
    {
        step.restate("`uniqueItems`", sentence(&phrase));
    }
    step.reshape(json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    }));
    step.rewritten("the tuple is sent as an object");
    step.plan.down.push(Box::new(AsObject { names, rest }));
}

fn take_count(step: &mut Step<'_, '_>, keyword: &str) -> Option<usize> {
    usize::try_from(step.take(keyword)?.as_u64()?).ok()
}

fn slot_name(step: &Step<'_, '_>, position: usize) -> String {
    step.job.fresh_key(&format!("item{position}"))
}

fn slots_as_properties(step: &mut Step<'_, '_>, most: Option<usize>) -> Node {
    let mut slots = step.take_list("prefixItems");
    slots.truncate(most.unwrap_or(usize::MAX));
    let mut properties = Node::new();
    for (index, mut slot) in slots.into_iter().enumerate() {
        // A null item holds a place, so it is never the same as an absent one.
        if let Value::Object(slot) = &mut slot
            && slot.get("default") == Some(&Value::Null)
        {
            node::remove(slot, "default");
        }
        properties.insert(slot_name(step, index + 1), slot);
    }
    properties
}

/// The array of the items that follow the first `slots`, if any may.
fn more_items(
    step: &mut Step<'_, '_>,
    slots: usize,
    least: usize,
    most: Option<usize>,
) -> Option<Value> {
    let items = step.take("items").unwrap_or(Value::Bool(true));
    if items == false || most == Some(slots) {
        return None;
    }
    let mut more = json!({"type": "array", "items": items});
    if least > slots {
        more["minItems"] = (least - slots).into();
    }
    if let Some(most) = most {
        more["maxItems"] = (most - slots).into();
    }
    Some(more)
}

struct AsObject {
    names: Vec<String>,
    rest: String,
}

impl Inverse for AsObject {
    fn name(&self) -> &'static str {
        "tuple"
    }

    fn decode(&self, value: Value) -> Result<Value, Issue> {
        let Value::Object(mut fields) = value else {
            return Ok(value);
        };
        let more = match fields.remove(&self.rest) {
            Some(Value::Array(more)) => more,
            None | Some(Value::Null) => Vec::new(),
            Some(_) => return Err(Issue::new("must be an array").with_path([self.rest.as_str()])),
        };
        let slots: Vec<Option<Value>> = self.names.iter().map(|name| fields.remove(name)).collect();
        if let Some(stray) = fields.keys().next() {
            return Err(Issue::new("unknown field").with_path([stray.as_str()]));
        }
        if let Some(gap) = slots.iter().position(Option::is_none)
            && (slots[gap..].iter().any(Option::is_some) || !more.is_empty())
        {
            let issue = Issue::new("is required, since a later item is given");
            return Err(issue.with_path([self.names[gap].as_str()]));
        }
        Ok(slots.into_iter().flatten().chain(more).collect())
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        let (Some(&PathSegment::Index(index)), Value::Object(_)) = (path.front(), sent) else {
            return;
        };
        if let Some(name) = self.names.get(index) {
            path[0] = name.as_str().into();
        } else {
            path[0] = (index - self.names.len()).into();
            path.push_front(self.rest.as_str().into());
        }
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        let items = value.as_array()?;
        let mut fields: Node = self
            .names
            .iter()
            .cloned()
            .zip(items.iter().cloned())
            .collect();
        if items.len() > self.names.len() {
            fields.insert(self.rest.clone(), items[self.names.len()..].into());
        }
        Some(fields.into())
    }
}
