//! What is read from a response.

use serde_json::Value;
use standard_tool::Json;

use super::stop::{Meaning, Stop};
use crate::call::Ticket;

/// What the model said in one response.
pub(crate) struct Turn {
    pub(crate) calls: Vec<Request>,
    pub(crate) stop: Stop,
}

impl Turn {
    /// `ends_in_call` says whether a call is the last thing that the model wrote.
    pub(super) fn new(mut calls: Vec<Request>, stop: Stop, ends_in_call: bool) -> Self {
        if let Some(last) = calls.last_mut() {
            last.is_cut |= ends_in_call
                && match stop.meaning {
                    Meaning::Cut => true,
                    Meaning::Unknown => last.lacks_arguments(),
                    _ => false,
                };
        }
        Self { calls, stop }
    }
}

/// A call as the model sent it.
pub(crate) struct Request {
    pub(crate) ticket: Ticket,
    pub(crate) arguments: Json,
    /// The response ended within it, so its arguments may be only a part of what was meant.
    pub(crate) is_cut: bool,
}

impl Request {
    /// A string of arguments is JSON text on every API: no declared schema has a string at its root.
    pub(super) fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
        Self {
            ticket: Ticket::new(id.as_str(), name.as_str().unwrap_or_default()),
            arguments: arguments
                .as_str()
                .map_or_else(|| arguments.clone().into(), Json::from_text),
            is_cut: false,
        }
    }

    /// Where arguments are an object, an empty one is also how a call begins.
    fn lacks_arguments(&self) -> bool {
        match self.arguments.as_value() {
            Some(tree) => tree.as_object().is_none_or(|fields| fields.is_empty()),
            None => self
                .arguments
                .as_text()
                .is_some_and(|text| text.trim().is_empty()),
        }
    }

    /// For an API whose results must name their call.
    pub(super) fn with_id(id: &Value, name: &Value, arguments: &Value) -> Result<Self, String> {
        id.is_string()
            .then(|| Self::new(id, name, arguments))
            .ok_or_else(|| format!("the call of {name} has no id"))
    }

    /// Has the result repeat a field of the call, if the call has it.
    pub(super) fn repeating(mut self, call: &Value, key: &'static str) -> Self {
        if !call[key].is_null() {
            self.ticket.repeated = Some((key, call[key].clone()));
        }
        self
    }
}

/// The array at a JSON pointer, which tells one provider's response from another's.
pub(super) fn array_at<'a>(response: &'a Value, pointer: &str) -> Result<&'a Vec<Value>, String> {
    let name = || pointer.trim_start_matches('/').replace('/', ".");
    response
        .pointer(pointer)
        .and_then(Value::as_array)
        .ok_or_else(|| format!("it has no `{}` array", name()))
}

/// From an error as providers write one: an object with a `message`, or the message alone.
pub(crate) fn error_message(error: &Value) -> String {
    let message = error.get("message").unwrap_or(error);
    match message.as_str() {
        Some(message) => message.to_owned(),
        None => error.to_string(),
    }
}

/// The items of an array, where anything else has none.
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// The text of the blocks at the end of a list. Text before a server's tool call is no answer.
pub(super) fn closing_text(blocks: &[Value]) -> String {
    let last_run = blocks.rsplit(|block| !block["text"].is_string()).next();
    let texts = last_run.into_iter().flatten();
    texts.filter_map(|block| block["text"].as_str()).collect()
}
