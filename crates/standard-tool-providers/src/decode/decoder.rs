use std::sync::Arc;

use serde_json::{Map, Value};
use standard_tool::{Error, ErrorKind, Issue, Json};
use standard_tool_schema::{Checker, Document, validate::Checked};

use super::{integers, repair, undo};
use crate::{
    near_json,
    rewrite::{Recipe, Rewritten, TooLarge, rewrite},
};

/// The way back from one rewritten schema.
pub(crate) struct Decoder {
    rewritten: Rewritten,
    original: Document,
    /// `None` if the schema doesn't compile, which leaves the verdict to whoever gave it.
    checker: Option<Arc<Checker>>,
    /// The checker only guides repairs, and refuses nothing.
    is_advisory: bool,
}

/// The vendor of a schema that stands for one in another language. It gets the decoded value even
/// if the JSON Schema refuses that, and gives the verdict itself.
pub const HOST_VENDOR: &str = "standard-tool-bridge";

/// A value that has passed the original schema.
pub(crate) struct Decoded {
    pub(crate) checked: Checked,
    /// Its encoded form, if it has one, for wording a later error.
    pub(crate) sent: Option<Value>,
}

impl Decoder {
    /// `next` is the checker that the value will meet next. Given that one's verdict, it need not run.
    pub(crate) fn new(
        schema: Value,
        recipe: Recipe,
        next: Option<&Arc<Checker>>,
    ) -> Result<Self, TooLarge> {
        let original = Document::take(schema.clone());
        Ok(Self {
            rewritten: rewrite(&original, recipe)?,
            original,
            checker: next
                .cloned()
                .or_else(|| Checker::new(schema).ok().map(Arc::new)),
            is_advisory: false,
        })
    }

    /// `vendor` is that of the schema which the value goes to.
    pub(crate) fn for_vendor(mut self, vendor: Option<&str>) -> Self {
        self.is_advisory = vendor == Some(HOST_VENDOR);
        self
    }

    pub(crate) fn repairs(&self) -> bool {
        self.rewritten.recipe.repairs
    }

    pub(crate) fn decode(&self, sent: Json) -> Result<Decoded, Error> {
        let repairs = self.repairs();
        let mut value = read(sent, repairs)?;
        if repairs {
            repair::repair(&self.rewritten.declared, &mut value);
        }
        let is_encoded = !self.rewritten.plans.is_empty();
        let sent = is_encoded.then(|| value.clone());
        let value =
            undo::decode(&self.rewritten, value).map_err(|issue| Error::invalid_input([issue]))?;
        let mut value = Checked::new(value);
        let mut verdict = self.check(&mut value);
        // What came as JSON text was out of sight the first time.
        if verdict.is_err() && repairs && is_encoded {
            repair::repair(&self.original, value.value_mut());
            verdict = self.check(&mut value);
        }
        if verdict.is_err() && self.is_advisory {
            verdict =
                integers::make_exact(&self.original, self.rewritten.recipe, value.value_mut());
        }
        match verdict {
            Ok(()) => Ok(Decoded {
                checked: value,
                sent,
            }),
            Err(error) => Err(self.as_the_model_saw(error, sent.as_ref())),
        }
    }

    /// Takes a value that was never encoded, and changes nothing in it.
    pub(crate) fn accept(&self, value: Value) -> Result<Decoded, Error> {
        let mut value = Checked::new(value);
        if let (Some(checker), false) = (&self.checker, self.is_advisory) {
            value.check(checker)?;
        }
        Ok(Decoded {
            checked: value,
            sent: None,
        })
    }

    /// Holds a value in the original form to the original schema.
    fn check(&self, value: &mut Checked) -> Result<(), Error> {
        integers::make_exact(&self.original, self.rewritten.recipe, value.value_mut())?;
        match &self.checker {
            Some(checker) => value.check(checker),
            None => Ok(()),
        }
    }

    /// Whether a decoded value passed only because a format is a hint.
    pub(crate) fn breaks_a_hint(&self, value: &Value) -> bool {
        let stricter = self
            .checker
            .as_deref()
            .and_then(Checker::with_hints_enforced);
        stricter.is_some_and(|checker| !checker.is_valid(value))
    }

    /// Gives an error's fields the names and places that they had in `sent`.
    pub(crate) fn as_the_model_saw(&self, error: Error, sent: Option<&Value>) -> Error {
        let (Some(sent), ErrorKind::InvalidInput) = (sent, error.kind()) else {
            return error;
        };
        let mut issues = Vec::new();
        for issue in error.issues() {
            // A message quotes a key between backticks.
            let pieces = issue.message().split('`');
            let pieces: Vec<&str> = pieces.map(|piece| self.rewritten.sent_key(piece)).collect();
            let path = undo::locate(&self.rewritten, issue.path(), sent);
            issues.push(Issue::new(pieces.join("`")).with_path(path));
        }
        error.with_issues(issues)
    }
}

/// Blank or null arguments are `{}`: no declared schema has anything but an object at its root.
fn read(sent: Json, repairs: bool) -> Result<Value, Error> {
    let value = match sent.as_text() {
        Some(text) if text.trim().is_empty() => Value::Null,
        Some(text) if repairs => near_json::parse(text).or_else(|_| sent.into_value())?,
        _ => sent.into_value()?,
    };
    Ok(if value.is_null() {
        Map::new().into()
    } else {
        value
    })
}
