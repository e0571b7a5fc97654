//! A bound on the handler's time.

use std::{pin::pin, time::Duration};

use futures_timer::Delay;
use futures_util::future::{Either, select};

use super::Outcome;
use crate::{Error, ErrorKind};

/// The timer's part is boxed, so that a call without one has a small future.
pub(super) fn within(
    limit: Option<Duration>,
    call: impl Future<Output = Outcome>,
) -> impl Future<Output = Outcome> {
    match limit {
        None => Either::Left(call),
        Some(limit) => Either::Right(Box::pin(race(limit, call))),
    }
}

async fn race(limit: Duration, call: impl Future<Output = Outcome>) -> Outcome {
    match select(pin!(call), pin!(sleep(limit))).await {
        Either::Left((outcome, _)) => outcome,
        Either::Right(_) => Err(Error::new(
            ErrorKind::TimedOut,
            format!("the call timed out after {limit:?}, and may still have taken effect"),
        )),
    }
}

/// Waits from now, and not from the first poll, which comes after the call's own first step.
fn sleep(time: Duration) -> impl Future<Output = ()> {
    // JavaScript's `setTimeout` takes any longer wait for none at all.
    const LONGEST_STEP: Duration = Duration::from_millis(i32::MAX as u64);
    let first = Delay::new(time.min(LONGEST_STEP));
    let mut left = time.saturating_sub(LONGEST_STEP);
    async move {
        first.await;
        while !left.is_zero() {
            Delay::new(left.min(LONGEST_STEP)).await;
            left = left.saturating_sub(LONGEST_STEP);
        }
    }
}
