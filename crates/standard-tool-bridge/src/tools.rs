//! The host's tools, as a set whose tools describe themselves and do nothing.

use std::future::ready;

use serde::Deserialize;
use serde_json::Value;
use standard_tool::{Definition, InputLimit, Meta, Tool, ToolSet};

use crate::{
    failure::{self, Failure},
    schema::HostSchema,
};

/// The key of `meta` by which a tool's own name outlives fitting.
pub(crate) const OWN_NAME: &str = "ownName";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HostTool {
    name: String,
    #[serde(default)]
    description: String,
    input_schema: Option<Value>,
    #[serde(default)]
    is_generated: bool,
    unusable: Option<String>,
    #[serde(default)]
    ui: Value,
}

pub(crate) fn read(text: &str) -> Result<ToolSet, Failure> {
    let idle = |tool: HostTool| {
        let mut meta = Meta::new().with(OWN_NAME, tool.name.as_str());
        if !tool.ui.is_null() {
            meta = meta.with("ui", tool.ui);
        }
        // No call of these has a context, which would bring the usual limit.
        let definition = Definition::new(tool.name, tool.description)
            .with_input_limit(InputLimit::DEFAULT.bytes());
        let schema = match tool.unusable {
            Some(reason) => Some(HostSchema(Err(reason))),
            None if tool.is_generated => tool.input_schema.map(HostSchema::generated),
            None => tool.input_schema.map(HostSchema::new),
        };
        let definition = schema
            .into_iter()
            .fold(definition.with_meta(meta), Definition::with_input_schema);
        Tool::from_definition(definition, |_, _| ready(Ok(Value::Null.into())))
    };
    let tools: Vec<HostTool> = failure::read("the tools", text)?;
    ToolSet::from_tools(tools.into_iter().map(idle)).map_err(Failure::usage)
}
