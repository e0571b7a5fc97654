//! From what the model sent to what the tool takes: repair, undo the encodings, and validate against the original.

mod coerce;
pub(crate) mod undo;

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};
use standard_tool::{
    __private::Document, Context, Error, ErrorKind, Issue, Json, Output, RawSchema, StandardTool, Tool,
};

use crate::rewrite::Rewritten;

pub(crate) struct Decoder {
    pub(crate) tool: Tool,
    rewritten: Rewritten,
    repair: bool,
    /// Most tools of a large set are never called, so this waits for the first call.
    original: OnceLock<Option<Original>>,
}

struct Original {
    document: Document,
    /// `None` for a JSON Schema that doesn't compile, which leaves the verdict to the tool's own schema.
    schema: Option<RawSchema>,
}

/// Arguments that have passed the original JSON Schema.
pub(crate) struct Decoded {
    decoder: Arc<Decoder>,
    pub(crate) arguments: Value,
    /// Their encoded form, if they have one, for wording a later error.
    sent: Option<Value>,
}

impl Decoder {
    pub(crate) fn new(tool: Tool, rewritten: Rewritten, repair: bool) -> Self {
        Self { tool, rewritten, repair, original: OnceLock::new() }
    }

    pub(crate) fn decode(self: &Arc<Self>, sent: Json) -> Result<Decoded, Error> {
        let is_blank = sent.as_text().is_some_and(|text| text.trim().is_empty());
        let mut arguments = if is_blank { Value::Null } else { sent.into_value()? };
        if arguments.is_null() {
            arguments = Map::new().into();
        }
        if self.repair {
            coerce::repair(&self.rewritten.declared, &mut arguments);
        }
        let sent = (!self.rewritten.plans.is_empty()).then(|| arguments.clone());
        let mut arguments = undo::decode(&self.rewritten, arguments).map_err(|issue| Error::invalid_input([issue]))?;
        if let Some(Original { document, schema }) = self.original() {
            let verdict = coerce::exact_integers(document, &mut arguments);
            let verdict = verdict.and_then(|()| schema.as_ref().map_or(Ok(()), |schema| schema.check(&arguments)));
            verdict.map_err(|error| self.as_the_model_saw(error, sent.as_ref()))?;
        }
        Ok(Decoded { decoder: Arc::clone(self), arguments, sent })
    }

    fn original(&self) -> Option<&Original> {
        let read = |schema: Value| Original { document: Document::new(&schema), schema: RawSchema::new(schema).ok() };
        self.original.get_or_init(|| self.tool.input_json_schema().ok()?.map(read)).as_ref()
    }

    /// Gives an error's fields the names and places that they had in `sent`.
    fn as_the_model_saw(&self, error: Error, sent: Option<&Value>) -> Error {
        let (Some(sent), ErrorKind::InvalidInput) = (sent, error.kind()) else { return error };
        let translate = |issue: &Issue| {
            let pieces =
                issue.message().split('`').map(|piece| self.rewritten.keys.get(piece).map_or(piece, String::as_str));
            Issue::new(pieces.collect::<Vec<_>>().join("`")).with_path(undo::locate(
                &self.rewritten,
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
        let Some(schema) = self.decoder.tool.definition().input_schema() else { return Ok(()) };
        let verdict = schema.validate(self.arguments.clone().into()).await;
        verdict.map(drop).map_err(|error| self.decoder.as_the_model_saw(error, self.sent.as_ref()))
    }

    pub(crate) async fn run(self, context: Context) -> Result<Output, Error> {
        let result = self.decoder.tool.execute(self.arguments.into(), context).await;
        result.map_err(|error| self.decoder.as_the_model_saw(error, self.sent.as_ref()))
    }
}
