//! The host's tools, bound to one provider.

use std::fmt;

use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{Json, ToolSet};
use standard_tool_providers::{
    self as providers, __private::exact_replay, Choice, Ending, Provider,
};
use standard_tool_schema::digits;

use crate::{
    call::{Call, Outcome},
    failure::{Failure, read},
    options,
    stream::Stream,
    tools,
};

/// [`providers::Bound`] over tools that the host runs. Clones are cheap.
#[derive(Clone)]
pub struct Bound {
    inner: providers::Bound,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum HostChoice {
    Auto,
    None,
    Required,
    Tool(String),
    Subset(Vec<String>),
    RequiredSubset(Vec<String>),
}

impl Bound {
    /// Rewrites every schema. `tools` is an array.
    pub fn new(provider: &str, options: &str, tools: &str) -> Result<Self, Failure> {
        let provider = options::provider(provider, options)?;
        Self::of(&provider, &tools::read(tools)?)
    }

    /// The same for a set, whose calls a [`Session`](crate::Session) runs.
    pub fn of_set(provider: &str, options: &str, set: &crate::Set) -> Result<Self, Failure> {
        Self::of(&options::provider(provider, options)?, set.tools())
    }

    pub(crate) fn of(provider: &Provider, tools: &ToolSet) -> Result<Self, Failure> {
        let inner = provider.bind(tools)?;
        Ok(Self { inner })
    }

    /// The array that goes in the request's list of tools.
    pub fn declarations(&self) -> String {
        self.inner.declarations().to_string()
    }

    /// One tool's entry among the declarations, by the tool's own name.
    pub fn declaration(&self, tool: &str) -> Option<String> {
        self.inner.declaration(tool).map(Value::to_string)
    }

    /// An array of `{provider, tool, path, kind, message}`.
    pub fn report(&self) -> String {
        json!(self.inner.report()).to_string()
    }

    /// `{kind, reason, message?, description}`. The kind is `calls`, `finished`, `continue`, `cut`
    /// or `refused`, and the description is a sentence for a person.
    pub fn ending(&self, response: &str) -> Result<String, Failure> {
        let ending = self.inner.ending(&self.inner.parse(response)?)?;
        let (kind, message) = match &ending {
            Ending::Calls { .. } => ("calls", None),
            Ending::Finished { .. } => ("finished", None),
            Ending::Continue { .. } => ("continue", None),
            Ending::Refused { message, .. } => ("refused", message.as_deref()),
            _ => ("cut", None),
        };
        let mut described = json!({"kind": kind, "reason": ending.reason()});
        if let Some(message) = message {
            described["message"] = message.into();
        }
        described["description"] = ending.to_string().into();
        Ok(described.to_string())
    }

    /// The calls in a whole response.
    pub fn calls(&self, response: &str) -> Result<Vec<Call>, Failure> {
        let calls = self.inner.calls(&self.inner.parse(response)?)?;
        Ok(calls.into_iter().map(Call::new).collect())
    }

    /// One call, with its name and the text of its arguments as the model sent them.
    pub fn call(&self, id: Option<&str>, name: &str, arguments: &str) -> Call {
        Call::new(self.inner.call(id, name, Json::from_text(arguments)))
    }

    /// The array of items that carry the results.
    pub fn results(&self, outcomes: impl IntoIterator<Item = Outcome>) -> String {
        let outcomes = outcomes.into_iter().map(|outcome| outcome.0);
        Value::from(self.inner.results(outcomes)).to_string()
    }

    /// The model's own turn, as an array of items for the conversation.
    pub fn replay(&self, response: &str) -> Result<String, Failure> {
        Ok(digits::write(
            &exact_replay(&self.inner, &self.inner.parse(response)?)?.into(),
        ))
    }

    /// The value that asks for a choice: `"auto"`, `"none"`, `"required"`, `{"tool": name}`,
    /// `{"subset": names}` or `{"requiredSubset": names}`.
    pub fn tool_choice(&self, choice: &str) -> Result<String, Failure> {
        let choice = match read("the choice", choice)? {
            HostChoice::Auto => Choice::auto(),
            HostChoice::None => Choice::none(),
            HostChoice::Required => Choice::required(),
            HostChoice::Tool(name) => Choice::tool(name),
            HostChoice::Subset(names) => Choice::subset(names),
            HostChoice::RequiredSubset(names) => Choice::required_subset(names),
        };
        Ok(self.inner.tool_choice(choice)?.to_string())
    }

    /// Starts to read one streamed reply, of at most `size_limit` bytes.
    pub fn stream(&self, size_limit: Option<usize>) -> Stream {
        let stream = self.inner.stream();
        Stream(match size_limit {
            Some(bytes) => stream.size_limit(bytes),
            None => stream,
        })
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
