use std::sync::Arc;

use super::invocation::Invocation;
use crate::{
    BoxFuture, Context, Definition, Error, Json, Output, StandardTool, Tool, ToolSet,
    tool::catch_panic,
};

/// The rest of a call: the inner layers, and then the tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Next;

impl Next {
    /// Runs the call. A panic within it is an internal error here already, so a layer sees every
    /// outcome but a cancellation, which drops it.
    pub fn run(&self, call: Invocation) -> BoxFuture<'static, Result<Output, Error>> {
        Box::pin(catch_panic(call.run()))
    }
}

impl<I, O> Tool<I, O> {
    /// The same tool, with each call passed to `layer`, as in [`ToolSet::around`].
    #[must_use]
    pub fn around<F, Fut>(&self, layer: F) -> Self
    where
        F: FnOnce(Invocation, Next) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        self.wrapped_in(|inner| Around { inner, layer })
    }
}

impl ToolSet {
    /// The same tools, with each call passed to `layer`.
    ///
    /// It may change the arguments or the context, answer by itself, change the result, or run the
    /// call again. The layer that is added last sees a call first. A result of its own making is
    /// not validated, so it must keep to the tool's output schema.
    ///
    /// The function is cloned for each call. Keep what calls share in an `Arc`.
    ///
    /// ```
    /// use standard_tool::{Context, Error, ErrorKind, serde_json::json, tool, tool_set};
    ///
    /// /// Deletes everything.
    /// #[tool(meta(destructive))]
    /// fn wipe() {}
    ///
    /// let tools = tool_set![wipe_tool()]?.around(|call, next| async move {
    ///     if call.definition().meta().destructive() == Some(true) {
    ///         return Err(Error::new(ErrorKind::Denied, "ask the user first"));
    ///     }
    ///     next.run(call).await
    /// });
    ///
    /// # futures_executor::block_on(async {
    /// let result = tools.execute("wipe", json!({}).into(), Context::new()).await;
    /// assert_eq!(result.unwrap_err().kind(), ErrorKind::Denied);
    /// # });
    /// # Ok::<(), standard_tool::ToolSetError>(())
    /// ```
    #[must_use]
    pub fn around<F, Fut>(&self, layer: F) -> Self
    where
        F: FnOnce(Invocation, Next) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        self.map(|tool| tool.around(layer.clone()))
    }
}

struct Around<F> {
    inner: Arc<dyn StandardTool>,
    layer: F,
}

impl<F, Fut> StandardTool for Around<F>
where
    F: FnOnce(Invocation, Next) -> Fut + Clone + Send + Sync,
    Fut: Future<Output = Result<Output, Error>> + Send + 'static,
{
    fn definition(&self) -> &Definition {
        self.inner.definition()
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        let call = Invocation::new(Arc::clone(&self.inner), input, context);
        Box::pin(self.layer.clone()(call, Next))
    }
}
