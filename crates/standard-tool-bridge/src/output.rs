//! Structured output, held to a schema of the host's.

use std::{fmt, sync::Arc};

use serde_json::{Value, json};
use standard_tool_providers::{
    self as providers,
    __private::{answer_as_sent, decode_answer},
};
use standard_tool_schema::digits;

use crate::{
    failure::{Failure, read, read_response},
    host_error, options,
    schema::HostSchema,
};

/// A [`providers::StructuredOutput`].
pub struct StructuredOutput {
    inner: providers::StructuredOutput,
    schema: Arc<HostSchema>,
}

impl StructuredOutput {
    /// Rewrites a JSON Schema for the model's answer.
    pub fn new(provider: &str, options: &str, schema: &str) -> Result<Self, Failure> {
        let provider = options::provider(provider, options)?;
        let schema = Arc::new(HostSchema::new(read("the schema", schema)?));
        let inner = provider.output_schema(Arc::clone(&schema))?;
        Ok(Self { inner, schema })
    }

    /// The request with the schema added.
    pub fn apply(&self, request: &str) -> Result<String, Failure> {
        let mut request: Value = read("the request", request)?;
        self.inner.apply(&mut request);
        Ok(request.to_string())
    }

    /// An array of `{provider, tool, path, kind, message}`.
    pub fn report(&self) -> String {
        json!(self.inner.report()).to_string()
    }

    /// `{value}` with the decoded answer, or `{error, disputed}` if only the JSON Schema refuses it.
    pub fn parse(&self, response: &str) -> Result<String, Failure> {
        let (value, sent) = decode_answer(&self.inner, &read_response(response)?)?;
        Ok(digits::write(&match self.schema.check(&value) {
            Ok(()) => json!({"value": value}),
            Err(error) => {
                let error = Failure::from(answer_as_sent(&self.inner, error, sent.as_ref()));
                json!({"error": error, "disputed": value})
            }
        }))
    }

    /// The host's refusal of this response's answer, with the paths that the model wrote.
    pub fn explain(&self, response: &str, error: &str) -> Failure {
        match read_response(response)
            .and_then(|response| Ok(decode_answer(&self.inner, &response)?))
        {
            Ok((_, sent)) => {
                answer_as_sent(&self.inner, host_error::read(error), sent.as_ref()).into()
            }
            Err(failure) => failure,
        }
    }
}

impl fmt::Debug for StructuredOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StructuredOutput").finish_non_exhaustive()
    }
}
