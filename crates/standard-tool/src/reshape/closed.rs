//! A tool that refuses the fields which it doesn't declare.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use standard_tool_schema::{
    dialect,
    ops::close::{self, Plan},
};

use super::guard::Guard;
use crate::{ConversionError, Error, ErrorKind, Issue, Schema, Target, Tool, ToolSet};

impl<I, O> Tool<I, O> {
    /// The same tool, refusing undeclared fields in each object that declares some and is silent
    /// on others. Without this, a misspelt `dryRun` is ignored, and the call runs for real.
    ///
    /// ```
    /// use standard_tool::{Context, RawSchema, Tool, serde_json::{Value, json}};
    ///
    /// let schema = RawSchema::new(json!({"properties": {"dryRun": {"type": "boolean"}}}))?;
    /// let wipe = Tool::builder("wipe", "Deletes everything.")
    ///     .input_schema(schema)
    ///     .handler(|_: Value, _: Context| async { Ok(()) })
    ///     .closed();
    ///
    /// # futures_executor::block_on(async {
    /// let refusal = wipe.call(json!({"dry_run": true}), Context::new()).await.unwrap_err();
    /// assert_eq!(refusal.issues()[0].to_string(), "dry_run: unknown field, did you mean `dryRun`?");
    /// # });
    /// # Ok::<(), standard_tool::SchemaError>(())
    /// ```
    #[must_use]
    pub fn closed(&self) -> Self {
        self.guarded(|original| Closed {
            original,
            plan: OnceLock::new(),
        })
    }
}

impl ToolSet {
    /// The same tools, each [closed](Tool::closed). No schema is read until it is needed.
    #[must_use]
    pub fn closed(&self) -> Self {
        self.map(Tool::closed)
    }
}

struct Closed {
    original: Arc<dyn Schema>,
    /// Made at the first call, since most tools of a large set never get one.
    plan: OnceLock<Result<Plan, ConversionError>>,
}

impl Closed {
    fn written(&self) -> Result<Value, ConversionError> {
        dialect::modern(|target| self.original.input(target))
    }
}

impl Guard for Closed {
    fn issues(&self, arguments: &Value) -> Result<Vec<Issue>, Error> {
        match self.plan.get_or_init(|| self.written().map(close::plan)) {
            Ok(plan) => Ok(plan.strays(arguments)),
            Err(error) => Err(Error::new(
                ErrorKind::Internal,
                format!("the tool is closed, and can't tell its fields: {error}"),
            )),
        }
    }

    fn declared(&self, target: &Target) -> Result<Value, ConversionError> {
        let closed = close::declare(self.written()?);
        if *target == Target::DRAFT_2020_12 {
            return Ok(closed);
        }
        dialect::to(target, &closed)
    }
}
