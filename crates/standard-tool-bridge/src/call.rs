//! One call, from the model's reply to its outcome.

use std::fmt;

use serde_json::json;
use standard_tool::{Context, Error, Issue, Json};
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

    /// `{id, tool, arguments}`, or `{id, tool, error, disputed?}` for a call that must not run.
    ///
    /// `tool` is the tool's own name. `disputed` holds the decoded arguments if only the JSON
    /// Schema refuses them. `needsApproval` is true if it does. `unknown` is true if no tool was declared under the model's name.
    /// `text` repeats the arguments as JSON text, if the host's parser may round one of their numbers.
    pub fn describe(&self) -> String {
        let mut call = json!({"id": self.inner.id(), "tool": self.inner.tool()});
        if self.inner.definition().is_none() {
            call["unknown"] = true.into();
        }
        if self.inner.needs_approval() {
            call["needsApproval"] = true.into();
        }
        if let Some(error) = self.error() {
            call["error"] = json!(Failure::from(error));
        }
        let prepared = prepared(&self.inner).filter(|_| self.unreadable.is_none());
        match prepared.map(|it| it.arguments().map_err(|_| it.before_schema())) {
            Some(Ok(arguments)) => call["arguments"] = arguments.exact().clone(),
            Some(Err(Some(decoded))) => call["disputed"] = decoded.clone(),
            _ => {}
        }
        if let Some(arguments) = call.get("arguments").filter(|it| digits::would_round(it)) {
            call["text"] = digits::write(arguments).into();
        }
        digits::write(&call)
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
