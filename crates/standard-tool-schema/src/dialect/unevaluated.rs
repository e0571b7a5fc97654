//! Spells `unevaluatedProperties` and `unevaluatedItems` with older keywords, where what is
//! evaluated is known ahead.
//!
//! ```text
//! before   {"allOf": [{"properties": {"a": A}}], "unevaluatedProperties": false}
//! after    {"allOf": [{"properties": {"a": A}},
//!                     {"properties": {"a": true}, "additionalProperties": false}]}
//! ```

use serde_json::{Value, json};

use crate::{
    document::Document,
    node::{self, Node},
};

/// Nodes to look at for one answer. Only a reference loop takes more.
const MAX_STEPS: usize = 256;

pub(super) fn replace(node: &mut Node, document: &Document) -> Result<(), String> {
    let unevaluated = node::take_each(node, &["unevaluatedProperties", "unevaluatedItems"]);
    let mut conditions = Vec::new();
    for (keyword, rest) in &unevaluated {
        if *rest == true {
            continue;
        }
        match condition(node, keyword, rest, document) {
            Some(condition) => conditions.push(condition),
            None => return Err(format!("what `{keyword}` covers depends on the value")),
        }
    }
    for condition in conditions {
        node::also(node, condition);
    }
    Ok(())
}

/// A schema that holds `rest` of whatever `node` leaves unevaluated.
fn condition(node: &Node, keyword: &str, rest: &Value, document: &Document) -> Option<Value> {
    let mut evaluated = Evaluated::new(document);
    evaluated.add(node)?;
    let Some(branches) = evaluated.one_of.take() else {
        return Some(evaluated.and_the_rest(keyword, rest));
    };
    let mut closed = Vec::new();
    for branch in branches {
        let mut with_branch = evaluated.clone();
        with_branch.steps_left = MAX_STEPS;
        with_branch.add_schema(branch)?;
        if with_branch.one_of.is_some() {
            return None;
        }
        closed.push(json!({"allOf": [branch, with_branch.and_the_rest(keyword, rest)]}));
    }
    Some(json!({"anyOf": closed}))
}

/// What a schema evaluates whenever it holds.
#[derive(Clone)]
struct Evaluated<'a> {
    document: &'a Document,
    steps_left: usize,
    names: Node,
    patterns: Node,
    all_properties: bool,
    prefix: usize,
    all_items: bool,
    /// Exactly one branch holds, and adds what it evaluates.
    one_of: Option<&'a [Value]>,
}

impl<'a> Evaluated<'a> {
    fn new(document: &'a Document) -> Self {
        Self {
            document,
            steps_left: MAX_STEPS,
            names: Node::new(),
            patterns: Node::new(),
            all_properties: false,
            prefix: 0,
            all_items: false,
            one_of: None,
        }
    }

    fn add_schema(&mut self, schema: &'a Value) -> Option<()> {
        match schema {
            Value::Object(node) => self.add(node),
            _ => Some(()),
        }
    }

    /// `None` if what the node evaluates depends on the value.
    fn add(&mut self, node: &'a Node) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        for (keyword, value) in node {
            match keyword.as_str() {
                "properties" => allow_each(value, &mut self.names),
                "patternProperties" => allow_each(value, &mut self.patterns),
                "additionalProperties" | "unevaluatedProperties" => self.all_properties = true,
                "prefixItems" => self.prefix = self.prefix.max(value.as_array()?.len()),
                "items" | "unevaluatedItems" => self.all_items = true,
                "$ref" => self.add_schema(self.document.resolve(value.as_str()?)?)?,
                "allOf" => {
                    for member in value.as_array()? {
                        self.add_schema(member)?;
                    }
                }
                "oneOf" if self.one_of.is_none() => self.one_of = Some(value.as_array()?),
                "oneOf" | "anyOf" | "if" | "dependentSchemas" | "contains" => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn and_the_rest(&self, keyword: &str, rest: &Value) -> Value {
        let (names, patterns) = (&self.names, &self.patterns);
        match keyword {
            "unevaluatedItems" if self.all_items => json!({}),
            "unevaluatedItems" if self.prefix == 0 => json!({"items": rest}),
            "unevaluatedItems" => json!({"prefixItems": vec![true; self.prefix], "items": rest}),
            _ if self.all_properties => json!({}),
            _ if patterns.is_empty() => json!({"properties": names, "additionalProperties": rest}),
            _ => json!({
                "properties": names,
                "patternProperties": patterns,
                "additionalProperties": rest,
            }),
        }
    }
}

fn allow_each(named: &Value, allowed: &mut Node) {
    for (name, _) in named.as_object().into_iter().flatten() {
        allowed.insert(name.clone(), true.into());
    }
}
