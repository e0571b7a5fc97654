//! Following references inside a document.

use std::{cell::Cell, collections::HashSet, ptr};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{
    error::{Reason, quoted},
    limits, parse,
};

/// What looking at one schema counts for against [`limits::IMPORT_BYTES`].
const VISIT: usize = 16;

pub(crate) struct Document<'a> {
    pub(crate) root: &'a Value,
    /// In OpenAPI 3.0, what stands beside a `$ref` constrains nothing.
    pub(crate) ignores_siblings: bool,
    spent: Cell<usize>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(root: &'a Value) -> Self {
        let ignores_siblings =
            parse::version(root).is_some_and(|version| version.starts_with("3.0"));
        Self {
            root,
            ignores_siblings,
            spent: Cell::new(0),
        }
    }

    /// Counts work against the limit on the whole import.
    pub(crate) fn spend(&self, bytes: usize) -> Result<(), Reason> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        self.within_limit()
    }

    pub(crate) fn within_limit(&self) -> Result<(), Reason> {
        if self.spent.get() <= limits::IMPORT_BYTES {
            return Ok(());
        }
        let limit = limits::IMPORT_BYTES / limits::MIB;
        Err(format!(
            "the document expands to more than {limit} MiB once its references are followed; split it up"
        ))
    }

    /// What one reference points at.
    pub(crate) fn target(&self, reference: &str) -> Result<&'a Value, Reason> {
        self.spend(reference.len() / VISIT)?;
        let Some(fragment) = reference.strip_prefix('#') else {
            return Err(format!(
                "the external reference {} is never fetched; bundle the document into one file first",
                quoted(reference)
            ));
        };
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        let target = self.root.pointer(&pointer).filter(|_| !pointer.is_empty());
        target.ok_or_else(|| {
            format!(
                "the reference {} points at nothing in the document",
                quoted(reference)
            )
        })
    }

    /// The object at the end of a chain of references.
    pub(crate) fn resolve(&self, mut node: &'a Value) -> Result<&'a Value, Reason> {
        let mut last = "";
        for _ in 0..=limits::REFERENCE_CHAIN {
            let Some(reference) = reference(node) else {
                return Ok(node);
            };
            (last, node) = (reference, self.target(reference)?);
        }
        Err(endless_chain(last))
    }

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
                    return Err(endless_chain(reference));
                }
                stack.push((self.target(reference)?, chain + 1));
            }
        }
        Ok(found)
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
        let names: Vec<_> = schemas
            .iter()
            .flat_map(|schema| items(&schema["required"]))
            .collect();
        self.spend(
            names
                .iter()
                .map(|name| VISIT + name.as_str().map_or(0, str::len))
                .sum(),
        )?;
        Ok(names.into_iter().filter_map(Value::as_str).collect())
    }

    /// The properties of these schemas that are flagged `readOnly` or `writeOnly`, whichever is asked for.
    pub(crate) fn flagged(
        &self,
        schemas: &[&'a Value],
        flag: &str,
    ) -> Result<HashSet<&'a str>, Reason> {
        let mut names = HashSet::new();
        for (name, property) in self.properties(schemas)? {
            // `Option<T>` is written as a union with null, and the flag then sits on `T`.
            if property[flag] == true
                || self
                    .family(without_null(property))?
                    .iter()
                    .any(|part| part[flag] == true)
            {
                names.insert(name);
            }
        }
        Ok(names)
    }
}

pub(crate) fn endless_chain(at: &str) -> Reason {
    let limit = limits::REFERENCE_CHAIN;
    format!(
        "the references through {} form a loop, or a chain of more than {limit}",
        quoted(at)
    )
}

pub(crate) fn reference(node: &Value) -> Option<&str> {
    node.get("$ref")?.as_str()
}

/// The members of an array. Anything else has none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object. Anything else has none.
pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
}

/// A string that says something.
pub(crate) fn text(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

pub(crate) fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["anyOf"])
        .iter()
        .chain(items(&schema["oneOf"]))
}

/// The types that a schema allows, each once. There are none if it names none, or one that JSON doesn't have.
pub(crate) fn types(schema: &Value) -> Vec<&'static str> {
    const TYPES: [&str; 7] = [
        "array", "boolean", "integer", "null", "number", "object", "string",
    ];
    let named = match schema.get("type") {
        Some(Value::Array(list)) if list.len() <= TYPES.len() => list.as_slice(),
        Some(one @ Value::String(_)) => std::slice::from_ref(one),
        _ => &[],
    };
    let mut found = Vec::new();
    for member in named {
        // An unquoted `null` in YAML is the value, where the type's name was meant.
        let name = if member.is_null() {
            "null"
        } else {
            text(member).unwrap_or_default()
        };
        match TYPES
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(name))
        {
            Some(known) if !found.contains(&known) => found.push(known),
            Some(_) => {}
            None => return Vec::new(),
        }
    }
    found
}

pub(crate) fn has_type(schema: &Value, name: &str) -> bool {
    types(schema).contains(&name)
}

/// Whether a branch of a union stands for null. OpenAPI 3.0 has no null type, so generators write a bare `nullable`.
pub(crate) fn is_null_branch(branch: &Value) -> bool {
    branch["type"] == "null" || branch["nullable"] == true && entries(branch).count() == 1
}

/// The one other branch of a union with null, or else the schema itself.
pub(crate) fn without_null(schema: &Value) -> &Value {
    let mut others = branches(schema).filter(|branch| !is_null_branch(branch));
    match (others.next(), others.next()) {
        (Some(only), None)
            if ["properties", "allOf", "$ref"]
                .iter()
                .all(|key| schema.get(key).is_none()) =>
        {
            only
        }
        _ => schema,
    }
}
