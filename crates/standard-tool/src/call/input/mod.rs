//! What a tool takes: its own schema, and all that was done to it since.

mod check;
mod declared;
mod masking;
mod source;

use std::{borrow::Cow, sync::Arc};

use serde_json::Value;
use standard_tool_schema::{Checker, Document, digits, integers};

pub(crate) use self::source::{Source, Validation};
use super::pin::{FieldName, Pin, Pins};
use crate::{Context, ConversionError, Error, Json, Schema, Target};

/// A provider's form of one schema, and the way back from it. Not public API.
pub trait Codec: Send + Sync {
    /// The same provider's form of another schema.
    fn for_schema(&self, schema: Option<Arc<dyn Schema>>) -> Arc<dyn Codec>;

    /// The schema that the model is given.
    fn declared(&self, target: &Target) -> Result<Value, ConversionError>;

    /// The arguments in the tool's own form, with stand-ins, and what was sent if that is another form.
    fn decode(&self, sent: Json) -> Result<(Value, Option<Json>), Error>;

    /// What `decode` would give, provided that the tool's schema accepts it. `None` if that takes a tree.
    fn decode_text<'a>(&self, sent: &'a str) -> Option<Cow<'a, str>>;

    /// Gives a refusal's fields the names and places that they had in `sent`.
    fn as_sent(&self, error: Error, sent: &Json) -> Error;

    /// Whether the model can send `"5"` where a number is wanted.
    fn reads_quoted_numbers(&self) -> bool;
}

/// What becomes of a field that the schema doesn't declare. A later setting holds only if it is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Undeclared {
    Default,
    Open,
    Closed,
}

pub(crate) struct Restriction {
    pub(crate) field: FieldName,
    pub(crate) values: Vec<Value>,
    pub(crate) is_required: bool,
}

#[derive(Clone)]
pub(crate) struct Input {
    pub(crate) source: Arc<Source>,
    pub(crate) pins: Vec<Arc<Pin>>,
    pub(crate) restrictions: Vec<Arc<Restriction>>,
    /// The schema without the pinned fields and with the restrictions, once there is either.
    pub(crate) reshaped: Option<Arc<Checker>>,
    pub(crate) undeclared: Undeclared,
    pub(crate) codec: Option<Arc<dyn Codec>>,
}

impl Input {
    pub(crate) fn new(source: Source) -> Self {
        // Another tool's schema brings that tool's own rules.
        let has_rules = source.schema.as_deref().and_then(Self::behind).is_some();
        Self {
            source: Arc::new(source),
            pins: Vec::new(),
            restrictions: Vec::new(),
            reshaped: None,
            undeclared: if has_rules {
                Undeclared::Open
            } else {
                Undeclared::Default
            },
            codec: None,
        }
    }

    /// The input behind a schema that a tool declares, if anything was done to that tool's input.
    fn behind(schema: &dyn Schema) -> Option<&Self> {
        // To ask a lazy schema would compile it.
        (schema.vendor() == declared::VENDOR).then(|| schema.as_any()?.downcast_ref())?
    }

    pub(crate) fn codec(&self) -> Option<&Arc<dyn Codec>> {
        self.codec.as_ref()
    }

    /// The JSON Schema of what a caller sends, in the tool's own form.
    pub(crate) fn checker(&self) -> Option<&Checker> {
        self.reshaped.as_deref().or_else(|| self.source.checker())
    }

    /// Null is an argument in its own right only where no schema objects, or where the schema names it.
    pub(super) fn takes_null(&self) -> bool {
        let names_null = |document: &Document| document.types(&document.root).names_null();
        self.source.schema.is_none()
            || self
                .checker()
                .map(Checker::document)
                .is_some_and(names_null)
    }

    /// Whether no stage needs to read these arguments as a tree.
    pub(crate) fn can_pass_as_text(&self, text: &str) -> bool {
        // serde makes the integers of a Rust type, should it have to.
        let is_normal =
            || self.source.validation == Validation::Derived || !digits::has_whole_float(text);
        self.source.schema.is_none()
            || (self.reshaped.is_none() && self.source.whole_checker().is_some() && is_normal())
    }

    /// Drops what was sent under a pinned name, and writes `5e3` as 5000 where an integer is wanted.
    pub(crate) fn normalize(
        &self,
        arguments: &mut Value,
        reads_strings: bool,
    ) -> Result<(), Error> {
        self.drop_pinned(arguments);
        match self.checker() {
            Some(checker) if integers::has_whole_float(arguments) => {
                integers::normalize(checker.document(), arguments, reads_strings)
                    .map_err(|error| self.with_schema_issues(arguments, error.issues().to_vec()))
            }
            _ => Ok(()),
        }
    }

    fn drop_pinned(&self, arguments: &mut Value) {
        if let (Value::Object(fields), false) = (arguments, self.pins.is_empty()) {
            fields.retain(|key, _| !self.pins.iter().any(|pin| pin.field.matches(key)));
        }
    }

    pub(crate) fn is_pinned(&self, name: &str) -> bool {
        self.pins.iter().any(|pin| pin.field.name == name)
    }

    pub(crate) fn pins(&self, context: &Context) -> Pins {
        self.pin_values(Some(context))
    }

    fn pin_values(&self, context: Option<&Context>) -> Pins {
        Pins::new(&self.pins, context, |alone| match self.source.checker() {
            Some(checker) => integers::normalize(checker.document(), alone, false),
            None => Ok(()),
        })
    }
}
