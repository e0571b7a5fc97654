//! Anthropic's Messages.

use std::collections::HashSet;

use serde_json::{Value, json};
use standard_tool_schema::{Node, node, ops::names::NameRule};

use super::{
    api::{Api, Loading, OutputFormat, OutputRules, StreamFormat, Strict},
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
    rewrite::rules::{
        AsWritten, Optional, References, Rules, Support, is_common_format, is_simple,
    },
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
    as_written: AsWritten {
        takes: takes_in_strict_mode,
        ..AsWritten::PLAIN
    },
    ..Rules::CLOSED
};

fn takes_in_strict_mode(node: &Node, keyword: &str) -> bool {
    let is_composed = |part: &Node| node::has_any(part, &["$ref", "anyOf", "allOf"]);
    match (keyword, node::list(node, "allOf")) {
        ("anyOf", _) => !node::has_any(node, &["type", "properties"]),
        ("allOf", [_]) => true,
        ("allOf", parts) => !parts.iter().filter_map(Value::as_object).any(is_composed),
        _ => false,
    }
}

pub(super) fn strict_keyword(keyword: &str, value: &Value) -> Support {
    Support::kept_if(match keyword {
        "title" | "default" => true,
        "minItems" => value.as_u64().is_some_and(|least| least <= 1),
        "format" => is_common_format(value) || value == "uri",
        "pattern" => is_simple(value),
        _ => false,
    })
}

pub(super) const REASONS: Reasons = Reasons(&[
    (Meaning::Done, &["end_turn", "tool_use", "stop_sequence"]),
    (Meaning::Paused, &["pause_turn", "compaction"]),
    (Meaning::Cut, &["max_tokens", "server_timeout"]),
    (Meaning::Full, &["model_context_window_exceeded"]),
    (Meaning::Refused, &["refusal"]),
    (Meaning::Failed, &["schema_enforcement_failed"]),
]);

/// As Base64.
const LARGEST_IMAGE: usize = 5 << 20;
const LONGEST_SIDE: usize = 8000;
/// As Base64. A whole request may have no more.
const LARGEST_DOCUMENT: usize = 32_000_000;

