//! Ollama's own lines, each a reply with a little more of the message, or the Chat events of a
//! compatible endpoint.

use serde_json::Value;

use super::{
    arguments::as_text,
    assembler::Assembler,
    chat::Chat,
    delta::Progress,
    fault::Fault,
    merge::{Object, accumulate, append, fields, items, object_in, overlay_fields, slot, text},
};

#[derive(Default)]
pub(super) struct Ollama {
    /// Set by the first event that has `choices`.
    chat: Option<Box<Chat>>,
    reply: Object,
    is_done: bool,
}

impl Assembler for Ollama {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        if self.reply.is_empty() && event["choices"].is_array() {
            self.chat.get_or_insert_default();
        }
        if let Some(chat) = &mut self.chat {
            return chat.event(event, progress);
        }
        if !event["done"].is_boolean() && !event["message"]["content"].is_string() {
            return Ok(());
        }
        if self.is_done {
            return Err(Fault::second_reply());
        }
        self.is_done = event["done"] == true;
        overlay_fields(&mut self.reply, event, &["message", "logprobs"]);
        if let Some(logprobs) = event.get("logprobs") {
            accumulate(slot(&mut self.reply, "logprobs"), logprobs);
        }
        let message = object_in(slot(&mut self.reply, "message"));
        for (key, value) in fields(&event["message"]) {
            match (key, value) {
                ("content" | "thinking", Value::String(piece)) => append(slot(message, key), piece),
                _ => accumulate(slot(message, key), value),
            }
        }
        show(&event["message"], progress);
        Ok(())
    }

    fn done(&mut self) {
        if let Some(chat) = &mut self.chat {
            chat.done();
        }
    }

    fn finish(self: Box<Self>) -> Result<Value, Fault> {
        match self.chat {
            Some(chat) => chat.finish(),
            None if self.is_done => Ok(self.reply.into()),
            None if self.reply.is_empty() => Err(Fault::Foreign),
            None => Err(Fault::BrokeOff("before a line with `done: true`")),
        }
    }
}

fn show(message: &Value, progress: &mut Progress) {
    progress.reasoning(text(&message["thinking"]));
    progress.text(text(&message["content"]));
    for call in items(&message["tool_calls"]) {
        let function = &call["function"];
        let index = progress.call(text(&call["id"]), text(&function["name"]));
        progress.arguments(Some(index), &as_text(&function["arguments"]));
    }
}
