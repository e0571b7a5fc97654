//! From what the model sent to what the tool takes: repair, undo the encodings, and validate against the original.

mod coerce;
pub(crate) mod undo;

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};
use standard_tool::{
    __private::Document, Context, Error, ErrorKind, Issue, Json, Output, RawSchema, StandardTool,
    Tool,
};

use crate::rewrite::{Recipe, Rewritten, document_of, rewrite};

pub(crate) struct Decoder {
    pub(crate) tool: Tool,
    recipe: Recipe,
    repair: bool,
    /// Most tools of a large set are never called, so only the recipe is kept, and the first call follows it again.
    schemas: OnceLock<Result<Box<Schemas>, String>>,
}

struct Schemas {
    rewritten: Rewritten,
    original: Document,
    /// `None` without a JSON Schema that compiles, which leaves the verdict to the tool's own schema.
    validator: Option<RawSchema>,
}

/// Arguments that have passed the original JSON Schema.
pub(crate) struct Decoded {
    decoder: Arc<Decoder>,
    pub(crate) arguments: Value,
    /// Their encoded form, if they have one, for wording a later error.
    sent: Option<Value>,
}

impl Decoder {
    pub(crate) fn new(tool: Tool, recipe: Recipe, repair: bool) -> Self {
        Self {
            tool,
            recipe,
            repair,
            schemas: OnceLock::new(),
        }
    }

    pub(crate) fn decode(self: &Arc<Self>, sent: Json) -> Result<Decoded, Error> {
        let is_blank = sent.as_text().is_some_and(|text| text.trim().is_empty());
        let mut arguments = if is_blank {
            Value::Null
        } else {
            sent.into_value()?
        };
        if arguments.is_null() {
            arguments = Map::new().into();
        }
        let Schemas {
            rewritten,
            original,
            validator,
        } = self.schemas()?;
        if self.repair {
            coerce::repair(&rewritten.declared, &mut arguments);
        }
        let sent = (!rewritten.plans.is_empty()).then(|| arguments.clone());
        let mut arguments =
            undo::decode(rewritten, arguments).map_err(|issue| Error::invalid_input([issue]))?;
        let verdict = coerce::exact_integers(original, &mut arguments);
        let verdict = verdict.and_then(|()| {
            validator
                .as_ref()
                .map_or(Ok(()), |schema| schema.check(&arguments))
        });
        verdict.map_err(|error| self.as_the_model_saw(error, sent.as_ref()))?;
        Ok(Decoded {
            decoder: Arc::clone(self),
            arguments,
            sent,
        })
    }

    fn schemas(&self) -> Result<&Schemas, Error> {
        let read = || {
            let original = document_of(&self.tool).map_err(|error| error.to_string())?;
            let rewritten =
                rewrite(&original, self.recipe).map_err(|too_large| too_large.to_string())?;
            let validator = self
                .tool
                .input_json_schema()
                .ok()
                .flatten()
                .and_then(|schema| RawSchema::new(schema).ok());
            Ok(Box::new(Schemas {
                rewritten,
                original,
                validator,
            }))
        };
        self.schemas.get_or_init(read).as_deref().map_err(|reason| {
            Error::new(
                ErrorKind::Internal,
                format!("the tool's schema has changed since it was declared: {reason}"),
            )
        })
    }

    /// Gives an error's fields the names and places that they had in `sent`.
    fn as_the_model_saw(&self, error: Error, sent: Option<&Value>) -> Error {
        let (Some(sent), ErrorKind::InvalidInput, Ok(Schemas { rewritten, .. })) =
            (sent, error.kind(), self.schemas())
        else {
            return error;
        };
        let translate = |issue: &Issue| {
            let pieces = issue
                .message()
                .split('`')
                .map(|piece| rewritten.keys.get(piece).map_or(piece, String::as_str));
            Issue::new(pieces.collect::<Vec<_>>().join("`")).with_path(undo::locate(
                rewritten,
                issue.path(),
                sent,
            ))
        };
        let issues: Vec<Issue> = error.issues().iter().map(translate).collect();
        error.with_issues(issues)
    }
}

impl Decoded {
    pub(crate) async fn validate(&self) -> Result<(), Error> {
        let Some(schema) = self.decoder.tool.definition().input_schema() else {
            return Ok(());
        };
        let verdict = schema.validate(self.arguments.clone().into()).await;
        verdict
            .map(drop)
            .map_err(|error| self.decoder.as_the_model_saw(error, self.sent.as_ref()))
    }

    pub(crate) async fn run(self, context: Context) -> Result<Output, Error> {
        let result = self
            .decoder
            .tool
            .execute(self.arguments.into(), context)
            .await;
        result.map_err(|error| self.decoder.as_the_model_saw(error, self.sent.as_ref()))
    }
}
