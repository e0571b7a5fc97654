//! A JSON Schema from the host.

use std::{any::Any, future::ready};

use serde_json::Value;
use standard_tool::{
    BoxFuture, ConversionError, Error, Json, RawSchema, SchemaError, StandardJsonSchema,
    StandardSchema, Target,
};
use standard_tool_schema::digits;

use crate::failure::{Failure, read};

/// A raw JSON Schema, for a host that has no validator of its own.
#[derive(Clone, Debug)]
pub struct Schema(RawSchema);

impl Schema {
    /// Reads a schema, or says where it is broken.
    pub fn new(schema: &str) -> Result<Self, Failure> {
        let schema = RawSchema::new(read("the schema", schema)?);
        schema.map(Self).map_err(Failure::usage)
    }

    /// Validates JSON text. A refusal has the kind `invalid_input`.
    pub fn check(&self, value: &str) -> Result<(), Failure> {
        let value = digits::read_input(Json::from_text(value));
        let verdict = value.and_then(|value| self.0.check(&value));
        verdict.map_err(|error| Failure::from(&error))
    }
}

/// Stands for the host's schema: its JSON Schema, or why there is none. A `RawSchema` itself would link
/// in a second validator, for JSON text, which WebAssembly has no room for.
pub(crate) struct HostSchema(pub(crate) Result<RawSchema, String>);

impl HostSchema {
    /// A string is the schema's JSON text. So one that is too deep to read spoils only itself.
    pub(crate) fn new(schema: Value) -> Self {
        Self::read(schema, RawSchema::new)
    }

    /// What a schema library wrote needs no check against the meta-schema, which is most of a cold start.
    pub(crate) fn generated(schema: Value) -> Self {
        Self::read(schema, RawSchema::generated)
    }

    fn read(schema: Value, make: fn(Value) -> Result<RawSchema, SchemaError>) -> Self {
        let schema = match schema.as_str().map(serde_json::from_str) {
            Some(Ok(read)) => read,
            Some(Err(error)) => return Self(Err(format!("it can't be read: {error}"))),
            None => schema,
        };
        Self(make(schema).map_err(|error| error.to_string()))
    }

    pub(crate) fn check(&self, value: &Value) -> Result<(), Error> {
        match &self.0 {
            Ok(schema) => schema.check(value),
            Err(_) => Ok(()),
        }
    }
}

impl StandardSchema for HostSchema {
    fn vendor(&self) -> &str {
        "host"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        let verdict = digits::read_input(value.clone()).and_then(|tree| self.check(&tree));
        Box::pin(ready(verdict.map(|()| value)))
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self.0.as_ref().ok()?)
    }
}

impl StandardJsonSchema for HostSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        match &self.0 {
            Ok(schema) => schema.input(target),
            Err(reason) => Err(ConversionError::new(target, reason)),
        }
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

/// An output schema that the host has already held the result to.
pub(crate) struct Described(pub(crate) RawSchema);

impl StandardSchema for Described {
    fn vendor(&self) -> &str {
        "host"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(ready(Ok(value)))
    }
}

impl StandardJsonSchema for Described {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.0.input(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.0.output(target)
    }
}
