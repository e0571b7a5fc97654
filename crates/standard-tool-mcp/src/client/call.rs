//! An imported tool, and one call of it.

use std::sync::Arc;

use rmcp::model::{CallToolRequest, CallToolRequestParams, ClientRequest};
use serde_json::value::RawValue;
use standard_tool::{Context, Definition, Error, ErrorKind, Issue, Json, Output, Tool};
use standard_tool_schema::digits;

use super::{
    ClientError,
    exchange::{Call, Exchange, Reply},
    limits::MAX_MESSAGE_BYTES,
    source::Source,
};
use crate::wire::{self, text::is_plain};

struct Imported {
    source: Arc<Source>,
    name: String,
    has_output_schema: bool,
    /// rmcp repeats some arguments in headers, and reads them from its own copy.
    has_header_arguments: bool,
}

pub(super) fn tool(
    source: &Arc<Source>,
    definition: Definition,
    has_header_arguments: bool,
) -> Tool {
    let imported = Arc::new(Imported {
        source: source.clone(),
        name: definition.name().to_owned(),
        has_output_schema: definition.output_schema().is_some(),
        has_header_arguments,
    });
    Tool::from_definition(definition, move |input, context| {
        imported.clone().call(input, context)
    })
}

impl Imported {
    async fn call(self: Arc<Self>, input: Json, context: Context) -> Result<Output, Error> {
        let arguments = arguments(input)?;
        let request = self.request(&arguments, &context)?;
        let exchange = Exchange::for_call(Call { arguments, context });
        let failed = |error: ClientError| error.about(&self.source.label).into_call_error();
        match self.source.call(request, exchange).await.map_err(failed)? {
            Reply::Result(text) => wire::read::outcome(&text, self.has_output_schema),
            Reply::Error(error) => Err(wire::read::protocol_error(&error)),
            Reply::Unreadable(reason) => Err(wire::read::malformed(&reason)),
            Reply::TooLarge => Err(failed(ClientError::too_large(MAX_MESSAGE_BYTES))),
        }
    }

    #[allow(
        unused_mut,
        unused_variables,
        reason = "without HTTP and tracing, nothing is added"
    )]
    fn request(&self, arguments: &RawValue, context: &Context) -> Result<ClientRequest, Error> {
        let mut params = CallToolRequestParams::new(self.name.clone());
        if self.has_header_arguments {
            params.arguments = serde_json::from_str(arguments.get()).ok();
        }
        let mut call = CallToolRequest::new(params);
        #[cfg(feature = "http-client")]
        call.extensions
            .insert(self.source.headers.computed(context)?);
        let mut request = ClientRequest::CallToolRequest(call);
        #[cfg(feature = "tracing")]
        crate::trace::pass_on(context, &mut request);
        Ok(request)
    }
}

/// Text goes as it came, unless the server might read it otherwise than our validator did.
fn arguments(input: Json) -> Result<Box<RawValue>, Error> {
    let raw = match input.as_text().is_some_and(is_plain) {
        true => RawValue::from_string(input.into_text()),
        false => RawValue::from_string(digits::write(&digits::read_input(input)?)),
    };
    let raw = raw.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
    if !raw.get().starts_with('{') {
        let issue = Issue::new("must be an object, since MCP carries nothing else");
        return Err(Error::invalid_input([issue]));
    }
    Ok(raw)
}
