//! A set as another set, for a framework or a client that talks to the provider itself.

use std::sync::Arc;

use serde_json::Value;
use standard_tool::{
    __private::{SECRET_ARGUMENTS, passed_to, rewrap},
    BoxFuture, Context, ConversionError, Definition, Error, Json, Output, StandardJsonSchema,
    StandardSchema, StandardTool, Target, Tool, ToolSet,
};
use standard_tool_schema::{dialect, keywords::marks_secret, walk};

use crate::{
    BindError, BindErrorKind, Provider,
    binder::{Declared, declare_each},
    bound_tool::BoundTool,
    rewrite::json_schema,
};

impl Provider {
    /// The same tools, under the names and schemas that [`bind`](Self::bind) would declare. When
    /// one is called it decodes the arguments, validates them and runs the original.
    ///
    /// Each tool's `meta` has the key `strict`, which says whether to declare it as strict. The
    /// schemas are always JSON Schema, also where `bind` would spell them as Gemini's OpenAPI.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use standard_tool::{Context, StandardTool, serde_json::json, tool, tool_set};
    /// use standard_tool_providers::OpenAiResponses;
    ///
    /// /// Adds up the votes.
    /// #[tool]
    /// fn tally(votes: BTreeMap<String, u32>) -> u32 {
    ///     votes.values().sum()
    /// }
    ///
    /// let fitted = OpenAiResponses::new().strict(true).fit(&tool_set![tally_tool()]?)?;
    /// assert_eq!(fitted.find("tally")?.definition().meta().get("strict"), Some(&json!(true)));
    ///
    /// let sent = json!({"votes": [{"key": "a", "value": 2}]});
    /// let call = fitted.execute("tally", sent.into(), Context::new());
    /// assert_eq!(futures_executor::block_on(call)?.into_value(), 2);
    /// # Ok::<(), standard_tool::BoxError>(())
    /// ```
    pub fn fit(&self, tools: &ToolSet) -> Result<ToolSet, BindError> {
        if self.deferral.is_some() {
            let message =
                "a fitted set can't defer tools; fit a set from `searchable_except` instead";
            return Err(BindError::new(BindErrorKind::Unsupported, message));
        }
        let mut fitted = Vec::new();
        declare_each(self, tools, |mut declared| {
            let original = declared.bound.tool.clone();
            fitted.push(rewrap(&original, |inner| {
                declared.bound.tool = inner;
                Tool::new(Fitted::new(declared))
            }));
        })?;
        ToolSet::from_tools(fitted).map_err(BindError::from_clash)
    }
}

struct Fitted {
    definition: Definition,
    bound: Arc<BoundTool>,
}

impl Fitted {
    fn new(tool: Declared) -> Self {
        let bound = Arc::new(tool.bound);
        let original = bound.tool.definition();
        let mut meta = original.meta().clone().with("strict", tool.is_strict);
        // Most providers take no `writeOnly`, and JSON text has no place for one.
        if let Ok(Some(schema)) = bound.tool.input_json_schema()
            && walk::any_keyword(&schema, &marks_secret)
        {
            meta = meta.with(SECRET_ARGUMENTS, true);
        }
        let definition = original
            .clone()
            .with_name(&bound.name)
            .with_description(tool.description)
            .with_meta(meta)
            .with_input_schema(FittedSchema {
                declared: json_schema(tool.rewritten),
                bound: Arc::clone(&bound),
            });
        Self { definition, bound }
    }
}

impl StandardTool for Fitted {
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        // The original may have another name, and this is still the same call.
        let context = passed_to(self.bound.tool.name(), context);
        Box::pin(async move { self.bound.run(self.bound.decode(input)?, context).await })
    }
}

/// It gives the verdict that a call would get, and leaves the value in the model's form. So a
/// framework may validate before it calls, and what it keeps in its history fits the declaration.
struct FittedSchema {
    declared: Value,
    bound: Arc<BoundTool>,
}

impl StandardSchema for FittedSchema {
    fn vendor(&self) -> &str {
        "standard-tool"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move {
            let decoded = self.bound.decode(value.clone())?;
            self.bound.validate(&decoded).await?;
            Ok(value)
        })
    }
}

impl StandardJsonSchema for FittedSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        dialect::to(target, &self.declared)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}
