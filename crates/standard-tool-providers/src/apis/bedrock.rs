//! Amazon Bedrock's Converse. It passes a schema to the hosted model, so the rules are Claude's, the tightest known.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    anthropic,
    api::{Api, Declaration, OutputFormat, OutputRules, StreamFormat, Strict},
    choice::Wanted,
    content::Content,
    history::{arguments_as_object, drop_trailing, is_blank},
    media::{Blob, IMAGES, NOT_CARRIED, PDF, TOO_LARGE, Unfit},
    quota::Quota,
    stop::{Meaning, Reasons, Stop},
    turn::{Request, Turn, array_at, closing_text, items},
};
use crate::{
    Outcome,
    rewrite::rules::{Rules, Support},
};

const STRICT: Rules = Rules {
    keyword: |keyword, value| match keyword {
        "minLength" | "maxLength" => Support::Kept,
        _ => anthropic::strict_keyword(keyword, value),
    },
    ..anthropic::STRICT
};

pub(super) const REASONS: Reasons = Reasons(&[
    (Meaning::Done, &["end_turn", "tool_use", "stop_sequence"]),
    (Meaning::Cut, &["max_tokens"]),
    (Meaning::Full, &["model_context_window_exceeded"]),
    (
        Meaning::Refused,
        &["guardrail_intervened", "content_filtered", "refusal"],
    ),
    (
        Meaning::Failed,
        &["malformed_model_output", "malformed_tool_use"],
    ),
]);

/// In one message.
const MOST_IMAGES: usize = 20;
const MOST_DOCUMENTS: usize = 5;
const LARGEST_DOCUMENT: usize = 4_500_000;

pub(crate) static CONVERSE: Api = Api {
    name: "bedrock",
    tool_names: NameRule::new("-", 64),
    min_tools: 1,
    max_tools: usize::MAX,
    stream: StreamFormat::Converse,
    rules: anthropic::RULES,
    strict: Some(Strict {
        rules: STRICT,
        quota: Quota::CLAUDE,
    }),
    hides_root_description: false,
    is_linted_by_default: true,
    declare: |tool| {
        let schema = Value::from_iter([("json", tool.schema)]);
        Value::from_iter([(
            "toolSpec",
            Declaration { schema, ..tool }.fields("inputSchema"),
        )])
    },
    group: None,
    loading: None,
    read,
    replay,
    results,
    choose: |wanted| match wanted {
        Wanted::Auto => Some(json!({"auto": {}})),
        Wanted::Required => Some(json!({"any": {}})),
        Wanted::Tool(name) => Some(json!({"tool": {"name": name}})),
        Wanted::None | Wanted::Subset { .. } => None,
    },
    output: OutputFormat {
        rules: OutputRules::AlwaysStrict,
        request: |output| {
            let schema = json!({"schema": output.schema.to_string(), "name": output.name});
            let format = json!({"type": "json_schema", "structure": {"jsonSchema": schema}});
            vec![(&["outputConfig", "textFormat"], format)]
        },
        text: |response| closing_text(items(&response["output"]["message"]["content"])),
    },
};

fn read(response: &Value) -> Result<Turn, String> {
    let blocks = array_at(response, "/output/message/content")?;
    let mut calls = Vec::new();
    for block in blocks.iter().filter(|block| is_call(block)) {
        let call = &block["toolUse"];
        calls.push(Request::with_id(
            &call["toolUseId"],
            &call["name"],
            &call["input"],
        )?);
    }
    let stop = REASONS.read(&response["stopReason"]);
    Ok(Turn::new(calls, stop, blocks.last().is_some_and(is_call)))
}

fn is_call(block: &Value) -> bool {
    !block["toolUse"].is_null() && block["toolUse"]["type"] != "server_tool_use"
}

fn replay(response: &Value, _: &Stop) -> Vec<Value> {
    let mut message = response["output"]["message"].clone();
    let Some(Value::Array(blocks)) = message.get_mut("content") else {
        return Vec::new();
    };
    blocks.retain(|block| !is_blank(&block["text"]));
    drop_trailing(blocks, |block| !block["reasoningContent"].is_null());
    for block in blocks.iter_mut().filter(|block| is_call(block)) {
        arguments_as_object(&mut block["toolUse"], "input");
    }
    if blocks.is_empty() {
        return Vec::new();
    }
    vec![message]
}

fn results(outcomes: &[Outcome]) -> Vec<Value> {
    let mut carried = Carried::default();
    let mut content = Vec::new();
    for outcome in outcomes {
        content.push(tool_result(outcome, &mut carried));
    }
    vec![json!({"role": "user", "content": content})]
}

fn tool_result(outcome: &Outcome, carried: &mut Carried) -> Value {
    let content = Content::new(outcome, |blob| {
        carried.add(blob, outcome.id().unwrap_or_default())
    });
    // A `json` block takes only objects, and refuses one with a `__type` key at any depth.
    let first = match content
        .structure("__type")
        .filter(|value| value.is_object())
    {
        Some(object) => Some(json!({"json": object})),
        None => Some(content.text())
            .filter(|text| !text.is_empty())
            .map(|text| json!({"text": text})),
    };
    let blocks: Value = first.into_iter().chain(content.blocks).collect();
    let mut result = json!({"toolUseId": outcome.id(), "content": blocks});
    if content.is_error {
        result["status"] = "error".into();
    }
    json!({"toolResult": result})
}

/// The media of one message so far.
#[derive(Default)]
struct Carried {
    images: usize,
    documents: usize,
}

impl Carried {
    fn add(&mut self, blob: &Blob<'_>, call: &str) -> Result<Value, Unfit> {
        if blob.is_any(&IMAGES) {
            take_place(&mut self.images, MOST_IMAGES, anthropic::is_oversized(blob))?;
            let format = blob.mime_type.strip_prefix("image/");
            Ok(json!({"image": {"format": format, "source": {"bytes": blob.base64()}}}))
        } else if blob.is_any(&[PDF]) {
            let is_too_large = blob.bytes.len() > LARGEST_DOCUMENT;
            take_place(&mut self.documents, MOST_DOCUMENTS, is_too_large)?;
            // A document's name must be plain, and unlike any other in the conversation.
            let call = call.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let name = format!("result {call} {}", self.documents);
            let source = json!({"bytes": blob.base64()});
            Ok(json!({"document": {"format": "pdf", "name": name, "source": source}}))
        } else {
            Err(NOT_CARRIED)
        }
    }
}

fn take_place(taken: &mut usize, most: usize, is_too_large: bool) -> Result<(), Unfit> {
    if is_too_large {
        return Err(TOO_LARGE);
    }
    if *taken == most {
        return Err("as this API takes no more in one message");
    }
    *taken += 1;
    Ok(())
}
