//! Where the rewriter and the decoder, which know only schemas, meet a tool.

use std::sync::OnceLock;

use futures_util::FutureExt;
use serde_json::{Value, json};
use standard_tool::{
    __private::{execute_checked, input_checker},
    Context, ConversionError, Error, ErrorKind, Json, Output, StandardTool, Tool,
};

use crate::{
    decode::{Decoded, Decoder},
    rewrite::Recipe,
};

/// The schema that is rewritten for a tool. Without one of its own, it has no parameters.
pub(crate) fn input_schema(tool: &Tool) -> Result<Value, ConversionError> {
    Ok(tool
        .input_json_schema()?
        .unwrap_or_else(|| json!({"type": "object"})))
}

/// One tool, as it was declared to a provider.
pub(crate) struct BoundTool {
    pub(crate) tool: Tool,
    /// The name that the model sees.
    pub(crate) name: String,
    recipe: Recipe,
    /// Most tools of a large set are never called, so only the recipe is kept, and the first call
    /// follows it again.
    decoder: OnceLock<Result<Box<Decoder>, String>>,
}

impl BoundTool {
    pub(crate) fn new(tool: Tool, name: String, recipe: Recipe) -> Self {
        Self {
            tool,
            name,
            recipe,
            decoder: OnceLock::new(),
        }
    }

    pub(crate) fn decode(&self, sent: Json) -> Result<Decoded, Error> {
        self.settle_hints(self.decoder()?.decode(sent)?)
    }

    /// Takes arguments that are in the tool's own form already.
    pub(crate) fn accept(&self, arguments: Value) -> Result<Decoded, Error> {
        self.settle_hints(self.decoder()?.accept(arguments)?)
    }

    /// Where a string breaks a format that is only a hint, the Rust type decides. Its schema
    /// answers at once, and one that waits has its say when the call is run.
    fn settle_hints(&self, arguments: Decoded) -> Result<Decoded, Error> {
        if self.decoder()?.breaks_a_hint(arguments.checked.value())
            && let Some(verdict) = self.validate(&arguments).now_or_never()
        {
            verdict?;
        }
        Ok(arguments)
    }

    /// Asks the tool's own schema, which may check more than its JSON Schema says.
    pub(crate) async fn validate(&self, arguments: &Decoded) -> Result<(), Error> {
        let Some(schema) = self.tool.definition().input_schema() else {
            return Ok(());
        };
        match schema
            .validate(arguments.checked.value().clone().into())
            .await
        {
            Ok(_) => Ok(()),
            Err(error) => Err(self
                .decoder()?
                .as_the_model_saw(error, arguments.sent.as_ref())),
        }
    }

    pub(crate) async fn run(&self, arguments: Decoded, context: Context) -> Result<Output, Error> {
        let decoder = self.decoder()?;
        let result = execute_checked(&self.tool, arguments.checked, context).await;
        result.map_err(|error| decoder.as_the_model_saw(error, arguments.sent.as_ref()))
    }

    pub(crate) fn as_the_model_saw(&self, error: Error, arguments: &Decoded) -> Error {
        match self.decoder() {
            Ok(decoder) => decoder.as_the_model_saw(error, arguments.sent.as_ref()),
            Err(_) => error,
        }
    }

    fn decoder(&self) -> Result<&Decoder, Error> {
        let decoder = self.decoder.get_or_init(|| self.make_decoder());
        decoder.as_deref().map_err(|reason| {
            let message = format!("the tool's schema has changed since it was declared: {reason}");
            Error::new(ErrorKind::Internal, message)
        })
    }

    fn make_decoder(&self) -> Result<Box<Decoder>, String> {
        let schema = input_schema(&self.tool).map_err(|error| error.to_string())?;
        let decoder = Decoder::new(schema, self.recipe, input_checker(&self.tool));
        let own = self.tool.definition().input_schema();
        decoder
            .map(|decoder| Box::new(decoder.for_vendor(own.map(|own| own.vendor()))))
            .map_err(|too_large| too_large.to_string())
    }
}
