//! Anthropic's Messages.

use serde_json::{Value, json};
use standard_tool_schema::ops::names::NameRule;

use super::{
    api::{Api, Strict},
    budget::Budget,
    content::{Blob, Content, IMAGES, PDF},
    turn::{Request, Turn, array_at, cut_last},
};
use crate::{
    Outcome,
    rewrite::rules::{Optional, References, Rules, Support, is_common_format, is_simple},
};

pub(super) const RULES: Rules = Rules {
    keys: Some(NameRule::new(".-", 64)),
    ..Rules::OPEN
};

pub(super) const STRICT: Rules = Rules {
    references: References::Acyclic,
    optional: Optional::Counted,
    keys: RULES.keys,
    keyword: strict_keyword,
    ..Rules::CLOSED
};

pub(super) fn strict_keyword(keyword: &str, value: &Value) -> Support {
    Support::kept_if(match keyword {
        "title" | "default" => true,
        "minItems" => value.as_u64().is_some_and(|least| least <= 1),
        "format" => is_common_format(value) || value == "uri",
        "pattern" => is_simple(value),
        _ => false,
    })
}

pub(crate) static MESSAGES: Api = Api {
    name: "anthropic",
    tool_names: NameRule::new("-", 128),
    min_tools: 0,
    max_tools: usize::MAX,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        budget: Budget::CLAUDE,
    }),
    declare: |tool| tool.fields("input_schema").into(),
    group: None,
    read,
    results: |outcomes| {
        vec![
            json!({"role": "user", "content": outcomes.iter().map(tool_result).collect::<Value>()}),
        ]
    },
};

fn read(response: &Value) -> Result<Turn, String> {
    let blocks = array_at(response, "/content")?;
    // Bedrock's message has `content` too, and an MCP result has typed blocks.
    let is_message = response["type"] == "message"
        || response["role"] == "assistant"
        || blocks.iter().any(is_call);
    if !is_message || !blocks.iter().all(|block| block["type"].is_string()) {
        return Err("it is not an assistant's message of typed blocks".to_owned());
    }
    let calls = blocks.iter().filter(|block| is_call(block));
    let calls = calls.map(|block| Request::with_id(&block["id"], &block["name"], &block["input"]));
    let is_cut = response["stop_reason"] == "max_tokens" && blocks.last().is_some_and(is_call);
    let calls = cut_last(calls.collect::<Result<_, _>>()?, is_cut);
    Ok(Turn {
        calls,
        replay: vec![json!({"role": "assistant", "content": blocks})],
    })
}

fn is_call(block: &Value) -> bool {
    block["type"] == "tool_use"
}

fn tool_result(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, block);
    let (text, is_error) = (content.text(), content.is_error);
    let mut result = json!({"type": "tool_result", "tool_use_id": outcome.id, "content": content.text_or_blocks(text, "text")});
    if is_error {
        result["is_error"] = true.into();
    }
    result
}

fn block(blob: &Blob<'_>) -> Option<Value> {
    let kind = if blob.is_any(&IMAGES) {
        "image"
    } else {
        blob.is_any(&[PDF]).then_some("document")?
    };
    Some(
        json!({"type": kind, "source": {"type": "base64", "media_type": blob.mime_type, "data": blob.base64()}}),
    )
}
