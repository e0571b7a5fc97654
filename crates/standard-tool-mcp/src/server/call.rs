//! `tools/call`.

use std::sync::Arc;

use serde_json::json;
use standard_tool::{
    ApprovalRequest, CallId, Context, Error, ErrorKind, Json, Output, StandardTool, Tool,
};
use standard_tool_schema::{
    digits,
    ops::object_root::{INPUT, ObjectRoot, wrap_issues},
};

use super::{
    caller::Access,
    handler::{self, Incoming},
    paused::{self, Running},
    shared::Shared,
};
use crate::{
    rpc::{
        INTERNAL_ERROR, INVALID_PARAMS, Object, Reply,
        protocol::{self, Version},
        raw,
        relay::{Caller, Verbatim},
    },
    wire::write::{self, Promise},
};

/// Nothing else of a call's params is passed on: a lenient server could read `Arguments` as the arguments.
const EXTRAS: [&str; 3] = ["inputResponses", "requestState", "task"];

pub(super) async fn call(shared: &Arc<Shared>, mut request: Incoming) -> Result<Reply, Reply> {
    let context = handler::context(shared, &mut request).await?;
    let invalid = |message: &str| Reply::error(INVALID_PARAMS, message);
    let name = request
        .params
        .text("name")
        .ok_or_else(|| invalid("a call needs a `name`"))?;
    let arguments = request.params.take("arguments");
    let arguments = arguments.unwrap_or_else(|| raw(&Object::default()));
    if !arguments.get().starts_with('{') {
        return Err(invalid("`arguments` must be an object"));
    }
    let mut access = handler::access(shared, &context)?;
    if access.tools.get(&name).is_none() {
        shared.settle().await;
        access = handler::access(shared, &context)?;
    }
    let tool = access
        .tools
        .find(&name)
        .map_err(|error| invalid(&error.to_string()))?
        .clone();

    let state = request.params.text("requestState");
    let resumption = state
        .filter(|it| paused::is_ours(it))
        .map(|state| (state, std::mem::take(&mut request.params)));
    request.params.retain(|key| EXTRAS.contains(&key));
    (request.caller.arguments, request.caller.extras) = (arguments, request.params);
    let caller = Arc::new(request.caller);

    // The request that answers a question must be of the same call.
    let seal = || {
        let arguments = caller.arguments.get();
        shared.paused.seal(&request.credentials, &name, arguments)
    };
    if let Some((state, params)) = resumption {
        let running = shared.paused.resume(&state, seal(), &params, &caller)?;
        return Ok(shared.paused.drive(running, seal).await);
    }

    let id = serde_json::from_str(request.id.get()).unwrap_or_else(|_| request.id.get().to_owned());
    let mut context = asking(reporting(context, &caller), &caller).with(CallId::new(id));
    if shared.upstream.is_some() {
        context.insert(caller.clone());
    }
    let running = Running {
        reply: Box::pin(run(shared.clone(), access, tool, context, caller.clone())),
        caller: caller.clone(),
    };
    Ok(shared.paused.drive(running, seal).await)
}

/// The context, with its progress going to the client too.
pub(super) fn reporting(context: Context, caller: &Arc<Caller>) -> Context {
    if !caller.wants_progress() {
        return context;
    }
    let (caller, outer) = (caller.clone(), context.clone());
    context.on_progress(move |report| {
        caller.report(&report);
        outer.report_progress(report);
    })
}

/// The context, with approval asked of the client's user unless the program decides by itself.
fn asking(context: Context, caller: &Arc<Caller>) -> Context {
    let (caller, own) = (caller.clone(), context.clone());
    context.on_approval(move |request| async move {
        match own
            .ask_approval(request.definition(), request.arguments().clone())
            .await
        {
            Some(answer) => answer,
            None => ask_user(&caller, &request).await,
        }
    })
}

async fn ask_user(caller: &Caller, request: &ApprovalRequest) -> bool {
    let message = format!(
        "Run `{}` with these arguments?\n{:#}",
        request.tool(),
        request.arguments()
    );
    let params =
        json!({"message": message, "requestedSchema": {"type": "object", "properties": {}}});
    let question = json!({"method": "elicitation/create", "params": params});
    match caller
        .ask(Object::default().with("approval", &question))
        .await
    {
        Ok(answers) => answers
            .object("approval")
            .text("action")
            .is_some_and(|it| it == "accept"),
        Err(reason) => {
            caller.note_unasked(reason);
            false
        }
    }
}

