use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use serde_json::Value;
use standard_tool::{
    BoxFuture, ConversionError, Error, ErrorKind, Json, RawSchema, StandardJsonSchema,
    StandardSchema, Target,
};
use standard_tool_schema::Document;

use super::{fragment::Fragment, outline::Outline};

/// A schema that costs nothing until it is used. Most of a large document's tools are never called.
#[derive(Clone)]
pub(crate) struct LazySchema {
    outline: Arc<Outline>,
    fragments: Arc<[Fragment]>,
    compiled: OnceLock<Result<RawSchema, String>>,
}

impl LazySchema {
    pub(crate) fn new(outline: Outline, fragments: &Arc<[Fragment]>) -> Self {
        Self {
            outline: Arc::new(outline),
            fragments: Arc::clone(fragments),
            compiled: OnceLock::new(),
        }
    }

    /// The schema, to ask questions of. It is put together anew, so this is for rare occasions.
    pub(crate) fn document(&self) -> Document {
        Document::take(self.outline.assemble(&self.fragments))
    }

    fn compiled(&self) -> &Result<RawSchema, String> {
        let compile = || {
            RawSchema::new(self.outline.assemble(&self.fragments))
                .map_err(|error| error.to_string())
        };
        self.compiled.get_or_init(compile)
    }
}

impl StandardSchema for LazySchema {
    fn vendor(&self) -> &str {
        "openapi"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        match self.compiled() {
            Ok(schema) => schema.validate(value),
            Err(reason) => {
                let error = Error::new(
                    ErrorKind::Internal,
                    format!("the operation's schema can't be used: {reason}"),
                );
                Box::pin(std::future::ready(Err(error)))
            }
        }
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self.compiled().as_ref().ok()?)
    }
}

impl StandardJsonSchema for LazySchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        if *target == Target::DRAFT_2020_12 {
            return Ok(self.outline.assemble(&self.fragments));
        }
        self.compiled()
            .as_ref()
            .map_err(|reason| ConversionError::new(target, reason))?
            .input(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}
