//! Replies that other projects recorded from real APIs, from the folder that
//! `STANDARD_TOOL_CORPUS` names.

mod deferring;
mod follow_ups;
mod streams;

use std::{collections::BTreeSet, path::Path};

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{Context, ToolSet};
use standard_tool_providers::Bound;

use crate::{echo, provider};

/// Each folder, and a provider that must read it.
const READERS: [(&str, &str); 9] = [
    ("anthropic", "anthropic"),
    ("bedrock", "bedrock"),
    ("gemini", "gemini"),
    ("gemini-interactions", "gemini-interactions"),
    ("ollama", "ollama"),
    ("openai-chat", "openai-chat"),
    ("openai-chat", "llama-cpp"),
    ("openai-chat", "ollama"),
    ("openai-responses", "openai-responses"),
];

struct Record {
    folder: &'static str,
    provider: &'static str,
    data: Value,
    /// A tool for each name that is called, which gives back whatever it gets.
    bound: Bound,
}

/// Checks each record of `whole.json` or `stream.json`, and reports all that fail.
fn check_each(file: &str, check: impl Fn(&Record) -> Result<(), String>) {
    let mut failures = Vec::new();
    for record in records(file) {
        if let Err(problem) = check(&record) {
            let source = &record.data["source"];
            failures.push(format!("{}, {source}: {problem:.600}", record.provider));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn records(file: &str) -> Vec<Record> {
    let Some(corpus) = std::env::var_os("STANDARD_TOOL_CORPUS") else {
        panic!("STANDARD_TOOL_CORPUS is not set");
    };
    let mut records = Vec::new();
    for (folder, name) in READERS {
        let path = Path::new(&corpus).join("recorded").join(folder).join(file);
        let all: Vec<Value> = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(!all.is_empty(), "{} has no record", path.display());
        for data in all {
            let names: BTreeSet<_> = list(&data["expected_calls"])
                .iter()
                .map(|call| call["name"].as_str().unwrap())
                .collect();
            let tools = names
                .iter()
                .map(|name| echo(name, json!({"type": "object"})));
            let tools = ToolSet::from_tools(tools).unwrap();
            records.push(Record {
                folder,
                provider: name,
                bound: provider(name).bind(&tools).unwrap(),
                data,
            });
        }
    }
    records
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

/// Whether a value is the record's. The corpus blanks a field like `user_id` in its expected
/// calls, where it could not see that field among a stream's pieces.
fn agrees(ours: &Value, recorded: &Value) -> bool {
    match (ours, recorded) {
        (Value::Object(ours), Value::Object(recorded)) => {
            let has = |(key, value)| ours.get(key).is_some_and(|ours| agrees(ours, value));
            ours.len() == recorded.len() && recorded.iter().all(has)
        }
        (Value::String(_), _) if recorded == "REDACTED" => true,
        _ => ours == recorded,
    }
}

impl Record {
    /// Runs a reply's calls, and holds what each tool got against the record.
    fn check_calls(&self, reply: &Value) -> Result<(), String> {
        let expected = list(&self.data["expected_calls"]);
        let is_disowned = self.data["stop"] == "UNEXPECTED_TOOL_CALL";
        let calls = self.bound.calls(reply).map_err(|error| error.to_string())?;
        ensure(calls.len() == expected.len(), || format!("got {calls:?}"))?;
        for (position, (call, wanted)) in calls.into_iter().zip(expected).enumerate() {
            let id = wanted["id"].as_str().filter(|id| !id.is_empty());
            let is_same = call.tool() == wanted["name"] && (id.is_none() || call.id() == id);
            ensure(is_same, || format!("got {call:?} for {wanted}"))?;

            let is_cut = self.data["cut"] == true && position + 1 == expected.len();
            let wanted = match &wanted["arguments"] {
                _ if is_cut || is_disowned => None,
                Value::Null => Some(json!({})),
                // The record has the model's text, which is not JSON.
                Value::String(_) => None,
                arguments => Some(arguments.clone()),
            };
            let arguments = call.arguments().ok().cloned();
            let outcome = block_on(call.run(Context::new()));
            let is_right = match (&arguments, &wanted) {
                (Some(ours), Some(wanted)) => agrees(ours, wanted) && outcome.result().is_ok(),
                (None, None) => outcome.result().is_err(),
                _ => false,
            };
            ensure(is_right, || format!("got {outcome:?} for {wanted:?}"))?;
        }
        Ok(())
    }
}

/// The opaque strings anywhere in a value that a provider wants back with its calls.
fn signatures(value: &Value) -> Vec<&str> {
    const KEYS: [&str; 5] = [
        "signature",
        "thoughtSignature",
        "thought_signature",
        "encrypted_content",
        "redactedContent",
    ];
    let mut found: Vec<&str> = list(value).iter().flat_map(signatures).collect();
    for (key, inner) in value.as_object().into_iter().flatten() {
        match inner.as_str() {
            Some(text) if KEYS.contains(&key.as_str()) && !text.is_empty() => found.push(text),
            _ => found.extend(signatures(inner)),
        }
    }
    found
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn each_whole_reply_gives_its_calls() {
    check_each("whole.json", |record| {
        record.check_calls(&record.data["response"])
    });
}
