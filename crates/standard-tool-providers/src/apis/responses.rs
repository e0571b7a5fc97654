//! The wire format of OpenAI's Responses.

use serde_json::{Map, Value, json};

use super::{
    api::{Declaration, Loading, OutputFormat, OutputRules},
    choice::Wanted,
    content::Content,
    history::{arguments_as_text, drop_trailing, is_json_text},
    media::{Blob, IMAGES, NOT_CARRIED, PDF, Unfit},
    stop::{Meaning, Reasons, Stop},
    turn::{Request, Turn, array_at, items},
};
use crate::Outcome;

/// A response's statuses, and the reasons for `incomplete`.
pub(super) const REASONS: Reasons = Reasons(&[
    (Meaning::Done, &["completed"]),
    (Meaning::Pending, &["queued", "in_progress"]),
    (
        Meaning::Cut,
        &[
            "incomplete",
            "max_output_tokens",
            "max_messages",
            "steered",
            "reasoning_deadline_exceeded",
        ],
    ),
    (Meaning::Refused, &["content_filter"]),
    (Meaning::Failed, &["failed", "cancelled"]),
]);

/// The most characters in the text of a result.
const LONGEST_OUTPUT: usize = 10_485_760;

const AUDIO: [&str; 5] = [
    "audio/wav",
    "audio/mpeg",
    "audio/mp4",
    "audio/webm",
    "audio/ogg",
];

pub(super) const OUTPUT: OutputFormat = OutputFormat {
    rules: OutputRules::AsTools,
    request: |output| vec![(&["text", "format"], typed("json_schema", output, "schema"))],
    text: answer,
};

pub(super) const LOADING: Loading = Loading {
    most_deferred: usize::MAX,
    hosted: || json!({"type": "tool_search"}),
    local: |search| {
        json!({
            "type": "tool_search",
            "execution": "client",
            "description": search.description,
            "parameters": search.schema,
        })
    },
    // A deferred function in the request would still show its name and description.
    needs_declarations: false,
    searches,
};

pub(super) fn declare(tool: Declaration<'_>) -> Value {
    typed("function", tool, "parameters")
}

fn typed(kind: &str, declaration: Declaration<'_>, schema_key: &str) -> Value {
    let strict = declaration.strict;
    let mut fields = Map::new();
    fields.insert("type".to_owned(), kind.into());
    fields.extend(declaration.fields(schema_key));
    // Without `strict` the server tries it, and makes optional fields mandatory.
    fields.insert("strict".to_owned(), strict.into());
    fields.into()
}

pub(super) fn choose(wanted: Wanted<'_>) -> Option<Value> {
    let function = |name: &str| json!({"type": "function", "name": name});
    Some(match wanted {
        Wanted::Auto => "auto".into(),
        Wanted::None => "none".into(),
        Wanted::Required => "required".into(),
        Wanted::Tool(name) => function(name),
        Wanted::Subset { names, is_required } => json!({
            "type": "allowed_tools",
            "mode": if is_required { "required" } else { "auto" },
            "tools": names.into_iter().map(function).collect::<Value>(),
        }),
    })
}

pub(super) fn read(response: &Value) -> Result<Turn, String> {
    let output = array_at(response, "/output")?;
    let stop = stop(response, output);
    let mut calls = Vec::new();
    for item in output.iter().filter(|item| is_call(item)) {
        let mut call = Request::with_id(&item["call_id"], &item["name"], &item["arguments"])?;
        // A call from a program is `in_progress` in a turn that is complete.
        call.is_cut = item["status"] == "incomplete"
            || (item["status"] == "in_progress" && stop.meaning == Meaning::Cut);
        calls.push(call.repeating(item, "caller"));
    }
    // Some compatible servers call every item completed.
    let is_whole = |call: &Value| call["status"] == "completed" && is_json_text(&call["arguments"]);
    let is_open_call = |item: &Value| is_call(item) && !is_whole(item);
    Ok(Turn::new(
        calls,
        stop,
        output.last().is_some_and(is_open_call),
    ))
}

fn searches(response: &Value, name: &str) -> Vec<Request> {
    let mut searches = Vec::new();
    for item in items(&response["output"]) {
        if item["type"] == "tool_search_call" && item["execution"] == "client" {
            let mut search = Request::new(&item["call_id"], &name.into(), &item["arguments"]);
            search.ticket.is_search_item = true;
            search.is_cut = item["status"] == "incomplete";
            searches.push(search);
        }
    }
    searches
}

fn is_call(item: &Value) -> bool {
    item["type"] == "function_call"
}

fn stop(response: &Value, output: &[Value]) -> Stop {
    let mut parts = output.iter().flat_map(|item| items(&item["content"]));
    if let Some(part) = parts.find(|part| part["type"] == "refusal") {
        return Stop::new(Meaning::Refused, "refusal").with_detail(&part["refusal"]);
    }
    let status = REASONS.read(&response["status"]);
    match response["incomplete_details"]["reason"].as_str() {
        Some(reason) if !reason.is_empty() && status.meaning != Meaning::Failed => {
            Stop::new(REASONS.meaning(reason).unwrap_or(status.meaning), reason)
        }
        _ => status,
    }
}

pub(super) fn replay(response: &Value, _: &Stop) -> Vec<Value> {
    let mut output = items(&response["output"]).to_vec();
    output.retain(|item| item["type"] != "message" || item["content"] != json!([]));
    // A reasoning item is refused without the item that it led to.
    drop_trailing(&mut output, |item| item["type"] == "reasoning");
    for item in &mut output {
        if is_call(item) {
            arguments_as_text(item, "arguments");
        }
        // The Python SDK's dumps have it.
        if let Value::Object(fields) = item {
            fields.retain(|key, value| key != "status" || !value.is_null());
        }
    }
    output
}

fn answer(response: &Value) -> String {
    let is_answer = |item: &&Value| item["type"] == "message" && item["phase"] != "commentary";
    let messages = items(&response["output"]).iter().filter(is_answer);
    // Of equals, this gives the last.
    let message = messages.max_by_key(|item| item["phase"] == "final_answer");
    let parts = message.map_or(&[][..], |message| items(&message["content"]));
    let texts = parts.iter().filter(|part| part["type"] == "output_text");
    texts.filter_map(|part| part["text"].as_str()).collect()
}

pub(super) fn result(outcome: &Outcome) -> Value {
    if outcome.ticket.is_search_item {
        // It has no place for an error, so a search that failed has found nothing.
        return json!({
            "type": "tool_search_output",
            "call_id": outcome.id(),
            "execution": "client",
            "status": "completed",
            "tools": outcome.ticket.loaded,
        });
    }
    let content = Content::new(outcome, input_part);
    let mut text = content.unflagged_text();
    if text.chars().nth(LONGEST_OUTPUT).is_some() {
        text = text.chars().take(LONGEST_OUTPUT - 100).collect();
        text.push_str("\n[The rest is left out: the result is too long.]");
    }
    outcome.ticket.repeat_in(json!({
        "type": "function_call_output",
        "call_id": outcome.id(),
        "output": content.text_or_blocks(text, "input_text"),
    }))
}

fn input_part(blob: &Blob<'_>) -> Result<Value, Unfit> {
    if blob.is_any(&IMAGES) {
        Ok(json!({"type": "input_image", "image_url": blob.url()}))
    } else if blob.is_any(&AUDIO) {
        Ok(json!({"type": "input_audio", "audio_url": blob.url()}))
    } else if blob.is_any(&[PDF]) {
        Ok(json!({"type": "input_file", "filename": blob.name, "file_data": blob.url()}))
    } else {
        Err(NOT_CARRIED)
    }
}
