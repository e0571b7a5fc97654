//! OpenAI's Responses. The last event should hold the whole reply, but some servers leave its
//! `output` empty, so the items are put together as well.

use std::collections::HashSet;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{
    arguments::as_text,
    assembler::Assembler,
    blocks::Blocks,
    delta::Progress,
    fault::Fault,
    merge::{
        Object, append, copy_of, is_blank, items, list_in, object_in, overlay_fields, slot, text,
    },
    versions::{is_placeholder, restore_calls, settle},
};

#[derive(Default)]
pub(super) struct Responses {
    response: Object,
    /// By `output_index`, since some servers change an item's id from one event to the next.
    items: Blocks<Item>,
    has_started: bool,
    has_ended: bool,
}

#[derive(Default)]
struct Item {
    fields: Object,
    content: Blocks<Value>,
    summary: Blocks<Value>,
    arguments: String,
    /// A call's index among the deltas.
    announced: Option<usize>,
    has_all_arguments: bool,
    has_shown_text: bool,
    is_done: bool,
}

impl Assembler for Responses {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        let Some(kind) = text(&event["type"]).strip_prefix("response.") else {
            return Ok(());
        };
        self.has_started = true;
        let (index, response) = (&event["output_index"], &event["response"]);
        match kind {
            "failed" | "error" if is_blank(&response["error"]) => {
                let message = event["message"].as_str().unwrap_or("the response failed");
                return Err(Fault::Reported(message.to_owned()));
            }
            _ if !is_blank(&response["error"]) => return Err(Fault::reported(&response["error"])),
            "created" if !self.items.is_empty() => return Err(Fault::second_reply()),
            "created" | "output_item.added" if self.has_ended => return Err(Fault::second_reply()),
            _ if self.has_ended => {}
            "completed" | "incomplete" => self.end(kind, response, progress),
            "created" | "queued" | "in_progress" => self.response = copy_of(response),
            "output_item.added" => {
                let item = self.items.open(index, Item::default());
                item.set(&event["item"], progress);
            }
            "output_item.done" => self.item_done(index, &event["item"], progress),
            _ => match self.items.get(index) {
                Some(item) => item.add(kind, event, progress),
                None if kind == "output_text.delta" => {
                    let item = self.items.open(index, Item::default());
                    item.set(&json!({"type": "message", "role": "assistant"}), progress);
                    item.add(kind, event, progress);
                }
                // The item is still to come whole, in its `done` event.
                None => {}
            },
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Value, Fault> {
        if !self.has_ended {
            return Err(if self.has_started {
                Fault::BrokeOff("before `response.completed`")
            } else {
                Fault::Foreign
            });
        }
        let mut finished = Vec::new();
        let mut streamed = Vec::new();
        for item in without_false_starts(self.items.into_vec()) {
            let is_finished_call =
                item.announced.is_some() && (item.is_done || item.has_all_arguments);
            let item = item.finish();
            finished.extend(is_finished_call.then(|| (streamed.len(), item.clone())));
            streamed.push(item);
        }
        let output = list_in(slot(&mut self.response, "output"));
        if output.is_empty() {
            *output = streamed;
        } else {
            restore_calls(output, finished, "call_id")?;
            for (item, streamed) in output.iter_mut().zip(streamed) {
                fill_gaps(item, &streamed);
            }
        }
        Ok(self.response.into())
    }
}

impl Responses {
    fn end(&mut self, status: &str, response: &Value, progress: &mut Progress) {
        self.has_ended = true;
        self.response.insert("status".to_owned(), status.into());
        self.response.insert("output".to_owned(), json!([]));
        self.response.extend(copy_of(response));
        // No event has shown these.
        if self.items.is_empty() {
            for item in items(&response["output"]) {
                let shown = self.items.open(&Value::Null, Item::default());
                shown.complete(item, progress);
            }
        }
    }

    fn item_done(&mut self, index: &Value, done: &Value, progress: &mut Progress) {
        let is_known = self.items.get(index).is_some_and(|item| item.is(done));
        if !is_known {
            self.items.open(index, Item::default());
        }
        if let Some(item) = self.items.get(index) {
            item.complete(done, progress);
        }
    }
}

/// A call that was added under one index and done under another must not run twice.
fn without_false_starts(items: Vec<Item>) -> impl Iterator<Item = Item> {
    let call_id = |item: &Item| item.announced.and(item.fields.get("call_id").cloned());
    let done = items.iter().filter(|item| item.is_done);
    let done: HashSet<Value> = done.filter_map(call_id).collect();
    let items = items.into_iter();
    items.filter(move |item| item.is_done || !call_id(item).is_some_and(|id| done.contains(&id)))
}

/// Gives the last event's copy of an item what only the earlier events had.
fn fill_gaps(item: &mut Value, streamed: &Value) {
    if item["type"] != streamed["type"] || item["call_id"] != streamed["call_id"] {
        return;
    }
    for key in ["arguments", "encrypted_content", "namespace"] {
        if is_blank(&item[key]) && !is_blank(&streamed[key]) {
            object_in(item).insert(key.to_owned(), streamed[key].clone());
        }
    }
}

impl Item {
    /// Whether a `done` event is about this item, and not another under the same index.
    fn is(&self, done: &Value) -> bool {
        let has_same = |key| self.fields.get(key).unwrap_or(&Value::Null) == &done[key];
        has_same("type") && (!self.is_done || has_same("call_id"))
    }

