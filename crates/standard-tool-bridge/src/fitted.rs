//! The host's tools, under the names and schemas that a provider takes.

use std::{fmt, sync::OnceLock};

use serde_json::{Value, json};
use standard_tool::{StandardTool, Target, ToolSet};
use standard_tool_providers::Provider;

use crate::{
    bound::Bound,
    call::Call,
    failure::Failure,
    options,
    tools::{self, OWN_NAME},
};

/// What [`Provider::fit`] gives, over tools that the host runs.
pub struct Fitted {
    set: ToolSet,
    provider: Provider,
    tools: ToolSet,
    /// It has the same names and decodes alike. The first call makes it.
    bound: OnceLock<Result<Bound, Failure>>,
}

impl Fitted {
    /// Rewrites every schema. `tools` is an array.
    pub fn new(provider: &str, options: &str, tools: &str) -> Result<Self, Failure> {
        let provider = options::provider(provider, options)?;
        let tools = tools::read(tools)?;
        Ok(Self {
            set: provider.fit(&tools)?,
            provider,
            tools,
            bound: OnceLock::new(),
        })
    }

    /// An array of `{name, ownName, description, meta}`. `meta` has the keys to add to the
    /// original's, among them `strict`.
    pub fn definitions(&self) -> String {
        let mut definitions = Vec::new();
        for tool in &self.set {
            let mut meta = tool.definition().meta().as_map().clone();
            definitions.push(json!({
                "name": tool.name(),
                OWN_NAME: meta.remove(OWN_NAME),
                "description": tool.definition().description(),
                "meta": meta,
            }));
        }
        Value::from(definitions).to_string()
    }

    /// The input schema of the tool with this fitted name, for a target such as `draft-2020-12`.
    pub fn input_schema(&self, name: &str, target: &str) -> Result<String, Failure> {
        let tool = self.set.find(name).map_err(Failure::usage)?;
        let Some(schema) = tool.definition().input_schema() else {
            return Err(Failure::usage(format!("`{name}` has no input schema")));
        };
        let written = schema.input(&Target::new(target));
        Ok(written.map_err(Failure::usage)?.to_string())
    }

    /// Decodes arguments in the model's form, for the tool with this fitted name.
    pub fn call(&self, name: &str, arguments: &str) -> Result<Call, Failure> {
        Ok(self.bound()?.call(None, name, arguments))
    }

    /// The same tools, bound with the same options.
    pub fn bound(&self) -> Result<&Bound, Failure> {
        let bind = || Bound::of(&self.provider, &self.tools);
        self.bound.get_or_init(bind).as_ref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fitted").field(&self.set).finish()
    }
}
