use std::{any::Any, future::ready, sync::Arc};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::Value;
use standard_tool_schema::{Checker, digits, integers, validate::Origin};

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
    pub fn for_input<T: JsonSchema + DeserializeOwned>() -> Self {
        let read: Read = |json| typed::read::<T>(json).map(drop);
        let schema = generate::<T>(SchemaSettings::draft2020_12().for_deserialize());
        Self {
            raw: RawSchema::trusted(schema, Origin::Derived),
            read: Some(read),
        }
    }

    /// The values that a `T` is written as.
    pub fn for_output<T: JsonSchema + ?Sized>() -> Self {
        let schema = generate::<T>(SchemaSettings::draft2020_12().for_serialize());
        Self {
            raw: RawSchema::trusted(schema, Origin::DerivedOutput),
            read: None,
        }
    }

    /// The JSON Schema alone, for a caller that reads the value itself.
    pub(crate) fn checker(&self) -> &Arc<Checker> {
        self.raw.checker()
    }

    /// The refusal of input that has passed the JSON Schema, and that the type can't be read from.
    pub(crate) fn unreadable(&self, issue: Issue, input: &Json) -> Error {
        // Text reaches serde without the Decode stage, which has advice on a float that may be rounded.
        let normalize = |mut tree| integers::normalize(self.checker().document(), &mut tree, false);
        if let Err(refusal) = digits::read_input(input.clone()).and_then(normalize) {
            return refusal;
        }
        typed::unreadable_input(issue, Some(self))
    }
}

impl StandardSchema for DerivedSchema {
    fn vendor(&self) -> &str {
        self.raw.vendor()
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        let verdict = self.raw.check_json(&value).and_then(|()| match self.read {
            Some(read) => read(&value).map_err(|issue| self.unreadable(issue, &value)),
            None => Ok(()),
        });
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
