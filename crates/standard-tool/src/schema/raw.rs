use std::{any::Any, fmt, future::ready, sync::Arc};

use serde_json::Value;
use standard_tool_schema::{Checker, validate::Origin};

use crate::{BoxFuture, ConversionError, Error, Json, StandardJsonSchema, StandardSchema, Target};

/// A schema written as JSON Schema, in any draft from 4 to 2020-12. Clones are cheap.
///
/// `$schema` names the draft. Without it the draft is 2020-12, and the older spellings of tuples, exclusive bounds and
/// dependencies are understood too, as are slips with one possible meaning, such as `"description": null`. Known
/// formats are enforced. A reference is never fetched.
///
/// ```
/// use standard_tool::{RawSchema, serde_json::json};
///
/// let schema = RawSchema::new(json!({"type": "array", "items": {"type": "string", "format": "date"}}))?;
/// assert!(schema.check(&json!(["2026-02-28"])).is_ok());
/// assert!(schema.check(&json!(["2026-02-30"])).is_err());
/// # Ok::<(), standard_tool::SchemaError>(())
/// ```
#[derive(Clone)]
pub struct RawSchema(Arc<Checker>);

impl RawSchema {
    /// Reads a schema, or says where it is broken.
    pub fn new(schema: Value) -> Result<Self, SchemaError> {
        Ok(Self(Arc::new(Checker::new(schema).map_err(SchemaError)?)))
    }

    /// Not public API.
    #[doc(hidden)]
    pub fn generated(schema: Value) -> Result<Self, SchemaError> {
        Ok(Self(Arc::new(
            Checker::generated(schema).map_err(SchemaError)?,
        )))
    }

    pub(crate) fn trusted(schema: Value, origin: Origin) -> Self {
        Self(Arc::new(Checker::trusted(schema, origin)))
    }

    pub(crate) fn checker(&self) -> &Arc<Checker> {
        &self.0
    }

    /// Validates a value without taking it. The error is the one that [`validate`](StandardSchema::validate) gives.
    pub fn check(&self, value: &Value) -> Result<(), Error> {
        self.0.check(value)
    }

    /// The verdict alone, which is cheaper than a refusal with its issues.
    pub fn is_valid(&self, value: &Value) -> bool {
        self.0.is_valid(value)
    }

    pub(crate) fn check_json(&self, json: &Json) -> Result<(), Error> {
        self.0.check_json(json)
    }
}

impl StandardSchema for RawSchema {
    fn vendor(&self) -> &str {
        "standard-tool"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(ready(self.check_json(&value).map(|()| value)))
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl StandardJsonSchema for RawSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.0.write_for(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

impl fmt::Debug for RawSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RawSchema({:?})", self.0)
    }
}

/// Why a value is not a usable JSON Schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError(String);

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid JSON Schema: {}", self.0)
    }
}

impl std::error::Error for SchemaError {}
