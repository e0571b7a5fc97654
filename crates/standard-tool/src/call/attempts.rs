//! A call that may have taken effect must not read as if it had not.
//!
//! An error alone can't tell: a refusal may have met the retry of a call that had timed out. So the
//! attempts that reach the handler are counted.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::Outcome;
use crate::{Error, ErrorKind};

pub(super) const CALL_RAN: &str = "the call ran, and may have taken effect";

/// How many attempts at one call have reached the handler, and were not refused by it.
#[derive(Default)]
pub(crate) struct Attempts {
    count: AtomicUsize,
    has_succeeded: AtomicBool,
}

impl Attempts {
    /// An attempt counts from its start, since it may be dropped before its end.
    pub(super) fn begin(&self) {
        self.count.fetch_add(1, Relaxed);
    }

    pub(super) fn end(&self, outcome: &Outcome) {
        self.has_succeeded.fetch_or(outcome.is_ok(), Relaxed);
        if outcome.as_ref().is_err_and(is_refusal) {
            self.count.fetch_sub(1, Relaxed);
        }
    }

    pub(crate) fn get(&self) -> usize {
        self.count.load(Relaxed)
    }

    /// A layer's error, with a warning if it would hide an attempt. It speaks for one at most.
    pub(crate) fn disclose(&self, error: Error) -> Error {
        let hides_an_attempt = match error.kind() {
            ErrorKind::Unavailable => self.get() > 1,
            _ => is_refusal(&error) && self.get() > 0,
        };
        // An invalid output says so by itself. Issues are not searched, since they quote the caller.
        if error.kind() == ErrorKind::InvalidOutput || error.message().contains("have taken effect")
        {
            error
        } else if hides_an_attempt {
            with_warning(error, "an earlier attempt may have taken effect")
        } else if self.has_succeeded.load(Relaxed) {
            with_warning(error, CALL_RAN)
        } else {
            error
        }
    }
}

/// `Unavailable` is not among these, since a connection may be lost after the request is sent.
fn is_refusal(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidInput | ErrorKind::Denied | ErrorKind::UnknownTool
    )
}

pub(crate) fn with_warning(error: Error, warning: &str) -> Error {
    let message = format!("{error}; {warning}");
    error.with_message(message).with_issues([])
}
