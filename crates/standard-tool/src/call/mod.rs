//! The one path of a call. Builder methods only change a tool's [`Record`], so their order can't
//! change what a stage sees. docs/layers.md has the table of stages.

pub(crate) mod admit;
mod approval;
pub(crate) mod attempts;
pub(crate) mod boundary;
pub(crate) mod cut;
mod finish;
mod id;
pub(crate) mod input;
pub(crate) mod pin;
pub(crate) mod prepared;
pub(crate) mod redact;
#[cfg(feature = "tracing")]
mod span;
mod timeout;

use std::{any::Any, panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;

pub use self::{admit::InputLimit, id::CallId, prepared::Prepared};
use self::{approval::Approvals, attempts::Attempts, pin::Pins, redact::Redactor};
use crate::{Context, Error, ErrorKind, Json, Output, layer, record::Record};

pub(crate) type Outcome = Result<Output, Error>;

/// What all the attempts of one call share.
pub(crate) struct Call {
    pub(crate) tool: Arc<Record>,
    /// Why no attempt may run. The layers see the call all the same.
    pub(crate) refusal: Option<Error>,
    is_from_provider: bool,
    is_checked: bool,
    approvals: Approvals,
    pub(crate) attempts: Attempts,
}

/// Runs the stages after Admit and Decode, which have made the `Prepared`.
async fn run(prepared: Prepared, mut context: Context) -> Outcome {
    let (call, arguments, renamings) = prepared.start(&context);
    approval::forget(&mut context);
    let tool = Arc::clone(&call.tool);
    let outcome = catch_panic(async move {
        let pins = call.tool.input.pins(&context); // Pin
        call.approvals.start(&call.tool, &arguments, &pins);
        #[cfg(feature = "tracing")]
        span::record_arguments(&call.tool, &arguments, &pins, &context);
        if call.tool.layers.is_empty() {
            return call.attempt(arguments, &pins, context).await;
        }
        layer::run(call, arguments, pins, context).await // Layers, which make the attempts
    });
    finish::finish(&tool, outcome.await, &renamings).await // Finish
}

impl Call {
    /// The stages within the layers.
    pub(crate) async fn attempt(&self, sent: Json, pins: &Pins, mut context: Context) -> Outcome {
        let tool = &*self.tool;
        if let Some(refusal) = &self.refusal {
            return Err(Redactor::of(&context).error(refusal.clone()));
        }
        let filled = pins.fill(sent)?;
        let asked = tool.needs_approval().then(|| filled.clone());
        let is_doubted = self.is_from_provider || asked.is_some();
        let valid = match self.is_checked {
            true => filled,
            false => tool.input.check(filled, pins, is_doubted, &context).await?, // Check
        };
        pins.hide_in(&mut context);
        let secrets = Redactor::of(&context);
        secrets.guard_panics();
        let outcome = catch_panic(async {
            if let Some(asked) = asked {
                Box::pin(self.approvals.ask(tool, asked, &valid, pins, &mut context)).await?; // Approve
            }
            self.attempts.begin();
            let outcome = timeout::within(tool.timeout, tool.handle(valid, context)).await; // Run
            self.attempts.end(&outcome);
            outcome.map_err(|error| tool.input.blame_pins(error))
        });
        secrets.outcome(outcome.await) // Hide
    }
}

/// It is no `async fn`, which would hold the future twice.
pub(crate) fn catch_panic<T>(
    call: impl Future<Output = Result<T, Error>>,
) -> impl Future<Output = Result<T, Error>> {
    let caught = AssertUnwindSafe(call).catch_unwind();
    caught.map(|result| result.unwrap_or_else(|panic| Err(panicked(&*panic))))
}

fn panicked(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<&str>().copied();
    let text = text.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    Error::new(
        ErrorKind::Internal,
        "the tool failed with an internal error",
    )
    .with_source(format!("panicked: {}", text.unwrap_or("no message")))
}
