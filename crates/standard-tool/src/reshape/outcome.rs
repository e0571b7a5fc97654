//! A tool whose results and errors pass through a function.

use std::sync::Arc;

use crate::{BoxFuture, Context, Definition, Error, Json, Output, StandardTool, Tool};

type Outcome = Result<Output, Error>;

impl<I, O> Tool<I, O> {
    pub(super) fn map_outcome(
        &self,
        change: impl Fn(Outcome) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        self.wrapped_in(|inner| Mapped { inner, change })
    }
}

struct Mapped<F> {
    inner: Arc<dyn StandardTool>,
    change: F,
}

impl<F: Fn(Outcome) -> Outcome + Send + Sync> StandardTool for Mapped<F> {
    fn definition(&self) -> &Definition {
        self.inner.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Outcome> {
        Box::pin(async move { (self.change)(self.inner.execute(input, context).await) })
    }
}
