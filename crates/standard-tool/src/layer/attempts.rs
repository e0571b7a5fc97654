//! From a tower service's error to a tool's, without hiding that the call may have taken effect.
//!
//! The error alone can't tell. An overload means that the call did not run, unless it met the
//! retry of a call that had timed out. So the attempts that reach the tool are counted.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::{BoxError, Error, ErrorKind, Output, rejection};

const OUT_OF_SERVICE: &str = "the tool is out of service";
const DID_NOT_RUN: &str = "the call did not run";
const TOOK_EFFECT: &str = "the call may still have taken effect";

/// How many attempts at one call have reached the tool, and were not refused by it.
#[derive(Default)]
pub(super) struct Attempts(AtomicUsize);

impl Attempts {
    /// An attempt counts from its start, since it may be dropped before its end.
    pub(super) async fn count(
        &self,
        attempt: impl Future<Output = Result<Output, Error>>,
    ) -> Result<Output, Error> {
        self.0.fetch_add(1, SeqCst);
        let result = attempt.await;
        if result.as_ref().is_err_and(is_refusal) {
            self.0.fetch_sub(1, SeqCst);
        }
        result
    }

    pub(super) fn explain(&self, error: BoxError) -> Error {
        let attempts = self.0.load(SeqCst);
        let error = match error.downcast::<Error>() {
            Ok(error) => return of_tool(*error, attempts),
            Err(error) => error,
        };
        // tower keeps its error types behind features that bring in Tokio, so they are known here
        // by their words, which the tests hold to tower's own.
        let message = match error.to_string().as_str() {
            "request timed out" => {
                let message = "the call timed out, and may still have taken effect";
                return Error::new(ErrorKind::TimedOut, message).with_source(error);
            }
            "service overloaded" => "the tool is too busy",
            "buffer's worker closed unexpectedly" => OUT_OF_SERVICE,
            words if words.starts_with("buffered service failed") => OUT_OF_SERVICE,
            _ if attempts == 0 => return rejection::classify(error),
            _ => return with_warning(rejection::classify(error), TOOK_EFFECT),
        };
        let effect = if attempts == 0 {
            DID_NOT_RUN
        } else {
            TOOK_EFFECT
        };
        Error::new(ErrorKind::Unavailable, format!("{message}; {effect}")).with_source(error)
    }
}

/// The error for a service that failed before it was given the call.
pub(super) fn not_ready(error: BoxError) -> Error {
    match error.downcast::<Error>() {
        Ok(error) => *error,
        Err(error) => {
            let message = format!("{OUT_OF_SERVICE}; {DID_NOT_RUN}");
            Error::new(ErrorKind::Unavailable, message).with_source(error)
        }
    }
}

/// An error of ours speaks for one attempt at most.
fn of_tool(error: Error, attempts: usize) -> Error {
    let hides_an_attempt = match error.kind() {
        ErrorKind::Unavailable => attempts > 1,
        _ => is_refusal(&error) && attempts > 0,
    };
    if hides_an_attempt {
        with_warning(error, "an earlier attempt may have taken effect")
    } else {
        error
    }
}

/// `Unavailable` is not among these, since a connection may be lost after the request is sent.
fn is_refusal(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidInput | ErrorKind::Denied | ErrorKind::UnknownTool
    )
}

fn with_warning(error: Error, warning: &str) -> Error {
    let mut warned = Error::new(error.kind(), format!("{error}; {warning}"));
    if let Some(data) = error.data() {
        warned = warned.with_data(data.clone());
    }
    for attachment in error.media() {
        warned = warned.with_media(attachment.clone());
    }
    for (key, value) in error.metadata() {
        warned = warned.with_metadata(key, value.clone());
    }
    warned.with_source(error)
}
