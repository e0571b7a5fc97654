//! What the code from `#[tool]` calls.

use std::{panic, thread};

use futures_channel::oneshot;

use crate::{BoxError, Context, Error, ErrorKind, rejection::Verbatim};

/// Joins the lines of a doc comment.
pub fn description(lines: &[&str]) -> String {
    let lines: Vec<&str> = lines.iter().flat_map(|text| text.split('\n')).collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    let lines: Vec<&str> = lines
        .iter()
        .map(|line| line.get(margin..).unwrap_or("").trim_end())
        .collect();
    lines.join("\n").trim().to_owned()
}

/// The value for a `#[context]` parameter that is not an `Option`.
pub fn require<T: Send + Sync + 'static>(context: &Context) -> Result<&T, BoxError> {
    context.require().map_err(|error| Verbatim(error).into())
}

/// Runs a sync handler on a thread of its own. Its panic continues in the caller.
///
/// The `blocking` crate's pool would not keep that promise. A handler that has timed out still holds its thread, so
/// 500 stuck ones would leave every later call in the queue, whatever its tool. And where no thread can start, the
/// pool lets the call wait without end, while this fails it as unavailable.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, BoxError> + Send + 'static,
) -> Result<T, BoxError> {
    let (sender, receiver) = oneshot::channel();
    let no_thread = |cause: BoxError| {
        Verbatim(Error::new(ErrorKind::Unavailable, "no thread is free").with_source(cause))
    };
    thread::Builder::new()
        .name("standard-tool".to_owned())
        // The receiver is gone if the call was cancelled.
        .spawn(move || drop(sender.send(panic::catch_unwind(panic::AssertUnwindSafe(work)))))
        .map_err(|error| no_thread(error.into()))?;
    receiver
        .await
        .map_err(|error| no_thread(error.into()))?
        .unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// `(&value).return_kind()` finds this first for a `Result`, whatever alias names it.
pub trait ReturnsResult {
    /// Picks the conversion.
    fn return_kind(&self) -> FromResult {
        FromResult
    }
}

impl<T, E> ReturnsResult for Result<T, E> {}

/// `(&value).return_kind()` falls back on this, one reference further out.
pub trait ReturnsValue {
    /// Picks the conversion.
    fn return_kind(&self) -> FromValue {
        FromValue
    }
}

impl<T> ReturnsValue for &T {}

/// The conversion for a function that can fail.
#[derive(Debug)]
pub struct FromResult;

impl FromResult {
    /// Boxes the error.
    pub fn convert<T, E: ToolError>(self, result: Result<T, E>) -> Result<T, BoxError> {
        result.map_err(E::boxed)
    }
}

/// The conversion for a function that can't fail.
#[derive(Debug)]
pub struct FromValue;

impl FromValue {
    /// Wraps the value.
    pub fn convert<T>(self, value: T) -> Result<T, BoxError> {
        Ok(value)
    }
}

/// `Into<BoxError>`, with a better message.
#[diagnostic::on_unimplemented(
    message = "a tool cannot fail with `{Self}`",
    note = "implement `std::error::Error` for it, or use `String`, `anyhow::Error` or `standard_tool::BoxError`"
)]
pub trait ToolError {
    /// Boxes the error.
    fn boxed(self) -> BoxError;
}

#[diagnostic::do_not_recommend]
impl<E: Into<BoxError>> ToolError for E {
    fn boxed(self) -> BoxError {
        self.into()
    }
}