pub(crate) static MESSAGES: Api = Api {
    name: "anthropic",
    tool_names: NameRule::new("-", 128),
    min_tools: 0,
    max_tools: usize::MAX,
    stream: StreamFormat::Messages,
    rules: RULES,
    strict: Some(Strict {
        rules: STRICT,
        quota: Quota::CLAUDE,
    }),
    hides_root_description: false,
    is_linted_by_default: true,
    declare: |tool| tool.fields("input_schema").into(),
    group: None,
    loading: Some(Loading {
        most_deferred: 10_000,
        hosted: || json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
        local: |search| search.fields("input_schema").into(),
        needs_declarations: true,
        searches: |_, _| Vec::new(),
    }),
    read,
    replay,
    results: |outcomes| {
        let content: Value = outcomes.iter().map(tool_result).collect();
        vec![json!({"role": "user", "content": content})]
    },
    choose: |wanted| match wanted {
        Wanted::Auto => Some(json!({"type": "auto"})),
        Wanted::None => Some(json!({"type": "none"})),
        Wanted::Required => Some(json!({"type": "any"})),
        Wanted::Tool(name) => Some(json!({"type": "tool", "name": name})),
        Wanted::Subset { .. } => None,
    },
    output: OutputFormat {
        rules: OutputRules::AlwaysStrict,
        request: |output| {
            let format = json!({"type": "json_schema", "schema": output.schema});
            vec![(&["output_config", "format"], format)]
        },
        text: |response| {
            // The next model goes on with the text of the one that declined.
            let mut blocks = kept_blocks(response);
            blocks.retain(|block| block["type"] != "fallback");
            closing_text(&blocks)
        },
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
    let mut calls = Vec::new();
    for block in blocks[served_from(blocks)..]
        .iter()
        .filter(|block| is_call(block))
    {
        let call = Request::with_id(&block["id"], &block["name"], &block["input"])?;
        calls.push(call.repeating(block, "toolset_name"));
    }
    let stop = REASONS
        .read(&response["stop_reason"])
        .with_detail(&response["stop_details"]["explanation"]);
    // A beta moves the block that was cut out of `content`.
    let is_cut_elsewhere = !items(&response["incomplete_content"]).is_empty();
    let ends_in_call = blocks.last().is_some_and(is_call) && !is_cut_elsewhere;
    Ok(Turn::new(calls, stop, ends_in_call))
}

fn is_call(block: &Value) -> bool {
    block["type"] == "tool_use"
}

/// Where the last model's blocks begin. Those before a `fallback` block are from one that declined.
fn served_from(blocks: &[Value]) -> usize {
    blocks
        .iter()
        .rposition(|block| block["type"] == "fallback")
        .unwrap_or(0)
}

/// The blocks, without the reasoning and the unanswered calls of a model that declined.
fn kept_blocks(response: &Value) -> Vec<Value> {
    let blocks = items(&response["content"]);
    let (declined, served) = blocks.split_at(served_from(blocks));
    let answered: HashSet<&Value> = declined.iter().map(|block| &block["tool_use_id"]).collect();
    let is_kept = |block: &&Value| match block["type"].as_str() {
        Some("thinking" | "redacted_thinking" | "connector_text" | "tool_use") => false,
        Some("server_tool_use" | "mcp_tool_use") => answered.contains(&block["id"]),
        _ => true,
    };
    declined
        .iter()
        .filter(is_kept)
        .chain(served)
        .cloned()
        .collect()
}

fn replay(response: &Value, stop: &Stop) -> Vec<Value> {
    let mut blocks = kept_blocks(response);
    blocks.retain(|block| block["type"] != "text" || block["text"] != "");
    for call in blocks.iter_mut().filter(|block| is_call(block)) {
        arguments_as_object(call, "input");
    }
    if stop.meaning != Meaning::Paused {
        drop_trailing(&mut blocks, |block| match block["type"].as_str() {
            Some("text") => is_blank(&block["text"]),
            Some("thinking" | "redacted_thinking") => true,
            // Its result will never come.
            Some("server_tool_use" | "mcp_tool_use") => stop.is_abrupt(),
            _ => false,
        });
    }
    if blocks.is_empty() {
        return Vec::new();
    }
    vec![json!({"role": "assistant", "content": blocks})]
}

fn tool_result(outcome: &Outcome) -> Value {
    let content = Content::new(outcome, block);
    let (text, is_error) = (content.text(), content.is_error);
    let mut result = json!({
        "type": "tool_result",
        "tool_use_id": outcome.id(),
        "content": content.text_or_blocks(text, "text"),
    });
    // Text beside references is refused, and so is an empty list.
    if !outcome.ticket.loaded.is_empty() {
        let refer = |tool: &Value| json!({"type": "tool_reference", "tool_name": tool["name"]});
        result["content"] = outcome.ticket.loaded.iter().map(refer).collect();
    }
    if is_error {
        result["is_error"] = true.into();
    }
    outcome.ticket.repeat_in(result)
}

pub(super) fn is_oversized(image: &Blob<'_>) -> bool {
    image.base64_length() > LARGEST_IMAGE || image.longest_side() > LONGEST_SIDE
}

fn block(blob: &Blob<'_>) -> Result<Value, Unfit> {
    let (kind, is_too_large) = if blob.is_any(&IMAGES) {
        ("image", is_oversized(blob))
    } else if blob.is_any(&[PDF]) {
        ("document", blob.base64_length() > LARGEST_DOCUMENT)
    } else {
        return Err(NOT_CARRIED);
    };
    if is_too_large {
        return Err(TOO_LARGE);
    }
    let source = json!({"type": "base64", "media_type": blob.mime_type, "data": blob.base64()});
    Ok(json!({"type": kind, "source": source}))
}
