//! A call's span, as OpenTelemetry's conventions for generative AI describe `execute_tool`.

use std::sync::{Arc, Weak};

use standard_tool_schema::{digits, words::phrases::cut_at};
use tracing::{Instrument, Span, field::Empty, level_filters::LevelFilter};

use super::{id::CallId, pin::Pins, redact::Redactor};
use crate::{Context, Definition, Error, Json, Output, record::Record};

const NAME: &str = "execute_tool";
const TARGET: &str = "standard_tool";

/// An id is the caller's own text, and a log repeats a span's fields on each line.
const LONGEST_ID: usize = 256;

/// In characters. A collector drops a whole batch of spans that is too large.
const LONGEST_ARGUMENTS: usize = 8_192;

/// Asks that the framework's span for this call be used, if there is one, in place of a second.
pub(super) struct FromFramework;

/// Weak, so that a handler that keeps its context doesn't keep the span open.
struct CallSpan(Weak<Span>);

/// Whether any subscriber may want spans at this level.
pub(super) fn is_wanted() -> bool {
    LevelFilter::current() >= LevelFilter::INFO
}

/// Puts a call's arguments in its span, without secrets, if the tool asks for that.
pub(super) fn record_arguments(tool: &Record, arguments: &Json, pins: &Pins, context: &Context) {
    let span = || context.get::<CallSpan>()?.0.upgrade();
    if tool.traces_arguments
        && let Some(span) = span().filter(|span| !span.is_disabled())
    {
        let mut arguments = digits::read_output(arguments);
        pins.fill_public(&mut arguments);
        let shown = Redactor::of(context).value(tool.input.mask_fields(arguments));
        let shown = cut_at(&digits::write(&shown), LONGEST_ARGUMENTS);
        span.record("gen_ai.tool.call.arguments", shown);
    }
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
