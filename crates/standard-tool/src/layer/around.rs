use std::sync::{Arc, OnceLock};

use super::invocation::Invocation;
use crate::{
    BoxFuture, Error, Output, Tool, ToolSet,
    record::{Layer, Record},
};

/// The rest of a call: the inner layers, and then the tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Next;

impl Next {
    /// Runs the call. A panic within it is an internal error here already, so a layer sees every
    /// outcome but a cancellation, which drops it.
    pub fn run(&self, call: Invocation) -> BoxFuture<'static, Result<Output, Error>> {
        call.run()
    }
}

impl<I, O> Tool<I, O> {
    /// The same tool, with each call passed to `layer`, as in [`ToolSet::around`].
    pub fn around<F, Fut>(&self, layer: F) -> Self
    where
        F: FnOnce(Invocation, Next) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        self.configured(&adding(layer))
    }
}

impl ToolSet {
    /// The same tools, with each call passed to `layer`.
    ///
    /// It may change the arguments or the context, answer by itself, change the result, or run the
    /// call again. It sees every call, also one that will be refused, and the layer that is added
    /// last sees it first. A result of its own making is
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
    pub fn around<F, Fut>(&self, layer: F) -> Self
    where
        F: FnOnce(Invocation, Next) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        self.configured(&adding(layer))
    }
}

fn adding<F, Fut>(layer: F) -> impl Fn(&mut Record)
where
    F: FnOnce(Invocation, Next) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = Result<Output, Error>> + Send + 'static,
{
    let run = Arc::new(move |call| Box::pin(layer.clone()(call, Next)) as BoxFuture<'static, _>);
    move |record| {
        record.layers.push(Layer {
            tool: record.definition.name().to_owned(),
            run: run.clone(),
            view: OnceLock::new(),
        });
    }
}
