//! From a tower service's error to a tool's, without hiding that the call may have taken effect.

use crate::{
    BoxError, Error, ErrorKind,
    call::attempts::{Attempts, with_warning},
    rejection,
};

const OUT_OF_SERVICE: &str = "the tool is out of service";
const DID_NOT_RUN: &str = "the call did not run";
const TOOK_EFFECT: &str = "the call may still have taken effect";

pub(super) fn explain(error: BoxError, attempts: &Attempts) -> Error {
    let attempts = attempts.get();
    let error = match error.downcast::<Error>() {
        Ok(error) => return *error,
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
