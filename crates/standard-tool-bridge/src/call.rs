//! One call, from the model's reply to its outcome.

use std::{fmt, sync::Arc};

use serde_json::{Value, json};
use standard_tool::{Error, Issue};
use standard_tool_providers::{self as providers, __private::as_the_model_saw};

use crate::{
    failure::{Failure, read},
    host_error, media,
    tools::Tools,
};

/// One call from a model, decoded and not yet run.
pub struct Call {
    inner: providers::Call,
    tools: Arc<Tools>,
    /// Why arguments that could be decoded are refused all the same.
    refusal: Option<Refusal>,
}

enum Refusal {
    /// By the JSON Schema alone.
    Disputed(Error),
    Final(Error),
}

/// How a call ended, for [`Bound::results`](crate::Bound::results).
#[derive(Debug)]
pub struct Outcome(pub(crate) providers::Outcome);

impl Call {
    pub(crate) fn new(inner: providers::Call, tools: Arc<Tools>) -> Self {
        let refusal = judge(&inner, &tools);
        Self {
            inner,
            tools,
            refusal,
        }
    }

    /// `{id, tool, arguments}`, or `{id, tool, error, disputed?}` for a call that must not run.
    ///
    /// `tool` is the tool's own name. `disputed` holds the decoded arguments if only the JSON
    /// Schema refuses them. `unknown` is true if no tool was declared under the model's name.
    pub fn describe(&self) -> String {
        let mut call = json!({"id": self.inner.id(), "tool": self.inner.tool()});
        if self.inner.definition().is_none() {
            call["unknown"] = true.into();
        }
        match self.arguments() {
            Ok(arguments) => call["arguments"] = arguments.clone(),
            Err(error) => call["error"] = json!(Failure::from(error)),
        }
        if let (Some(Refusal::Disputed(_)), Ok(decoded)) = (&self.refusal, self.inner.arguments()) {
            call["disputed"] = decoded.clone();
        }
        call.to_string()
    }

    fn arguments(&self) -> Result<&Value, &Error> {
        match &self.refusal {
            Some(Refusal::Disputed(error) | Refusal::Final(error)) => Err(error),
            None => self.inner.arguments(),
        }
    }

    /// The host's validator accepts the `disputed` arguments, so the call is good.
    pub fn overrule(&mut self) {
        self.refusal
            .take_if(|refusal| matches!(refusal, Refusal::Disputed(_)));
    }

    /// The host's validator refuses the arguments with this error, before the tool has run.
    pub fn refuse(&mut self, error: &str) {
        if self.inner.arguments().is_ok() {
            self.refusal = Some(Refusal::Final(self.locate(error)));
        }
    }

    /// The host's error, with the names and places that the fields had in the model's call.
    pub fn explain(&self, error: &str) -> Failure {
        Failure::from(&self.locate(error))
    }

    fn locate(&self, error: &str) -> Error {
        as_the_model_saw(&self.inner, host_error::read(error))
    }

    /// The same call with other arguments, in the tool's own form.
    #[must_use]
    pub fn with_arguments(mut self, arguments: &str) -> Self {
        match read("the arguments", arguments) {
            Ok(arguments) => Self::new(self.inner.with_arguments(arguments), self.tools),
            Err(failure) => {
                let error = Error::invalid_input([Issue::new(failure.to_string())]);
                self.refusal = Some(Refusal::Final(error));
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
        if let Some(Refusal::Disputed(error) | Refusal::Final(error)) = self.refusal {
            return Outcome(self.inner.finish(Err(error)));
        }
        let Err(error) = self.inner.arguments() else {
            return self.deny("it was not run");
        };
        let error = copy(error);
        Outcome(self.inner.finish(Err(error)))
    }
}

fn judge(call: &providers::Call, tools: &Tools) -> Option<Refusal> {
    let arguments = call.arguments().ok()?;
    if let Err(error) = tools.admit(call.tool(), arguments) {
        return Some(Refusal::Final(error));
    }
    let error = tools.check(call.tool(), arguments).err()?;
    Some(Refusal::Disputed(as_the_model_saw(call, error)))
}

fn copy(error: &Error) -> Error {
    match error.issues() {
        [] => Error::new(error.kind(), error.to_string()),
        // Decoding finds issues only with the input.
        issues => Error::invalid_input(issues.to_vec()),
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
