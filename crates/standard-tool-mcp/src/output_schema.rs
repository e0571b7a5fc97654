//! The output schema of an imported tool.
//!
//! Most servers' validators take `format` for an annotation, so Python's date-time without an
//! offset is common. The call has taken effect by then, and its result must arrive.

use std::sync::OnceLock;

use serde_json::Value;
use standard_tool::{
    BoxFuture, ConversionError, Error, Json, RawSchema, StandardJsonSchema, StandardSchema, Target,
};
use standard_tool_schema::{digits, ops::annotations::remove_formats};

/// It describes itself as it was written, and refuses nothing for its formats.
pub(crate) struct OutputSchema {
    written: RawSchema,
    is_enforced: bool,
    /// Made for the first result that the written one refuses. That is asked first because a
    /// format may be all that tells the branches of a `oneOf` apart.
    without_formats: OnceLock<Option<RawSchema>>,
}

impl OutputSchema {
    pub(crate) fn new(written: RawSchema, is_enforced: bool) -> Self {
        Self {
            written,
            is_enforced,
            without_formats: OnceLock::new(),
        }
    }

    fn without_formats(&self) -> &RawSchema {
        let made = self.without_formats.get_or_init(|| {
            let mut schema = self.written.output(&Target::DRAFT_2020_12).ok()?;
            remove_formats(&mut schema);
            RawSchema::new(schema).ok()
        });
        made.as_ref().unwrap_or(&self.written)
    }

    async fn check(&self, result: Json) -> Result<Json, Error> {
        if !self.is_enforced {
            return Ok(result);
        }
        if let Ok(result) = self.written.validate(result.clone()).await {
            return Ok(result);
        }
        let value = digits::read_output(&result);
        match self.without_formats().check(&value) {
            Ok(()) => Ok(result),
            Err(refusal) => Err(refusal.with_data_json(Some(result))),
        }
    }
}

impl StandardSchema for OutputSchema {
    fn vendor(&self) -> &str {
        self.written.vendor()
    }

    fn validate(&self, result: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(self.check(result))
    }
}

impl StandardJsonSchema for OutputSchema {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        self.written.input(target)
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.written.output(target)
    }
}
