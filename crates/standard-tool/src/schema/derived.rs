use std::{any::Any, collections::HashMap, future::ready, panic, sync::Arc};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::Value;
use standard_tool_schema::{Checker, digits, hints, integers, validate::Origin, value::part};

use super::{RawSchema, generate::generate};
use crate::{
    BoxFuture, ConversionError, Error, Issue, Json, StandardJsonSchema, StandardSchema, Target,
    typed,
};

type Read = fn(&Json) -> Result<(), Issue>;

/// The schema of a Rust type, from schemars. The macros and the builder make these for you. Clones are cheap.
#[derive(Clone, Debug)]
pub struct DerivedSchema {
    raw: RawSchema,
    read: Option<Read>,
}

impl DerivedSchema {
    /// The values that a `T` can be read from.
    ///
    /// Where a string has a `format`, a few sample values are read as a `T`, to learn whether the
    /// type parses that string by itself. If so, the type has the last word on it.
    pub fn for_input<T: JsonSchema + DeserializeOwned>() -> Self {
        let read: Read = |json| typed::read::<T>(json).map(drop);
        let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_deserialize());
        hints::mark_parsed(&mut schema, &|sample| {
            // A type that panics on a bad string counts on the format, as one that takes it does.
            let answer = panic::catch_unwind(|| read(&sample.into())).unwrap_or(Ok(()));
            answer.map_err(|issue| issue.to_string())
        });
        Self {
            raw: RawSchema::trusted(schema, Origin::Derived),
            read: Some(read),
        }
    }

    /// The values that a `T` is written as.
    pub fn for_output<T: JsonSchema + ?Sized>() -> Self {
        let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_serialize());
        // Only a value can show which type wrote a string, so others must leave that check to us.
        hints::mark_all(&mut schema);
        // A number that comes from a Rust type fits it, so its width needs no check.
        Self {
            raw: RawSchema::trusted(schema, Origin::Written),
            read: None,
        }
    }

    /// The JSON Schema alone, for a caller that reads the value itself.
    pub(crate) fn checker(&self) -> &Arc<Checker> {
        self.raw.checker()
    }

    /// The refusal of input that has passed the JSON Schema, and that the type can't be read from.
    ///
    /// A parser says "premature end of input", so the format speaks instead where it objects too.
    pub(crate) fn unreadable(&self, issue: Issue, input: &Json) -> Error {
        // Text reaches serde without the Decode stage, which has advice on a float that may be rounded.
        let normalize = |mut tree| integers::normalize(self.checker().document(), &mut tree, false);
        if let Err(refusal) = digits::read_input(input.clone()).and_then(normalize) {
            return refusal;
        }
        let mut issues = Vec::new();
        if let Err(error) = self.raw.check_with_hints(input) {
            let is_within = |other: &&Issue| other.path().starts_with(issue.path());
            issues.extend(error.issues().iter().filter(is_within).cloned());
        }
        // Within a tagged or flattened type serde loses the path, so the fault may be another.
        if !issues.iter().any(|other| other.path() == issue.path()) {
            issues.extend_from_slice(typed::unreadable_input(issue, Some(self)).issues());
        }
        Error::invalid_input(issues)
    }

    /// Validates a result. A string may break its format only if a type spelt it that way.
    ///
    /// `spelt` counts such strings, and is asked only once a format is broken.
    pub(crate) fn check_written(
        &self,
        output: &Json,
        spelt: impl FnOnce(&Value) -> HashMap<String, usize>,
    ) -> Result<(), Error> {
        let Err(error) = self.raw.check_with_hints(output) else {
            return Ok(());
        };
        self.raw.check_json(output)?;
        let tree = output.clone().into_value()?;
        let mut spelt = spelt(&tree);
        let mut issues = Vec::new();
        for issue in error.issues() {
            if let Some(Value::String(text)) = issue.path().iter().try_fold(&tree, part) {
                match spelt.get_mut(text) {
                    Some(count @ 1..) => *count -= 1,
                    _ => issues.push(issue.clone()),
                }
            }
        }
        if issues.is_empty() {
            Ok(())
        } else {
            Err(Error::invalid_input(issues))
        }
    }
}

impl StandardSchema for DerivedSchema {
    fn vendor(&self) -> &str {
        self.raw.vendor()
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        let verdict = match self.read {
            Some(read) => self
                .raw
                .check_json(&value)
                .and_then(|()| read(&value).map_err(|issue| self.unreadable(issue, &value))),
            // The Rust value is gone, so its strings are judged by their looks.
            None => self.check_written(&value, typed::spelt_by_types),
        };
        Box::pin(ready(verdict.map(|()| value)))
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl StandardJsonSchema for DerivedSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.raw.input(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.raw.output(target)
    }
}
