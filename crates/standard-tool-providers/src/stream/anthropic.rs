//! Anthropic's Messages: `message_start`, then blocks that start, grow and stop, `message_delta`
//! and `message_stop`.

use serde_json::Value;

use super::{
    arguments::Arguments,
    assembler::Assembler,
    blocks::Blocks,
    delta::Progress,
    fault::Fault,
    merge::{Object, append, copy_of, items, list_in, overlay, overlay_fields, slot, text},
    reason::overlay_ending,
};

#[derive(Default)]
pub(super) struct Messages {
    /// All but the content. It is `None` before `message_start`.
    message: Option<Object>,
    blocks: Blocks<Block>,
    has_stopped: bool,
}

struct Block {
    fields: Object,
    input: Arguments,
    /// The provider took it back: the reply stopped, or another model took over, within it.
    is_withdrawn: bool,
}

impl Assembler for Messages {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        let kind = text(&event["type"]);
        if kind == "message_start" {
            return self.start(&event["message"], progress);
        }
        if !kind.starts_with("content_block_") && !kind.starts_with("message_") {
            return Ok(());
        }
        let message = self.message.as_mut().ok_or_else(Fault::never_started)?;
        let index = &event["index"];
        match kind {
            "message_stop" => self.has_stopped = true,
            "message_delta" => {
                // The counts of `usage` are totals so far.
                overlay_ending(message, &event["delta"], "stop_reason", &[]);
                overlay_ending(message, event, "stop_reason", &["type", "delta"]);
            }
            _ if self.has_stopped => return Err(Fault::second_reply()),
            "content_block_start" => {
                let block = &event["content_block"];
                if block["type"] == "fallback" {
                    overlay(slot(message, "model"), &block["to"]["model"]);
                }
                self.blocks.open(index, Block::new(block, progress));
            }
            "content_block_delta" => {
                let block = self.blocks.get(index).ok_or_else(Fault::never_started)?;
                block.add(&event["delta"], progress);
            }
            "content_block_stop" => {
                if let Some(block) = self.blocks.get(index) {
                    block.input.close(block.fields.get("input"), progress);
                    block.is_withdrawn |= event["incomplete"] == true;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Value, Fault> {
        let mut message = self.message.ok_or(Fault::Foreign)?;
        if !self.has_stopped {
            return Err(Fault::BrokeOff("before `message_stop`"));
        }
        let mut blocks = self.blocks.into_vec();
        if let Some(last) = blocks.pop_if(|last| last.is_withdrawn) {
            message.insert("incomplete_content".to_owned(), last.into_incomplete());
        }
        let mut content = Vec::new();
        for mut block in blocks.into_iter().filter(|block| !block.is_withdrawn) {
            block.input.write(&mut block.fields, "input");
            content.push(Value::from(block.fields));
        }
        message.insert("content".to_owned(), content.into());
        message.entry("role").or_insert("assistant".into());
        Ok(message.into())
    }
}

impl Messages {
    fn start(&mut self, message: &Value, progress: &mut Progress) -> Result<(), Fault> {
        // A gateway may send a start of its own before the provider's.
        if self.has_stopped || !self.blocks.is_empty() {
            return Err(Fault::second_reply());
        }
        // A call that the model's own code makes comes whole, in this event.
        for block in items(&message["content"]) {
            let block = self.blocks.open(&Value::Null, Block::new(block, progress));
            block.input.close(block.fields.get("input"), progress);
        }
        self.message = Some(copy_of(message));
        Ok(())
    }
}

impl Block {
    fn new(block: &Value, progress: &mut Progress) -> Self {
        let mut input = Arguments::default();
        match text(&block["type"]) {
            "text" => progress.text(text(&block["text"])),
            "thinking" => progress.reasoning(text(&block["thinking"])),
            "tool_use" => input = Arguments::announce(&block["id"], &block["name"], progress),
            _ => {}
        }
        Self {
            fields: copy_of(block),
            input,
            is_withdrawn: false,
        }
    }

    fn add(&mut self, delta: &Value, progress: &mut Progress) {
        let fields = &mut self.fields;
        match text(&delta["type"]) {
            "text_delta" => {
                append(slot(fields, "text"), text(&delta["text"]));
                progress.text(text(&delta["text"]));
            }
            "thinking_delta" => {
                append(slot(fields, "thinking"), text(&delta["thinking"]));
                progress.reasoning(text(&delta["thinking"]));
            }
            "input_json_delta" => self.input.add(&delta["partial_json"], progress),
            "citations_delta" => list_in(slot(fields, "citations")).push(delta["citation"].clone()),
            "signature_delta" | "compaction_delta" => overlay_fields(fields, delta, &["type"]),
            _ => {}
        }
    }

    /// The list in which an unstreamed reply shows the block that it left out.
    fn into_incomplete(self) -> Value {
        let mut item = self.fields;
        let kind = slot(&mut item, "type");
        *kind = format!("incomplete_{}", text(kind)).into();
        item.remove("signature");
        if item.remove("input").is_some() {
            let id = item.remove("id").unwrap_or_default();
            item.insert("tool_use_id".to_owned(), id);
            item.insert("partial_json".to_owned(), self.input.text().into());
        }
        Value::from_iter([item])
    }
}
