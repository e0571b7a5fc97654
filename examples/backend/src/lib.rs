//! Mail tools for several tenants, behind a provider and MCP. This file is all of the glue.

mod mail;
mod tenant;

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use standard_tool::{BoxError, Context, Error, ErrorKind, Invocation, Next, Output, ToolSet};
use standard_tool_mcp::{Refusal, Server};
pub use tenant::Tenant;
use tower::ServiceBuilder;

/// The tools, for calls whose context holds a [`Tenant`]. It needs a Tokio runtime.
///
/// A call meets these from the last to the first. So a denied call is logged, and uses up none of
/// the 60 calls a minute that the tenants share.
pub fn tools(log: impl Fn(Value) + Clone + Send + Sync + 'static) -> Result<ToolSet, BoxError> {
    let minute = Duration::from_secs(60);
    let sender = |context: &Context| Ok(json!(context.require::<Tenant>()?.address));
    let tools = Arc::new(mail::Outbox::default()).tools()?;
    Ok(tools
        .pin_with("sender", sender)?
        .layer(ServiceBuilder::new().buffer(64).rate_limit(60, minute))
        .around(approve)
        .around(move |call, next| audit(log, call, next)))
}

async fn approve(call: Invocation, next: Next) -> Result<Output, Error> {
    let (tool, tenant) = (call.definition(), call.context().require::<Tenant>()?);
    let is_risky = tool.meta().destructive() == Some(true);
    if is_risky && !tenant.take_approval(tool.name(), call.arguments()) {
        return Err(Error::new(ErrorKind::Denied, "ask the user to approve"));
    }
    next.run(call).await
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
        let tenant = tenants.iter().find(|it| it.has_token(token)).cloned();
        let context = tenant.map(|tenant| Context::new().with(tenant));
        async { context.ok_or(Refusal::unauthorized("send a tenant's token")) }
    })
}
