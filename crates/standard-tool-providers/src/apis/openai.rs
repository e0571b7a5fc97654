//! OpenAI's Responses and Chat Completions.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    api::{Api, Declaration, Strict},
    budget::Budget,
    content::{Blob, Content, IMAGES, PDF},
    turn::{Request, Turn, array_at, cut_last},
};
use crate::{
    Outcome,
    rewrite::rules::{Optional, Rules, Support, is_common_format, is_portable},
};

const RULES: Rules = Rules {
    not_at_root: &["allOf", "anyOf", "oneOf", "not"],
    arrays_need_items: true,
    // One pattern that its engine can't read fails the whole request.
    keyword: |keyword, value| Support::kept_if(keyword != "pattern" || is_portable(value)),
    ..Rules::OPEN
};

const STRICT: Rules = Rules {
    annotated_references: false,
    optional: Optional::AsNull,
    keyword: |keyword, value| {
        Support::kept_if(match keyword {
            "title" | "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum"
            | "multipleOf" | "minLength" | "maxLength" | "minItems" | "maxItems" => true,
            "format" => is_common_format(value),
            "pattern" => is_portable(value),
            _ => false,
        })
    },
    ..Rules::CLOSED
};

/// The most characters in the text of a Responses result.
const LONGEST_OUTPUT: usize = 10_485_760;

pub(crate) static RESPONSES: Api = Api {
    name: "openai-responses",
    // Only the limit within a namespace is stated, so this is Chat's.
    tool_names: NameRule::new("-", 64),
    min_tools: 0,
    max_tools: usize::MAX,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        budget: Budget::PerSchema,
    }),
    declare: |tool| {
        // Without `strict` the server tries it, and makes optional fields mandatory.
        let strict = ("strict".to_owned(), tool.strict.into());
        [("type".to_owned(), "function".into())]
            .into_iter()
            .chain(tool.fields("parameters"))
            .chain([strict])
            .collect()
    },
    group: None,
    read: |response| {
        let items = array_at(response, "/output")?;
        let read = |item: &Value| {
            let call = Request::with_id(&item["call_id"], &item["name"], &item["arguments"])?;
            Ok(Request {
                is_cut: item["status"] == "incomplete",
                ..call
            })
        };
        let calls = items
            .iter()
            .filter(|item| item["type"] == "function_call")
            .map(read)
            .collect::<Result<_, String>>()?;
        Ok(Turn {
            calls,
            replay: items.clone(),
        })
    },
    results: |outcomes| outcomes.iter().map(function_call_output).collect(),
};

fn function_call_output(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, input_part);
    let mut text = content.unflagged_text();
    if text.chars().nth(LONGEST_OUTPUT).is_some() {
        text = text
            .chars()
            .take(LONGEST_OUTPUT - 100)
            .chain("\n[The rest is left out: the result is too long.]".chars())
            .collect();
    }
    json!({"type": "function_call_output", "call_id": outcome.id, "output": content.text_or_blocks(text, "input_text")})
}

fn input_part(blob: &Blob<'_>) -> Option<Value> {
    if blob.is_any(&IMAGES) {
        Some(json!({"type": "input_image", "image_url": blob.url()}))
    } else if blob.is_any(&[
        "audio/wav",
        "audio/mpeg",
        "audio/mp4",
        "audio/webm",
        "audio/ogg",
    ]) {
        Some(json!({"type": "input_audio", "audio_url": blob.url()}))
    } else {
        blob.is_any(&[PDF])
            .then(|| json!({"type": "input_file", "filename": blob.name, "file_data": blob.url()}))
    }
}

pub(crate) static CHAT: Api = Api {
    name: "openai-chat",
    tool_names: NameRule::new("-", 64),
    min_tools: 0,
    max_tools: 128,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        budget: Budget::PerSchema,
    }),
    declare: chat_tool,
    group: None,
    read: read_chat,
    results: |outcomes| outcomes.iter().map(tool_message).collect(),
};

pub(super) fn chat_tool(tool: Declaration<'_>) -> Value {
    let mut entry = json!({"type": "function"});
    entry["function"] = tool.fields("parameters").into();
    entry
}

pub(super) fn read_chat(response: &Value) -> Result<Turn, String> {
    let choice = array_at(response, "/choices")?
        .first()
        .ok_or("its `choices` are empty")?;
    let message = choice.get("message").filter(|message| message.is_object());
    let message = message
        .ok_or("its choice has no `message`; for a stream, hand over each assembled call")?;
    // Another type of call is for a tool that the caller declared by hand.
    let calls = message["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|call| call.get("function").is_some());
    let calls = calls.map(|call| {
        Request::with_id(
            &call["id"],
            &call["function"]["name"],
            &call["function"]["arguments"],
        )
    });
    let calls = cut_last(
        calls.collect::<Result<_, _>>()?,
        choice["finish_reason"] == "length",
    );
    Ok(Turn {
        calls,
        replay: vec![message.clone()],
    })
}

fn tool_message(outcome: &Outcome) -> Value {
    json!({"role": "tool", "tool_call_id": outcome.id, "content": Content::new(outcome, |_| None).unflagged_text()})
}
