//! A provider is a table of rules and an envelope. Each has one file here.

pub(crate) mod anthropic;
pub(crate) mod bedrock;
pub(crate) mod budget;
mod content;
pub(crate) mod gemini;
pub(crate) mod interactions;
pub(crate) mod ollama;
pub(crate) mod openai;

use serde_json::{Map, Value};
use standard_tool::Json;

use self::budget::Budget;
use crate::{Outcome, names::NameRule, rewrite::rules::Rules};

pub(crate) static ALL: [&Api; 8] = [
    &openai::RESPONSES,
    &openai::CHAT,
    &anthropic::MESSAGES,
    &gemini::JSON_SCHEMA,
    &gemini::OPENAPI,
    &interactions::INTERACTIONS,
    &bedrock::CONVERSE,
    &ollama::OLLAMA,
];

pub(crate) struct Api {
    pub(crate) name: &'static str,
    pub(crate) tool_names: NameRule,
    pub(crate) min_tools: usize,
    pub(crate) max_tools: usize,
    pub(crate) rules: Rules,
    pub(crate) strict: Option<Strict>,
    pub(crate) declare: fn(Declaration<'_>) -> Value,
    /// The key under which all the declarations go, where they form one entry of the list.
    pub(crate) group: Option<&'static str>,
    /// Reads a response, or says what it lacks.
    pub(crate) read: fn(&Value) -> Result<Turn, String>,
    /// The items for one or more outcomes.
    pub(crate) results: fn(&[Outcome]) -> Vec<Value>,
}

pub(crate) struct Strict {
    pub(crate) rules: Rules,
    pub(crate) budget: Budget,
}

pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    pub(crate) schema: Value,
    pub(crate) strict: bool,
}

impl Declaration<'_> {
    /// The name, the description unless it is blank, the schema under `key`, and `strict` if it is.
    fn fields(self, key: &str) -> Map<String, Value> {
        let description =
            (!self.description.trim().is_empty()).then(|| ("description", self.description.into()));
        let fields = [
            Some(("name", self.name.into())),
            description,
            Some((key, self.schema)),
            self.strict.then_some(("strict", true.into())),
        ];
        fields
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }
}

/// What the model said in one response.
pub(crate) struct Turn {
    pub(crate) calls: Vec<Request>,
    pub(crate) replay: Vec<Value>,
}

/// A call as the model sent it.
pub(crate) struct Request {
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    pub(crate) arguments: Json,
    /// The response ended within it, so its arguments may be only a part of what was meant.
    pub(crate) is_cut: bool,
}

impl Request {
    /// A string of arguments is JSON text on every API: no declared schema has a string at its root.
    fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
        Self {
            id: id.as_str().map(str::to_owned),
            name: name.as_str().unwrap_or_default().to_owned(),
            arguments: arguments
                .as_str()
                .map_or_else(|| arguments.clone().into(), Json::from_text),
            is_cut: false,
        }
    }

    /// For an API whose results must name their call.
    fn with_id(id: &Value, name: &Value, arguments: &Value) -> Result<Self, String> {
        id.is_string()
            .then(|| Self::new(id, name, arguments))
            .ok_or_else(|| format!("the call of {name} has no id"))
    }
}

/// The array at a JSON pointer, which tells one provider's response from another's.
fn array_at<'a>(response: &'a Value, pointer: &str) -> Result<&'a Vec<Value>, String> {
    let name = || pointer.trim_start_matches('/').replace('/', ".");
    response
        .pointer(pointer)
        .and_then(Value::as_array)
        .ok_or_else(|| format!("it has no `{}` array", name()))
}

/// Marks the last call, when the response ran out of tokens there.
fn cut_last(mut calls: Vec<Request>, is_cut: bool) -> Vec<Request> {
    if let Some(last) = calls.last_mut() {
        last.is_cut = is_cut;
    }
    calls
}
