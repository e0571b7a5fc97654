//! Structured output: the model's own answer, held to a schema as a tool's arguments are.

mod error;
mod form;
mod request;

use std::{fmt, marker::PhantomData, sync::Arc};

use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use standard_tool::{
    __private::read_valid, DerivedSchema, Error, ErrorKind, Json, Schema, schemars::JsonSchema,
};
use standard_tool_schema::digits;

pub use self::error::{OutputError, OutputErrorKind};
use self::form::Form;
use crate::{BindError, BindErrorKind, Ending, Provider, Report, apis::Api, reply};

/// A schema for the model's answer, fitted to one provider. Clones are cheap.
///
/// ```
/// use std::collections::BTreeMap;
/// use standard_tool::serde_json::json;
/// use standard_tool_providers::Anthropic;
///
/// let output = Anthropic::new().output::<BTreeMap<String, u32>>()?;
/// let mut request = json!({"output_config": {"effort": "low"}});
/// output.apply(&mut request);
/// assert_eq!(request["output_config"]["format"]["type"], "json_schema");
///
/// // Claude's structured output has no maps, so the model was asked for a list of pairs.
/// let text = r#"{"result": [{"key": "yes", "value": 2}]}"#;
/// let reply = json!({"role": "assistant", "content": [{"type": "text", "text": text}]});
/// assert_eq!(output.parse(&reply)?["yes"], 2);
/// # Ok::<(), standard_tool::BoxError>(())
/// ```
pub struct StructuredOutput<T = Value> {
    inner: Arc<Inner>,
    answer: PhantomData<fn() -> T>,
}

struct Inner {
    api: &'static Api,
    schema: Box<dyn Schema>,
    form: Form,
}

impl Provider {
    /// Asks for the model's answer as a `T`. The schema is rewritten once, so keep the result.
    ///
    /// OpenAI holds the model to it only with [`strict`](Self::strict). The others always do.
    pub fn output<T: JsonSchema + DeserializeOwned>(
        &self,
    ) -> Result<StructuredOutput<T>, BindError> {
        StructuredOutput::new(self, Box::new(DerivedSchema::for_input::<T>()))
    }

    /// The same as [`output`](Self::output), for any schema.
    pub fn output_schema(
        &self,
        schema: impl Schema + 'static,
    ) -> Result<StructuredOutput, BindError> {
        StructuredOutput::new(self, Box::new(schema))
    }
}

impl<T> StructuredOutput<T> {
    fn new(provider: &Provider, schema: Box<dyn Schema>) -> Result<Self, BindError> {
        let form = Form::new(provider, &*schema).map_err(|reason| {
            let name = provider.name();
            let message = format!("the output's schema can't be declared to {name}: {reason}");
            BindError::new(BindErrorKind::Refused, message)
        })?;
        let api = provider.api;
        Ok(Self {
            inner: Arc::new(Inner { api, schema, form }),
            answer: PhantomData,
        })
    }

    /// Adds the schema to a request. The fields beside it stay, such as `effort` in Anthropic's
    /// `output_config`, and an earlier format is replaced.
    pub fn apply(&self, request: &mut Value) {
        for (path, value) in &self.inner.form.fields {
            request::set(request, path, value);
        }
    }

    /// Every change and loss, by path. The tool of each finding is `output`.
    pub fn report(&self) -> &Report {
        &self.inner.form.report
    }
}

impl<T: DeserializeOwned> StructuredOutput<T> {
    /// The answer in a whole reply, decoded and validated.
    ///
    /// A schema of your own that waits while it validates needs [`parse_async`](Self::parse_async).
    pub fn parse(&self, reply: &Value) -> Result<T, OutputError> {
        self.parse_async(reply).now_or_never().unwrap_or_else(|| {
            let message = "the schema waits while it validates, so call `parse_async`";
            Err(OutputError::new(OutputErrorKind::Unchecked, message))
        })
    }

    /// The same as [`parse`](Self::parse), for a schema that waits, as for a database.
    pub async fn parse_async(&self, reply: &Value) -> Result<T, OutputError> {
        let Inner { schema, form, .. } = &*self.inner;
        let (value, sent) = decode_answer(self, reply)?;
        let as_sent = |error| answer_as_sent(self, error, sent.as_ref());
        // A JSON Schema that doesn't compile leaves the verdict to whoever gave it.
        if let Err(refusal) = form.checker.check(&value)
            && refusal.kind() == ErrorKind::InvalidInput
        {
            return Err(as_sent(refusal));
        }
        let valid = schema.validate(digits::release(value)).await;
        valid.and_then(|valid| read_valid(&valid)).map_err(as_sent)
    }
}

/// The answer with its stand-ins, not yet validated, and what was sent if that is in another form.
pub fn decode_answer<T>(
    output: &StructuredOutput<T>,
    reply: &Value,
) -> Result<(Value, Option<Json>), OutputError> {
    let Inner { api, form, .. } = &*output.inner;
    let turn = reply::read(api, reply).map_err(OutputError::of_response)?;
    match Ending::of(turn) {
        Ending::Finished { .. } => form
            .decode(&(api.output.text)(reply))
            .map_err(OutputError::of_check),
        other => Err(OutputError::without_answer(&other)),
    }
}

/// A refusal of a decoded answer, with the names and places that its fields had in `sent`.
pub fn answer_as_sent<T>(
    output: &StructuredOutput<T>,
    error: Error,
    sent: Option<&Json>,
) -> OutputError {
    OutputError::of_check(output.inner.form.as_sent(error, sent))
}

impl<T> Clone for StructuredOutput<T> {
    fn clone(&self) -> Self {
        Self {
            inner: Arc::clone(&self.inner),
            answer: PhantomData,
        }
    }
}

impl<T> fmt::Debug for StructuredOutput<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StructuredOutput")
            .field("provider", &self.inner.api.name)
            .finish_non_exhaustive()
    }
}
