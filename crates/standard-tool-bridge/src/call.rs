//! One call, from the model's reply to its outcome.

use std::{borrow::Cow, fmt};

use standard_tool::{__private::Prepared, Context, Error, Issue, Json};
use standard_tool_providers::{self as providers, __private::prepared};
use standard_tool_schema::digits;

use crate::{failure::Failure, host_error, media};

/// One call from a model, decoded and not yet run.
pub struct Call {
    inner: providers::Call,
    /// Why the host's own arguments can't be read.
    unreadable: Option<Error>,
}

/// How a call ended, for [`Bound::results`](crate::Bound::results).
#[derive(Debug)]
pub struct Outcome(pub(crate) providers::Outcome);

impl Call {
    pub(crate) fn new(inner: providers::Call) -> Self {
        Self {
            inner,
            unreadable: None,
        }
    }

    /// The provider's id for the call.
    pub fn id(&self) -> Option<&str> {
        self.inner.id()
    }

    /// The tool's own name, or what the model said if no tool [is known](Self::is_known) by it.
    pub fn tool(&self) -> &str {
        self.inner.tool()
    }

    /// Whether a tool was declared under the model's name.
    pub fn is_known(&self) -> bool {
        self.inner.definition().is_some()
    }

    /// The decoded arguments as JSON text, or why the call must not run.
    pub fn arguments(&self) -> Result<Cow<'_, str>, Failure> {
        if let Some(text) = self.prepared().and_then(Prepared::checked_text) {
            return Ok(text.into());
        }
        match (self.error(), self.prepared().map(Prepared::arguments)) {
            (None, Some(Ok(arguments))) => Ok(digits::write(arguments.exact()).into()),
            (Some(error), _) => Err(error.into()),
            _ => Err(Failure::usage("the call has no arguments")),
        }
    }

    /// The decoded arguments of a refused call, if only the JSON Schema refuses them.
    pub fn disputed(&self) -> Option<String> {
        self.prepared()?.before_schema().map(digits::write)
    }

    fn prepared(&self) -> Option<&Prepared> {
        prepared(&self.inner).filter(|_| self.unreadable.is_none())
    }

    pub(crate) async fn run(self, context: Context, is_approved: bool) -> Outcome {
        Outcome(match self.unreadable {
            Some(error) => self.inner.finish(Err(error)),
            None if is_approved => self.inner.run_approved(context).await,
            None => self.inner.run(context).await,
        })
    }

    fn error(&self) -> Option<&Error> {
        self.unreadable.as_ref().or(self.inner.arguments().err())
    }

    /// The host's error, with the names and places that the fields had in the model's call.
    pub fn explain(&self, error: &str) -> Failure {
        Failure::from(&self.locate(error))
    }

    fn locate(&self, error: &str) -> Error {
        let error = host_error::read(error);
        match prepared(&self.inner) {
            Some(prepared) => prepared.as_sent(error),
            None => error,
        }
    }

    /// The same call with other arguments, in the tool's own form.
    #[must_use]
    pub fn with_arguments(mut self, arguments: &str) -> Self {
        match digits::read_input(Json::from_text(arguments)) {
            Ok(arguments) => Self::new(self.inner.with_arguments(arguments)),
            Err(error) => {
                self.unreadable = Some(error);
                self
            }
        }
    }

    /// Answers with a result. `extras` is `{text?, media?}`: what the model reads in place of the
    /// value, and MCP's content blocks of the other types.
    pub fn succeed(self, value: &str, extras: &str) -> Outcome {
        let output = media::read_output(value, extras).map_err(|reason| {
            Error::invalid_output([Issue::new(format!("the content can't be read: {reason}"))])
        });
        Outcome(self.inner.finish(output))
    }

    /// Answers with the host's error.
    pub fn fail(self, error: &str) -> Outcome {
        let error = self.locate(error);
        Outcome(self.inner.finish(Err(error)))
    }

    /// Answers without running the tool. The model reads the reason.
    pub fn deny(self, reason: &str) -> Outcome {
        Outcome(self.inner.deny(reason))
    }

    /// Answers a call that has an `error` with that error. Any other is denied.
    pub fn reject(self) -> Outcome {
        match self.error().cloned() {
            Some(error) => Outcome(self.inner.finish(Err(error))),
            None => self.deny("it was not run"),
        }
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl Outcome {
    /// The error that the model will read, if the call failed.
    pub fn failure(&self) -> Option<Failure> {
        self.0.result().err().map(Failure::from)
    }
}
