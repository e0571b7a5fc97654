//! Sets as tower services, and tower's layers around tools.

use std::{
    future::poll_fn,
    sync::{Arc, Mutex, PoisonError},
    task::{self, Poll},
};

use tower_layer::Layer;
use tower_service::Service;

use super::{around::Next, invocation::Invocation, service_error};
use crate::{BoxError, BoxFuture, Context, Error, Json, Output, Tool, ToolSet};

/// The request is what [`ToolSet::execute`] takes: a tool's name, the arguments and a context.
impl Service<(String, Json, Context)> for ToolSet {
    type Response = Output;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Output, Error>>;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, (name, input, context): (String, Json, Context)) -> Self::Future {
        let tools = self.clone();
        Box::pin(async move { tools.execute(&name, input, context).await })
    }
}

/// The service that [`ToolSet::layer`] wraps.
impl Service<Invocation> for Next {
    type Response = Output;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Output, Error>>;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Invocation) -> Self::Future {
        self.run(call)
    }
}

impl<I, O> Tool<I, O> {
    /// The same tool inside a tower layer, as in [`ToolSet::layer`]. It needs the feature `tower`.
    pub fn layer<L>(&self, layer: L) -> Self
    where
        L: Layer<Next>,
        L::Service: Service<Invocation, Response = Output> + Clone + Send + 'static,
        <L::Service as Service<Invocation>>::Error: Into<BoxError>,
        <L::Service as Service<Invocation>>::Future: Send,
    {
        let service = Arc::new(Mutex::new(layer.layer(Next)));
        self.around(move |call, _| serve(service, call))
    }
}

impl ToolSet {
    /// The same tools inside a tower layer. It needs the feature `tower`.
    ///
    /// The layer makes one service, and each call uses a clone of it. So a concurrency limit counts
    /// all of the set's tools, wherever they go. A service that is not `Clone`, such as tower's
    /// `RateLimit`, goes behind a `Buffer`.
    ///
    /// A tool's error passes through as it is. tower's timeout is `TimedOut`, and an overload or a
    /// closed buffer is `Unavailable`. Any other error of a layer's is read as a handler's is.
    ///
    /// ```
    /// use tower::limit::ConcurrencyLimitLayer;
    ///
    /// # let tools = standard_tool::ToolSet::new();
    /// let tools = tools.layer(ConcurrencyLimitLayer::new(8));
    /// ```
    pub fn layer<L>(&self, layer: L) -> Self
    where
        L: Layer<Next>,
        L::Service: Service<Invocation, Response = Output> + Clone + Send + 'static,
        <L::Service as Service<Invocation>>::Error: Into<BoxError>,
        <L::Service as Service<Invocation>>::Future: Send,
    {
        let service = Arc::new(Mutex::new(layer.layer(Next)));
        self.around(move |call, _| serve(service, call))
    }
}

/// The lock is only for cloning a service that is not `Sync`, as a `BoxCloneService` isn't.
async fn serve<S>(shared: Arc<Mutex<S>>, call: Invocation) -> Result<Output, Error>
where
    S: Service<Invocation, Response = Output> + Clone,
    S::Error: Into<BoxError>,
{
    let mut service = shared
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone();
    poll_fn(|task| service.poll_ready(task))
        .await
        .map_err(|error| service_error::not_ready(error.into()))?;
    let shared = Arc::clone(&call.shared);
    let result = service.call(call).await;
    result.map_err(|error| service_error::explain(error.into(), &shared.call.attempts))
}
