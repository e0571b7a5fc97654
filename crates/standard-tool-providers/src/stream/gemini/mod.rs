//! Gemini's `streamGenerateContent`. Each event is a reply with some more parts, and a
//! `finishReason` ends it.

mod json_path;
mod parts;

use std::collections::BTreeMap;

use serde_json::Value;

use self::parts::Parts;
use super::{
    assembler::Assembler,
    delta::Progress,
    fault::Fault,
    merge::{Object, accumulate, fields, items, object_in, overlay, overlay_fields, slot, text},
};
use crate::apis::spelling::field;

#[derive(Default)]
pub(super) struct GenerateContent {
    /// All but the candidates.
    reply: Object,
    candidates: BTreeMap<u64, Candidate>,
    is_blocked: bool,
}

#[derive(Default)]
struct Candidate {
    /// All but the parts.
    fields: Object,
    parts: Parts,
    is_finished: bool,
}

impl Assembler for GenerateContent {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        overlay_fields(&mut self.reply, event, &["candidates"]);
        self.is_blocked |= !field(field(event, "promptFeedback"), "blockReason").is_null();
        for piece in items(&event["candidates"]) {
            let index = piece["index"].as_u64().unwrap_or(0);
            // The calls that run are the first candidate's, so only that one is shown.
            let progress = (index == 0).then_some(&mut *progress);
            let candidate = self.candidates.entry(index).or_default();
            candidate.add(piece, progress)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Value, Fault> {
        if self.is_blocked {
            return Ok(self.reply.into());
        }
        if self.candidates.is_empty() {
            return Err(Fault::Foreign);
        }
        if !self
            .candidates
            .values()
            .all(|candidate| candidate.is_finished)
        {
            return Err(Fault::BrokeOff("before a `finishReason`"));
        }
        let candidates = self.candidates.into_values().map(Candidate::finish);
        self.reply
            .insert("candidates".to_owned(), candidates.collect());
        Ok(self.reply.into())
    }
}

impl Candidate {
    fn add(&mut self, piece: &Value, mut progress: Option<&mut Progress>) -> Result<(), Fault> {
        for part in items(&piece["content"]["parts"]) {
            // What ended the turn before a call did not end it after all.
            self.is_finished &= field(part, "functionCall").is_null();
            self.parts.add(part, progress.as_deref_mut())?;
        }
        for (key, value) in fields(piece) {
            let target = slot(&mut self.fields, key);
            match key {
                "content" if value.is_object() => {
                    overlay_fields(object_in(target), value, &["parts"]);
                }
                "finishReason" | "finish_reason" => {
                    if matches!(text(value), "" | "FINISH_REASON_UNSPECIFIED") {
                        continue;
                    }
                    self.is_finished = true;
                    // A later `STOP` must not hide why the turn was cut or refused.
                    if target.is_null() || *target == "STOP" {
                        *target = value.clone();
                    }
                }
                "citationMetadata" | "citation_metadata" | "logprobsResult" | "logprobs_result" => {
                    accumulate(target, value);
                }
                _ => overlay(target, value),
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Value {
        let parts = self.parts.finish();
        if !parts.is_empty() {
            let content = object_in(slot(&mut self.fields, "content"));
            content.entry("role").or_insert("model".into());
            content.insert("parts".to_owned(), parts.into());
        }
        self.fields.into()
    }
}
