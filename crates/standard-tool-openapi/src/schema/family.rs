//! The written schemas that apply to one value, found through the whole document and counted
//! against its limits.

use std::{collections::HashSet, ptr};

use serde_json::Value;
use standard_tool_schema::{
    Types,
    document::openapi::{bare_null, is_secret, is_set, named_types},
};

use crate::{
    document::{Document, VISIT, endless_chain, entries, items, reference},
    error::Reason,
    limits,
};

impl<'a> Document<'a> {
    /// A schema and every schema that its values must also satisfy.
    pub(crate) fn family(&self, schema: &'a Value) -> Result<Vec<&'a Value>, Reason> {
        self.reach(schema, &["allOf"])
    }

    /// A schema and every schema that may apply to the same value.
    pub(crate) fn alternatives(&self, schema: &'a Value) -> Result<Vec<&'a Value>, Reason> {
        self.reach(schema, &["allOf", "anyOf", "oneOf"])
    }

    /// The schemas reached through references and these keywords, each once, in the order of reading.
    pub(crate) fn reach(
        &self,
        schema: &'a Value,
        keywords: &[&str],
    ) -> Result<Vec<&'a Value>, Reason> {
        let (mut found, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![(schema, 0)]);
        while let Some((node, chain)) = stack.pop() {
            self.spend(VISIT)?;
            if !seen.insert(ptr::from_ref(node)) {
                continue;
            }
            found.push(node);
            for keyword in keywords {
                match node.get(keyword) {
                    Some(Value::Array(members)) => {
                        stack.extend(members.iter().rev().map(|member| (member, chain)))
                    }
                    // An item is another value, so a new chain starts there.
                    Some(item) => stack.push((item, 0)),
                    None => {}
                }
            }
            if let Some(reference) = reference(node) {
                if chain == limits::REFERENCE_CHAIN {
                    return Err(endless_chain(&self.shown(reference)));
                }
                stack.push((self.target(reference)?, chain + 1));
            }
        }
        Ok(found)
    }

    /// Whether a schema that may apply to this one's value, or to its items, marks it as secret.
    pub(crate) fn may_be_secret(&self, schema: &'a Value) -> Result<bool, Reason> {
        let keywords = ["allOf", "anyOf", "oneOf", "then", "else", "items"];
        Ok(self.reach(schema, &keywords)?.into_iter().any(is_secret))
    }

    /// The properties that these schemas declare. A name comes once for each declaration.
    pub(crate) fn properties(
        &self,
        schemas: &[&'a Value],
    ) -> Result<Vec<(&'a str, &'a Value)>, Reason> {
        let declared = schemas
            .iter()
            .flat_map(|schema| entries(&schema["properties"]))
            .collect::<Vec<_>>();
        self.spend(declared.iter().map(|(name, _)| VISIT + name.len()).sum())?;
        Ok(declared)
    }

    /// The names that these schemas require.
    pub(crate) fn required(&self, schemas: &[&'a Value]) -> Result<Vec<&'a str>, Reason> {
        let mut names = Vec::new();
        for name in schemas.iter().flat_map(|schema| items(&schema["required"])) {
            self.spend(VISIT + name.as_str().map_or(0, str::len))?;
            names.extend(name.as_str());
        }
        // Draft 3's way, which is mended wherever else it stands.
        for (name, property) in self.properties(schemas)? {
            if property["required"] == true {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// The properties of these schemas that are flagged `readOnly` or `writeOnly`, whichever is
    /// asked for.
    pub(crate) fn flagged(
        &self,
        schemas: &[&'a Value],
        flag: &str,
    ) -> Result<HashSet<&'a str>, Reason> {
        let mut names = HashSet::new();
        let has_flag = |schema: &Value| is_set(schema, flag);
        for (name, property) in self.properties(schemas)? {
            // `Option<T>` is written as a union with null, and the flag then sits on `T`.
            if has_flag(property)
                || self
                    .family(without_null(property))?
                    .into_iter()
                    .any(has_flag)
            {
                names.insert(name);
            }
        }
        Ok(names)
    }
}

pub(crate) fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["anyOf"])
        .iter()
        .chain(items(&schema["oneOf"]))
}

/// The one other branch of a union with null, or else the schema itself.
pub(crate) fn without_null(schema: &Value) -> &Value {
    let is_null = |branch| named_types(branch) == Some(Types::NULL) || bare_null(branch).is_some();
    let says_more = |keyword| schema.get(keyword).is_some();
    let mut others = branches(schema).filter(|branch| !is_null(branch));
    match (others.next(), others.next()) {
        (Some(only), None) if !["properties", "allOf", "$ref"].into_iter().any(says_more) => only,
        _ => schema,
    }
}
