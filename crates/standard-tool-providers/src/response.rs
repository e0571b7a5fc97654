//! The first look at a response, which is the same for every API.

use serde_json::Value;

use crate::{
    ResponseError,
    apis::{Api, Meaning, Turn, error_message},
};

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
