//! The parts of one candidate. Runs of plain text are joined, and a signed part stays as it came.
//!
//! A call comes whole, except that Vertex can send it over several parts:
//!
//! ```text
//! {name: "f", willContinue: true}
//! {partialArgs: [{jsonPath: "$.city", stringValue: "Os", willContinue: true}], willContinue: true}
//! {partialArgs: [{jsonPath: "$.city", stringValue: "lo"}], willContinue: true}
//! {}
//! ```

use serde_json::Value;

use super::json_path;
use crate::apis::spelling::field;
use crate::stream::{
    arguments::{as_text, cut_short},
    delta::Progress,
    fault::Fault,
    merge::{Object, append, fields, is_blank, items, object_in, overlay_fields, slot, text},
};

/// The fields of a call that only a stream has.
const STREAMING: [&str; 4] = [
    "partialArgs",
    "partial_args",
    "willContinue",
    "will_continue",
];

#[derive(Default)]
pub(super) struct Parts {
    parts: Vec<Value>,
    /// Whether the last part is plain text, which more may join.
    ends_in_text: bool,
    open_call: Option<OpenCall>,
}

struct OpenCall {
    position: usize,
    /// The key under which its part has it.
    key: &'static str,
    call: Object,
    /// Its index among the deltas.
    announced: Option<usize>,
}

impl Parts {
    pub(super) fn add(
        &mut self,
        part: &Value,
        progress: Option<&mut Progress>,
    ) -> Result<(), Fault> {
        for key in ["functionCall", "function_call"] {
            if part[key].is_object() {
                return self.add_call(part, key, progress);
            }
        }
        let piece = text(&part["text"]);
        let is_thought = part["thought"] == true;
        match progress {
            Some(progress) if is_thought => progress.reasoning(piece),
            Some(progress) => progress.text(piece),
            None => {}
        }
        let is_plain =
            fields(part).all(|(key, value)| key == "text" || key == "thought" || value.is_null());
        match self.parts.last_mut() {
            _ if is_plain && piece.is_empty() => {}
            Some(last)
                if is_plain && self.ends_in_text && (last["thought"] == true) == is_thought =>
            {
                append(slot(object_in(last), "text"), piece);
            }
            _ => {
                self.parts.push(part.clone());
                self.ends_in_text = is_plain;
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Vec<Value> {
        self.abandon_call();
        self.parts
    }

    fn add_call(
        &mut self,
        part: &Value,
        key: &'static str,
        mut progress: Option<&mut Progress>,
    ) -> Result<(), Fault> {
        let piece = &part[key];
        let partial = items(field(piece, "partialArgs"));
        let name = text(&piece["name"]);
        if !name.is_empty() {
            self.abandon_call();
            let progress = progress.as_deref_mut();
            self.open_call = Some(OpenCall {
                position: self.parts.len(),
                key,
                call: Object::new(),
                announced: progress.map(|progress| progress.call(text(&piece["id"]), name)),
            });
            self.parts.push(Value::Null);
            self.ends_in_text = false;
        }
        let Some(mut open) = self.open_call.take() else {
            // The mark of a call's end may follow a piece that has ended it already.
            let is_only_a_mark = partial.is_empty() && is_blank(&piece["args"]);
            return is_only_a_mark
                .then_some(())
                .ok_or_else(Fault::never_started);
        };
        overlay_fields(object_in(&mut self.parts[open.position]), part, &[key]);
        overlay_fields(&mut open.call, piece, &STREAMING);
        for argument in partial {
            add_argument(slot(&mut open.call, "args"), argument)?;
        }

        let continues = |value: &Value| field(value, "willContinue") == true;
        if continues(piece) || partial.last().is_some_and(continues) {
            self.open_call = Some(open);
            return Ok(());
        }
        if let (Some(progress), Some(arguments)) = (progress, open.call.get("args")) {
            progress.arguments(open.announced, &as_text(arguments));
        }
        self.place(open);
        Ok(())
    }

    /// Ends a call whose last piece promised more.
    fn abandon_call(&mut self) {
        if let Some(mut open) = self.open_call.take() {
            let arguments = slot(&mut open.call, "args");
            *arguments = cut_short(std::mem::take(object_in(arguments)));
            self.place(open);
        }
    }

    fn place(&mut self, open: OpenCall) {
        let part = object_in(&mut self.parts[open.position]);
        part.insert(open.key.to_owned(), open.call.into());
    }
}

fn add_argument(arguments: &mut Value, argument: &Value) -> Result<(), Fault> {
    let mut values = ["stringValue", "numberValue", "boolValue"].into_iter();
    let value =
        values.find_map(|name| Some(field(argument, name)).filter(|value| !value.is_null()));
    // The wire has `"nullValue": null`, where a dump has null for each field that is not set.
    let is_null = argument.get("nullValue").is_some() || !argument["null_value"].is_null();
    if value.is_none() && !is_null {
        return Ok(());
    }
    let path = text(field(argument, "jsonPath"));
    let target = json_path::reach(arguments, path).map_err(|problem| {
        Fault::Malformed(format!("the path {:?} {problem}", format!("{path:.60}")))
    })?;
    match value {
        Some(Value::String(piece)) => append(target, piece),
        Some(value) => *target = value.clone(),
        None => {}
    }
    Ok(())
}
