//! A tuple as an object with a property for each position.

use std::collections::VecDeque;

use serde_json::{Value, json};
use standard_tool::{
    __private::{Types, limit, rename},
    Issue, PathSegment,
};

use crate::rewrite::{
    plan::Inverse,
    step::{Node, Step, into_list},
};

pub(super) fn encode(step: &mut Step<'_, '_>) {
    let rules = step.rewriter.rules;
    if rules.composition || !step.is(Types::ARRAY) || step.has("enum") || step.has("const") {
        return;
    }
    // With every `allOf` merged, the two keywords mean the same.
    if !step.has("items") {
        rename(&mut step.node, "unevaluatedItems", "items");
    }
    step.take("unevaluatedItems");
    if rules.tuples || !step.has("prefixItems") {
        return;
    }
    let mut count = |keyword: &str| {
        step.take(keyword)
            .and_then(|count| usize::try_from(count.as_u64()?).ok())
    };
    let (least, most) = (count("minItems").unwrap_or(0), count("maxItems"));
    let mut slots = into_list(step.take("prefixItems"));
    slots.truncate(most.unwrap_or(usize::MAX));
    // A null item holds a place, so it is never the same as an absent one, whatever its default.
    for slot in slots.iter_mut().filter_map(Value::as_object_mut) {
        slot.retain(|keyword, value| keyword != "default" || !value.is_null());
    }
    let names: Vec<String> = (1..=slots.len())
        .map(|position| step.rewriter.fresh(&format!("item{position}")))
        .collect();
    let mut required: Vec<String> = names.iter().take(least).cloned().collect();
    let mut properties: Node = names.iter().cloned().zip(slots).collect();

    let rest = step.rewriter.fresh("more_items");
    let items = step.take("items").unwrap_or(Value::Bool(true));
    if items != false && most.is_none_or(|most| most > names.len()) {
        let mut more = json!({"type": "array", "items": items});
        if least > names.len() {
            more["minItems"] = (least - names.len()).into();
            required.push(rest.clone());
        }
        if let Some(most) = most {
            more["maxItems"] = (most - names.len()).into();
        }
        properties.insert(rest.clone(), more);
    } else if least > names.len() {
        step.is_impossible = true;
    }
    step.notes
        .push("A tuple, with its items as fields.".to_owned());
    if properties.len() - required.len() > 1 {
        step.restate(
            "the order of the optional items",
            "An item needs all those before it.".to_owned(),
        );
    }
    if let Some(unique) = step
        .take("uniqueItems")
        .and_then(|unique| limit("uniqueItems", &unique))
    {
        step.restate("`uniqueItems`", super::constraints::sentence(&unique));
    }
    step.reshape(
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
    );
    step.rewritten("the tuple is sent as an object");
    step.plan.before.push(Box::new(AsObject { names, rest }));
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
        let mut items: Vec<Value> = self
            .names
            .iter()
            .map_while(|name| fields.remove(name))
            .collect();
        if let Some(stray) = fields.keys().find(|key| !self.names.contains(key)) {
            return Err(Issue::new("unknown field").with_path([stray.as_str()]));
        }
        if let Some(gap) = self
            .names
            .get(items.len())
            .filter(|_| !fields.is_empty() || !more.is_empty())
        {
            return Err(
                Issue::new("is required, since a later item is given").with_path([gap.as_str()])
            );
        }
        items.extend(more);
        Ok(items.into())
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        let (Some(&PathSegment::Index(index)), true) = (path.front(), sent.is_object()) else {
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
        let more = items
            .get(self.names.len()..)
            .filter(|more| !more.is_empty())
            .map(|more| (&self.rest, json!(more)));
        Some(
            self.names
                .iter()
                .zip(items.iter().cloned())
                .chain(more)
                .collect(),
        )
    }
}
