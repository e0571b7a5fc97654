//! Tools that change one thing about another.

use std::{sync::Arc, time::Duration};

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
    /// Longer than any call, and short enough to add to the clock.
    const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

    pub(crate) fn new(inner: Arc<dyn StandardTool>, limit: Duration) -> Self {
        Self {
            inner,
            limit: limit.min(Self::LONGEST),
        }
    }
}

impl StandardTool for Timeout {
    fn definition(&self) -> &Definition {
        self.inner.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        Box::pin(async move {
            match select(self.inner.execute(input, context), Delay::new(self.limit)).await {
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
