//! Amazon Bedrock's Converse. It passes a schema to the hosted model, so the rules are Claude's, the tightest known.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    anthropic,
    api::{Api, Declaration, Strict},
    budget::Budget,
    content::{Blob, Content, IMAGES, PDF},
    turn::{Request, Turn, array_at, cut_last},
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

pub(crate) static CONVERSE: Api = Api {
    name: "bedrock",
    tool_names: NameRule::new("-", 64),
    min_tools: 1,
    max_tools: usize::MAX,
    rules: anthropic::RULES,
    strict: Some(Strict {
        rules: STRICT,
        budget: Budget::CLAUDE,
    }),
    declare: |tool| {
        let schema = Value::from_iter([("json", tool.schema)]);
        Value::from_iter([(
            "toolSpec",
            Declaration { schema, ..tool }.fields("inputSchema"),
        )])
    },
    group: None,
    read,
    results: |outcomes| {
        vec![
            json!({"role": "user", "content": outcomes.iter().map(tool_result).collect::<Value>()}),
        ]
    },
};

fn read(response: &Value) -> Result<Turn, String> {
    let blocks = array_at(response, "/output/message/content")?;
    let uses = blocks
        .iter()
        .filter_map(|block| block.get("toolUse"))
        .filter(|call| call["type"] != "server_tool_use");
    let calls =
        uses.map(|call| Request::with_id(&call["toolUseId"], &call["name"], &call["input"]));
    let calls: Vec<Request> = calls.collect::<Result<_, _>>()?;
    if calls.is_empty() && response["stopReason"] == "malformed_tool_use" {
        return Err(
            "the model wrote a call that could not be read (malformed_tool_use); send the request again".to_owned()
        );
    }
    let is_cut = response["stopReason"] == "max_tokens"
        && blocks
            .last()
            .is_some_and(|last| last.get("toolUse").is_some());
    Ok(Turn {
        calls: cut_last(calls, is_cut),
        replay: vec![response["output"]["message"].clone()],
    })
}

fn tool_result(outcome: &Outcome) -> Value {
    let mut count = 0;
    let content = Content::new(outcome, |blob| {
        count += 1;
        block(blob, outcome.id().unwrap_or_default(), count)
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
    let mut result = json!({"toolUseId": outcome.id, "content": first.into_iter().chain(content.blocks).collect::<Value>()});
    if content.is_error {
        result["status"] = "error".into();
    }
    json!({"toolResult": result})
}

fn block(blob: &Blob<'_>, call: &str, number: usize) -> Option<Value> {
    if blob.is_any(&IMAGES) {
        return Some(
            json!({"image": {"format": blob.mime_type.strip_prefix("image/"), "source": {"bytes": blob.base64()}}}),
        );
    }
    // A document's name must be plain, and unlike any other in the conversation.
    let name = format!(
        "result {} {number}",
        call.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    );
    blob.is_any(&[PDF]).then(
        || json!({"document": {"format": "pdf", "name": name, "source": {"bytes": blob.base64()}}}),
    )
}
