//! An optional property for which null is a value of its own, where every property must be sent.
//!
//! ```text
//! before   {"type": ["string", "null"]}               absent                 null
//! after    {"anyOf": [{"type": "string"}, SPECIAL]}   {"special": "omit"}    {"special": "null"}
//! ```
//!
//! A bare null could mean either, so it is not offered. `optional` calls both steps: `exclude`
//! before the property is rewritten, and `encode` after.

use serde_json::{Value, json};
use standard_tool::Issue;
use standard_tool_schema::{
    Types, node,
    ops::{
        annotations::{describe, take_constraints},
        nullable::forbid_null,
    },
};

use super::references;
use crate::rewrite::{
    plan::{Branch, Inverse, Plan},
    step::Step,
    words::quoted,
};

/// Takes null out of a property that takes these types.
pub(super) fn exclude(step: &mut Step<'_, '_>, name: &str, types: Types) {
    let (document, others) = (step.document, types.without(Types::NULL));
    let Some(field) = step.property_mut(name).filter(|_| others != Types::NONE) else {
        return;
    };
    forbid_null(field);
    // It may also come from a definition, which other fields share.
    if document
        .shapes(&field.clone().into())
        .intended_types()
        .names_null()
    {
        node::also(field, json!({"type": others.spell()}));
    }
}

pub(super) fn encode(step: &mut Step<'_, '_>, names: Vec<String>) {
    if names.is_empty() {
        return;
    }
    let key = step.job.fresh_key("special");
    let choices = json!({"type": "string", "enum": ["omit", "null"]});
    let schema = json!({"type": "object", "properties": {&key: choices}, "required": [key], "additionalProperties": false});
    let special = json!({"$ref": references::share(step, "Special", schema)});
    let inverse = SpecialNull { key, names };
    for name in &inverse.names {
        let Some(field) = step.property_mut(name) else {
            continue;
        };
        let own = Value::Object(take_constraints(field));
        let mut branches = match own.get("anyOf") {
            Some(Value::Array(branches)) => branches.clone(),
            _ => vec![own.clone()],
        };
        branches.retain(|branch| branch["type"] != "null");
        branches.push(special.clone());
        field.insert("anyOf".to_owned(), branches.into());
        describe(field, &format!("Send {}.", inverse.choices()));

        // By the time that the field's own plan runs, a special value has become null.
        let plan = step.plan.fields.entry(name.clone()).or_default();
        let null = Branch::new(json!({"type": "null"}), Plan::default());
        plan.branches = vec![Branch::new(own, std::mem::take(plan)), null];
    }
    step.rewritten(format!(
        "optional and nullable, with a special value for each: {}",
        quoted(&inverse.names, ", ")
    ));
    step.plan.up.push(Box::new(inverse));
}

struct SpecialNull {
    key: String,
    names: Vec<String>,
}

impl SpecialNull {
    fn spell(&self, word: &str) -> Value {
        json!({&self.key: word})
    }

    fn choices(&self) -> String {
        let (omit, null) = (self.spell("omit"), self.spell("null"));
        format!("{omit} to leave it out, or {null} for null")
    }
}

impl Inverse for SpecialNull {
    fn name(&self) -> &'static str {
        "special null"
    }

    fn decode(&self, mut value: Value) -> Result<Value, Issue> {
        let Value::Object(fields) = &mut value else {
            return Ok(value);
        };
        for name in &self.names {
            let Some(field) = fields.get_mut(name) else {
                continue;
            };
            match field
                .get(&self.key)
                .filter(|_| field.as_object().is_some_and(|it| it.len() == 1))
            {
                Some(word) if word == "null" => *field = Value::Null,
                Some(word) if word == "omit" => _ = node::remove(fields, name),
                None if !field.is_null() => {}
                _ => {
                    let message = format!("is unclear, so send {}", self.choices());
                    return Err(Issue::new(message).with_path([name.as_str()]));
                }
            }
        }
        Ok(value)
    }

    fn spells_absence(&self) -> bool {
        true
    }

    #[cfg(test)]
    fn encode(&self, mut value: Value) -> Option<Value> {
        for name in &self.names {
            let field = value
                .as_object_mut()?
                .entry(name)
                .or_insert(self.spell("omit"));
            if field.is_null() {
                *field = self.spell("null");
            }
        }
        Some(value)
    }
}