    fn complete(&mut self, item: &Value, progress: &mut Progress) {
        self.set(item, progress);
        self.is_done = true;
        if item["type"] == "message" && !self.has_shown_text {
            self.has_shown_text = true;
            for part in items(&item["content"]) {
                progress.text(text(&part["text"]));
                progress.text(text(&part["refusal"]));
            }
        }
    }

    /// Takes the item as an `added` or a `done` event has it.
    fn set(&mut self, item: &Value, progress: &mut Progress) {
        self.fields = copy_of(item);
        if item["type"] == "function_call" {
            if self.announced.is_none() {
                self.announced = Some(progress.call(text(&item["call_id"]), text(&item["name"])));
            }
            self.set_arguments(&item["arguments"], progress);
        }
    }

    /// Takes all the arguments so far, which some servers send in no other way.
    fn set_arguments(&mut self, arguments: &Value, progress: &mut Progress) {
        let all = as_text(arguments);
        if let Some(unseen) = all.strip_prefix(&self.arguments) {
            progress.arguments(self.announced, unseen);
        }
        if !all.is_empty() && (self.arguments.is_empty() || !is_placeholder(&all)) {
            self.arguments = all;
        }
    }

    fn add(&mut self, kind: &str, event: &Value, progress: &mut Progress) {
        let piece = text(&event["delta"]);
        self.has_shown_text |= matches!(kind, "output_text.delta" | "refusal.delta");
        let (parts, index) = if kind.starts_with("reasoning_summary") {
            (&mut self.summary, &event["summary_index"])
        } else {
            (&mut self.content, &event["content_index"])
        };
        let mut grow = |part_type: &str, key: &str| {
            let part = parts.get_or_open(index, || json!({"type": part_type}));
            append(slot(object_in(part), key), piece);
        };
        match kind {
            "output_text.delta" => {
                grow("output_text", "text");
                progress.text(piece);
            }
            "refusal.delta" => {
                grow("refusal", "refusal");
                progress.text(piece);
            }
            "reasoning_text.delta" => {
                grow("reasoning_text", "text");
                progress.reasoning(piece);
            }
            "reasoning_summary_text.delta" => {
                grow("summary_text", "text");
                progress.reasoning(piece);
            }
            "content_part.added"
            | "content_part.done"
            | "reasoning_summary_part.added"
            | "reasoning_summary_part.done" => {
                let part = parts.get_or_open(index, || json!({}));
                overlay_fields(object_in(part), &event["part"], &[]);
            }
            "function_call_arguments.delta" if !self.is_done => {
                self.arguments.push_str(piece);
                progress.arguments(self.announced, piece);
            }
            "function_call_arguments.done" if !self.is_done => {
                self.set_arguments(&event["arguments"], progress);
                self.has_all_arguments = true;
            }
            _ => {}
        }
    }

    fn finish(mut self) -> Value {
        for (key, parts) in [("content", self.content), ("summary", self.summary)] {
            let is_given = self
                .fields
                .get(key)
                .is_some_and(|given| !items(given).is_empty());
            let is_settled = self.is_done && is_given;
            if !parts.is_empty() && !is_settled {
                self.fields.insert(key.to_owned(), parts.into_vec().into());
            }
        }
        if serde_json::from_str::<IgnoredAny>(&self.arguments).is_err()
            && let Some(settled) = settle(&self.arguments)
        {
            self.arguments = settled.to_owned();
        }
        let is_call = self.announced.is_some();
        if !self.is_done {
            let is_cut = is_call
                && !self.has_all_arguments
                && serde_json::from_str::<Object>(&self.arguments).is_err();
            if is_cut || (is_call && self.fields.contains_key("status")) {
                let status = if is_cut { "incomplete" } else { "completed" };
                self.fields.insert("status".to_owned(), status.into());
            }
            // It may be partial before the item is done, and is then refused in a history.
            self.fields.remove("encrypted_content");
        }
        if is_call {
            self.fields
                .insert("arguments".to_owned(), self.arguments.into());
        }
        self.fields.into()
    }
}
