//! One turn in each wire format: the model thinks "Hm, so", says "Voilà 🦀" and makes one call.

use serde_json::{Value, json};

pub(super) const ARGUMENTS: [&str; 2] = [r#"{"s":"é}"#, r#"\"🦀"}"#];

pub(super) struct Turn {
    /// The last of them ends the turn.
    pub(super) events: Vec<Value>,
    pub(super) unstreamed: Value,
}

/// The turn for a provider, with a call of `name` whose arguments come in these pieces.
pub(super) fn turn(provider: &str, name: &str, pieces: &[&str]) -> Turn {
    let text = pieces.concat();
    let object = serde_json::from_str(&text).unwrap_or(Value::from(text.as_str()));
    match provider {
        "openai-responses" => responses(name, pieces),
        "anthropic" => anthropic(name, pieces, object),
        "gemini" | "gemini-openapi" => gemini(name, object),
        "gemini-interactions" => interactions(name, pieces, object),
        "bedrock" => bedrock(name, pieces, object),
        "ollama" => ollama(name, object),
        _ => chat(name, pieces),
    }
}

pub(super) fn chunk(delta: Value) -> Value {
    json!({"id": "r", "object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta}]})
}

pub(super) fn last_chunk(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

fn chat(name: &str, pieces: &[&str]) -> Turn {
    let head = json!({"index": 0, "id": "c", "type": "function", "function": {"name": name, "arguments": ""}});
    let mut events = vec![
        chunk(json!({"role": "assistant", "reasoning_content": "Hm,"})),
        chunk(json!({"reasoning_content": " so", "content": null})),
        chunk(json!({"content": "Voilà"})),
        chunk(json!({"content": " 🦀", "tool_calls": [head]})),
    ];
    for piece in pieces {
        events.push(chunk(
            json!({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}),
        ));
    }
    let end = json!({"index": 0, "delta": {}, "finish_reason": "tool_calls", "native_finish_reason": "tool_use"});
    events.push(
        json!({"model": "m", "choices": [end], "usage": {"total_tokens": 9}, "obfuscation": "x"}),
    );
    let call = json!({"id": "c", "type": "function", "function": {"name": name, "arguments": pieces.concat()}});
    let message = json!({"role": "assistant", "reasoning_content": "Hm, so", "content": "Voilà 🦀", "tool_calls": [call]});
    let unstreamed = json!({
        "id": "r", "object": "chat.completion", "model": "m", "usage": {"total_tokens": 9},
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls", "native_finish_reason": "tool_use"}],
    });
    Turn { events, unstreamed }
}

/// As the servers send it that leave the last event's `output` empty, and change items' ids.
fn responses(name: &str, pieces: &[&str]) -> Turn {
    let item = |stage: &str, index: u32, item: &Value| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
    let delta = |kind: &str, index: u32, delta: &str| json!({"type": format!("response.{kind}.delta"), "output_index": index, "item_id": delta, "delta": delta});
    let output = [
        json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm, so"}], "encrypted_content": "sealed"}),
        json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Voilà 🦀"}]}),
        json!({"type": "function_call", "call_id": "c", "name": name, "arguments": pieces.concat()}),
    ];
    let mut events = vec![
        json!({"type": "response.created", "response": {"id": "r", "status": "in_progress", "output": []}}),
        item(
            "added",
            0,
            &json!({"type": "reasoning", "encrypted_content": "sea"}),
        ),
        delta("reasoning_summary_text", 0, "Hm,"),
        delta("reasoning_summary_text", 0, " so"),
        item("done", 0, &output[0]),
        item(
            "added",
            1,
            &json!({"type": "message", "role": "assistant", "content": []}),
        ),
        delta("output_text", 1, "Voilà"),
        delta("output_text", 1, " 🦀"),
        item("done", 1, &output[1]),
        item(
            "added",
            2,
            &json!({"type": "function_call", "call_id": "c", "name": name, "arguments": ""}),
        ),
    ];
    events.extend(
        pieces
            .iter()
            .map(|piece| delta("function_call_arguments", 2, piece)),
    );
    let mut unstreamed =
        json!({"id": "r", "status": "completed", "output": [], "usage": {"total_tokens": 9}});
    events.push(item("done", 2, &output[2]));
    events.push(json!({"type": "response.completed", "response": unstreamed}));
    unstreamed["output"] = json!(output);
    Turn { events, unstreamed }
}

fn anthropic(name: &str, pieces: &[&str], input: Value) -> Turn {
    let start = |index: u32, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index: u32, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let stop = |index: u32| json!({"type": "content_block_stop", "index": index});
    let message = json!({"type": "message", "role": "assistant", "content": [], "stop_reason": null, "usage": {"input_tokens": 5, "output_tokens": 1}});
    let mut events = vec![
        json!({"type": "message_start", "message": message}),
        start(
            0,
            json!({"type": "thinking", "thinking": "", "signature": ""}),
        ),
        delta(0, json!({"type": "thinking_delta", "thinking": "Hm,"})),
        delta(0, json!({"type": "thinking_delta", "thinking": " so"})),
        delta(0, json!({"type": "signature_delta", "signature": "sealed"})),
        stop(0),
        json!({"type": "ping"}),
        start(1, json!({"type": "text", "text": "Voilà"})),
        delta(
            1,
            json!({"type": "citations_delta", "citation": {"cited_text": "x"}}),
        ),
        delta(1, json!({"type": "text_delta", "text": " 🦀"})),
        stop(1),
        start(
            2,
            json!({"type": "tool_use", "id": "c", "name": name, "input": {}}),
        ),
    ];
    for piece in pieces {
        events.push(delta(
            2,
            json!({"type": "input_json_delta", "partial_json": piece}),
        ));
    }
    events.extend([
        stop(2),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": null, "output_tokens": 4}}),
        json!({"type": "message_stop"}),
    ]);
    let unstreamed = json!({
        "type": "message", "role": "assistant", "stop_reason": "tool_use",
        "usage": {"input_tokens": 5, "output_tokens": 4},
        "content": [
            {"type": "thinking", "thinking": "Hm, so", "signature": "sealed"},
            {"type": "text", "text": "Voilà 🦀", "citations": [{"cited_text": "x"}]},
            {"type": "tool_use", "id": "c", "name": name, "input": input},
        ],
    });
    Turn { events, unstreamed }
}

pub(super) fn gemini_part(part: Value) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]})
}

