//! Where the rewriter and the decoder, which know only schemas, meet a tool's Decode stage.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use serde_json::{Value, json};
use standard_tool::{
    __private::{Codec, own_input_schema},
    ConversionError, Error, ErrorKind, Json, Schema, Target, Tool,
};
use standard_tool_schema::{Document, dialect};

use crate::{
    decode::Decoder,
    rewrite::{Recipe, json_schema, rewrite},
};

/// The schema that is rewritten for a tool. Without one of its own, it has no parameters.
pub(crate) fn document(schema: Option<&Arc<dyn Schema>>) -> Result<Document, String> {
    let written = schema.map(|schema| dialect::modern(|target| schema.input(target)));
    let written = written.transpose().map_err(|error| error.to_string())?;
    Ok(Document::take(
        written.unwrap_or_else(|| json!({"type": "object"})),
    ))
}

/// One tool, as it was declared to a provider.
pub(crate) struct BoundTool {
    pub(crate) tool: Tool,
    /// The name that the model sees.
    pub(crate) name: String,
    pub(crate) codec: Arc<dyn Codec>,
}

impl BoundTool {
    pub(crate) fn new(tool: Tool, name: String, recipe: Recipe) -> Self {
        let codec = codec(&tool, recipe, None);
        Self { tool, name, codec }
    }
}

/// `declared` is the rewritten schema, if it is at hand and will be asked for.
pub(crate) fn codec(tool: &Tool, recipe: Recipe, declared: Option<Value>) -> Arc<dyn Codec> {
    Arc::new(Rewriting {
        schema: own_input_schema(tool),
        recipe,
        declared: declared.map(|it| Ok(it).into()).unwrap_or_default(),
        decoder: OnceLock::new(),
    })
}

/// Most tools of a large set are never called, so only the recipe is kept, and the first need follows it again.
struct Rewriting {
    schema: Option<Arc<dyn Schema>>,
    recipe: Recipe,
    declared: OnceLock<Result<Value, String>>,
    decoder: OnceLock<Result<Box<Decoder>, String>>,
}

impl Rewriting {
    fn decoder(&self) -> Result<&Decoder, Error> {
        let decoder = self.decoder.get_or_init(|| {
            let decoder = Decoder::new(document(self.schema.as_ref())?, self.recipe);
            decoder
                .map(Box::new)
                .map_err(|too_large| too_large.to_string())
        });
        decoder.as_deref().map_err(|reason| {
            let message = format!("the tool's schema has changed since it was declared: {reason}");
            Error::new(ErrorKind::Internal, message)
        })
    }
}

impl Codec for Rewriting {
    fn for_schema(&self, schema: Option<Arc<dyn Schema>>) -> Arc<dyn Codec> {
        Arc::new(Self {
            schema,
            recipe: self.recipe,
            declared: OnceLock::new(),
            decoder: OnceLock::new(),
        })
    }

    fn declared(&self, target: &Target) -> Result<Value, ConversionError> {
        let declared = self.declared.get_or_init(|| {
            let rewritten = rewrite(&document(self.schema.as_ref())?, self.recipe);
            rewritten
                .map(json_schema)
                .map_err(|too_large| too_large.to_string())
        });
        dialect::to(
            target,
            declared
                .as_ref()
                .map_err(|reason| ConversionError::new(target, reason))?,
        )
    }

    fn decode(&self, sent: Json) -> Result<(Value, Option<Json>), Error> {
        self.decoder()?.decode(sent)
    }

    fn decode_text<'a>(&self, sent: &'a str) -> Option<Cow<'a, str>> {
        self.decoder().ok()?.decode_text(sent)
    }

    fn as_sent(&self, error: Error, sent: &Json) -> Error {
        match self.decoder() {
            Ok(decoder) => decoder.as_sent(error, sent),
            Err(_) => error,
        }
    }

    fn reads_quoted_numbers(&self) -> bool {
        self.recipe.reads_quoted_numbers()
    }
}
