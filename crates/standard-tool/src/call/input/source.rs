//! The input schema that a tool was written with.

use std::sync::{Arc, OnceLock};

use standard_tool_schema::{Checker, dialect, validate::Origin};

use super::Input;
use crate::{ConversionError, DerivedSchema, RawSchema, Schema};

/// Who validates the arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Validation {
    /// The JSON Schema of the handler's own type, which serde then reads.
    Derived,
    /// The schema's `validate`.
    Supplied,
    /// The hand-written tool itself.
    ByTool,
}

/// It is shared by every reshaping of the tool, and with it all that is worked out from the schema.
pub(crate) struct Source {
    pub(super) schema: Option<Arc<dyn Schema>>,
    pub(super) validation: Validation,
    /// It is the schema of `call_tool`.
    pub(crate) is_envelope: bool,
    /// Made at the first need, since most tools of a large set are never called.
    reading: OnceLock<Option<Result<Reading, ConversionError>>>,
}

struct Reading {
    checker: Arc<Checker>,
    /// The checker's verdict is the schema's own.
    is_whole: bool,
}

impl Source {
    pub(crate) fn new(schema: Option<Arc<dyn Schema>>, validation: Validation) -> Self {
        Self {
            is_envelope: schema
                .as_deref()
                .and_then(Input::behind)
                .is_some_and(|it| it.source.is_envelope),
            schema,
            validation,
            reading: OnceLock::new(),
        }
    }

    fn reading(&self) -> Option<&Result<Reading, ConversionError>> {
        let read = |schema: &Arc<dyn Schema>| {
            let known = schema.as_any();
            let (checker, is_whole) = if let Some(raw) =
                known.and_then(|it| it.downcast_ref::<RawSchema>())
            {
                (
                    Arc::clone(raw.checker()),
                    self.validation != Validation::ByTool,
                )
            } else if let Some(derived) = known.and_then(|it| it.downcast_ref::<DerivedSchema>()) {
                (
                    Arc::clone(derived.checker()),
                    self.validation == Validation::Derived,
                )
            } else {
                let written = dialect::modern(|target| schema.input(target))?;
                (Arc::new(Checker::trusted(written, Origin::Written)), false)
            };
            Ok(Reading { checker, is_whole })
        };
        self.reading
            .get_or_init(|| self.schema.as_ref().map(read))
            .as_ref()
    }

    /// Its JSON Schema, if it has one.
    pub(crate) fn checker(&self) -> Option<&Checker> {
        Some(&self.reading()?.as_ref().ok()?.checker)
    }

    /// Why a schema can't be written as JSON Schema.
    pub(crate) fn fault(&self) -> Option<&ConversionError> {
        self.reading()?.as_ref().err()
    }

    /// Its JSON Schema, if that is all there is to it: it neither waits nor transforms.
    pub(super) fn whole_checker(&self) -> Option<&Checker> {
        let reading = self.reading()?.as_ref().ok()?;
        reading.is_whole.then_some(&reading.checker)
    }

    pub(super) fn is_rust_type(&self) -> bool {
        self.checker()
            .is_some_and(|checker| checker.origin() == Origin::Derived)
    }
}
