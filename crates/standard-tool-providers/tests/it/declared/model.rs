//! A model that sees nothing but the declared schema. It shares no code with the rewriter.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 8;

/// One try at a call. It may not fit, which the caller checks.
pub(super) struct Model<'a> {
    rng: &'a mut Rng,
    declared: &'a Value,
    /// Each free string is another, so it can be found again.
    strings: usize,
    /// The `id` of each tagged object, with the tag of the branch that was chosen for it.
    pub(super) choices: Vec<Choice>,
}

pub(super) struct Choice {
    pub(super) id: Value,
    pub(super) tag: Value,
    pub(super) is_tag_sent: bool,
}

impl<'a> Model<'a> {
    pub(super) fn new(rng: &'a mut Rng, declared: &'a Value) -> Self {
        Self {
            rng,
            declared,
            strings: 0,
            choices: Vec::new(),
        }
    }

    pub(super) fn call(&mut self) -> Option<Value> {
        self.value(vec![self.declared], 0)
    }

    fn pick<'v>(&mut self, list: &'v Value) -> Option<&'v Value> {
        match list {
            Value::Array(members) => self.rng.choice(members),
            Value::Null => None,
            one => Some(one),
        }
    }

    /// The nodes that hold at once, with a branch chosen of each union.
    fn nodes(&mut self, mut pending: Vec<&'a Value>) -> Vec<&'a Value> {
        let mut nodes = Vec::new();
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(
                node["$ref"]
                    .as_str()
                    .and_then(|to| self.declared.pointer(&to[1..])),
            );
            pending.extend(node["allOf"].as_array().into_iter().flatten());
            pending.extend(self.pick(&node["anyOf"]));
            pending.extend(self.pick(&node["oneOf"]));
        }
        nodes
    }

    fn value(&mut self, schemas: Vec<&'a Value>, depth: usize) -> Option<Value> {
        let nodes = self.nodes(schemas);
        if depth > MAX_DEPTH {
            return None;
        }
        if let Some(only) = get(&nodes, "const") {
            return Some(only.clone());
        }
        if let Some(listed) = get(&nodes, "enum") {
            return self.pick(listed).cloned();
        }
        match get(&nodes, "type")
            .and_then(|types| self.pick(types))
            .and_then(Value::as_str)
        {
            Some("object") => self.object(&nodes, depth + 1),
            Some("array") => self.array(&nodes, depth + 1),
            Some("string") => self.string(&nodes),
            Some("integer" | "number") => Some(self.rng.u8(1..3).into()),
            Some("boolean") => Some(self.rng.bool().into()),
            Some(_) => Some(Value::Null),
            None => Some(self.anything()),
        }
    }

    fn fresh_string(&mut self) -> String {
        self.strings += 1;
        format!("s{}", self.strings)
    }

    fn anything(&mut self) -> Value {
        let text = self.fresh_string();
        [json!(text), json!([text]), json!({text: null}), json!(1)][self.rng.usize(..4)].clone()
    }

    fn string(&mut self, nodes: &[&Value]) -> Option<Value> {
        let says = |words: &str| {
            nodes
                .iter()
                .any(|node| node["description"].to_string().contains(words))
        };
        if says("JSON text that matches") || says("It must match") {
            // Following a schema that is only put in words is more than this model can do.
            None
        } else if says("An object with any fields") {
            Some(json!({self.fresh_string(): 1}).to_string().into())
        } else if says("Any value, written as JSON") {
            Some(self.anything().to_string().into())
        } else {
            Some(self.fresh_string().into())
        }
    }

    fn array(&mut self, nodes: &[&'a Value], depth: usize) -> Option<Value> {
        let least = get(nodes, "minItems").and_then(Value::as_u64).unwrap_or(0) as usize;
        let most = if depth > 3 { least } else { 2 };
        let mut items = Vec::new();
        for index in 0..self.rng.usize(least..=most) {
            let slot = get(nodes, "prefixItems").and_then(|slots| slots.get(index));
            items.push(self.value(Vec::from_iter(slot.or(get(nodes, "items"))), depth)?);
        }
        Some(items.into())
    }

    fn object(&mut self, nodes: &[&'a Value], depth: usize) -> Option<Value> {
        let mut fields = Map::new();
        let properties = get(nodes, "properties").and_then(Value::as_object);
        let required = get(nodes, "required").and_then(Value::as_array);
        for (name, schema) in properties.into_iter().flatten() {
            if required.is_some_and(|names| names.contains(&json!(name))) || self.rng.bool() {
                fields.insert(name.clone(), self.value(vec![schema], depth)?);
            }
        }
        if let Some(rest) = get(nodes, "additionalProperties").filter(|rest| **rest != false) {
            fields.insert(self.fresh_string(), self.value(vec![rest], depth)?);
        }
        if let Some(kind) = properties.and_then(|all| all.get("kind")) {
            let tag = self.tag_of(kind);
            self.choices.push(Choice {
                id: fields["id"].clone(),
                tag,
                is_tag_sent: fields.contains_key("kind"),
            });
        }
        Some(fields.into())
    }

    fn tag_of(&mut self, kind: &'a Value) -> Value {
        loop {
            if let Some(tag @ Value::String(_)) = self.value(vec![kind], 0) {
                return tag;
            }
        }
    }
}

fn get<'a>(nodes: &[&'a Value], keyword: &str) -> Option<&'a Value> {
    nodes.iter().find_map(|node| node.get(keyword))
}

/// Gemini's subset of OpenAPI, as the JSON Schema that it stands for.
pub(super) fn from_openapi(schema: &Value) -> Value {
    let mut node = schema.as_object().unwrap().clone();
    for (keyword, value) in &mut node {
        *value = match (keyword.as_str(), value.take()) {
            ("type", Value::String(name)) => name.to_lowercase().into(),
            ("minItems" | "maxItems", Value::String(count)) => count.parse().unwrap(),
            ("items", items) => from_openapi(&items),
            ("anyOf", Value::Array(branches)) => branches.iter().map(from_openapi).collect(),
            ("properties", Value::Object(all)) => all
                .iter()
                .map(|(name, field)| (name, from_openapi(field)))
                .collect(),
            (_, other) => other,
        };
    }
    // It has no way to offer a field that is not declared.
    if node.contains_key("properties") {
        node.insert("additionalProperties".to_owned(), false.into());
    }
    match node.remove("nullable") {
        Some(_) => json!({"anyOf": [node, {"type": "null"}]}),
        None => node.into(),
    }
}
