//! A tool that takes less than another: one more check comes before the original's own.

use std::{collections::HashSet, sync::Arc};

use serde_json::Value;
use standard_tool_schema::validate::finish_issues;

use crate::{
    BoxFuture, Context, ConversionError, Definition, Error, ErrorKind, Issue, Json, Output, Schema,
    StandardJsonSchema, StandardSchema, StandardTool, Target, Tool,
};

/// What a tool asks beyond its original schema.
pub(super) trait Guard: Send + Sync + 'static {
    /// What is wrong with the arguments, by this guard alone.
    fn issues(&self, arguments: &Value) -> Result<Vec<Issue>, Error>;

    /// The schema that is declared in place of the original.
    fn declared(&self, target: &Target) -> Result<Value, ConversionError>;
}

impl<I, O> Tool<I, O> {
    /// This tool behind a guard. A tool without an input schema stays as it is.
    pub(super) fn guarded<G: Guard>(&self, guard: impl FnOnce(Arc<dyn Schema>) -> G) -> Self {
        let definition = self.definition();
        let Some(original) = definition.input_schema() else {
            return self.clone();
        };
        let schema = Arc::new(GuardedSchema {
            guard: guard(Arc::clone(original)),
            original: Arc::clone(original),
        });
        self.wrapped_in(|inner| Guarded {
            inner,
            definition: definition.clone().with_input_schema(Arc::clone(&schema)),
            schema,
        })
    }
}

struct GuardedSchema<G> {
    guard: G,
    original: Arc<dyn Schema>,
}

impl<G: Guard> GuardedSchema<G> {
    /// Gives the input back as it is held, since a tree would round a long number.
    async fn admit(&self, input: Json) -> Result<Json, Error> {
        let mut issues = match input.as_value() {
            Some(tree) => self.guard.issues(tree)?,
            None => self.guard.issues(&input.clone().into_value()?)?,
        };
        if issues.is_empty() {
            return Ok(input);
        }
        // The tool won't run, so its schema is asked here, and one refusal tells of every fault.
        if let Err(refusal) = self.original.validate(input).await
            && refusal.kind() == ErrorKind::InvalidInput
        {
            let told: HashSet<_> = issues.iter().map(|issue| issue.path().to_vec()).collect();
            let others = refusal.issues().iter().cloned();
            issues.extend(others.filter(|issue| !told.contains(issue.path())));
        }
        Err(Error::invalid_input(finish_issues(issues)))
    }
}

impl<G: Guard> StandardSchema for GuardedSchema<G> {
    fn vendor(&self) -> &str {
        self.original.vendor()
    }

    fn validate(&self, input: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move { self.original.validate(self.admit(input).await?).await })
    }
}

impl<G: Guard> StandardJsonSchema for GuardedSchema<G> {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.guard.declared(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.original.output(target)
    }
}

struct Guarded<G> {
    inner: Arc<dyn StandardTool>,
    definition: Definition,
    schema: Arc<GuardedSchema<G>>,
}

impl<G: Guard> StandardTool for Guarded<G> {
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(async move {
            let input = self.schema.admit(input).await?;
            self.inner.execute(input, context).await
        })
    }
}
