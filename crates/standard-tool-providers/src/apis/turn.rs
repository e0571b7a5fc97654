//! What is read from a response.

use serde_json::Value;
use standard_tool::Json;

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
    pub(super) fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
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
    pub(super) fn with_id(id: &Value, name: &Value, arguments: &Value) -> Result<Self, String> {
        id.is_string()
            .then(|| Self::new(id, name, arguments))
            .ok_or_else(|| format!("the call of {name} has no id"))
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

/// Marks the last call, when the response ran out of tokens there.
pub(super) fn cut_last(mut calls: Vec<Request>, is_cut: bool) -> Vec<Request> {
    if let Some(last) = calls.last_mut() {
        last.is_cut = is_cut;
    }
    calls
}
