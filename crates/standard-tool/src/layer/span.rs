//! A call's span, as OpenTelemetry's conventions for generative AI describe `execute_tool`.

use std::sync::{Arc, Weak};

use standard_tool_schema::words::phrases::cut_at;
use tracing::{Instrument, Span, field::Empty, level_filters::LevelFilter};

use super::call_id::CallId;
use crate::{Context, Definition, Error, Output};

const NAME: &str = "execute_tool";
const TARGET: &str = "standard_tool";

/// An id is the caller's own text, and a log repeats a span's fields on each line.
const LONGEST_ID: usize = 256;

/// Asks that the framework's span for this call be used, if there is one, in place of a second.
pub(super) struct FromFramework;

/// Weak, so that a handler that keeps its context doesn't keep the span open.
struct CallSpan(Weak<Span>);

/// Whether any subscriber may want spans at this level.
pub(super) fn is_wanted() -> bool {
    LevelFilter::current() >= LevelFilter::INFO
}

/// The span of the call that this context belongs to. A layer may have entered others since.
pub(super) fn of(context: &Context) -> Option<Arc<Span>> {
    context.get::<CallSpan>()?.0.upgrade()
}

pub(super) async fn traced<Fut>(
    tool: &Definition,
    mut context: Context,
    run: impl FnOnce(Context) -> Fut,
) -> Result<Output, Error>
where
    Fut: Future<Output = Result<Output, Error>>,
{
    let span = take_frameworks(&mut context).unwrap_or_else(|| open(tool, context.get()));
    let span = Arc::new(span);
    context.insert(CallSpan(Arc::downgrade(&span)));

    let mut ending = Ending {
        span: &span,
        error: Some("cancelled"),
    };
    let result = run(context).instrument(Span::clone(&span)).await;
    ending.error = result.as_ref().err().map(|error| error.kind().as_str());
    result
}

fn take_frameworks(context: &mut Context) -> Option<Span> {
    context.get::<FromFramework>()?;
    context.remove::<FromFramework>();
    let current = Span::current();
    let metadata = current.metadata()?;
    (metadata.name() == NAME && metadata.target() != TARGET).then_some(current)
}

fn open(tool: &Definition, id: Option<&CallId>) -> Span {
    tracing::info_span!(
        target: TARGET,
        NAME,
        otel.name = format!("{NAME} {}", tool.name()),
        otel.status_code = Empty,
        "gen_ai.operation.name" = NAME,
        "gen_ai.tool.name" = tool.name(),
        "gen_ai.tool.type" = "function",
        "gen_ai.tool.description" = tool.description(),
        "gen_ai.tool.call.id" = id.map(|id| cut_at(id.as_str(), LONGEST_ID)),
        "gen_ai.tool.call.arguments" = Empty,
        "error.type" = Empty,
    )
}

/// Records a failure when it is dropped, which is all that a cancelled call gets to do. The
/// error's message is left out, since it may quote the arguments.
struct Ending<'a> {
    span: &'a Span,
    error: Option<&'static str>,
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        if let Some(error) = self.error {
            self.span.record("error.type", error);
            self.span.record("otel.status_code", "error");
        }
    }
}
