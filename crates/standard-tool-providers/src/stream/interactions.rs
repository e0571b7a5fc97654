//! Gemini's Interactions: steps that start, grow and stop, between `interaction.created` and
//! `interaction.completed`.
//!
//! Google's SDK follows `requires_continuation` with further requests, and yields all their events
//! as one stream. Each request is a hop of the same turn.

use serde_json::Value;

use super::{
    arguments::Arguments,
    assembler::Assembler,
    blocks::Blocks,
    delta::Progress,
    fault::Fault,
    merge::{
        Object, copy_of, fields, is_blank, items, join_part, list_in, object_in, overlay,
        overlay_fields, slot, text,
    },
    versions::restore_calls,
};

#[derive(Default)]
pub(super) struct Interactions {
    interaction: Object,
    steps: Blocks<Step>,
    is_completed: bool,
    /// Nothing was written since the last continuation token, so another hop repeats nothing.
    can_resume: bool,
    hops: usize,
    /// The steps that the last events of earlier hops listed, and the sum of their usage.
    earlier_steps: Vec<Value>,
    earlier_usage: Value,
}

struct Step {
    fields: Object,
    arguments: Arguments,
}

impl Assembler for Interactions {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        let index = &event["index"];
        let kind = text(&event["event_type"]);
        let is_new_hop = self.can_resume
            && (kind == "interaction.created" || (self.is_completed && kind.starts_with("step.")));
        if is_new_hop {
            self.begin_hop();
        }
        self.can_resume = match kind {
            "interaction.completed" => event["interaction"]["status"] == "requires_continuation",
            "interaction.status_update" => {
                self.can_resume || !is_blank(&event["continuation_token"])
            }
            _ => self.can_resume && !kind.starts_with("step."),
        };
        match kind {
            "error" => return Err(Fault::reported(event)),
            "interaction.created" if !self.steps.is_empty() && !is_new_hop => {
                return Err(Fault::second_reply());
            }
            "interaction.created" | "step.start" | "step.delta" if self.is_completed => {
                return Err(Fault::second_reply());
            }
            "interaction.created" => {
                overlay_fields(&mut self.interaction, &event["interaction"], &["steps"]);
            }
            "interaction.status_update" => {
                overlay(slot(&mut self.interaction, "status"), &event["status"]);
            }
            "interaction.completed" => {
                overlay_fields(&mut self.interaction, &event["interaction"], &[]);
                self.is_completed = true;
            }
            "step.start" => {
                self.start(index, &event["step"], progress);
            }
            "step.delta" => {
                let step = self.steps.get(index).ok_or_else(Fault::never_started)?;
                step.add(&event["delta"], progress);
            }
            "step.stop" => {
                if let Some(step) = self.steps.get(index) {
                    step.arguments.close(step.fields.get("arguments"), progress);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Value, Fault> {
        if !self.is_completed {
            return Err(if self.interaction.is_empty() && self.steps.is_empty() {
                Fault::Foreign
            } else {
                Fault::BrokeOff("before `interaction.completed`")
            });
        }
        let mut steps = Vec::new();
        for mut step in std::mem::take(&mut self.steps).into_vec() {
            step.arguments.write(&mut step.fields, "arguments");
            steps.push(Value::from(step.fields));
        }
        let mut listed = std::mem::take(&mut self.earlier_steps);
        listed.extend(self.take_listed_steps());
        // The last event's own steps hold objects, which can't show that a call was cut.
        let has_cut_call = steps.iter().any(|step| step["arguments"].is_string());
        let (mut kept, other) = if listed.is_empty() || has_cut_call || self.hops > 0 {
            (steps, if has_cut_call { Vec::new() } else { listed })
        } else {
            (listed, steps)
        };
        if kept.is_empty() {
            kept = other;
        } else {
            let calls = other
                .into_iter()
                .enumerate()
                .filter(|(_, step)| step["type"] == "function_call");
            restore_calls(&mut kept, calls.collect(), "id")?;
        }
        self.interaction.insert("steps".to_owned(), kept.into());
        if !self.earlier_usage.is_null() {
            add_counts(slot(&mut self.interaction, "usage"), &self.earlier_usage);
        }
        Ok(self.interaction.into())
    }
}

impl Interactions {
    fn begin_hop(&mut self) {
        let listed = self.take_listed_steps();
        self.earlier_steps.extend(listed);
        let usage = self.interaction.remove("usage").unwrap_or_default();
        add_counts(&mut self.earlier_usage, &usage);
        self.interaction.remove("continuation_token");
        self.is_completed = false;
        self.hops += 1;
    }

    /// A later hop may list the user's input again, which would read as the start of another turn.
    fn take_listed_steps(&mut self) -> Vec<Value> {
        let mut steps = std::mem::take(list_in(slot(&mut self.interaction, "steps")));
        steps.retain(|step| self.hops == 0 || step["type"] != "user_input");
        steps
    }

    fn start(&mut self, index: &Value, step: &Value, progress: &mut Progress) {
        if self.hops > 0 {
            let is_same_call = |last: &&mut Step| {
                step["type"] == "function_call" && last.fields.get("id") == Some(&step["id"])
            };
            if let Some(last) = self.steps.get(&Value::Null).filter(is_same_call) {
                last.arguments.resume();
                return self.steps.label_last(index);
            }
            if step["type"] == "user_input" {
                return;
            }
        }
        self.steps.open(index, Step::new(step, progress));
    }
}

/// Adds the counts of tokens. What else a hop's usage has stays as the last one gave it.
fn add_counts(usage: &mut Value, more: &Value) {
    for (key, count) in fields(more) {
        if let Some(count) = count.as_u64() {
            let total = slot(object_in(usage), key);
            *total = total.as_u64().unwrap_or(0).saturating_add(count).into();
        }
    }
}

impl Step {
    fn new(step: &Value, progress: &mut Progress) -> Self {
        let mut arguments = Arguments::default();
        match text(&step["type"]) {
            "function_call" => {
                arguments = Arguments::announce(&step["id"], &step["name"], progress);
            }
            "model_output" => {
                for part in items(&step["content"]) {
                    progress.text(text(&part["text"]));
                }
            }
            "thought" => {
                for part in items(&step["summary"]) {
                    progress.reasoning(text(&part["text"]));
                }
            }
            _ => {}
        }
        Self {
            fields: copy_of(step),
            arguments,
        }
    }

    fn add(&mut self, delta: &Value, progress: &mut Progress) {
        let fields = &mut self.fields;
        match text(&delta["type"]) {
            "arguments_delta" => self.arguments.add(&delta["arguments"], progress),
            "text" | "image" | "audio" | "video" | "document" => {
                join_part(list_in(slot(fields, "content")), delta);
                progress.text(text(&delta["text"]));
            }
            "thought_summary" if delta["content"].is_object() => {
                join_part(list_in(slot(fields, "summary")), &delta["content"]);
                progress.reasoning(text(&delta["content"]["text"]));
            }
            kind if kind.contains("_annotation") => {
                if let Some(part) = list_in(slot(fields, "content")).last_mut() {
                    let annotations = list_in(slot(object_in(part), "annotations"));
                    annotations.extend_from_slice(items(&delta["annotations"]));
                }
            }
            // A signature, or the call or result of a tool that Google runs, has its step's fields.
            kind if ["_signature", "_call", "_result"]
                .iter()
                .any(|end| kind.ends_with(end)) =>
            {
                overlay_fields(fields, delta, &["type"]);
            }
            _ => {}
        }
    }
}
