//! `tracing` knows no parent outside the process, so that takes OpenTelemetry's own types. They
//! are of no use to a program with another version of it, hence the version in the feature's name.
//!
//! The global propagator is not asked. It does nothing until a program sets it, and MCP fixes the
//! format anyway.

use opentelemetry_0_33::{Context, trace::TraceContextExt};

use super::parent::Parent;

/// Makes `parent` the parent of the spans that `call` opens.
#[cfg(feature = "server")]
pub(super) fn under<Fut: Future>(
    parent: Option<&Parent>,
    call: Fut,
) -> impl Future<Output = Fut::Output> + use<Fut> {
    use futures_util::future::Either;
    use opentelemetry_0_33::trace::{FutureExt, SpanContext, TraceFlags};

    let Some(parent) = parent else {
        return Either::Left(call);
    };
    let state = parent.state.as_deref().and_then(|state| state.parse().ok());
    let remote = Context::new().with_remote_span_context(SpanContext::new(
        parent.trace.into(),
        parent.span.into(),
        TraceFlags::new(parent.flags),
        true,
        state.unwrap_or_default(),
    ));
    Either::Right(call.with_context(remote))
}

/// The span that is running, if OpenTelemetry knows of one.
#[cfg(feature = "client")]
pub(super) fn current() -> Option<Parent> {
    use tracing_opentelemetry_0_34::OpenTelemetrySpanExt;

    parent_in(&tracing::Span::current().context()).or_else(|| parent_in(&Context::current()))
}

#[cfg(feature = "client")]
fn parent_in(context: &Context) -> Option<Parent> {
    let span = context.span();
    let span = span.span_context();
    span.is_valid().then(|| Parent {
        trace: u128::from_be_bytes(span.trace_id().to_bytes()),
        span: u64::from_be_bytes(span.span_id().to_bytes()),
        flags: span.trace_flags().to_u8(),
        state: Some(span.trace_state().header()).filter(|state| !state.is_empty()),
    })
}
