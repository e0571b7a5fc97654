//! A server over time: its current connection, and what is done when that is lost.

use std::sync::Arc;

use rmcp::model::ClientRequest;
use tokio::{
    runtime::Handle,
    sync::{Mutex, Notify},
    time::Duration,
};
use tokio_util::sync::CancellationToken;

use super::{
    ClientBuilder, ClientError, ClientErrorKind,
    builder::Endpoint,
    dial::Dial,
    exchange::{Exchange, Reply, lock},
    link::Link,
    pages::{self, Listing},
    stderr::Tail,
};

pub(super) struct Source {
    /// The program's name or the URL's origin: enough to tell servers apart, and no place for a secret.
    pub(super) label: String,
    connect_timeout: Duration,
    timeout: Duration,
    runtime: Handle,
    state: Mutex<State>,
    /// Whether a lost connection is opened again unasked.
    follows: bool,
    /// Why the last listing failed.
    failure: std::sync::Mutex<Option<ClientError>>,
    stderr: Option<Tail>,
    /// Told whenever the list may be out of date.
    pub(super) stale: Arc<Notify>,
    pub(super) closed: CancellationToken,
    #[cfg(feature = "http-client")]
    pub(super) headers: super::headers::Headers,
}

struct State {
    dial: Dial,
    link: Option<Arc<Link>>,
}

impl Source {
    pub(super) fn new(builder: ClientBuilder, follows: bool) -> Result<Self, ClientError> {
        let runtime = Handle::try_current().map_err(|_| {
            ClientError::new(
                ClientErrorKind::InvalidConfig,
                "an MCP client needs a Tokio runtime",
            )
        })?;
        let stderr = builder.captures_stderr.then(Tail::default);
        let (label, dial) = match builder.endpoint {
            Endpoint::Command(command) => (
                format!("`{}`", command.as_std().get_program().display()),
                Dial::Command(command, stderr.clone()),
            ),
            #[cfg(feature = "http-client")]
            Endpoint::Url(url) => {
                let remote = super::http::Remote::new(&url, builder.headers.fixed()?)?;
                (remote.origin(), Dial::Url(Box::new(remote)))
            }
        };
        Ok(Self {
            label,
            connect_timeout: builder.connect_timeout,
            timeout: builder.timeout,
            runtime,
            state: Mutex::new(State { dial, link: None }),
            follows,
            failure: std::sync::Mutex::default(),
            stderr,
            stale: Arc::default(),
            closed: CancellationToken::new(),
            #[cfg(feature = "http-client")]
            headers: builder.headers,
        })
    }

    pub(super) fn failure(&self) -> Option<ClientError> {
        let failure = lock(&self.failure).clone();
        failure.map(|failure| failure.about(&self.label))
    }

    pub(super) async fn list(self: &Arc<Self>) -> Result<Listing, ClientError> {
        let source = self.clone();
        let listing = self.run(async move { source.in_time(source.list_anew()).await });
        let with_stderr =
            |error: ClientError| error.with_stderr(self.stderr.as_ref().and_then(Tail::text));
        let listed = listing.await.flatten().map_err(with_stderr);
        *lock(&self.failure) = listed.as_ref().err().cloned();
        listed.map_err(|error| error.about(&self.label))
    }

    async fn list_anew(&self) -> Result<Listing, ClientError> {
        // What answers at a URL after an outage may be another server, of another protocol.
        let has_failed = lock(&self.failure).is_some();
        let link = self
            .link(|link| link.is_lost() || (has_failed && link.is_remote()))
            .await?;
        let listed = self.list_on(&link).await;
        // Listing has no effect, so it may be repeated where it was the first to find the session
        // gone. A child that died under it has not yet failed to start again either.
        let has_just_died = self.follows && !has_failed && link.is_lost();
        if listed.is_err() && (link.is_expired() || has_just_died) {
            return self.list_on(&*self.link(Link::is_lost).await?).await;
        }
        listed
    }

    async fn list_on(&self, link: &Link) -> Result<Listing, ClientError> {
        if self.follows {
            link.subscribe().await;
        }
        pages::read(link).await
    }

    /// Sends a call once.
    pub(super) async fn call(
        self: &Arc<Self>,
        request: ClientRequest,
        exchange: Exchange,
    ) -> Result<Reply, ClientError> {
        let source = self.clone();
        let calling = self.run(Box::pin(async move {
            let link = source
                .in_time(source.link_for_call())
                .await
                .map_err(ClientError::harmless)?;
            let replied = link.request(request, exchange, Some(source.timeout)).await;
            if replied
                .as_ref()
                .is_err_and(|error| error.kind() == ClientErrorKind::Unavailable)
            {
                source.stale.notify_one();
            }
            Ok(replied?.0)
        }));
        calling.await.flatten()
    }

    /// A new session is harmless to open. A command that has died stays dead unless the client follows it, and then a
    /// call waits for the first restart. Once one has failed, the next is left to its time.
    async fn link_for_call(&self) -> Result<Arc<Link>, ClientError> {
        let failure = lock(&self.failure).clone().filter(|_| self.follows);
        if let Some(failure) = failure {
            let link = self
                .state
                .try_lock()
                .ok()
                .and_then(|state| state.link.clone());
            let down = ClientError::new(ClientErrorKind::Unavailable, failure.to_string());
            return link.filter(|link| !link.is_lost()).ok_or(down);
        }
        let link = self
            .link(|link| link.is_expired() || (self.follows && link.is_lost()))
            .await?;
        if link.is_lost() {
            return Err(link.explain(ClientError::closed()).await);
        }
        Ok(link)
    }

    pub(super) async fn shutdown(self: &Arc<Self>) {
        self.closed.cancel();
        let source = self.clone();
        let closing = self.runtime.spawn(async move {
            let mut state = source.state.lock().await;
            if let Some(link) = state.link.take() {
                link.close().await;
            }
        });
        let _ = closing.await;
    }

    /// The current connection, or a new one if there is none or `is_unusable` says so.
    async fn link(&self, is_unusable: impl Fn(&Link) -> bool) -> Result<Arc<Link>, ClientError> {
        let mut state = self.state.lock().await;
        if let Some(link) = state.link.as_ref().filter(|link| !is_unusable(link)) {
            return Ok(link.clone());
        }
        if self.follows && state.link.as_ref().is_some_and(|link| !link.is_remote()) {
            tracing::warn!("MCP server {} has ended, and is started again", self.label);
            state.link = None;
        }
        // Unboxed, this large future would be a part of each call's, and be copied with it.
        let link = Arc::new(Box::pin(state.dial.open(&self.stale)).await?);
        Ok(state.link.insert(link).clone())
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, ClientError>>,
    ) -> Result<T, ClientError> {
        let timeout = self.connect_timeout;
        let late = |_| {
            ClientError::new(
                ClientErrorKind::TimedOut,
                format!("not ready within {timeout:?}"),
            )
        };
        tokio::time::timeout(timeout, work).await.map_err(late)?
    }

    /// Does the work on the connection's runtime, for as long as someone waits for it and the client is open.
    async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, ClientError> {
        let shut = || ClientError::new(ClientErrorKind::Unavailable, "the client has shut down");
        if self.closed.is_cancelled() {
            return Err(shut().harmless());
        }
        let wanted = self.closed.child_token();
        let _waiting = wanted.clone().drop_guard();
        self.runtime
            .spawn(wanted.run_until_cancelled_owned(work))
            .await
            .ok()
            .flatten()
            .ok_or_else(shut)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}
