//! The host's tools, as a set whose tools describe themselves and do nothing.

use std::{collections::HashMap, sync::Arc};

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::Value;
use standard_tool::{Context, Definition, Error, Meta, Output, Tool, ToolSet};

use crate::{
    failure::{Failure, read},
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
    unusable: Option<String>,
}

pub(crate) struct Tools {
    pub(crate) set: ToolSet,
    schemas: HashMap<String, Arc<HostSchema>>,
}

impl Tools {
    pub(crate) fn read(text: &str) -> Result<Self, Failure> {
        let mut set = ToolSet::new();
        let mut schemas = HashMap::new();
        for tool in read::<Vec<HostTool>>("the tools", text)? {
            let meta = Meta::new().with(OWN_NAME, tool.name.as_str());
            let mut definition = Definition::new(&tool.name, tool.description).with_meta(meta);
            let schema = match tool.unusable {
                Some(reason) => Some(HostSchema(Err(reason))),
                None => tool.input_schema.map(HostSchema::new),
            };
            if let Some(schema) = schema.map(Arc::new) {
                definition = definition.with_input_schema(Arc::clone(&schema));
                schemas.insert(tool.name, schema);
            }
            let idle = |_, _| async { Ok(Output::new(Value::Null)) };
            set.push(Tool::from_definition(definition, idle))
                .map_err(Failure::usage)?;
        }
        Ok(Self { set, schemas })
    }

    /// Holds arguments to the limits on size and depth that a tool in Rust has.
    pub(crate) fn admit(&self, tool: &str, arguments: &Value) -> Result<(), Error> {
        let run = self
            .set
            .execute(tool, arguments.clone().into(), Context::new());
        match run.now_or_never() {
            Some(Err(error)) => Err(error),
            _ => Ok(()),
        }
    }

    /// Holds arguments to the tool's JSON Schema.
    pub(crate) fn check(&self, tool: &str, arguments: &Value) -> Result<(), Error> {
        self.schemas
            .get(tool)
            .map_or(Ok(()), |schema| schema.check(arguments))
    }
}
