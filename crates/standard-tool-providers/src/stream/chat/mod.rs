//! Chat Completions, as OpenAI and the many compatible servers stream it.
//!
//! A `finish_reason` ends the turn. `[DONE]` can't be required, because SDKs swallow it and some
//! servers never send it.

mod call;
mod calls;
mod message;
mod name;

use std::collections::BTreeMap;

use serde_json::Value;

use self::calls::Calls;
use super::{
    assembler::Assembler,
    delta::Progress,
    fault::Fault,
    merge::{Object, accumulate, fields, is_blank, items, overlay, overlay_fields, slot, text},
    reason::gravity,
};

use crate::Bound;

/// The choices, and the fields that only hide the length of a chunk.
const NOT_COPIED: [&str; 3] = ["choices", "obfuscation", "p"];

const REASONS: [&str; 2] = ["finish_reason", "native_finish_reason"];

#[derive(Default)]
pub(super) struct Chat {
    /// All but the choices.
    reply: Object,
    choices: BTreeMap<u64, Choice>,
    is_done: bool,
}

#[derive(Default)]
struct Choice {
    /// All but the message.
    fields: Object,
    /// All but the calls.
    message: Object,
    calls: Calls,
    has_started: bool,
    is_finished: bool,
}

impl Assembler for Chat {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        // Groq has its last words in a field of its own.
        if !is_blank(&event["x_groq"]["error"]) {
            return Err(Fault::reported(&event["x_groq"]["error"]));
        }
        overlay_fields(&mut self.reply, event, &NOT_COPIED);
        for piece in items(&event["choices"]) {
            if self.is_done {
                return Err(Fault::second_reply());
            }
            let index = piece["index"].as_u64().unwrap_or(0);
            // The calls that run are the first choice's, so only that one is shown.
            let tools = progress.bound().clone();
            let progress = (index == 0).then_some(&mut *progress);
            self.choices
                .entry(index)
                .or_default()
                .add(piece, &tools, progress)?;
        }
        Ok(())
    }

    fn done(&mut self) {
        self.is_done = true;
    }

    fn finish(mut self: Box<Self>) -> Result<Value, Fault> {
        if self.choices.is_empty() {
            return Err(Fault::Foreign);
        }
        let completion = text(self.reply.get("id").unwrap_or(&Value::Null));
        let seed = call::hash_of((completion, self.reply.get("created")));
        let mut choices = Vec::new();
        for choice in self.choices.into_values() {
            // Some servers give no reason. But a proxy also says `[DONE]` when its source has died.
            let has_ended = choice.is_finished || (self.is_done && choice.calls.are_whole());
            if !has_ended {
                return Err(Fault::BrokeOff("before a `finish_reason`"));
            }
            choices.push(choice.finish(seed));
        }
        self.reply
            .insert("object".to_owned(), "chat.completion".into());
        self.reply.insert("choices".to_owned(), choices.into());
        Ok(self.reply.into())
    }
}

impl Choice {
    fn add(
        &mut self,
        piece: &Value,
        tools: &Bound,
        mut progress: Option<&mut Progress>,
    ) -> Result<(), Fault> {
        if !is_blank(&piece["error"]) {
            return Err(Fault::reported(&piece["error"]));
        }
        // A server that can't stream a request answers it with the whole message.
        let delta = match &piece["delta"] {
            Value::Null if !self.has_started => &piece["message"],
            delta => delta,
        };
        self.has_started |= !delta.is_null();
        message::add(&mut self.message, delta);
        if let Some(progress) = progress.as_deref_mut() {
            message::show(delta, progress);
        }
        // A last chunk may hold the whole message, with calls that no delta had.
        let calls = match items(&delta["tool_calls"]) {
            [] if self.calls.is_empty() => items(&piece["message"]["tool_calls"]),
            calls => calls,
        };
        for call in calls {
            // What ended the turn before more of a call did not end it after all.
            self.is_finished &= fields(&call["function"]).all(|(_, value)| is_blank(value));
            self.calls.add(call, tools, progress.as_deref_mut())?;
        }
        self.add_fields(piece);
        if let Some(progress) = progress.filter(|_| self.is_finished) {
            self.calls.show_held_back(progress);
        }
        Ok(())
    }

    fn add_fields(&mut self, piece: &Value) {
        self.is_finished |= !text(&piece["finish_reason"]).is_empty();
        for (key, value) in fields(piece) {
            if key == "delta" || key == "message" {
                continue;
            }
            let target = slot(&mut self.fields, key);
            match key {
                _ if REASONS.contains(&key) => {
                    // A later `stop` must not hide why the turn was cut or refused.
                    if is_blank(target) || (value.is_string() && gravity(value) > gravity(target)) {
                        *target = value.clone();
                    }
                }
                "logprobs" => accumulate(target, value),
                _ => overlay(target, value),
            }
        }
    }

    fn finish(mut self, seed: u64) -> Value {
        let role = slot(&mut self.message, "role");
        if is_blank(role) {
            *role = "assistant".into();
        }
        self.message.entry("content").or_insert(Value::Null);
        let mut reasons = REASONS.iter().filter_map(|key| self.fields.get(*key));
        if reasons.any(|reason| gravity(reason) > 0) {
            self.calls.cut_waiting();
        }
        let calls = self.calls.finish(seed);
        if !calls.is_empty() {
            self.message.insert("tool_calls".to_owned(), calls.into());
        }
        self.fields
            .insert("message".to_owned(), self.message.into());
        self.fields.into()
    }
}