async fn run(
    shared: Arc<Shared>,
    access: Access,
    tool: Tool,
    context: Context,
    caller: Arc<Caller>,
) -> Reply {
    let listing = match access.catalog.listing(&tool) {
        Ok(listing) => listing,
        Err(error) => return Reply::error(INTERNAL_ERROR, error),
    };
    let execute = async |context| {
        let _slot = shared.calls.try_acquire().map_err(|_| {
            let limit = shared.call_limit;
            let message = format!(
                "the server is stopping, or has {limit} calls running; this one did not run"
            );
            Error::new(ErrorKind::Unavailable, message)
        })?;
        let mut input = Json::from_text(caller.arguments.get());
        if listing.input_is_wrapped {
            input = digits::release(ObjectRoot::unwrap_input(digits::read_input(input)?)?);
        }
        tool.execute(input, context).await
    };
    #[cfg(feature = "tracing")]
    let execute = |context| crate::trace::follow(&caller.meta, context, execute);
    let mut log = Log(Some(tool.name()));
    let outcome = execute(context).await;
    log.ended(&outcome);

    let version = caller.hello.version;
    let promise = listing.promise(version);
    if let Some(verbatim) = caller.replace_verbatim(None)
        && is_unchanged(&verbatim, &outcome)
        && promise != Promise::WrappedValue
        && version >= verbatim.version.min(Version::WITH_LINKS)
    {
        return protocol::translate(verbatim.reply, "tools/call", verbatim.version, version);
    }
    match outcome {
        Ok(output) => write::success(output, promise, version),
        Err(mut error) => {
            if listing.input_is_wrapped {
                error = wrap_issues(error, INPUT);
            }
            if let Some(reason) = caller
                .unasked()
                .filter(|_| error.kind() == ErrorKind::Denied)
            {
                let message = format!("{}: it needs approval, and {reason}", error.message());
                error = error.with_message(message);
            }
            write::failure(&error, promise, version)
        }
    }
}

/// Whether no stage or layer has changed what the server behind a gateway answered.
fn is_unchanged(verbatim: &Verbatim, outcome: &Result<Output, Error>) -> bool {
    match (&verbatim.outcome, outcome) {
        (None, outcome) => outcome.is_err(),
        (Some(Ok(was)), Ok(now)) => {
            let (before, after) = (was.json(), now.json());
            let is_same = (before.as_text().is_some() && before.as_text() == after.as_text())
                || (before.as_value().is_some() && before.as_value() == after.as_value())
                || digits::read_output(before) == digits::read_output(after);
            is_same
                && (was.text(), was.media()) == (now.text(), now.media())
                && was.metadata().eq(now.metadata())
        }
        (Some(Err(was)), Err(now)) => {
            (was.message(), was.issues(), was.data(), was.media())
                == (now.message(), now.issues(), now.data(), now.media())
                && was.metadata().eq(now.metadata())
        }
        _ => false,
    }
}

/// Logs the end of a call of this tool, also when it is dropped.
struct Log<'a>(Option<&'a str>);

impl Log<'_> {
    /// A message may quote the arguments, so only faults of the program itself are logged with their cause.
    fn ended(&mut self, result: &Result<Output, Error>) {
        let tool = self.0.take().unwrap_or_default();
        let outcome = result
            .as_ref()
            .map_or_else(|error| error.kind().as_str(), |_| "ok");
        match result {
            Err(error) if error.kind() == ErrorKind::Internal => {
                tracing::error!(
                    tool,
                    outcome,
                    error = error as &dyn std::error::Error,
                    "call failed"
                );
            }
            Err(error) if error.kind() == ErrorKind::InvalidOutput => {
                tracing::error!(tool, outcome, "the result broke the tool's output schema");
            }
            _ => tracing::info!(tool, outcome, "call ended"),
        }
    }
}

impl Drop for Log<'_> {
    fn drop(&mut self) {
        if let Some(tool) = self.0 {
            tracing::info!(tool, outcome = "cancelled", "call ended");
        }
    }
}
