//! Streams on which it is easy to do quadratic work.

use std::time::Duration;

use serde_json::{Value, json};
use standard_tool::BoxError;
use standard_tool_providers::Provider;

use crate::shapes::{Shape, TOOL, ensure, set_of, timed, word};

/// A usual size for a piece of a response's body.
const PIECE: usize = 4096;

pub(crate) const SHAPES: &[Shape] = &[
    Shape {
        name: "A Chat stream, calls that take turns under huge indexes",
        size: 10_000,
        run: chat_calls,
    },
    Shape {
        name: "A Chat stream, one call in many pieces",
        size: 50_000,
        run: chat_pieces,
    },
    Shape {
        name: "A Chat stream, one long line fed byte by byte",
        size: 50_000,
        run: chat_line,
    },
    Shape {
        name: "An Ollama stream, one long line fed byte by byte",
        size: 50_000,
        run: ollama_line,
    },
    Shape {
        name: "An Anthropic stream, blocks under huge indexes",
        size: 10_000,
        run: anthropic_blocks,
    },
    Shape {
        name: "A Vertex stream, a list in partial arguments",
        size: 20_000,
        run: vertex_list,
    },
];

fn huge(n: usize) -> u64 {
    u64::MAX - n as u64
}

fn chat_chunk(call: Value) -> Value {
    json!({"choices": [{"delta": {"tool_calls": [call]}}]})
}

fn chat_body(mut events: Vec<Value>) -> String {
    events.push(json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}));
    sse(&events)
}

fn chat_calls(size: usize) -> Result<Duration, BoxError> {
    let mut events = Vec::new();
    for n in 0..size {
        let function = json!({"name": TOOL, "arguments": "{\"words\":"});
        events.push(chat_chunk(
            json!({"index": huge(n), "id": word(n), "function": function}),
        ));
    }
    for n in 0..size {
        let function = json!({"arguments": format!("[\"{}\"]}}", word(n))});
        events.push(chat_chunk(json!({"index": huge(n), "function": function})));
    }
    read("openai-chat", &chat_body(events), PIECE, size)
}

fn chat_pieces(size: usize) -> Result<Duration, BoxError> {
    let mut events = Vec::new();
    for piece in arguments(size).to_string().split_inclusive(',') {
        // With the name on each piece, each might begin another call.
        let function = json!({"name": TOOL, "arguments": piece});
        events.push(chat_chunk(
            json!({"index": 0, "id": "c", "function": function}),
        ));
    }
    read("openai-chat", &chat_body(events), PIECE, size)
}

fn chat_line(size: usize) -> Result<Duration, BoxError> {
    let function = json!({"name": TOOL, "arguments": arguments(size).to_string()});
    let events = vec![chat_chunk(json!({"id": "c", "function": function}))];
    read("openai-chat", &chat_body(events), 1, size)
}

fn ollama_line(size: usize) -> Result<Duration, BoxError> {
    let call = json!({"function": {"name": TOOL, "arguments": arguments(size)}});
    let line = json!({"message": {"role": "assistant", "tool_calls": [call]}, "done": true});
    read("ollama", &line.to_string(), 1, size)
}

fn anthropic_blocks(size: usize) -> Result<Duration, BoxError> {
    let mut events = vec![json!({"type": "message_start", "message": {"type": "message"}})];
    for n in 0..size {
        let block = json!({"type": "tool_use", "id": word(n), "name": TOOL, "input": {}});
        let text = json!({"words": [word(n)]}).to_string();
        let delta = json!({"type": "input_json_delta", "partial_json": text});
        events.extend([
            json!({"type": "content_block_start", "index": huge(n), "content_block": block}),
            json!({"type": "content_block_delta", "index": huge(n), "delta": delta}),
            json!({"type": "content_block_stop", "index": huge(n)}),
        ]);
    }
    events.push(json!({"type": "message_stop"}));
    read("anthropic", &sse(&events), PIECE, size)
}

fn vertex_list(size: usize) -> Result<Duration, BoxError> {
    let event =
        |call: Value| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    let mut events = vec![event(json!({"name": TOOL, "willContinue": true}))];
    for n in 0..size {
        let argument = json!({"jsonPath": format!("$.words[{n}]"), "stringValue": word(n)});
        events.push(event(
            json!({"partialArgs": [argument], "willContinue": true}),
        ));
    }
    events.push(event(json!({})));
    events.push(json!({"candidates": [{"finishReason": "STOP"}]}));
    read("gemini", &sse(&events), PIECE, size)
}

fn arguments(size: usize) -> Value {
    json!({"words": (0..size).map(word).collect::<Value>()})
}

fn sse(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect()
}

/// Times the reading of a body, whose calls must hold `size` words between them.
fn read(provider: &str, body: &str, piece: usize, size: usize) -> Result<Duration, BoxError> {
    let tools = set_of(json!({"type": "object"}))?;
    let bound = provider.parse::<Provider>()?.bind(&tools)?;

    let (reply, time) = timed(|| {
        let mut stream = bound.stream();
        for bytes in body.as_bytes().chunks(piece) {
            stream.feed(bytes)?;
        }
        stream.finish()
    });
    let mut words = 0;
    for call in bound.calls(&reply?)? {
        let arguments = call.arguments().map_err(ToString::to_string)?;
        words += arguments["words"].as_array().map_or(0, Vec::len);
    }
    ensure(words == size, "some arguments were lost")?;
    Ok(time)
}
