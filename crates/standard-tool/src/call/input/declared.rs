//! The input schema that a tool declares once anything was done to it.

use std::{any::Any, sync::Arc};

use serde_json::Value;
use standard_tool_schema::{dialect, digits, ops::close};

use super::{Input, Undeclared};
use crate::{
    BoxFuture, ConversionError, Error, Json, Schema, StandardJsonSchema, StandardSchema, Target,
    call::admit,
};

pub(super) const VENDOR: &str = "standard-tool";

impl Input {
    /// The schema in the tool's own form, as it would be without any `fit`.
    pub(crate) fn own_schema(&self) -> Option<Arc<dyn Schema>> {
        if self.reshaped.is_none() && self.undeclared == Undeclared::Default {
            return self.source.schema.clone();
        }
        self.source.schema.as_ref()?;
        Some(Arc::new(Self {
            codec: None,
            ..self.clone()
        }))
    }
}

impl StandardSchema for Input {
    fn vendor(&self) -> &str {
        VENDOR
    }

    /// It gives the verdict that a call would get, and leaves the value as it came. So a framework may
    /// validate before it calls, and neither a pin nor a transform gets into its history.
    fn validate(&self, sent: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move {
            admit::measure(&sent)?;
            let (mut arguments, encoded) = match &self.codec {
                Some(codec) => codec.decode(admit::or_empty(sent.clone(), || false))?,
                None => (digits::read_input(sent.clone())?, None),
            };
            let reads_strings = self.codec().is_some_and(|it| it.reads_quoted_numbers());
            let verdict = match self.normalize(&mut arguments, reads_strings) {
                Ok(()) => self.confirm(&arguments).await,
                refused => refused,
            };
            verdict
                .map(|()| sent)
                .map_err(|error| match (&self.codec, encoded) {
                    (Some(codec), Some(encoded)) => codec.as_sent(error, &encoded),
                    _ => error,
                })
        })
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl StandardJsonSchema for Input {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        let written = |target: &Target| match (&self.reshaped, &self.source.schema) {
            (Some(reshaped), _) => reshaped.write_for(target),
            (None, Some(schema)) => schema.input(target),
            (None, None) => Ok(Value::Bool(true)),
        };
        if let Some(codec) = &self.codec {
            return codec.declared(target);
        }
        if self.undeclared != Undeclared::Closed {
            return written(target);
        }
        let closed = close::declare(dialect::modern(written)?);
        if *target == Target::DRAFT_2020_12 {
            return Ok(closed);
        }
        dialect::to(target, &closed)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}
