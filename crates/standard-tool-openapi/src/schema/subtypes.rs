//! Inheritance: a parent with a `discriminator`, and the schemas that extend it by `allOf`.
//!
//! Where a request names the parent, it takes any of those.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use super::family::branches;
use crate::{
    document::{Document, entries, items},
    error::Reason,
    parse,
};

#[derive(Clone)]
pub(crate) struct Subtype<'a> {
    pub(crate) schema: &'a Value,
    /// A reference to it.
    pub(super) pointer: String,
    /// The discriminator's property, and the values of it that mean this subtype.
    pub(super) property: &'a str,
    pub(super) tags: Vec<Value>,
}

#[derive(Default)]
pub(crate) struct Hierarchy<'a> {
    subtypes: HashMap<*const Value, Vec<Subtype<'a>>>,
    /// Each parent and each subtype.
    members: HashSet<*const Value>,
}

impl<'a> Document<'a> {
    /// All that extend this very schema, at any depth.
    pub(crate) fn subtypes(&self, schema: &Value) -> &[Subtype<'a>] {
        self.hierarchy()
            .subtypes
            .get(&ptr::from_ref(schema))
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_in_hierarchy(&self, schema: &Value) -> bool {
        self.hierarchy().members.contains(&ptr::from_ref(schema))
    }

    /// Whether a schema only refers to one that has subtypes.
    pub(crate) fn offers_subtypes(&self, schema: &'a Value) -> Result<bool, Reason> {
        let family = self.family(schema)?;
        let first = family
            .into_iter()
            .find(|part| self.is_in_hierarchy(part) || extends(part));
        Ok(first.is_some_and(|first| !self.subtypes(first).is_empty()))
    }

    fn hierarchy(&self) -> &Hierarchy<'a> {
        self.hierarchy.get_or_init(|| {
            let list = if parse::is_swagger(self.root) {
                "#/definitions"
            } else {
                "#/components/schemas"
            };
            let named = self
                .target(list)
                .and_then(|all| self.resolve(all))
                .into_iter()
                .flat_map(entries);
            // A broken schema costs only the operations that reach it.
            let named = Vec::from_iter(
                named.filter_map(|(name, schema)| Some((name, self.resolve(schema).ok()?))),
            );
            let mut hierarchy = Hierarchy::default();
            if named.iter().any(|(_, schema)| {
                [*schema]
                    .into_iter()
                    .chain(items(&schema["allOf"]))
                    .any(|part| property_of(part).is_some())
            }) {
                let mut seen = HashSet::new();
                // A schema's own name comes before any alias.
                let is_alias = |name: &str| {
                    self.root
                        .pointer(&format!("{}/{name}/$ref", &list[1..]))
                        .is_some()
                };
                let (aliases, own): (Vec<_>, Vec<_>) =
                    named.into_iter().partition(|(name, _)| is_alias(name));
                for (name, schema) in own
                    .into_iter()
                    .chain(aliases)
                    .filter(|(_, schema)| seen.insert(ptr::from_ref(*schema)))
                {
                    _ = self.add_subtype(&mut hierarchy, format!("{list}/{name}"), name, schema);
                }
                hierarchy.subtypes.retain(|parent, _| seen.contains(parent));
                hierarchy
                    .subtypes
                    .values_mut()
                    .for_each(|all| all.sort_by(|a, b| a.pointer.cmp(&b.pointer)));
            }
            hierarchy
        })
    }

    fn add_subtype(
        &self,
        hierarchy: &mut Hierarchy<'a>,
        pointer: String,
        name: &'a str,
        schema: &'a Value,
    ) -> Result<(), Reason> {
        let mut parents = Vec::new();
        let family = self.family(schema)?;
        for &part in &family[1..] {
            // One that lists its children needs no help.
            if part.get("$ref").is_none()
                && branches(part).next().is_none()
                && self
                    .family(part)?
                    .into_iter()
                    .any(|it| property_of(it).is_some())
            {
                parents.push(part);
            }
        }
        let Some(property) = family
            .iter()
            .find_map(|part| property_of(part))
            .filter(|_| !parents.is_empty())
        else {
            return Ok(());
        };
        let subtype = Subtype {
            tags: self.tags(name, schema, property, &family)?,
            schema,
            pointer,
            property,
        };
        for parent in parents {
            self.spend(128 + subtype.pointer.len())?;
            hierarchy
                .members
                .extend([ptr::from_ref(parent), ptr::from_ref(schema)]);
            hierarchy
                .subtypes
                .entry(ptr::from_ref(parent))
                .or_default()
                .push(subtype.clone());
        }
        Ok(())
    }

    /// Those of the `mapping`, or else the schema's name. There are none if the property can't have that value.
    fn tags(
        &self,
        name: &'a str,
        schema: &'a Value,
        property: &str,
        family: &[&'a Value],
    ) -> Result<Vec<Value>, Reason> {
        let mut tags = Vec::new();
        for (tag, target) in family
            .iter()
            .flat_map(|part| entries(&part["discriminator"]["mapping"]))
        {
            self.spend(1)?;
            let target = target.as_str().unwrap_or_default();
            if crate::reference::last_name(target) == name && !tags.contains(&tag) || target == name
            {
                tags.push(tag);
            }
        }
        if tags.is_empty() {
            let own = ["x-ms-discriminator-value", "x-discriminator-value"]
                .into_iter()
                .find_map(|key| schema[key].as_str());
            tags.push(own.unwrap_or(name));
        }
        let mut tags = Vec::from_iter(tags.into_iter().map(Value::from));
        for (_, declared) in self
            .properties(family)?
            .into_iter()
            .filter(|(key, _)| *key == property)
        {
            for part in self.family(declared)? {
                let spelt = |value: &Value| {
                    value
                        .as_str()
                        .map_or_else(|| value.to_string(), str::to_lowercase)
                };
                let allowed = part
                    .get("const")
                    .map_or(items(&part["enum"]), std::slice::from_ref);
                if !allowed.is_empty() {
                    let like = |tag: &Value| {
                        allowed
                            .iter()
                            .find(|it| *it == tag)
                            .or_else(|| allowed.iter().find(|it| spelt(it) == spelt(tag)))
                    };
                    tags = tags.iter().filter_map(like).cloned().collect();
                } else if part["type"].as_str().is_some_and(|name| name != "string") {
                    tags = tags
                        .iter()
                        .filter_map(|tag| serde_json::from_str(&spelt(tag)).ok())
                        .collect();
                }
            }
        }
        Ok(tags)
    }
}

/// Swagger 2.0 has the name alone.
fn property_of(schema: &Value) -> Option<&str> {
    let discriminator = schema.get("discriminator")?;
    discriminator
        .as_str()
        .or(discriminator["propertyName"].as_str())
}

/// Whether a schema adds fields to what it refers to, and so means that very type.
pub(super) fn extends(schema: &Value) -> bool {
    let adds = |part: &&Value| part.get("$ref").is_some() || part.get("properties").is_some();
    schema.get("properties").is_some() || items(&schema["allOf"]).iter().filter(adds).count() > 1
}
