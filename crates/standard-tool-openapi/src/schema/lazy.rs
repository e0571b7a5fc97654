use std::sync::{Arc, OnceLock};

use serde_json::Value;
use standard_tool::{
    BoxFuture, ConversionError, Error, ErrorKind, Json, RawSchema, StandardJsonSchema,
    StandardSchema, Target,
};

use super::{fragment::Fragment, outline::Outline};

/// A schema that costs nothing until it is used. Most of a large document's tools are never called.
pub(crate) struct LazySchema {
    outline: Outline,
    fragments: Arc<[Fragment]>,
    compiled: OnceLock<Result<RawSchema, String>>,
}

impl LazySchema {
    pub(crate) fn new(outline: Outline, fragments: &Arc<[Fragment]>) -> Self {
        Self {
            outline,
            fragments: Arc::clone(fragments),
            compiled: OnceLock::new(),
        }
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
