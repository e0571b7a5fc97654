//! Mail tools for several tenants, behind a provider and MCP. This file is all of the glue.

mod mail;
mod tenant;

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use standard_tool::{BoxError, Context, Error, Invocation, Next, Output, ToolSet};
use standard_tool_mcp::{Refusal, Server};
pub use tenant::Tenant;
use tower::ServiceBuilder;

/// The tools, for calls with a [tenant's context](Tenant::context). It needs a Tokio runtime.
///
/// The tenants share 60 calls a minute. A call meets the last layer first, so it is logged before it waits.
pub fn tools(log: impl Fn(Value) + Clone + Send + Sync + 'static) -> Result<ToolSet, BoxError> {
    let minute = Duration::from_secs(60);
    let sender = |context: &Context| Ok(json!(context.require::<Tenant>()?.address));
    let tools = Arc::new(mail::Outbox::default()).tools()?;
    Ok(tools
        .pin_with("sender", sender)?
        .needs_approval_if(|tool| tool.meta().destructive() == Some(true))
        .layer(ServiceBuilder::new().buffer(64).rate_limit(60, minute))
        .around(move |call, next| audit(log, call, next)))
}

/// The first entry is for a call that is cancelled, and so never has a second.
async fn audit(log: impl Fn(Value), call: Invocation, next: Next) -> Result<Output, Error> {
    let tenant = &call.context().require::<Tenant>()?.address;
    let (tool, id) = (call.definition().name(), call.id());
    let note = |event| log(json!({"tenant": tenant, "tool": tool, "id": id, "event": event}));
    note("called");
    let result = next.run(call.clone()).await;
    note(result.as_ref().map_or_else(|e| e.kind().as_str(), |_| "ok"));
    result
}

/// An MCP server that knows a tenant by its bearer token.
pub fn server(tools: ToolSet, tenants: Vec<Tenant>) -> Server {
    Server::new(tools).context_with(move |request| {
        let token = request.bearer_token().unwrap_or_default();
        let tenant = tenants.iter().find(|it| it.has_token(token));
        let context = tenant.map(Tenant::context);
        async { context.ok_or(Refusal::unauthorized("send a tenant's token")) }
    })
}
