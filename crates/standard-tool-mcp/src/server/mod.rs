//! Serving a tool set.

mod call;
mod caller;
mod catalog;
mod error;
mod handler;
pub(crate) mod hosted;
#[cfg(feature = "http-server")]
pub(crate) mod http;
mod listen;
mod paused;
mod shared;
mod stdio;
pub(crate) mod stop;
mod updater;

use std::{fmt, sync::Arc, time::Duration};

pub use caller::{Refusal, Request};
pub use error::{ServerError, ServerErrorKind};
use standard_tool::{Context, ToolSet};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
pub use updater::Updater;

use self::{
    caller::{ContextSource, Hooks},
    shared::{Info, Refresh, Shared},
    stop::Stop,
    updater::Current,
};

use crate::rpc::relay::Upstream;

/// An MCP server for a [`ToolSet`]. It speaks protocol 2026-07-28 and every earlier one.
///
/// ```no_run
/// # async fn serve(tools: standard_tool::ToolSet) -> Result<(), standard_tool_mcp::ServerError> {
/// standard_tool_mcp::Server::new(tools).name("orders").version("1.2.0").serve_stdio().await
/// # }
/// ```
#[must_use = "a server does nothing until it is served"]
pub struct Server {
    tools: ToolSet,
    current: Arc<Current>,
    info: Info,
    upstream: Option<Arc<dyn Upstream>>,
    refresh: Option<Box<Refresh>>,
    hooks: Hooks,
    call_limit: u32,
    request_limit: usize,
    stop: Stop,
    #[cfg(feature = "http-server")]
    guard: http::guard::Guard,
    #[cfg(feature = "http-server")]
    protected: Option<http::ProtectedResource>,
}

impl Server {
    /// A server for these tools.
    pub fn new(tools: ToolSet) -> Self {
        let info = Info {
            name: "standard-tool".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            instructions: None,
        };
        Self {
            tools,
            current: Arc::default(),
            info,
            upstream: None,
            refresh: None,
            hooks: Hooks::default(),
            call_limit: 1024,
            // Room for the largest input that a tool takes, and the message around it.
            request_limit: 20 << 20,
            stop: Stop::default(),
            #[cfg(feature = "http-server")]
            guard: http::guard::Guard::default(),
            #[cfg(feature = "http-server")]
            protected: None,
        }
    }

    /// Sets the name that clients show. It is `standard-tool` by default.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.info.name = name.into();
        self
    }

    /// Sets the version that clients show. It is this crate's by default.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.info.version = version.into();
        self
    }

    /// Sets advice on using the tools, which a client may add to its model's prompt.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.info.instructions = Some(instructions.into());
        self
    }

    /// Sets the context of every call. It is empty by default.
    pub fn context(mut self, context: Context) -> Self {
        self.hooks.context = ContextSource::Fixed(context);
        self
    }

    /// Sets the function that gives each request its context, or refuses it, in place of a fixed
    /// [`context`](Self::context).
    ///
    /// Over HTTP it sees every request. On standard input it sees those that list or call tools.
    ///
    /// ```
    /// use standard_tool::{Context, ToolSet};
    /// use standard_tool_mcp::{Refusal, Server};
    ///
    /// struct User(String);
    /// # async fn user_of(_: &str) -> Option<User> { None }
    ///
    /// let server = Server::new(ToolSet::new()).context_with(|request| async move {
    ///     let token = request.bearer_token().ok_or(Refusal::unauthorized("send a bearer token"))?;
    ///     let user = user_of(token).await.ok_or(Refusal::unauthorized("the token is unknown"))?;
    ///     Ok(Context::new().with(user))
    /// });
    /// ```
    pub fn context_with<F, Fut>(mut self, context: F) -> Self
    where
        F: Fn(Request) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<Context, Refusal>> + Send + 'static,
    {
        self.hooks.context =
            ContextSource::Hook(Box::new(move |request| Box::pin(context(request))));
        self
    }

    /// Sets the function that chooses a caller's tools, given the server's and the request's context.
    ///
    /// Its answer governs calls as well as listing: any other tool is unknown to that caller. It may give tools that
    /// the server was not made with, at the cost of describing them on each request.
    pub fn tools_with(
        mut self,
        choose: impl Fn(&ToolSet, &Context) -> ToolSet + Send + Sync + 'static,
    ) -> Self {
        self.hooks.tools = Some(Box::new(choose));
        self
    }

    /// A handle that replaces the server's tools, before or while it serves.
    ///
    /// For as long as one lives, clients are told that the list may change. Their subscriptions end when the server
    /// stops or the last handle is dropped, so an application that mounts the service drops it before it shuts down.
    pub fn updater(&self) -> Updater {
        Updater::new(&self.current)
    }

    /// Passes all that is not about tools on to the servers behind this one: prompts, resources, questions to the
    /// user, and a request's `_meta`. The tools that are served are still this server's own.
    pub fn proxy(mut self, proxy: crate::Proxy) -> Self {
        self.upstream = Some(proxy.0);
        self
    }

    /// Sets work to await before the tools are listed, and before a name counts as unknown. It may
    /// [replace](Updater::replace) them.
    pub fn before_listing<Fut>(mut self, refresh: impl Fn() -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = ()> + Send + 'static,
    {
        self.refresh = Some(Box::new(move || Box::pin(refresh())));
        self
    }

    /// Sets how many calls may run at once: 1,024 by default. One more fails at once, without running.
    pub fn call_limit(mut self, calls: usize) -> Self {
        // The most that a semaphore holds on every platform.
        self.call_limit = u32::try_from(calls).unwrap_or(u32::MAX).min(u32::MAX >> 3);
        self
    }

    /// Sets the size of the largest request: 20 MiB by default. A tool's own
    /// [`InputLimit`](standard_tool::InputLimit) applies as well.
    pub fn request_limit(mut self, bytes: usize) -> Self {
        self.request_limit = bytes;
        self
    }

    /// Stops the server when this future ends, in place of on `SIGTERM` or Ctrl-C. No signal handler is installed.
    pub fn shutdown_signal(mut self, signal: impl Future<Output = ()> + Send + 'static) -> Self {
        self.stop.signal = Some(Box::pin(signal));
        self
    }

    /// Sets how long running calls have to finish once the server is told to stop: 30 seconds by default.
    pub fn shutdown_timeout(mut self, timeout: Duration) -> Self {
        self.stop.timeout = timeout;
        self
    }

    /// Serves one client on standard input and output, until the input closes or the server is told to stop.
    ///
    /// Nothing else in the program may print to standard output.
    pub async fn serve_stdio(self) -> Result<(), ServerError> {
        let (shared, stop) = self.prepare()?;
        stdio::serve(shared, stop.arm()?).await
    }

    fn prepare(self) -> Result<(Arc<Shared>, Stop), ServerError> {
        self.current
            .start_with(self.tools, self.upstream.is_some())?;
        let shared = Shared {
            current: self.current,
            info: self.info,
            hooks: self.hooks,
            call_limit: self.call_limit,
            upstream: self.upstream,
            refresh: self.refresh,
            paused: paused::Paused::default(),
            calls: Arc::new(Semaphore::new(self.call_limit as usize)),
            request_limit: self.request_limit,
            stopping: CancellationToken::new(),
        };
        Ok((Arc::new(shared), self.stop))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.info.name)
            .field("tools", &self.tools.len())
            .finish_non_exhaustive()
    }
}
