//! `const` as `enum`, and listed values as strings where the provider takes no others.

use serde_json::{Value, json};
use standard_tool::{__private::Types, Issue};

use crate::rewrite::{
    plan::Inverse,
    rules::Literals,
    step::{Step, into_list, is_annotation, list, spell},
};

const LEFT_OUT: &str = "the constraints beside `enum` are left out, and enforced on the call";

pub(super) fn simplify(step: &mut Step<'_, '_>) {
    if !step.has("const") && !step.has("enum") {
        return;
    }
    let rules = step.rewriter.rules;
    let fits = |value: &Value| match rules.literals {
        Literals::Any => true,
        Literals::Scalars => !value.is_array() && !value.is_object(),
        Literals::Strings => value.is_string() || value.is_null(),
    };
    if step.get("const").is_some_and(|only| {
        !rules.constants || !fits(only) || (step.has("enum") && !rules.composition)
    }) {
        let only = step.take("const").unwrap_or_default();
        let is_listed = !step.has("enum") || list(&step.node, "enum").contains(&only);
        step.set("enum", Vec::from_iter(is_listed.then_some(only)));
        step.rewritten("`const` is sent as `enum`");
    }
    if rules.composition {
        return;
    }
    let types = Types::declared(&step.node);
    if let Some(Value::Array(values)) = step.node.get_mut("enum") {
        values.retain(|value| types.overlaps(Types::of(value)));
    }
    let values = list(&step.node, "enum");
    if values.iter().all(fits) {
        return drop_encoded_structure(step);
    }
    if step.site.rivals.overlaps(Types::STRING) && !types.overlaps(Types::OBJECT | Types::ARRAY) {
        // As strings they could be taken for a neighbour's.
        let sentence = format!("One of {}.", Value::from(values));
        step.take("enum");
        step.set("type", spell(types));
        return step.restate("`enum`", sentence);
    }
    if step.node.keys().any(|keyword| {
        !is_annotation(keyword) && !["type", "enum", "format"].contains(&keyword.as_str())
    }) {
        step.loosened(LEFT_OUT);
    }
    let values = into_list(step.take("enum"));
    // `1` and `"1"` need telling apart, and then every string is quoted.
    let quotes = values
        .iter()
        .any(|value| !value.is_string() && values.contains(&value.to_string().into()));
    let text = |value: &Value| {
        if value.is_null() || (value.is_string() && !quotes) {
            value.clone()
        } else {
            value.to_string().into()
        }
    };
    let texts: Vec<Value> = values.iter().map(text).collect();
    step.reshape(json!({"type": spell(Types::STRING | (types & Types::NULL)), "enum": texts}));
    step.rewritten("the listed values are sent as strings");
    step.plan
        .before
        .push(Box::new(AsStrings(texts.into_iter().zip(values).collect())));
}

/// A listed array or object is sent as it is, so a tuple or fields that would be encoded can't stand beside the list.
fn drop_encoded_structure(step: &mut Step<'_, '_>) {
    if !Types::declared(&step.node).overlaps(Types::OBJECT | Types::ARRAY) {
        return;
    }
    let has_tuple = !step.rewriter.rules.tuples && step.has("prefixItems");
    let has_keys =
        !step.rewriter.keys.is_empty() && (step.has("properties") || step.has("required"));
    if has_tuple || has_keys {
        step.node.retain(|keyword, _| {
            is_annotation(keyword) || ["type", "enum", "const"].contains(&keyword.as_str())
        });
        step.loosened(LEFT_OUT);
    }
}

/// Each text, with the value that it stands for.
struct AsStrings(Vec<(Value, Value)>);

impl Inverse for AsStrings {
    fn name(&self) -> &'static str {
        "listed strings"
    }

    fn decode(&self, sent: Value) -> Result<Value, Issue> {
        Ok(self
            .0
            .iter()
            .find(|(text, _)| *text == sent)
            .map_or(sent, |(_, value)| value.clone()))
    }

    #[cfg(test)]
    fn encode(&self, value: Value) -> Option<Value> {
        self.0
            .iter()
            .find(|(_, listed)| *listed == value)
            .map(|(text, _)| text.clone())
    }
}
