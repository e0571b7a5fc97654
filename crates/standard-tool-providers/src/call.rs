use std::fmt;

use serde_json::Value;
use standard_tool::{__private::Prepared, CallId, Context, Definition, Error, ErrorKind, Output};

/// One call from a model, decoded and not yet run. Running or denying it uses it up, so a handler runs at most once.
#[must_use = "the provider expects a result for every call: `run` or `deny` it"]
pub struct Call {
    ticket: Ticket,
    /// The error says that there is no such tool.
    prepared: Result<Prepared, Error>,
    /// It was cut or disowned, so that no arguments can make it run.
    bar: Option<Error>,
}

/// What a result needs to know of its call.
#[derive(Debug)]
pub(crate) struct Ticket {
    /// Its place among the calls of its turn.
    pub(crate) index: usize,
    pub(crate) id: Option<String>,
    /// As the model sent it.
    pub(crate) name: String,
    /// A field of the call that the provider wants back on the result.
    pub(crate) repeated: Option<(&'static str, Value)>,
    pub(crate) takes_media: bool,
    /// It is a search, which Responses answers by an item of its own kind.
    pub(crate) is_search_item: bool,
    /// The declarations of the tools that a search has found.
    pub(crate) loaded: Vec<Value>,
}

impl Ticket {
    pub(crate) fn new(id: Option<&str>, name: &str) -> Self {
        Self {
            index: 0,
            id: id.map(str::to_owned),
            name: name.to_owned(),
            repeated: None,
            takes_media: true,
            is_search_item: false,
            loaded: Vec::new(),
        }
    }

    pub(crate) fn repeat_in(&self, mut result: Value) -> Value {
        if let Some((key, value)) = &self.repeated {
            result[key] = value.clone();
        }
        result
    }
}

/// How a [`Call`] ended. [`Bound::results`](crate::Bound::results) puts it in the provider's shape.
#[derive(Debug)]
#[must_use = "pass it to `Bound::results`"]
pub struct Outcome {
    pub(crate) ticket: Ticket,
    pub(crate) result: Result<Output, Error>,
    tool: String,
}

impl Call {
    pub(crate) fn new(
        ticket: Ticket,
        prepared: Result<Prepared, Error>,
        bar: Option<Error>,
    ) -> Self {
        let prepared = match &bar {
            Some(bar) => prepared
                .map(|it| it.refused(bar.clone()))
                .map_err(|_| bar.clone()),
            None => prepared,
        };
        Self {
            ticket,
            prepared,
            bar,
        }
    }

    /// The provider's id for the call. Gemini and Ollama may give none.
    pub fn id(&self) -> Option<&str> {
        self.ticket.id.as_deref()
    }

    /// The tool's own name, or what the model said if there is no such tool. For a call through a
    /// searchable set's `call_tool`, this and the other methods are about the tool that it names.
    pub fn tool(&self) -> &str {
        self.definition()
            .map_or(&self.ticket.name, Definition::name)
    }

    /// The tool, if there is one of that name.
    pub fn definition(&self) -> Option<&Definition> {
        self.prepared.as_ref().ok().map(Prepared::definition)
    }

    /// Whether the call is good, and its tool [needs approval](standard_tool::Tool::needs_approval).
    /// [`run`](Self::run) then asks the context, and [`run_approved`](Self::run_approved) doesn't.
    pub fn needs_approval(&self) -> bool {
        self.definition()
            .is_some_and(|tool| tool.meta().needs_approval())
            && self.arguments().is_ok()
    }

    /// The arguments in the tool's own form, or the error that the model will read.
    ///
    /// They have passed the tool's JSON Schema. A schema that checks more has its say in [`validate`](Self::validate)
    /// or when the call is run. A number that a `Value` can't hold is a float here, and reaches the tool with all
    /// its digits.
    pub fn arguments(&self) -> Result<&Value, &Error> {
        match &self.bar {
            Some(bar) => Err(bar),
            None => Ok(self.prepared.as_ref()?.arguments()?.value()),
        }
    }

    /// The same call with other arguments, such as those that a person has corrected.
    ///
    /// They are in the tool's own form, as [`arguments`](Self::arguments) gives them, and are
    /// validated but neither decoded nor repaired. They can make good a call whose arguments were
    /// refused, but not one that the provider cut or disowned. The model is not told of the change.
    pub fn with_arguments(mut self, arguments: Value) -> Self {
        if self.bar.is_none() {
            self.prepared = self.prepared.map(|it| it.with_arguments(arguments));
        }
        self
    }

    /// Asks the tool's own schema too, without running the tool. A refusal shows in [`arguments`](Self::arguments).
    pub async fn validate(mut self) -> Self {
        if let Ok(prepared) = self.prepared {
            self.prepared = Ok(prepared.validate().await);
        }
        self
    }

    /// Runs the tool, if the call is good. Its layers see the call in any case. The context gains the
    /// call's id, as a [`CallId`].
    pub async fn run(self, mut context: Context) -> Outcome {
        if let Some(id) = self.id() {
            context.insert(CallId::new(id));
        }
        let tool = self.tool().to_owned();
        let result = match self.prepared {
            Ok(prepared) => prepared.run(context).await,
            Err(unknown) => Err(unknown),
        };
        Outcome {
            tool,
            ticket: self.ticket,
            // No layer may answer for a call that was never whole.
            result: self.bar.map_or(result, Err),
        }
    }

    /// Like [`run`](Self::run), for a call that the host has had approved. That covers these
    /// [arguments](Self::arguments) alone: if a layer edits them, the context is asked.
    pub async fn run_approved(mut self, context: Context) -> Outcome {
        self.prepared = self.prepared.map(Prepared::approved);
        self.run(context).await
    }

    /// Answers without running the tool. The model reads the reason.
    pub fn deny(self, reason: impl fmt::Display) -> Outcome {
        self.finish(Err(Error::new(
            ErrorKind::Denied,
            format!("the call was denied: {reason}"),
        )))
    }

    /// Answers with a result from elsewhere, such as a cache, or a tool that is not in the set.
    pub fn finish(self, result: Result<Output, Error>) -> Outcome {
        Outcome {
            tool: self.tool().to_owned(),
            ticket: self.ticket,
            result,
        }
    }
}

/// The call after its Decode stage, if it is of a known tool and was not cut or disowned.
pub fn prepared(call: &Call) -> Option<&Prepared> {
    call.prepared.as_ref().ok().filter(|_| call.bar.is_none())
}

/// Leaves out the arguments, which may be private.
impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("id", &self.id())
            .field("tool", &self.tool())
            .finish_non_exhaustive()
    }
}

impl Outcome {
    /// The provider's id for the call.
    pub fn id(&self) -> Option<&str> {
        self.ticket.id.as_deref()
    }

    /// The tool's own name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The result. An error's source chain is for your log, and is not sent.
    pub fn result(&self) -> Result<&Output, &Error> {
        self.result.as_ref()
    }
}
