//! The first look at a response, which is the same for every API.

use serde_json::Value;
use standard_tool_schema::digits;

use crate::{
    ResponseError,
    apis::{Api, Meaning, Turn, error_message},
};

/// Parses a whole response. Arguments in which a tree would change a number become JSON text,
/// which every API's reader takes in their place.
pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    parse_keeping(text, digits::is_in)
}

/// The same for an event. Users read the reply that it becomes a part of, so only arguments with a
/// number that would be rounded change their form.
pub fn parse_event(text: &str) -> serde_json::Result<Value> {
    parse_keeping(text, digits::would_round)
}

fn parse_keeping(text: &str, is_kept: fn(&Value) -> bool) -> serde_json::Result<Value> {
    fn keep(value: &mut Value, is_kept: fn(&Value) -> bool) {
        // The input of a tool that the provider runs itself goes back to it as it is.
        let is_ours = value["type"]
            .as_str()
            .is_none_or(|it| matches!(it, "tool_use" | "function_call"));
        let is_call = is_ours && value["name"].is_string();
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| keep(item, is_kept)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    if is_call
                        && matches!(key.as_str(), "args" | "arguments" | "input")
                        && is_kept(field)
                    {
                        *field = digits::write(field).into();
                    }
                    keep(field, is_kept);
                }
            }
            _ => digits::round(value),
        }
    }
    if !digits::is_in_text(text) {
        return serde_json::from_str(text);
    }
    let mut value = digits::read(text)?;
    keep(&mut value, is_kept);
    Ok(value)
}

/// The turn in a response, unless the request failed or the turn has nothing that can be answered.
pub(crate) fn read(api: &Api, response: &Value) -> Result<Turn, ResponseError> {
    let name = api.name;
    let error = &response["error"];
    // Some compatible servers write these for "none".
    if !error.is_null() && error != "" && error != false {
        let message = error_message(error);
        return Err(ResponseError(format!(
            "{name} reported an error: {message:.500}"
        )));
    }
    let turn = (api.read)(response)
        .map_err(|problem| ResponseError(format!("not a usable {name} response: {problem}")))?;
    if turn.stop.meaning == Meaning::Failed && turn.calls.is_empty() {
        return Err(failure(api, &turn, "send the request again"));
    }
    Ok(turn)
}

/// The same, for a caller who would take a turn with nothing in it for a finished one.
pub(crate) fn read_turn(api: &Api, response: &Value) -> Result<Turn, ResponseError> {
    let turn = read(api, response)?;
    if turn.stop.meaning == Meaning::Blocked {
        return Err(failure(api, &turn, "change the prompt"));
    }
    Ok(turn)
}

fn failure(api: &Api, turn: &Turn, advice: &str) -> ResponseError {
    let mut message = format!("the {} response has no turn to answer", api.name);
    for part in turn.stop.objection().iter().chain(&turn.stop.detail) {
        message.push_str(": ");
        message.push_str(part);
    }
    ResponseError(format!("{message}; {advice}"))
}
