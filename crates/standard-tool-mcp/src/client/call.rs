//! An imported tool, and one call of it.

use std::sync::Arc;

use serde_json::value::RawValue;
use standard_tool::{
    __private::Redactor, Context, Definition, Error, ErrorKind, Issue, Json, Output, Tool,
};
use standard_tool_schema::digits;
use tokio_util::context::TokioContext;

use super::{
    forward::Answer,
    replies::{self, Ending},
    source::Source,
};
use crate::{
    __private::UNFINISHED,
    rpc::{
        Object, Raw, Reply, lock,
        relay::{Caller, Verbatim},
    },
    wire,
};

pub(super) struct Imported {
    pub(super) source: Arc<Source>,
    pub(super) name: String,
    pub(super) has_output_schema: bool,
    /// Its entry, if that came from the cache.
    pub(super) cached: Option<Raw>,
    #[cfg(feature = "http-client")]
    pub(super) mirrored: Vec<crate::rpc::headers::Mirrored>,
}

impl Imported {
    pub(super) fn into_tool(self, definition: Definition) -> Tool {
        let imported = Arc::new(self);
        // The call uses the connection's runtime, wherever it is awaited.
        Tool::from_definition(definition, move |input, context| {
            TokioContext::new(
                imported.clone().call(input, context),
                imported.source.runtime.clone(),
            )
        })
    }

    async fn call(self: Arc<Self>, input: Json, context: Context) -> Result<Output, Error> {
        let caller = Caller::of(&context);
        let mut params = Object::default().with("name", &self.name);
        params.set_raw("arguments", arguments(input, caller)?);
        if let Some(caller) = caller {
            params.extend(&caller.extras);
        }
        if let Some(entry) = &self.cached {
            Box::pin(self.confirm(entry)).await?;
        }
        let options = self.source.options(&context)?;
        #[cfg(feature = "http-client")]
        let options = super::link::Options {
            mirrored: &self.mirrored,
            ..options
        };
        let answer = self.source.send("tools/call", params, options).await;
        let Answer {
            mut reply,
            ending,
            version,
        } = answer.map_err(|error| error.into_call_error())?;

        let unfinished = |what: &str, message: &str| {
            Err(Error::new(ErrorKind::Failed, message).with_metadata(UNFINISHED, what))
        };
        let outcome = match (&reply, ending) {
            (_, Ending::InputRequired) => unfinished("input_required", "the server asks for input"),
            (_, Ending::Task) => unfinished(
                "task",
                "the server began a task, which only a gateway in front of that one server can carry",
            ),
            (Reply::Result(text), _) => wire::read::outcome(text.get(), self.has_output_schema),
            (Reply::Error(error), _) => Err(wire::read::protocol_error(
                &digits::read(error.get()).unwrap_or_default(),
            )),
        };
        if let Some(caller) = caller {
            // The Hide stage sees the outcome, which lacks the fields that we don't know.
            let (Reply::Result(body) | Reply::Error(body)) = &mut reply;
            if let Some(clean) = replies::cleaned(&Redactor::of(&context), body) {
                *body = clean;
            }
            let is_finished = matches!(ending, Ending::Done | Ending::Failed);
            let is_malformed = ending == Ending::Done && outcome.is_err();
            let verbatim = Verbatim {
                reply,
                version,
                outcome: is_finished.then(|| outcome.clone()),
            };
            caller.replace_verbatim((!is_malformed).then_some(verbatim));
        }
        outcome
    }

    /// The call was checked against the cached entry, and the rules chose the tool by its hints.
    async fn confirm(&self, entry: &RawValue) -> Result<(), Error> {
        let source = &self.source;
        if !lock(&source.state).is_confirmed {
            source.link_for_request().await.map_err(|error| {
                error
                    .redacted(&source.hub.secrets())
                    .harmless()
                    .about(&source.label)
                    .into_call_error()
            })?;
            source
                .update()
                .await
                .map_err(|error| error.harmless().into_call_error())?;
        }
        let listing = lock(&source.state).listing.clone();
        if listing.is_some_and(|it| it.tools.iter().any(|tool| tool.get() == entry.get())) {
            return Ok(());
        }
        let message = format!(
            "MCP server {} has changed this tool since it was listed; the call did not run, so list the tools again",
            source.label
        );
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

/// The Check stage has removed duplicate keys, so text goes as it came.
fn arguments(input: Json, caller: Option<&Caller>) -> Result<Raw, Error> {
    // Only a parser can make a `Raw`, and a large one takes long.
    let sent = caller.map(|caller| &caller.arguments);
    let raw = match sent.filter(|sent| Some(sent.get()) == input.as_text()) {
        Some(sent) => Ok(sent.clone()),
        None => RawValue::from_string(input.into_text()),
    };
    let raw = raw.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
    if !raw.get().starts_with('{') {
        let issue = Issue::new("must be an object, since MCP carries nothing else");
        return Err(Error::invalid_input([issue]));
    }
    Ok(raw)
}
