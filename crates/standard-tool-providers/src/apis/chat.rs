//! The wire format of OpenAI's Chat Completions, which many other servers speak too.

use serde_json::{Value, json};

use super::{
    anthropic,
    api::{Declaration, OutputFormat, OutputRules},
    bedrock,
    choice::Wanted,
    content::Content,
    gemini,
    history::{arguments_as_text, is_blank},
    responses,
    stop::{Meaning, Reasons, Stop},
    turn::{Request, Turn, array_at, closing_text, items},
};
use crate::Outcome;

/// OpenAI's, and those of compatible servers.
const REASONS: Reasons = Reasons(&[
    // Gemini's `OTHER` is a fault, but here it stands for a reason that a gateway doesn't know.
    (Meaning::Unknown, &["other"]),
    (Meaning::Done, &["stop", "tool_calls", "function_call"]),
    (
        Meaning::Cut,
        &["length", "model_length", "insufficient_system_resource"],
    ),
    (Meaning::Refused, &["content_filter", "sensitive"]),
    (
        Meaning::Failed,
        &["error", "abort", "network_error", "function_call_filter"],
    ),
]);

/// A gateway may pass on the reason of the API behind it.
const ALL_REASONS: [Reasons; 5] = [
    REASONS,
    responses::REASONS,
    anthropic::REASONS,
    gemini::REASONS,
    bedrock::REASONS,
];

pub(super) const OUTPUT: OutputFormat = OutputFormat {
    rules: OutputRules::AsTools,
    request: |output| {
        let format = json!({"type": "json_schema", "json_schema": output.fields("schema")});
        vec![(&["response_format"], format)]
    },
    text: |response| text_of(&response["choices"][0]["message"]),
};

pub(super) fn declare(tool: Declaration<'_>) -> Value {
    let mut entry = json!({"type": "function"});
    entry["function"] = tool.fields("parameters").into();
    entry
}

pub(super) fn choose(wanted: Wanted<'_>) -> Option<Value> {
    let function = |name: &str| json!({"type": "function", "function": {"name": name}});
    Some(match wanted {
        Wanted::Auto => "auto".into(),
        Wanted::None => "none".into(),
        Wanted::Required => "required".into(),
        Wanted::Tool(name) => function(name),
        Wanted::Subset { names, is_required } => json!({
            "type": "allowed_tools",
            "allowed_tools": {
                "mode": if is_required { "required" } else { "auto" },
                "tools": names.into_iter().map(function).collect::<Value>(),
            },
        }),
    })
}

pub(super) fn choose_without_subsets(wanted: Wanted<'_>) -> Option<Value> {
    match wanted {
        Wanted::Subset { .. } => None,
        other => choose(other),
    }
}

pub(super) fn read(response: &Value) -> Result<Turn, String> {
    let choice = array_at(response, "/choices")?
        .first()
        .ok_or("its `choices` are empty")?;
    if !choice["message"].is_object() {
        return Err("its choice has no `message`; read a stream with `stream`".to_owned());
    }
    let all = items(&choice["message"]["tool_calls"]);
    let mut calls = Vec::new();
    for call in all.iter().filter(|call| is_function(call)) {
        let function = &call["function"];
        calls.push(Request::with_id(
            &call["id"],
            &function["name"],
            &function["arguments"],
        )?);
    }
    Ok(Turn::new(
        calls,
        stop(choice),
        all.last().is_some_and(is_function),
    ))
}

/// Another type of call is for a tool that the caller declared by hand.
fn is_function(call: &Value) -> bool {
    !call["function"].is_null()
}

fn stop(choice: &Value) -> Stop {
    let refusal = &choice["message"]["refusal"];
    if refusal.is_string() && !is_blank(refusal) {
        return Stop::new(Meaning::Refused, "refusal").with_detail(refusal);
    }
    if choice["error"].is_object() {
        return Stop::new(Meaning::Failed, "error").with_detail(&choice["error"]["message"]);
    }
    // OpenRouter says `tool_calls` of a call that was cut, and has the truth in the other field.
    let stated = read_reason(&choice["finish_reason"]);
    let native = read_reason(&choice["native_finish_reason"]);
    if native.is_abrupt() && stated.objection().is_none() {
        native
    } else {
        stated
    }
}

pub(crate) fn read_reason(reason: &Value) -> Stop {
    let reason = reason.as_str().unwrap_or_default();
    let meaning = ALL_REASONS.iter().find_map(|known| known.meaning(reason));
    Stop::read(meaning, reason)
}

pub(super) fn replay(response: &Value, _: &Stop) -> Vec<Value> {
    replay_message(&response["choices"][0]["message"], |call| {
        if call["type"].is_null() || is_blank(&call["type"]) {
            call["type"] = "function".into();
        }
        arguments_as_text(&mut call["function"], "arguments");
    })
}

/// The message with each function call mended, unless there is nothing in it.
pub(super) fn replay_message(message: &Value, mend: fn(&mut Value)) -> Vec<Value> {
    let mut fields = message.as_object().cloned().unwrap_or_default();
    fields.insert("role".to_owned(), "assistant".into());
    match fields.get_mut("tool_calls") {
        Some(Value::Array(calls)) if !calls.is_empty() => {
            for call in calls.iter_mut().filter(|call| is_function(call)) {
                mend(call);
            }
            return vec![fields.into()];
        }
        _ => fields.retain(|key, _| key != "tool_calls"),
    }
    if ["content", "audio", "function_call"]
        .iter()
        .all(|key| is_empty(&message[key]))
    {
        if is_empty(&message["refusal"]) {
            return Vec::new();
        }
        fields.insert("content".to_owned(), message["refusal"].clone());
    }
    vec![fields.into()]
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || is_blank(value) || value.as_array().is_some_and(Vec::is_empty)
}

/// Mistral's reasoning models give a list of parts.
pub(super) fn text_of(message: &Value) -> String {
    match &message["content"] {
        Value::String(text) => text.clone(),
        parts => closing_text(items(parts)),
    }
}

pub(super) fn result(outcome: &Outcome) -> Value {
    let text = Content::without_media(outcome).unflagged_text();
    json!({"role": "tool", "tool_call_id": outcome.id(), "content": text})
}
