//! How each tool is shown to clients, worked out once.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use rmcp::model::{self, JsonObject, ProtocolVersion};
use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{StandardTool, Tool, ToolSet};
use standard_tool_schema::{hints, ops::object_root::ObjectRoot, walk::subschemas_mut};

use super::{ServerError, ServerErrorKind};
use crate::{
    entry::{self, marks_a_header, take},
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

    fn entries(&self) -> impl Iterator<Item = Option<&model::Tool>> {
        self.tools
            .iter()
            .map(|tool| Some(&self.listings.get(tool.name())?.entry))
    }

    /// Whether the tool is sure to be the only reader of its arguments.
    #[cfg(feature = "http-server")]
    pub(super) fn takes_text(&self, tool: &Tool) -> bool {
        self.known(tool)
            .is_some_and(|listing| !listing.has_header_arguments)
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
    entry: model::Tool,
    /// The output schema for earlier protocols, which let it be only an object.
    object_output: Option<(Arc<JsonObject>, Promise)>,
    pub(super) input_is_wrapped: bool,
    /// Some arguments are repeated in `Mcp-Param-*` headers, which rmcp compares with them.
    pub(super) has_header_arguments: bool,
}

impl Listing {
    fn new(tool: &Tool) -> Result<Self, ServerError> {
        let invalid = |cause: &dyn std::error::Error| {
            ServerError::new(
                ServerErrorKind::InvalidConfig,
                format!("cannot describe `{}`: {cause}", tool.name()),
            )
        };
        let mut entry = entry::write(tool).map_err(|error| invalid(&error))?;
        let input = ObjectRoot::for_input(take(&mut entry, "inputSchema").unwrap_or_default());
        // Clients take a null `structuredContent` for a missing one, so a tool that gives nothing promises nothing.
        let mut output = take(&mut entry, "outputSchema").filter(|schema| schema["type"] != "null");
        if let Some(schema) = &mut output {
            // Clients enforce formats on a result, and everyday URLs and durations break these two.
            hints::remove_formats(schema, &|format| matches!(format, "uri" | "duration"));
        }
        // Icons come from a tool's free-form metadata, and are not worth the tool.
        let icons = take(&mut entry, "icons").and_then(|icons| serde_json::from_value(icons).ok());
        if let Some(Value::Object(annotations)) = entry.get_mut("annotations") {
            annotations.retain(|key, value| {
                if key == "title" {
                    value.is_string()
                } else {
                    value.is_boolean()
                }
            });
        }
        entry.insert("inputSchema".into(), json!({}));
        let mut entry =
            model::Tool::deserialize(Value::Object(entry)).map_err(|error| invalid(&error))?;
        entry.icons = icons;
        let has_header_arguments = marks_a_header(&input.schema);
        entry.input_schema = portable(input.schema);
        entry.output_schema = output.clone().map(portable);

        let object_output = output.map(|schema| {
            let mut root = ObjectRoot::for_output(schema, RESULT);
            loosen_tuples(&mut root.schema);
            (
                portable(root.schema),
                if root.is_wrapped {
                    Promise::WrappedValue
                } else {
                    Promise::Value
                },
            )
        });
        Ok(Self {
            entry,
            object_output,
            input_is_wrapped: input.is_wrapped,
            has_header_arguments,
        })
    }

    pub(super) fn entry(&self, version: &ProtocolVersion) -> model::Tool {
        let mut entry = self.entry.clone();
        if version.has_initialize() {
            entry.output_schema = self
                .object_output
                .as_ref()
                .map(|(schema, _)| schema.clone());
        }
        entry
    }

    pub(super) fn promise(&self, version: &ProtocolVersion) -> Promise {
        match &self.object_output {
            None => Promise::Nothing,
            Some((_, promise)) if version.has_initialize() => *promise,
            Some(_) => Promise::Value,
        }
    }
}

/// The schema with `true` and `false` spelt as objects at the root and for properties, where clients insist on one.
fn portable(mut schema: Value) -> Arc<JsonObject> {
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
    match schema {
        Value::Object(schema) => Arc::new(schema),
        _ => Arc::default(),
    }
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
