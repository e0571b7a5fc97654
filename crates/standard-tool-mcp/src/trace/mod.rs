//! W3C trace context, from a request's `_meta` to its spans and on to an upstream server.

#[cfg(feature = "opentelemetry-0_33")]
mod opentelemetry_0_33;
mod parent;

use parent::Parent;
use standard_tool::Context;

use crate::rpc::Object;

/// Runs a call as part of its request's trace.
#[cfg(feature = "server")]
pub(crate) fn follow<Fut: Future>(
    meta: &Object,
    mut context: Context,
    run: impl FnOnce(Context) -> Fut,
) -> impl Future<Output = Fut::Output> {
    let parent = meta
        .text("traceparent")
        .and_then(|parent| Parent::parse(&parent, meta.text("tracestate").as_deref()));
    if let Some(parent) = &parent {
        context.insert(parent.clone());
    }
    let running = run(context);
    #[cfg(feature = "opentelemetry-0_33")]
    let running = opentelemetry_0_33::under(parent.as_ref(), running);
    running
}

/// The header is second, since it may be about a proxy's request and not the client's call.
#[cfg(feature = "http-server")]
pub(crate) fn with_headers(mut meta: Object, headers: &http::HeaderMap) -> Object {
    if !meta.has("traceparent") {
        for name in ["traceparent", "tracestate"] {
            if let Some(Ok(value)) = headers.get(name).map(|value| value.to_str()) {
                meta.set(name, value);
            }
        }
    }
    meta
}

/// Names the current span as the request's parent. With no exporter there is no such span, and
/// the caller's own parent is passed on, so that a gateway doesn't cut a trace in two.
#[cfg(feature = "client")]
pub(crate) fn pass_on(context: &Context, meta: &mut Object) {
    // What the caller sent is passed on only once it has been read, and `baggage` never.
    meta.retain(|key| !["traceparent", "tracestate", "baggage"].contains(&key));
    let parent = context.get::<Parent>().cloned();
    #[cfg(feature = "opentelemetry-0_33")]
    let parent = opentelemetry_0_33::current().or(parent);
    let Some(parent) = parent else {
        return;
    };
    meta.set("traceparent", &parent.traceparent());
    if let Some(state) = parent.state {
        meta.set("tracestate", &state);
    }
}
