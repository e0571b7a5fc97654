//! Tools that change one thing about another.

use std::{pin::pin, sync::Arc, time::Duration};

use futures_timer::Delay;
use futures_util::future::{Either, select};

use crate::{BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, StandardTool};

/// A tool that says something else about itself, and runs as it did.
pub(crate) struct Redefined {
    pub(crate) inner: Arc<dyn StandardTool>,
    pub(crate) definition: Definition,
}

impl StandardTool for Redefined {
    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        self.inner.execute(input, context)
    }
}

pub(crate) struct Timeout {
    inner: Arc<dyn StandardTool>,
    limit: Duration,
}

impl Timeout {
    pub(crate) fn new(inner: Arc<dyn StandardTool>, limit: Duration) -> Self {
        Self { inner, limit }
    }
}

impl StandardTool for Timeout {
    fn definition(&self) -> &Definition {
        self.inner.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(async move {
            let call = self.inner.execute(input, context);
            match select(call, pin!(sleep(self.limit))).await {
                Either::Left((result, _)) => result,
                Either::Right(_) => Err(Error::new(
                    ErrorKind::TimedOut,
                    format!(
                        "the call timed out after {:?}, and may still have taken effect",
                        self.limit
                    ),
                )),
            }
        })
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
