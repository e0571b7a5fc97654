use serde_json::Value;
use standard_tool_core::{Issue, PathSegment};

use crate::{
    document::Document,
    value::part,
    words::phrases::{given, suggestion},
};

/// A value that is being explained, and its place in the whole.
pub(super) struct Place<'a> {
    pub(super) value: &'a Value,
    path: Vec<PathSegment>,
    /// How many errors were followed on the way here.
    pub(super) depth: usize,
    /// The unions that were entered for this very value on the way here.
    unions: Vec<usize>,
    /// The schema of the whole, if it marks anything as secret.
    secrets: Option<&'a Document>,
}

impl<'a> Place<'a> {
    pub(super) fn whole(value: &'a Value, secrets: Option<&'a Document>) -> Self {
        Self {
            value,
            path: Vec::new(),
            depth: 0,
            unions: Vec::new(),
            secrets,
        }
    }

    /// Follows a JSON pointer. The value tells whether `0` is an index or a key.
    pub(super) fn descend(&self, pointer: &str) -> Self {
        let mut place = Self {
            path: self.path.clone(),
            depth: self.depth + 1,
            unions: self.unions.clone(),
            ..*self
        };
        for step in pointer.split('/').skip(1) {
            match step.parse::<usize>() {
                Ok(index) if place.value.is_array() => place.step_to(index.into()),
                _ => place.step_to(step.replace("~1", "/").replace("~0", "~").into()),
            }
        }
        place
    }

    /// The place of one field, which need not be there.
    pub(super) fn field(&self, key: &str) -> Self {
        let mut place = self.descend("");
        place.step_to(key.into());
        place
    }

    fn step_to(&mut self, step: PathSegment) {
        self.value = part(self.value, &step).unwrap_or(self.value);
        self.path.push(step);
        self.unions.clear();
    }

    /// False if a loop of references has led back to this union, with the same value.
    pub(super) fn enter_union(&mut self, index: usize) -> bool {
        let is_new = !self.unions.contains(&index);
        self.unions.push(index);
        is_new
    }

    /// The keys of the value, if it is an object.
    pub(super) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let fields = self.value.as_object().into_iter().flatten();
        fields.map(|(key, _)| key.as_str())
    }

    /// Words that tell of the value, unless it must not be told.
    fn unless_secret(&self, words: String) -> String {
        match self.secrets {
            Some(document) if document.may_hold_secret(&self.path) => String::new(),
            _ => words,
        }
    }

    /// `, got 5`, to end a message.
    pub(super) fn got(&self) -> String {
        self.unless_secret(format!(", got {}", given(self.value)))
    }

    /// The same, with the nearest of the allowed values.
    pub(super) fn got_instead_of(&self, allowed: &[&Value]) -> String {
        let suggestion = suggestion(self.value, allowed);
        self.unless_secret(format!(", got {}{suggestion}", given(self.value)))
    }

    /// `, got 5`, for a string, an array or an object of that length.
    pub(super) fn got_length(&self) -> String {
        let length = match self.value {
            Value::String(text) => text.chars().count(),
            Value::Array(items) => items.len(),
            Value::Object(fields) => fields.len(),
            _ => 0,
        };
        self.unless_secret(format!(", got {length}"))
    }

    pub(super) fn issue(&self, message: impl Into<String>) -> Issue {
        Issue::new(message).with_path(self.path.iter().cloned())
    }
}
