//! All of a Chat message but its calls. Servers add fields of their own, and want them back.

use serde_json::{Value, json};

use crate::stream::{
    delta::Progress,
    merge::{
        Object, accumulate, append, append_base64, fields, items, join_part, list_in, object_in,
        slot, text,
    },
};

/// The servers' names for reasoning as plain text.
const REASONING: [&str; 4] = [
    "reasoning_content",
    "reasoning",
    "reasoning_text",
    "thinking",
];

/// The other strings that arrive in pieces. Any other is taken to be whole, as a signature is.
const TEXT: [&str; 5] = ["content", "refusal", "transcript", "arguments", "input"];

/// Lists of typed parts, each of which arrives in pieces.
const PARTS: [&str; 3] = ["content", "reasoning_details", "thinking_blocks"];

pub(super) fn add(message: &mut Object, delta: &Value) {
    for (key, value) in fields(delta) {
        if key != "tool_calls" && key != "index" {
            add_field(slot(message, key), key, value);
        }
    }
}

pub(super) fn add_field(target: &mut Value, key: &str, value: &Value) {
    match value {
        Value::Array(parts) if PARTS.contains(&key) && !parts.is_empty() => {
            // Mistral goes back and forth between a string and a list.
            if !text(target).is_empty() {
                *target = json!([{"type": "text", "text": target.take()}]);
            }
            for part in parts {
                join_part(list_in(target), part);
            }
        }
        Value::String(piece) if key == "content" && target.is_array() => {
            if !piece.is_empty() {
                join_part(list_in(target), &json!({"type": "text", "text": piece}));
            }
        }
        Value::String(piece) if TEXT.contains(&key) || REASONING.contains(&key) => {
            append(target, piece);
        }
        Value::Object(_) if matches!(key, "audio" | "function_call" | "custom") => {
            for (key, value) in fields(value) {
                let target = slot(object_in(target), key);
                match (key, value) {
                    ("data", Value::String(piece)) => append_base64(target, piece),
                    _ => add_field(target, key, value),
                }
            }
        }
        _ => accumulate(target, value),
    }
}

pub(super) fn show(delta: &Value, progress: &mut Progress) {
    // A server may send the same reasoning under several names.
    let mut plain = REASONING.iter().map(|key| text(&delta[key]));
    match plain.find(|reasoning| !reasoning.is_empty()) {
        Some(reasoning) => progress.reasoning(reasoning),
        None => {
            show_reasoning(&delta["reasoning_details"], progress);
            show_reasoning(&delta["thinking_blocks"], progress);
        }
    }
    for part in items(&delta["content"]) {
        show_reasoning(&part["thinking"], progress);
        progress.text(text(&part["text"]));
    }
    progress.text(text(&delta["content"]));
    progress.text(text(&delta["refusal"]));
}

fn show_reasoning(parts: &Value, progress: &mut Progress) {
    for part in items(parts) {
        for key in ["text", "summary", "thinking"] {
            progress.reasoning(text(&part[key]));
        }
    }
}
