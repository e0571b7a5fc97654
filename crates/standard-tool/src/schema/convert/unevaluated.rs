//! Spells `unevaluatedProperties` and `unevaluatedItems` with older keywords, where what is evaluated is known ahead.

use serde_json::{Map, Value, json};

use crate::schema::{
    document::Document,
    walk::{also, remove},
};

const MAX_STEPS: usize = 256;

/// What a schema evaluates whenever it holds.
#[derive(Clone, Default)]
struct Evaluated<'a> {
    names: Map<String, Value>,
    patterns: Map<String, Value>,
    all_properties: bool,
    prefix: usize,
    all_items: bool,
    /// Exactly one branch holds, and adds what it evaluates.
    one_of: Option<&'a [Value]>,
}

pub(super) fn replace(node: &mut Map<String, Value>, document: &Document) -> Result<(), String> {
    let (properties, items) = (
        remove(node, "unevaluatedProperties"),
        remove(node, "unevaluatedItems"),
    );
    let mut conditions = Vec::new();
    for (keyword, rest) in [
        ("unevaluatedProperties", properties),
        ("unevaluatedItems", items),
    ] {
        let Some(rest) = rest.filter(|rest| *rest != true) else {
            continue;
        };
        let refusal = || format!("what `{keyword}` covers depends on the value");
        let mut evaluated = Evaluated::default();
        evaluated
            .add(node, document, &mut { MAX_STEPS })
            .ok_or_else(refusal)?;
        let Some(branches) = evaluated.one_of.take() else {
            conditions.push(evaluated.condition(keyword, &rest));
            continue;
        };
        let closed = branches.iter().map(|branch| {
            let mut evaluated = evaluated.clone();
            evaluated.add_schema(branch, document, &mut { MAX_STEPS })?;
            evaluated
                .one_of
                .is_none()
                .then(|| json!({"allOf": [branch, evaluated.condition(keyword, &rest)]}))
        });
        conditions.push(json!({"anyOf": closed.collect::<Option<Vec<_>>>().ok_or_else(refusal)?}));
    }
    conditions
        .into_iter()
        .for_each(|condition| also(node, condition));
    Ok(())
}

impl<'a> Evaluated<'a> {
    fn add_schema(
        &mut self,
        schema: &'a Value,
        document: &'a Document,
        steps: &mut usize,
    ) -> Option<()> {
        schema
            .as_object()
            .map_or(Some(()), |node| self.add(node, document, steps))
    }

    fn add(
        &mut self,
        node: &'a Map<String, Value>,
        document: &'a Document,
        steps: &mut usize,
    ) -> Option<()> {
        *steps = steps.checked_sub(1)?;
        let allowed = |named: &Value| -> Vec<(String, Value)> {
            named
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, _)| (name.clone(), true.into()))
                .collect()
        };
        for (keyword, value) in node {
            match keyword.as_str() {
                "properties" => self.names.extend(allowed(value)),
                "patternProperties" => self.patterns.extend(allowed(value)),
                "additionalProperties" | "unevaluatedProperties" => self.all_properties = true,
                "prefixItems" => self.prefix = self.prefix.max(value.as_array()?.len()),
                "items" | "unevaluatedItems" => self.all_items = true,
                "$ref" => self.add_schema(document.resolve(value.as_str()?)?, document, steps)?,
                "allOf" => value
                    .as_array()?
                    .iter()
                    .try_for_each(|part| self.add_schema(part, document, steps))?,
                "oneOf" if self.one_of.is_none() => self.one_of = Some(value.as_array()?),
                "oneOf" | "anyOf" | "if" | "dependentSchemas" | "contains" => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn condition(&self, keyword: &str, rest: &Value) -> Value {
        match keyword {
            "unevaluatedItems" if self.all_items => json!({}),
            "unevaluatedItems" if self.prefix == 0 => json!({"items": rest}),
            "unevaluatedItems" => json!({"prefixItems": vec![true; self.prefix], "items": rest}),
            _ if self.all_properties => json!({}),
            _ if self.patterns.is_empty() => {
                json!({"properties": self.names, "additionalProperties": rest})
            }
            _ => {
                json!({"properties": self.names, "patternProperties": self.patterns, "additionalProperties": rest})
            }
        }
    }
}
