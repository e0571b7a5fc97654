//! The host's tools, as a set whose tools describe themselves and do nothing.

use std::{collections::HashMap, future::ready, sync::Arc};

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::Value;
use standard_tool::{
    BoxFuture, Context, Definition, Error, Json, Meta, Output, StandardTool, ToolSet,
};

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

/// `Tool::from_definition` would do, but it links in a second validator, for JSON text, which
/// WebAssembly has no room for.
struct Idle(Definition);

impl StandardTool for Idle {
    fn definition(&self) -> &Definition {
        &self.0
    }

    fn execute(&self, _: Json, _: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(ready(Ok(Output::new(Value::Null))))
    }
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
            set.push(Idle(definition)).map_err(Failure::usage)?;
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
