//! Listing and calling, on any transport.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
        ProtocolVersion, ServerConfig, SubscriptionFilter,
    },
    service::{RequestContext, SubscriptionContext},
};
use serde_json::Value;
use standard_tool::{CallId, Context, Error, ErrorKind, Json, Output, StandardTool, Tool};
use standard_tool_schema::{
    digits,
    ops::object_root::{INPUT, ObjectRoot, wrap_issues},
};
use tokio::sync::watch;

use super::{Request, ServerError, bypass::Bypass, caller::Caller, progress, shared::Shared};
use crate::wire::write;

#[derive(Clone)]
pub(super) struct Handler {
    pub(super) shared: Arc<Shared>,
    /// Over HTTP the caller is known before the message is read, since a refusal is a status code.
    pub(super) caller: Option<Caller>,
    /// On standard input, where one handler has every request, it comes with the request.
    pub(super) bypass: Option<Arc<Bypass>>,
    /// Made before any subscription is acknowledged, so that no change after that is missed.
    pub(super) changes: Option<watch::Receiver<()>>,
}

impl Handler {
    async fn caller(&self, request: &RequestContext<RoleServer>) -> Result<Caller, ErrorData> {
        if let Some(caller) = &self.caller {
            return Ok(caller.clone());
        }
        let request = || Request {
            meta: request.meta.0.0.clone(),
            ..Request::default()
        };
        self.shared
            .hooks
            .identify(&self.shared.current.catalog().tools, request)
            .await
            .map_err(|refusal| refusal.to_error())
    }

    /// The call's outcome, and whether progress was sent ahead of it.
    async fn run(
        &self,
        tool: &Tool,
        input: Result<Json, Error>,
        context: Context,
        request: &RequestContext<RoleServer>,
    ) -> (Result<Output, Error>, bool) {
        let execute = |context| async move {
            let _slot = self.shared.calls.try_acquire().map_err(|_| {
                let limit = self.shared.call_limit;
                let message = format!(
                    "the server is stopping, or has {limit} calls running; this one did not run"
                );
                Error::new(ErrorKind::Unavailable, message)
            })?;
            tool.execute(input?, context).await
        };
        match request.meta.get_progress_token() {
            Some(token) => progress::relay(&request.peer, token, context, execute).await,
            None => (execute(context).await, false),
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut info = self.shared.info.clone();
        if let Some(tools) = &mut info.capabilities.tools {
            tools.list_changed = self.shared.current.changes().map(|_| true);
        }
        info
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.shared.current.changes()?;
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let Some(mut changes) = self.changes.clone() else {
            return Ok(());
        };
        let telling = async {
            while changes.changed().await.is_ok() {
                // It is refused for a client that asked for other news.
                let _ = subscription.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = telling => {}
            () = subscription.cancelled() => {}
            () = self.shared.stopping.cancelled() => {}
        }
        Ok(())
    }

    /// rmcp compares the `Mcp-Param-*` headers with the arguments that this tool marks.
    fn get_tool(&self, name: &str) -> Option<model::Tool> {
        let tool = self.caller.as_ref()?.tools.get(name)?;
        let catalog = self.shared.current.catalog();
        let listing = catalog.listing(tool).ok()?;
        listing
            .has_header_arguments
            .then(|| listing.entry(&ProtocolVersion::V_2026_07_28))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let Caller { tools, .. } = self.caller(&request).await?;
        if page
            .and_then(|page| page.cursor)
            .is_some_and(|cursor| !cursor.is_empty())
        {
            return Err(ErrorData::invalid_params(
                "unknown cursor: this server lists its tools on one page",
                None,
            ));
        }
        let version = version(&request);
        let catalog = self.shared.current.catalog();
        let entries = tools
            .iter()
            .map(|tool| Ok(catalog.listing(tool)?.entry(&version)));
        entries
            .collect::<Result<_, _>>()
            .map(ListToolsResult::with_all_items)
            .map_err(internal)
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Caller { context, tools } = self.caller(&request).await?;
        let tool = tools
            .find(&call.name)
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let catalog = self.shared.current.catalog();
        let listing = catalog.listing(tool).map_err(internal)?;
        let bypass = self.bypass.as_ref().or(request.extensions.get());
        let text = bypass.and_then(|bypass| bypass.take_arguments());
        let arguments =
            text.unwrap_or_else(|| Value::Object(call.arguments.unwrap_or_default()).into());
        let input = match listing.input_is_wrapped {
            true => digits::read_input(arguments)
                .and_then(ObjectRoot::unwrap_input)
                .map(digits::release),
            false => Ok(arguments),
        };

        let context = context.with(CallId::new(request.id.to_string()));
        let run = |context| self.run(tool, input, context, &request);
        #[cfg(feature = "tracing")]
        let run = |context| crate::trace::follow(&request, context, run);
        let running = run(context);
        let Some((outcome, has_reported)) = request.ct.run_until_cancelled(running).await else {
            tracing::info!(tool = tool.name(), outcome = "cancelled", "call ended");
            let message = "the call was cancelled; it may have taken effect";
            return Err(ErrorData::internal_error(message, None));
        };
        log(tool.name(), &outcome);

        let version = version(&request);
        let promise = listing.promise(&version);
        let result = match outcome {
            Ok(output) => write::success(output, promise, &version),
            Err(error) if listing.input_is_wrapped => {
                write::failure(&wrap_issues(error, INPUT), promise, &version)
            }
            Err(error) => write::failure(&error, promise, &version),
        };
        match bypass.filter(|bypass| bypass.outlasts_progress || !has_reported) {
            Some(bypass) => Ok(bypass.keep(request.id.clone(), result).into()),
            None => Ok(result.into_tree().into()),
        }
    }
}

/// A message may quote the arguments, so only faults of the program itself are logged with their cause.
fn log(tool: &str, result: &Result<Output, Error>) {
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

fn version(request: &RequestContext<RoleServer>) -> ProtocolVersion {
    request
        .protocol_version()
        .unwrap_or(ProtocolVersion::V_2025_03_26)
}

fn internal(error: ServerError) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
