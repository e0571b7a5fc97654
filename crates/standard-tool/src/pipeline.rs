use std::sync::Arc;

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
}

impl<F, Fut> StandardTool for Pipeline<F>
where
    F: FnOnce(Json, Context) -> Fut + Clone + Send + Sync,
    Fut: Future<Output = Result<Output, Error>> + Send,
{
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, mut input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(async move {
            match &self.input {
                Check::Nothing => {}
                Check::InPlace(schema) => schema.check_json(&input)?,
                Check::With(schema) => input = schema.validate(input).await?,
            }
            let mut output = self.run.clone()(input, context).await?;
            match &self.output {
                Check::Nothing => {}
                Check::InPlace(schema) => schema.check_json(output.json()).map_err(blame_output)?,
                Check::With(schema) => {
                    let validated = schema
                        .validate(output.take_json())
                        .await
                        .map_err(blame_output)?;
                    output = output.with_json(validated);
                }
            }
            Ok(output)
        })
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
