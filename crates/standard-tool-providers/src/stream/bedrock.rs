//! Bedrock's ConverseStream. An event is an object whose one key is its type. Text and reasoning
//! have no event that starts them.

use serde_json::{Value, json};

use super::{
    arguments::Arguments,
    assembler::Assembler,
    blocks::Blocks,
    delta::Progress,
    fault::Fault,
    merge::{
        Object, accumulate, append, append_base64, copy_of, fields, items, list_in, object_in,
        overlay, slot, text,
    },
    reason::overlay_ending,
};

/// A field that only hides the length of an event.
const PADDING: &str = "p";

#[derive(Default)]
pub(super) struct Converse {
    /// All but the output.
    reply: Object,
    blocks: Blocks<Block>,
    has_started: bool,
    has_stopped: bool,
}

enum Block {
    Text {
        text: String,
        citations: Vec<Value>,
    },
    Reasoning(Object),
    ToolUse(Object, Arguments),
    /// A tool's result, an image or something newer, under its key.
    Other(String, Value),
}

impl Assembler for Converse {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        for (kind, body) in present(event) {
            self.take(kind, body, progress)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Value, Fault> {
        if !self.has_stopped {
            return Err(if self.has_started {
                Fault::BrokeOff("before `messageStop`")
            } else {
                Fault::Foreign
            });
        }
        let blocks = self.blocks.into_vec().into_iter();
        let content: Value = blocks.filter_map(Block::finish).collect();
        let message = Value::from_iter([("role", "assistant".into()), ("content", content)]);
        let output = Value::from_iter([("message", message)]);
        self.reply.insert("output".to_owned(), output);
        Ok(self.reply.into())
    }
}

/// The variants of a union that are set. An SDK's dump may have the others as null.
fn present(union: &Value) -> impl Iterator<Item = (&str, &Value)> {
    fields(union).filter(|(_, value)| !value.is_null())
}

impl Converse {
    fn take(&mut self, kind: &str, body: &Value, progress: &mut Progress) -> Result<(), Fault> {
        let index = &body["contentBlockIndex"];
        match kind {
            "messageStart" if !self.blocks.is_empty() => return Err(Fault::second_reply()),
            "contentBlockStart" | "contentBlockDelta" if self.has_stopped => {
                return Err(Fault::second_reply());
            }
            "messageStart" => {}
            "contentBlockStart" => {
                for (key, start) in present(&body["start"]) {
                    self.blocks.open(index, Block::start(key, start, progress));
                }
            }
            "contentBlockDelta" => {
                for (key, piece) in present(&body["delta"]) {
                    self.block_for(index, key)?.add(key, piece, progress);
                }
            }
            "contentBlockStop" => {
                if let Some(Block::ToolUse(call, input)) = self.blocks.get(index) {
                    input.close(call.get("input"), progress);
                }
            }
            "messageStop" | "metadata" => {
                overlay_ending(&mut self.reply, body, "stopReason", &[PADDING]);
                self.has_stopped |= kind == "messageStop";
            }
            _ if kind.ends_with("Exception") => {
                let message = body["message"].as_str().or(body["Message"].as_str());
                let message = message.unwrap_or("no message");
                return Err(Fault::Reported(format!("{kind}: {message}")));
            }
            _ => return Ok(()),
        }
        self.has_started = true;
        Ok(())
    }

    /// The block that a delta with this key adds to.
    fn block_for(&mut self, index: &Value, key: &str) -> Result<&mut Block, Fault> {
        if !self.blocks.get(index).is_some_and(|block| block.takes(key)) {
            let block = match key {
                "toolUse" => return Err(Fault::never_started()),
                "text" | "citation" => Block::Text {
                    text: String::new(),
                    citations: Vec::new(),
                },
                "reasoningContent" => Block::Reasoning(Object::new()),
                _ => Block::Other(key.to_owned(), Value::Null),
            };
            self.blocks.open(index, block);
        }
        self.blocks.get(index).ok_or_else(Fault::never_started)
    }
}

impl Block {
    fn start(key: &str, start: &Value, progress: &mut Progress) -> Self {
        if key != "toolUse" {
            return Self::Other(key.to_owned(), start.clone());
        }
        let input = if start["type"] == "server_tool_use" {
            Arguments::default()
        } else {
            Arguments::announce(&start["toolUseId"], &start["name"], progress)
        };
        Self::ToolUse(copy_of(start), input)
    }

    fn takes(&self, key: &str) -> bool {
        match self {
            Self::Text { .. } => key == "text" || key == "citation",
            Self::Reasoning(_) => key == "reasoningContent",
            Self::ToolUse(..) => key == "toolUse",
            Self::Other(own, _) => key == own,
        }
    }

    fn add(&mut self, key: &str, piece: &Value, progress: &mut Progress) {
        match self {
            Self::Text { citations, .. } if key == "citation" => citations.push(piece.clone()),
            Self::Text { text: so_far, .. } => {
                so_far.push_str(text(piece));
                progress.text(text(piece));
            }
            Self::Reasoning(reasoning) => {
                add_reasoning(reasoning, piece);
                progress.reasoning(text(&piece["text"]));
            }
            Self::ToolUse(_, input) => input.add(&piece["input"], progress),
            Self::Other(_, result) if key == "toolResult" => {
                list_in(slot(object_in(result), "content")).extend_from_slice(items(piece));
            }
            Self::Other(_, image) if piece["source"]["bytes"].is_string() => {
                let source = object_in(slot(object_in(image), "source"));
                append_base64(slot(source, "bytes"), text(&piece["source"]["bytes"]));
            }
            Self::Other(_, other) => accumulate(other, piece),
        }
    }

    fn finish(self) -> Option<Value> {
        let (key, body) = match self {
            // Some models stream empty text before a call, which no unstreamed reply has.
            Self::Text { text, citations } if text.is_empty() && citations.is_empty() => {
                return None;
            }
            Self::Text { text, citations } if citations.is_empty() => ("text", text.into()),
            Self::Text { text, citations } => (
                "citationsContent",
                json!({"content": [{"text": text}], "citations": citations}),
            ),
            Self::Reasoning(reasoning) => ("reasoningContent", reasoning.into()),
            Self::ToolUse(mut call, input) => {
                input.write(&mut call, "input");
                call.entry("input").or_insert(json!({}));
                ("toolUse", call.into())
            }
            Self::Other(key, body) => return Some(Value::from_iter([(key, body)])),
        };
        Some(Value::from_iter([(key, body)]))
    }
}

/// A whole reply nests the text and its signature one level deeper than the deltas do.
fn add_reasoning(reasoning: &mut Object, piece: &Value) {
    for (key, value) in present(piece) {
        match (key, value) {
            ("text" | "signature", Value::String(more)) => {
                let signed = object_in(slot(reasoning, "reasoningText"));
                signed.entry("text").or_insert("".into());
                append(slot(signed, key), more);
            }
            ("redactedContent", Value::String(more)) => append_base64(slot(reasoning, key), more),
            _ => overlay(slot(reasoning, key), value),
        }
    }
}
