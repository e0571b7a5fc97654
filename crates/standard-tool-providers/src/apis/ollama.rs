//! Local servers. Ollama reads a schema into a small struct and drops the rest without a word, and llama.cpp compiles
//! it to a grammar, so a constraint is both kept and restated unless it would break that grammar.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    api::{Api, Declaration},
    content::Content,
    openai,
    turn::{Request, Turn},
};
use crate::{
    Outcome,
    rewrite::rules::{Literals, Objects, References, Rules, Support, is_simple},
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
    ..Rules::CLOSED
};

pub(crate) static OLLAMA: Api = Api {
    name: "ollama",
    tool_names: NameRule::new("-", 64),
    min_tools: 0,
    max_tools: usize::MAX,
    rules: RULES,
    strict: None,
    declare: |tool| {
        // The root's own description is among what Ollama drops.
        let root = tool.schema["description"]
            .as_str()
            .filter(|root| !tool.description.contains(root));
        let description = [Some(tool.description), root]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n\n");
        openai::chat_tool(Declaration {
            description: description.trim_start(),
            ..tool
        })
    },
    group: None,
    read,
    results: |outcomes| outcomes.iter().map(tool_message).collect(),
};

fn read(response: &Value) -> Result<Turn, String> {
    let mut turn = match response
        .get("message")
        .filter(|message| message.is_object())
    {
        Some(message) => {
            let calls = message["tool_calls"].as_array().into_iter().flatten();
            let calls = calls.map(|call| {
                Request::new(
                    &call["id"],
                    &call["function"]["name"],
                    &call["function"]["arguments"],
                )
            });
            Turn {
                calls: calls.collect(),
                replay: vec![message.clone()],
            }
        }
        None if response.get("choices").is_some() => openai::read_chat(response)?,
        None => return Err("it has neither a `message` nor `choices`".to_owned()),
    };
    // Ollama refuses empty arguments when they come back.
    let calls = turn
        .replay
        .iter_mut()
        .filter_map(|message| message.get_mut("tool_calls")?.as_array_mut())
        .flatten();
    let arguments = calls.filter_map(|call| call.pointer_mut("/function/arguments"));
    arguments
        .filter(|arguments| **arguments == "")
        .for_each(|arguments| *arguments = "{}".into());
    Ok(turn)
}

/// The native API matches a result by the tool's name and the compatible one by id. Each ignores the other's field.
fn tool_message(outcome: &Outcome) -> Value {
    let mut message = json!({"role": "tool", "tool_name": outcome.name, "content": Content::new(outcome, |_| None).unflagged_text()});
    if let Some(id) = outcome.id() {
        message["tool_call_id"] = id.into();
    }
    message
}
