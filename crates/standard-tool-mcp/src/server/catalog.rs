//! How each tool is shown to clients, worked out once.

use std::{borrow::Cow, collections::HashMap};

use serde_json::{Value, json};
use standard_tool::{Meta, StandardTool, Tool, ToolSet};
use standard_tool_schema::{hints, ops::object_root::ObjectRoot, walk::subschemas_mut};

use super::{ServerError, ServerErrorKind};
use crate::{
    entry::{self, AS_WRITTEN, are_icons, take, take_object},
    rpc::{Raw, protocol::Version, raw},
    wire::write::{Promise, RESULT},
};

#[derive(Default)]
pub(super) struct Catalog {
    pub(super) tools: ToolSet,
    listings: HashMap<String, Listing>,
}

impl Catalog {
    pub(super) fn new(tools: ToolSet) -> Result<Self, ServerError> {
        let listings = tools
            .iter()
            .map(|tool| Ok((tool.name().to_owned(), Listing::new(tool)?)));
        Ok(Self {
            listings: listings.collect::<Result<_, _>>()?,
            tools,
        })
    }

    pub(super) fn listing(&self, tool: &Tool) -> Result<Cow<'_, Listing>, ServerError> {
        self.known(tool).map_or_else(
            || Listing::new(tool).map(Cow::Owned),
            |listing| Ok(Cow::Borrowed(listing)),
        )
    }

    /// Whether a client would get the same list from both.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        self.entries().eq(other.entries())
    }

    fn entries(&self) -> impl Iterator<Item = Option<&str>> {
        self.tools
            .iter()
            .map(|tool| Some(self.listings.get(tool.name())?.entry.get()))
    }

    /// A caller may have a tool of its own under the name of one of the server's.
    fn known(&self, tool: &Tool) -> Option<&Listing> {
        let is_ours = std::ptr::eq(self.tools.get(tool.name())?.definition(), tool.definition());
        self.listings.get(tool.name()).filter(|_| is_ours)
    }
}

#[derive(Clone)]
pub(super) struct Listing {
    /// The entry for protocol 2026-07-28, which lets a result be any JSON value.
    entry: Raw,
    /// The entry for earlier protocols, which let it be only an object, if that makes a difference.
    older_entry: Option<Raw>,
    older_promise: Promise,
    pub(super) input_is_wrapped: bool,
    #[cfg(feature = "http-server")]
    pub(super) mirrored: Vec<crate::rpc::headers::Mirrored>,
}

impl Listing {
    pub(super) fn new(tool: &Tool) -> Result<Self, ServerError> {
        let invalid = |cause: &dyn std::error::Error| {
            ServerError::new(
                ServerErrorKind::InvalidConfig,
                format!("cannot describe `{}`: {cause}", tool.name()),
            )
        };
        let mut entry = entry::write(tool).map_err(|error| invalid(&error))?;
        let mut written = take_object(&mut entry, AS_WRITTEN);
        if let Some(mark) = take(&mut written, Meta::NEEDS_APPROVAL)
            && let Value::Object(meta) = entry.entry("_meta").or_insert_with(|| json!({}))
        {
            meta.entry(Meta::NEEDS_APPROVAL).or_insert(mark);
        }
        let input = ObjectRoot::for_input(entry["inputSchema"].take());
        // Clients take a null `structuredContent` for a missing one, so a tool that gives nothing promises nothing.
        let mut output = take(&mut entry, "outputSchema").filter(|schema| schema["type"] != "null");
        if let Some(schema) = &mut output {
            // Clients enforce formats on a result, and everyday URLs and durations break these two.
            hints::remove_formats(schema, &|format| matches!(format, "uri" | "duration"));
        }
        if !entry.get("icons").is_none_or(are_icons) {
            take(&mut entry, "icons");
        }
        if let Some(Value::Object(annotations)) = entry.get_mut("annotations") {
            annotations.retain(|key, value| {
                if key == "title" {
                    value.is_string()
                } else {
                    value.is_boolean()
                }
            });
        }
        #[cfg(feature = "http-server")]
        let mirrored = crate::rpc::headers::mirrored(&input.schema).unwrap_or_default();
        entry["inputSchema"] = portable(input.schema);
        let mut older_output = output
            .clone()
            .map(|schema| ObjectRoot::for_output(schema, RESULT));
        let older_promise = match &older_output {
            None => Promise::Nothing,
            Some(root) if root.is_wrapped => Promise::WrappedValue,
            Some(_) => Promise::Value,
        };
        if let Some(schema) = output {
            let as_written = take(&mut written, "outputSchema");
            older_output.take_if(|_| as_written.as_ref().is_some_and(|it| it["type"] == "object"));
            entry.insert(
                "outputSchema".into(),
                as_written.unwrap_or_else(|| portable(schema)),
            );
        }
        // What reading filled in is left out again, unless it has been changed since.
        entry.retain(|key, value| written.get(key) != Some(value));
        let new_entry = raw(&entry);
        let older_entry = older_output.map(|mut root| {
            loosen_tuples(&mut root.schema);
            entry["outputSchema"] = portable(root.schema);
            raw(&entry)
        });
        Ok(Self {
            older_entry: older_entry.filter(|older| older.get() != new_entry.get()),
            entry: new_entry,
            older_promise,
            input_is_wrapped: input.is_wrapped,
            #[cfg(feature = "http-server")]
            mirrored,
        })
    }

    pub(super) fn entry(&self, version: Version) -> Raw {
        self.older_entry
            .as_ref()
            .filter(|_| version.is_older())
            .unwrap_or(&self.entry)
            .clone()
    }

    pub(super) fn promise(&self, version: Version) -> Promise {
        match self.older_promise {
            Promise::WrappedValue if !version.is_older() => Promise::Value,
            promise => promise,
        }
    }
}

/// The schema with `true` and `false` spelt as objects at the root and for properties, where clients insist on one.
fn portable(mut schema: Value) -> Value {
    fn spell(schema: &mut Value) {
        if let Value::Bool(accepts) = schema {
            *schema = if *accepts {
                json!({})
            } else {
                json!({"not": {}})
            };
        }
    }
    fn visit(schema: &mut Value) {
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            properties.values_mut().for_each(spell);
        }
        subschemas_mut(schema).for_each(visit);
    }
    spell(&mut schema);
    visit(&mut schema);
    schema
}

/// Older clients check results as draft 7, where `items` also governs the elements that `prefixItems` describes.
fn loosen_tuples(schema: &mut Value) {
    if let Some(keywords) = schema
        .as_object_mut()
        .filter(|keywords| keywords.contains_key("prefixItems"))
    {
        take(keywords, "items");
    }
    subschemas_mut(schema).for_each(loosen_tuples);
}
