//! Arguments that stream as JSON text, where the unstreamed reply holds an object.

use serde::de::IgnoredAny;
use serde_json::Value;
use standard_tool_schema::digits;

use super::{
    delta::Progress,
    merge::{Object, is_blank, text},
    versions::settle,
};

/// Arguments that came in one piece, as JSON text.
pub(super) fn as_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// What stands for an object of which only this much arrived: its text, without the closing brace.
///
/// A string in the place of arguments is read as JSON text, so this call gets an error result. The
/// object itself could pass for all that the model meant.
pub(super) fn cut_short(so_far: Object) -> Value {
    let mut text = Value::from(so_far).to_string();
    text.pop();
    text.into()
}

#[derive(Default)]
pub(super) struct Arguments {
    /// The call's index among the deltas. A tool that the provider runs itself has none.
    announced: Option<usize>,
    text: String,
    is_closed: bool,
    /// Where in the text a later request took over.
    resumed_at: usize,
}

impl Arguments {
    pub(super) fn announce(id: &Value, name: &Value, progress: &mut Progress) -> Self {
        Self {
            announced: Some(progress.call(text(id), text(name))),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, piece: &Value, progress: &mut Progress) {
        let piece = as_text(piece);
        progress.arguments(self.announced, &piece);
        self.text.push_str(&piece);
    }

    /// `at_start` is what the block's first event held, which stands if no text follows it.
    pub(super) fn close(&mut self, at_start: Option<&Value>, progress: &mut Progress) {
        if !self.is_closed
            && self.text.is_empty()
            && let Some(at_start) = at_start
        {
            progress.arguments(self.announced, &as_text(at_start));
        }
        self.is_closed = true;
    }

    /// A later request goes on with this call, or writes it anew.
    pub(super) fn resume(&mut self) {
        (self.is_closed, self.resumed_at) = (false, self.text.len());
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Writes them to the block. Text that is no object stays text, and so never runs as `{}`. So
    /// does a call with a number that a tree would round.
    pub(super) fn write(mut self, block: &mut Object, key: &str) {
        if serde_json::from_str::<IgnoredAny>(&self.text).is_err() {
            let anew = || settle(&self.text[self.resumed_at..]).filter(|it| it.starts_with('{'));
            if let Some(settled) = settle(&self.text).or_else(anew) {
                self.text = settled.to_owned();
            }
        }
        let arguments = if !self.text.trim().is_empty() {
            match digits::read(&self.text) {
                Ok(mut object @ Value::Object(_))
                    if self.announced.is_none() || !digits::would_round(&object) =>
                {
                    digits::round(&mut object);
                    object
                }
                _ => self.text.into(),
            }
        } else if self.announced.is_none() || block.get(key).is_some_and(|given| !is_blank(given)) {
            return;
        } else if self.is_closed {
            Object::new().into()
        } else {
            cut_short(Object::new())
        };
        block.insert(key.to_owned(), arguments);
    }
}
