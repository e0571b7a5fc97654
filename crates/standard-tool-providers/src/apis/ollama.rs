//! Ollama. It reads a schema into a small struct and drops the rest without a word, and may
//! compile it to a grammar, so a constraint is both kept and restated unless it would break that grammar.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    api::{Api, OutputFormat, OutputRules, StreamFormat},
    chat,
    choice::Wanted,
    content::Content,
    history::arguments_as_object,
    stop::{Meaning, Stop},
    turn::{Request, Turn, items},
};
use crate::{
    Outcome,
    rewrite::rules::{AsWritten, Literals, Objects, References, Rules, Support, is_simple},
};

/// A repeat of 2,000 is known to make a grammar that llama.cpp can't parse.
const LARGEST_COUNT: u64 = 1000;

const RULES: Rules = Rules {
    references: References::CyclesUnderItems,
    objects: Objects::UntypedMaps,
    untyped: true,
    literals: Literals::Any,
    constants: false,
    keyword: |keyword, value| match keyword {
        "title" => Support::Kept,
        "minLength" | "maxLength" | "minItems" | "maxItems"
            if value.as_u64() > Some(LARGEST_COUNT) =>
        {
            Support::Refused
        }
        "pattern"
            if !is_simple(value)
                || !value
                    .as_str()
                    .is_some_and(|p| p.starts_with('^') && p.ends_with('$')) =>
        {
            Support::Refused
        }
        _ => Support::Ignored,
    },
    as_written: AsWritten {
        older_drafts: true,
        ..AsWritten::PLAIN
    },
    ..Rules::CLOSED
};

pub(crate) static OLLAMA: Api = Api {
    name: "ollama",
    tool_names: NameRule::new("-", 64),
    min_tools: 0,
    max_tools: usize::MAX,
    stream: StreamFormat::Ollama,
    rules: RULES,
    strict: None,
    hides_root_description: true,
    is_linted_by_default: true,
    declare: chat::declare,
    group: None,
    loading: None,
    read,
    replay,
    results: |outcomes| outcomes.iter().map(tool_message).collect(),
    // Ollama ignores the field, so only what it does anyway can be asked of it.
    choose: |wanted| matches!(wanted, Wanted::Auto).then(|| "auto".into()),
    output: OutputFormat {
        rules: OutputRules::AsTools,
        request: |output| vec![(&["format"], output.schema)],
        text: |response| match native_message(response) {
            Some(message) => chat::text_of(message),
            None => (chat::OUTPUT.text)(response),
        },
    },
};

fn native_message(response: &Value) -> Option<&Value> {
    response.get("message").filter(|it| it.is_object())
}

fn read(response: &Value) -> Result<Turn, String> {
    let Some(message) = native_message(response) else {
        return match response.get("choices") {
            Some(_) => chat::read(response),
            None => Err("it has neither a `message` nor `choices`".to_owned()),
        };
    };
    let mut calls = Vec::new();
    for call in items(&message["tool_calls"]) {
        let function = &call["function"];
        calls.push(Request::new(
            &call["id"],
            &function["name"],
            &function["arguments"],
        ));
    }
    let mut stop = chat::read_reason(&response["done_reason"]);
    // One line of a stream. Its calls are whole, and no later line repeats them.
    if response["done"] == false && matches!(stop.meaning, Meaning::Done | Meaning::Unknown) {
        stop.meaning = Meaning::Paused;
    }
    Ok(Turn::new(calls, stop, true))
}

fn replay(response: &Value, stop: &Stop) -> Vec<Value> {
    match native_message(response) {
        Some(message) => chat::replay_message(message, |call| {
            arguments_as_object(&mut call["function"], "arguments");
        }),
        None => chat::replay(response, stop),
    }
}

/// The native API matches a result by the tool's name and the compatible one by id. Each ignores the other's field.
fn tool_message(outcome: &Outcome) -> Value {
    let text = Content::without_media(outcome).unflagged_text();
    let mut message = json!({"role": "tool", "tool_name": outcome.ticket.name, "content": text});
    if let Some(id) = outcome.id() {
        message["tool_call_id"] = id.into();
    }
    message
}
