//! What each provider fills in.

use serde_json::{Map, Value};
use standard_tool_schema::ops::names::NameRule;

use super::{
    choice::Wanted,
    quota::Quota,
    stop::Stop,
    turn::{Request, Turn},
};
use crate::{Outcome, rewrite::rules::Rules};

pub(crate) struct Api {
    pub(crate) name: &'static str,
    pub(crate) tool_names: NameRule,
    pub(crate) min_tools: usize,
    pub(crate) max_tools: usize,
    pub(crate) stream: StreamFormat,
    pub(crate) rules: Rules,
    pub(crate) strict: Option<Strict>,
    /// Whether the model never sees the description at a schema's root.
    pub(crate) hides_root_description: bool,
    /// Whether `lint` holds tools to it unasked. A new provider must not fail someone's CI.
    pub(crate) is_linted_by_default: bool,
    pub(crate) declare: fn(Declaration<'_>) -> Value,
    /// The key under which all the declarations go, where they form one entry of the list.
    pub(crate) group: Option<&'static str>,
    /// Reads a response, or says what it lacks.
    pub(crate) read: fn(&Value) -> Result<Turn, String>,
    /// The turn of a response that has been read, as the provider takes it back.
    pub(crate) replay: fn(&Value, &Stop) -> Vec<Value>,
    /// The items for one or more outcomes.
    pub(crate) results: fn(&[Outcome]) -> Vec<Value>,
    /// The request's choice of tools, if the API can express it.
    pub(crate) choose: fn(Wanted<'_>) -> Option<Value>,
    pub(crate) output: OutputFormat,
    pub(crate) loading: Option<Loading>,
}

/// How an API loads deferred tools.
#[derive(Clone, Copy)]
pub(crate) struct Loading {
    pub(crate) most_deferred: usize,
    /// The declaration of the provider's own search.
    pub(crate) hosted: fn() -> Value,
    /// The declaration of ours.
    pub(crate) local: fn(Declaration<'_>) -> Value,
    /// Whether what our search loads must be among the request's tools.
    pub(crate) needs_declarations: bool,
    /// The calls of our search in a response that has been read, where they are no ordinary calls.
    /// They get the name that is given.
    pub(crate) searches: fn(&Value, &str) -> Vec<Request>,
}

/// How an API is asked for structured output.
#[derive(Clone, Copy)]
pub(crate) struct OutputFormat {
    pub(crate) rules: OutputRules,
    pub(crate) request: fn(Declaration<'_>) -> Vec<RequestField>,
    /// The model's answer in a response that has been read.
    pub(crate) text: fn(&Value) -> String,
}

/// A path in a request, and the value for it. Null removes the field.
pub(crate) type RequestField = (&'static [&'static str], Value);

#[derive(Clone, Copy)]
pub(crate) enum OutputRules {
    /// Those of a tool, strict or not as the user chose.
    AsTools,
    /// Those of a strict tool: the API has no other kind of structured output.
    AlwaysStrict,
    Own(&'static Rules),
}

/// The events in which an API streams a reply. Each has one file or folder in `stream/`.
#[derive(Clone, Copy)]
pub(crate) enum StreamFormat {
    Responses,
    Chat,
    Messages,
    GenerateContent,
    Interactions,
    Converse,
    /// Ollama's own lines, or Chat's events.
    Ollama,
}

pub(crate) struct Strict {
    pub(crate) rules: Rules,
    pub(crate) quota: Quota,
}

pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    pub(crate) schema: Value,
    pub(crate) strict: bool,
}

impl Declaration<'_> {
    /// The name, the description unless it is blank, the schema under `key`, and `strict` if it is.
    pub(super) fn fields(self, key: &str) -> Map<String, Value> {
        let mut fields = Map::new();
        fields.insert("name".to_owned(), self.name.into());
        if !self.description.trim().is_empty() {
            fields.insert("description".to_owned(), self.description.into());
        }
        fields.insert(key.to_owned(), self.schema);
        if self.strict {
            fields.insert("strict".to_owned(), true.into());
        }
        fields
    }
}
