//! One schema against one table of rules, and the fixes that several checks share.

use serde_json::{Value, json};
use standard_tool_schema::{
    Node,
    lint::{Fault, Rule, Written, fix},
    node, walk,
    words::limit,
};

use crate::rewrite::{rules::Rules, words::sentence};

pub(super) struct Review<'r> {
    pub(super) written: &'r Written<'r>,
    pub(super) rules: &'r Rules,
    pub(super) faults: Vec<Fault>,
}

impl<'r> Review<'r> {
    pub(super) fn node(&self, index: usize) -> Option<&'r Node> {
        self.written.places.get(index)?.node()
    }

    pub(super) fn report(
        &mut self,
        index: usize,
        rule: Rule,
        message: impl Into<String>,
        fix: String,
    ) {
        let fault = self.written.fault(index, rule, message, fix);
        self.faults.push(fault);
    }

    /// How to do without one of a place's keywords.
    pub(super) fn without(&self, index: usize, keyword: &str) -> String {
        let at = |keyword| self.written.pointer_to(index, keyword);
        let pointer = at(keyword);
        let Some(node) = self.node(index) else {
            return fix::remove(&pointer);
        };
        let value = node::get(node, keyword).unwrap_or(&Value::Null);
        match keyword {
            "const" => fix::steps([fix::remove(&pointer), fix::set(&at("enum"), json!([value]))]),
            "oneOf" if !node.contains_key("anyOf") => fix::rename(&pointer, "anyOf"),
            "allOf" => format!("merge the members of `{pointer}` into the schema around them"),
            "$ref" => format!("replace `{pointer}` with the keywords of {value}"),
            "$defs" | "definitions" if !walk::references(self.written.root).is_empty() => {
                format!("copy each definition to where it is used, and then remove `{pointer}`")
            }
            "prefixItems" => format!(
                "replace `{pointer}` with one schema for all `items`, or the array with an object"
            ),
            "additionalProperties" | "patternProperties" if *value != false => fix::steps([
                fix::remove(&pointer),
                "if it is a map, take a list of objects with a `key` and a `value`".to_owned(),
            ]),
            _ => {
                let words = limit(keyword, value).map(|phrase| Value::from(sentence(&phrase)));
                let note = words.map(|words| format!("say {words} in the description"));
                fix::steps([fix::remove(&pointer), note.unwrap_or_default()])
            }
        }
    }

    /// How to give a type to a place that takes any value, or none.
    pub(super) fn with_type(&self, index: usize) -> String {
        let pointer = self.written.pointer(index);
        let step = match self.written.places[index].schema {
            Value::Bool(false) => return fix::remove(&pointer),
            Value::Bool(true) => fix::set(&pointer, json!({"type": "string"})),
            _ => fix::set(&fix::within(&pointer, "type"), "string"),
        };
        let advice = "if it is not a string, name its type, or take it as JSON text";
        fix::steps([step, advice.to_owned()])
    }
}
