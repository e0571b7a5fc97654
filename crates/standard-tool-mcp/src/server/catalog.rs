//! How each tool is shown to clients, worked out once.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use rmcp::model::{self, JsonObject, ProtocolVersion};
use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{
    __private::{ObjectRoot, subschemas_mut},
    StandardTool, Tool, ToolSet,
};

use super::{ServerError, ServerErrorKind};
use crate::{
    entry::{self, take},
    wire::write::{Promise, RESULT},
};

pub(super) struct Catalog {
    pub(super) tools: ToolSet,
    listings: HashMap<String, Listing>,
}

impl Catalog {
    pub(super) fn new(tools: ToolSet) -> Result<Self, ServerError> {
        let listings = tools.iter().map(|tool| Ok((tool.name().to_owned(), Listing::new(tool)?)));
        Ok(Self { listings: listings.collect::<Result<_, _>>()?, tools })
    }

    /// A caller may have a tool of its own under the name of one of the server's.
    pub(super) fn listing(&self, tool: &Tool) -> Result<Cow<'_, Listing>, ServerError> {
        let is_ours = self.tools.get(tool.name()).is_some_and(|our| std::ptr::eq(our.definition(), tool.definition()));
        match self.listings.get(tool.name()) {
            Some(listing) if is_ours => Ok(Cow::Borrowed(listing)),
            _ => Listing::new(tool).map(Cow::Owned),
        }
    }
}

#[derive(Clone)]
pub(super) struct Listing {
    /// The entry for protocol 2026-07-28, which lets a result be any JSON value.
    entry: model::Tool,
    /// The output schema for earlier protocols, which let it be only an object.
    object_output: Option<(Arc<JsonObject>, Promise)>,
    pub(super) input_is_wrapped: bool,
}

impl Listing {
    fn new(tool: &Tool) -> Result<Self, ServerError> {
        let invalid = |cause: &dyn std::error::Error| {
            ServerError::new(ServerErrorKind::InvalidConfig, format!("cannot describe `{}`: {cause}", tool.name()))
        };
        let mut entry = entry::write(tool).map_err(|error| invalid(&error))?;
        let input = ObjectRoot::for_input(take(&mut entry, "inputSchema").unwrap_or_default());
        // Clients take a null `structuredContent` for a missing one, so a tool that gives nothing promises nothing.
        let output = take(&mut entry, "outputSchema").filter(|schema| schema["type"] != "null");
        // Icons come from a tool's free-form metadata, and are not worth the tool.
        let icons = take(&mut entry, "icons").and_then(|icons| serde_json::from_value(icons).ok());
        if let Some(Value::Object(annotations)) = entry.get_mut("annotations") {
            annotations.retain(|key, value| if key == "title" { value.is_string() } else { value.is_boolean() });
        }
        entry.insert("inputSchema".into(), json!({}));
        let mut entry = model::Tool::deserialize(Value::Object(entry)).map_err(|error| invalid(&error))?;
        entry.icons = icons;
        entry.input_schema = portable(input.schema);
        entry.output_schema = output.clone().map(portable);

        let object_output = output.map(|schema| {
            let mut root = ObjectRoot::for_output(schema, RESULT);
            loosen_tuples(&mut root.schema);
            (portable(root.schema), if root.is_wrapped { Promise::WrappedValue } else { Promise::Value })
        });
        Ok(Self { entry, object_output, input_is_wrapped: input.is_wrapped })
    }

    pub(super) fn entry(&self, version: &ProtocolVersion) -> model::Tool {
        let mut entry = self.entry.clone();
        if version.has_initialize() {
            entry.output_schema = self.object_output.as_ref().map(|(schema, _)| schema.clone());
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
            *schema = if *accepts { json!({}) } else { json!({"not": {}}) };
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
    if let Some(keywords) = schema.as_object_mut().filter(|keywords| keywords.contains_key("prefixItems")) {
        take(keywords, "items");
    }
    subschemas_mut(schema).for_each(loosen_tuples);
}
