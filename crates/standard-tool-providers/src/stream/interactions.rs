//! Gemini's Interactions: steps that start, grow and stop, between `interaction.created` and
//! `interaction.completed`.

use serde_json::Value;

use super::{
    arguments::Arguments,
    assembler::Assembler,
    blocks::Blocks,
    delta::Progress,
    fault::Fault,
    merge::{
        Object, copy_of, is_blank, items, join_part, list_in, object_in, overlay, overlay_fields,
        slot, text,
    },
};

#[derive(Default)]
pub(super) struct Interactions {
    interaction: Object,
    steps: Blocks<Step>,
    is_completed: bool,
}

struct Step {
    fields: Object,
    arguments: Arguments,
}

impl Assembler for Interactions {
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault> {
        let index = &event["index"];
        match text(&event["event_type"]) {
            "error" => return Err(Fault::reported(event)),
            "interaction.created" if !self.steps.is_empty() => return Err(Fault::second_reply()),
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
                self.steps.open(index, Step::new(&event["step"], progress));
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
        for mut step in self.steps.into_vec() {
            step.arguments.write(&mut step.fields, "arguments");
            steps.push(Value::from(step.fields));
        }
        // The last event's own steps hold objects, which can't show that a call was cut.
        let has_cut_call = steps.iter().any(|step| step["arguments"].is_string());
        let given = slot(&mut self.interaction, "steps");
        if is_blank(given) || has_cut_call {
            *given = steps.into();
        }
        Ok(self.interaction.into())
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