fn gemini(name: &str, args: Value) -> Turn {
    let call = json!({"functionCall": {"name": name, "args": args}, "thoughtSignature": "sealed"});
    let signature = json!({"text": "", "thoughtSignature": "last"});
    let parts = [
        json!({"text": "Hm,", "thought": true}),
        json!({"text": " so", "thought": true}),
        json!({"text": "Voilà"}),
        json!({"text": " 🦀"}),
        signature.clone(),
        call.clone(),
    ];
    let end = |parts: Value| json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}], "usageMetadata": {"totalTokenCount": 9}});
    let mut events = parts.map(gemini_part).to_vec();
    events.push(end(json!([{"text": ""}])));
    let unstreamed =
        end(json!([{"text": "Hm, so", "thought": true}, {"text": "Voilà 🦀"}, signature, call]));
    Turn { events, unstreamed }
}

fn interactions(name: &str, pieces: &[&str], arguments: Value) -> Turn {
    let start =
        |index: u32, step: Value| json!({"event_type": "step.start", "index": index, "step": step});
    let delta = |index: u32, delta: Value| json!({"event_type": "step.delta", "index": index, "delta": delta});
    let summary = |text: &str| {
        delta(
            0,
            json!({"type": "thought_summary", "content": {"type": "text", "text": text}}),
        )
    };
    let mut events = vec![
        json!({"event_type": "interaction.created", "interaction": {"id": "r", "status": "in_progress"}}),
        start(0, json!({"type": "thought"})),
        summary("Hm,"),
        summary(" so"),
        delta(
            0,
            json!({"type": "thought_signature", "signature": "sealed"}),
        ),
        start(1, json!({"type": "model_output"})),
        delta(1, json!({"type": "text", "text": "Voilà"})),
        delta(1, json!({"type": "text", "text": " 🦀"})),
        delta(
            1,
            json!({"type": "text_annotation_delta", "annotations": [{"url": "x"}]}),
        ),
        start(
            2,
            json!({"type": "function_call", "id": "c", "name": name, "arguments": {}}),
        ),
    ];
    for piece in pieces {
        events.push(delta(
            2,
            json!({"type": "arguments_delta", "arguments": piece}),
        ));
    }
    events.extend([
        json!({"event_type": "step.stop", "index": 2}),
        json!({"event_type": "interaction.completed", "interaction": {"status": "requires_action", "usage": {"total_tokens": 9}}}),
    ]);
    let unstreamed = json!({"id": "r", "status": "requires_action", "usage": {"total_tokens": 9}, "steps": [
        {"type": "thought", "summary": [{"type": "text", "text": "Hm, so"}], "signature": "sealed"},
        {"type": "model_output", "content": [{"type": "text", "text": "Voilà 🦀", "annotations": [{"url": "x"}]}]},
        {"type": "function_call", "id": "c", "name": name, "arguments": arguments},
    ]});
    Turn { events, unstreamed }
}

