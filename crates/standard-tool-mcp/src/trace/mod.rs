//! W3C trace context, from a request's `_meta` to its spans and on to an upstream server.

#[cfg(feature = "opentelemetry-0_33")]
mod opentelemetry_0_33;
mod parent;

use parent::Parent;
#[cfg(feature = "client")]
use rmcp::model::{ClientRequest, GetMeta};
#[cfg(feature = "server")]
use rmcp::{RoleServer, service::RequestContext};
use standard_tool::Context;

/// Runs a call as part of its request's trace.
#[cfg(feature = "server")]
pub(crate) fn follow<Fut: Future>(
    request: &RequestContext<RoleServer>,
    mut context: Context,
    run: impl FnOnce(Context) -> Fut,
) -> impl Future<Output = Fut::Output> {
    let parent = parent_of(request);
    if let Some(parent) = &parent {
        context.insert(parent.clone());
    }
    let running = run(context);
    #[cfg(feature = "opentelemetry-0_33")]
    let running = opentelemetry_0_33::under(parent.as_ref(), running);
    running
}

/// The header is second, since it may be about a proxy's request and not the client's call.
#[cfg(feature = "server")]
fn parent_of(request: &RequestContext<RoleServer>) -> Option<Parent> {
    if let Some(traceparent) = request.meta.get_traceparent() {
        return Parent::parse(traceparent, request.meta.get_tracestate());
    }
    let headers = &request.extensions.get::<http::request::Parts>()?.headers;
    let header = |name| headers.get(name)?.to_str().ok();
    Parent::parse(header("traceparent")?, header("tracestate"))
}

/// Names the current span as the request's parent. With no exporter there is no such span, and
/// the caller's own parent is passed on, so that a gateway doesn't cut a trace in two.
#[cfg(feature = "client")]
pub(crate) fn pass_on(context: &Context, request: &mut ClientRequest) {
    let parent = context.get::<Parent>().cloned();
    #[cfg(feature = "opentelemetry-0_33")]
    let parent = opentelemetry_0_33::current().or(parent);
    let Some(parent) = parent else {
        return;
    };
    let meta = request.get_meta_mut();
    meta.set_traceparent(parent.traceparent());
    if let Some(state) = parent.state {
        meta.set_tracestate(state);
    }
}
