//! Finds a required argument whose schema contradicts itself, so that no call could pass.

use std::ptr;

use serde_json::Value;
use standard_tool_schema::{Types, document::openapi::named_types};

use super::{converter::Converter, outline::Outline};
use crate::{
    document::{VISIT, entries, items},
    error::{Reason, quoted},
};

/// How many levels of required fields are followed.
const DEPTH: usize = 4;

const BOUNDS: [(&str, &str, Types); 3] = [
    ("minimum", "maximum", Types::NUMBER),
    ("minLength", "maxLength", Types::STRING),
    ("minItems", "maxItems", Types::ARRAY),
];

impl Converter<'_> {
    pub(super) fn check_satisfiable(&self, outline: &Outline) -> Result<(), Reason> {
        let Outline::Arguments { fields, .. } = outline else {
            return Ok(());
        };
        for field in fields
            .iter()
            .filter(|field| field.required && !field.is_list)
        {
            let schemas = field
                .schemas
                .iter()
                .map(|&id| &self.fragments[id].schema)
                .collect();
            if let Some(why) = self.contradiction(schemas, &mut Vec::new())? {
                return Err(format!(
                    "no value is valid for its required argument {}: {why}",
                    quoted(&field.name)
                ));
            }
        }
        Ok(())
    }

    /// Why no value fits all of these, if that is plain. `above` has the schemas of the values that require this one.
    fn contradiction<'s>(
        &'s self,
        mut parts: Vec<&'s Value>,
        above: &mut Vec<Vec<*const Value>>,
    ) -> Result<Option<String>, Reason> {
        let identity = Vec::from_iter(parts.iter().copied().map(ptr::from_ref));
        let mut next = 0;
        while let Some(part) = parts.get(next).copied() {
            self.document.spend(VISIT)?;
            parts.extend(items(&part["allOf"]));
            parts.extend(
                part["$ref"]
                    .as_str()
                    .and_then(|name| self.by_reference.get(name))
                    .map(|&id| &self.fragments[id].schema),
            );
            next += 1;
        }
        let types = parts
            .iter()
            .filter_map(|part| named_types(part))
            .fold(Types::ANY, |all, own| all & own);
        let is_only = |kind: Types| types.without(kind) == Types::NONE;
        let says = |why: &str| Ok(Some(why.to_owned()));
        if types == Types::NONE || parts.iter().any(|part| **part == false) {
            return says("its schemas have no type in common");
        }
        let lists = Vec::from_iter(parts.iter().filter_map(|part| {
            part["enum"]
                .as_array()
                .map(Vec::as_slice)
                .or(part.get("const").map(std::slice::from_ref))
        }));
        if let Some((first, others)) = lists.split_first() {
            self.document
                .spend(first.len().min(64) * others.iter().map(|list| list.len()).sum::<usize>())?;
            // Numbers that differ in spelling may be equal, so only the others are compared.
            if !first.iter().any(|value| {
                types.allows(value)
                    && (value.is_number()
                        || first.len() > 64
                        || others.iter().all(|list| list.contains(value)))
            }) {
                return says("no value of its `enum` fits the rest of its schema");
            }
        }
        let numbers = |keyword| parts.iter().filter_map(move |part| part[keyword].as_f64());
        for (low, high, _) in BOUNDS.into_iter().filter(|(.., kind)| is_only(*kind)) {
            if numbers(low)
                .reduce(f64::max)
                .zip(numbers(high).reduce(f64::min))
                .is_some_and(|(low, high)| low > high)
            {
                return says(&format!("its `{low}` is above its `{high}`"));
            }
        }
        if !is_only(Types::OBJECT) || above.len() == DEPTH {
            return Ok(None);
        } else if above.contains(&identity) {
            return says("it requires itself, without end");
        }
        above.push(identity);
        for name in parts
            .iter()
            .flat_map(|part| items(&part["required"]))
            .filter_map(Value::as_str)
        {
            self.document.spend(parts.len())?;
            let forbids = |part: &&Value| {
                part["additionalProperties"] == false
                    && part["properties"].get(name).is_none()
                    && entries(&part["patternProperties"]).next().is_none()
            };
            if parts.iter().any(forbids) {
                return says(&format!(
                    "{} is required, and `additionalProperties` forbids it",
                    quoted(name)
                ));
            }
            let declared = parts
                .iter()
                .filter_map(|part| part["properties"].get(name))
                .collect();
            if let Some(why) = self.contradiction(declared, above)? {
                return says(&format!("in {}, {why}", quoted(name)));
            }
        }
        above.pop();
        Ok(None)
    }
}