pub(super) fn bedrock_delta(index: u32, delta: Value) -> Value {
    json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta, "p": "abc"}})
}

fn bedrock(name: &str, pieces: &[&str], input: Value) -> Turn {
    let mut events = vec![
        json!({"messageStart": {"role": "assistant"}}),
        bedrock_delta(0, json!({"reasoningContent": {"text": "Hm,"}})),
        bedrock_delta(0, json!({"reasoningContent": {"text": " so"}})),
        bedrock_delta(0, json!({"reasoningContent": {"signature": "sealed"}})),
        bedrock_delta(1, json!({"text": "Voilà"})),
        bedrock_delta(1, json!({"text": " 🦀"})),
        bedrock_delta(2, json!({"text": ""})),
        json!({"contentBlockStart": {"contentBlockIndex": 3, "start": {"toolUse": {"toolUseId": "c", "name": name}}}}),
    ];
    for piece in pieces {
        events.push(bedrock_delta(3, json!({"toolUse": {"input": piece}})));
    }
    events.extend([
        json!({"contentBlockStop": {"contentBlockIndex": 3}}),
        json!({"messageStop": {"stopReason": "tool_use", "p": "abc"}}),
    ]);
    let unstreamed = json!({"stopReason": "tool_use", "output": {"message": {"role": "assistant", "content": [
        {"reasoningContent": {"reasoningText": {"text": "Hm, so", "signature": "sealed"}}},
        {"text": "Voilà 🦀"},
        {"toolUse": {"toolUseId": "c", "name": name, "input": input}},
    ]}}});
    Turn { events, unstreamed }
}

fn ollama(name: &str, arguments: Value) -> Turn {
    let calls = json!([{"function": {"index": 0, "name": name, "arguments": arguments}}]);
    let line = |message: Value| json!({"model": "m", "message": message, "done": false});
    let end = |message: Value| json!({"model": "m", "message": message, "done": true, "done_reason": "stop", "eval_count": 9});
    let events = vec![
        line(json!({"role": "assistant", "content": "", "thinking": "Hm,"})),
        line(json!({"role": "assistant", "content": "Voilà", "thinking": " so"})),
        line(json!({"role": "assistant", "content": " 🦀", "tool_calls": calls})),
        end(json!({"role": "assistant", "content": ""})),
    ];
    let unstreamed = end(
        json!({"role": "assistant", "content": "Voilà 🦀", "thinking": "Hm, so", "tool_calls": calls}),
    );
    Turn { events, unstreamed }
}
