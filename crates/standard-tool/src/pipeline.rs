use std::sync::Arc;

use standard_tool_schema::Checker;

use crate::{
    BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, RawSchema, Schema, StandardTool,
};

/// Validates, runs, and validates again.
pub(crate) struct Pipeline<F> {
    pub(crate) definition: Definition,
    pub(crate) input: Check,
    pub(crate) output: Check,
    pub(crate) run: F,
}

/// How one side is validated.
pub(crate) enum Check {
    Nothing,
    /// A derived schema, which neither waits nor transforms. `run` does the part that needs the Rust type.
    InPlace(RawSchema),
    With(Arc<dyn Schema>),
}

impl Check {
    pub(crate) fn of(schema: Option<&Arc<dyn Schema>>) -> Self {
        schema.cloned().map_or(Self::Nothing, Self::With)
    }

    async fn of_input(&self, input: Json) -> Result<Json, Error> {
        match self {
            Self::Nothing => Ok(input),
            Self::InPlace(schema) => schema.check_json(&input).map(|()| input),
            Self::With(schema) => schema.validate(input).await,
        }
    }

    async fn of_output(&self, mut output: Output) -> Result<Output, Error> {
        match self {
            Self::Nothing => Ok(output),
            Self::InPlace(schema) => schema.check_json(output.json()).map(|()| output),
            Self::With(schema) => {
                let validated = schema.validate(output.take_json()).await?;
                Ok(output.with_json(validated))
            }
        }
    }
}

/// A tool whose first step is a check of its input, for a caller that has made the same check.
pub(crate) trait ChecksFirst: StandardTool {
    /// `None` unless that step is this checker's verdict, and nothing more.
    fn checker(&self) -> Option<&Arc<Checker>>;

    /// All the other steps.
    fn execute_valid(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>>;
}

impl<F, Fut> Pipeline<F>
where
    F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync,
    Fut: Future<Output = Result<Output, Error>> + Send,
{
    fn start<'a>(
        &'a self,
        check: &'a Check,
        input: Json,
        context: Context,
    ) -> BoxFuture<'a, Result<Output, Error>> {
        Box::pin(async move {
            let input = check.of_input(input).await?;
            let output = self.run.clone()(input, context).await?;
            self.output.of_output(output).await.map_err(blame_output)
        })
    }
}

impl<F, Fut> StandardTool for Pipeline<F>
where
    F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync,
    Fut: Future<Output = Result<Output, Error>> + Send,
{
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        self.start(&self.input, input, context)
    }
}

impl<F, Fut> ChecksFirst for Pipeline<F>
where
    F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync,
    Fut: Future<Output = Result<Output, Error>> + Send,
{
    fn checker(&self) -> Option<&Arc<Checker>> {
        match &self.input {
            Check::InPlace(schema) => Some(schema.checker()),
            _ => None,
        }
    }

    fn execute_valid(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        self.start(&Check::Nothing, input, context)
    }
}

pub(crate) fn blame_output(error: Error) -> Error {
    if error.kind() != ErrorKind::InvalidInput {
        return error;
    }
    let blamed = match error.issues() {
        [] => Error::invalid_output([crate::Issue::new(error.to_string())]),
        issues => Error::invalid_output(issues.to_vec()),
    };
    match error.data() {
        Some(data) => blamed.with_data(data.clone()),
        None => blamed,
    }
}
