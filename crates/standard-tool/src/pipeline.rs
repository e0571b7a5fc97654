use std::sync::Arc;

use crate::{BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, Schema, StandardTool};

/// Validates, runs, and validates again.
pub(crate) struct Pipeline<F> {
    definition: Definition,
    /// The definition's input schema, less any check that `run` makes anyway.
    check: Option<Arc<dyn Schema>>,
    run: F,
}

impl<F> Pipeline<F> {
    pub(crate) fn new(definition: Definition, check: Option<Arc<dyn Schema>>, run: F) -> Self {
        Self { definition, check, run }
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
            if let Some(schema) = &self.check {
                input = schema.validate(input).await?;
            }
            let mut output = self.run.clone()(input, context).await?;
            let Some(schema) = self.definition.output_schema() else { return Ok(output) };
            let validated = schema.validate(output.take_json()).await.map_err(blame_output)?;
            Ok(output.with_json(validated))
        })
    }
}

fn blame_output(error: Error) -> Error {
    match (error.kind(), error.issues()) {
        (ErrorKind::InvalidInput, []) => Error::invalid_output([crate::Issue::new(error.to_string())]),
        (ErrorKind::InvalidInput, issues) => Error::invalid_output(issues.to_vec()),
        _ => error,
    }
}
