//! Structured output, held to a schema of the host's.

use std::{
    fmt,
    future::ready,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, ConversionError, Error, Json, StandardJsonSchema, StandardSchema, Target,
};
use standard_tool_providers as providers;

use crate::{
    failure::{Failure, read, read_response},
    host_error, options,
    schema::HostSchema,
};

/// A [`providers::StructuredOutput`].
pub struct StructuredOutput {
    /// The lock keeps one caller's refusal from reaching another's answer.
    inner: Mutex<providers::StructuredOutput>,
    schema: Arc<Prompted>,
}

/// A schema that gives the refusal which it was handed. That is the way by which a refusal gets
/// the paths that the model wrote.
struct Prompted {
    host: HostSchema,
    refusal: Mutex<Option<Error>>,
}

impl StructuredOutput {
    /// Rewrites a JSON Schema for the model's answer.
    pub fn new(provider: &str, options: &str, schema: &str) -> Result<Self, Failure> {
        let provider = options::provider(provider, options)?;
        let schema = Arc::new(Prompted {
            host: HostSchema::new(read("the schema", schema)?),
            refusal: Mutex::new(None),
        });
        let inner = Mutex::new(provider.output_schema(Arc::clone(&schema))?);
        Ok(Self { inner, schema })
    }

    /// The request with the schema added.
    pub fn apply(&self, request: &str) -> Result<String, Failure> {
        let mut request: Value = read("the request", request)?;
        lock(&self.inner).apply(&mut request);
        Ok(request.to_string())
    }

    /// An array of `{provider, tool, path, kind, message}`.
    pub fn report(&self) -> String {
        json!(lock(&self.inner).report()).to_string()
    }

    /// `{value}` with the decoded answer, or `{error, disputed}` if only the JSON Schema refuses it.
    pub fn parse(&self, response: &str) -> Result<String, Failure> {
        let response = read_response(response)?;
        let value = lock(&self.inner).parse(&response)?;
        let answer = match self.schema.host.check(&value) {
            Ok(()) => json!({"value": value}),
            Err(error) => json!({"error": self.locate(&response, error), "disputed": value}),
        };
        Ok(answer.to_string())
    }

    /// The host's refusal of this response's answer, with the paths that the model wrote.
    pub fn explain(&self, response: &str, error: &str) -> Failure {
        match read_response(response) {
            Ok(response) => self.locate(&response, host_error::read(error)),
            Err(failure) => failure,
        }
    }

    fn locate(&self, response: &Value, error: Error) -> Failure {
        let unlocated = Failure::from(&error);
        let inner = lock(&self.inner);
        *lock(&self.schema.refusal) = Some(error);
        let verdict = inner.parse(response);
        *lock(&self.schema.refusal) = None;
        verdict.err().map_or(unlocated, Failure::from)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StandardSchema for Prompted {
    fn vendor(&self) -> &str {
        self.host.vendor()
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(ready(lock(&self.refusal).take().map_or(Ok(value), Err)))
    }
}

impl StandardJsonSchema for Prompted {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.host.input(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.host.output(target)
    }
}

impl fmt::Debug for StructuredOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StructuredOutput").finish_non_exhaustive()
    }
}
