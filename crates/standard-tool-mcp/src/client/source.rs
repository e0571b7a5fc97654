//! A server over time: its current connection, and what is done when that is lost.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use standard_tool::__private::Redactor;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, watch},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    ClientBuilder, ClientError, ClientErrorKind,
    builder::Endpoint,
    cache::Cache,
    dial::{Connection, Dial},
    hub::{Audience, Hub, Role},
    link::Link,
    listing::Listing,
    pages::Kind,
    stderr::Tail,
};
use crate::rpc::{Object, Raw, lock};

/// What a gateway sets for one of its servers.
#[derive(Debug, Default)]
pub struct Settings {
    /// What messages call the server, in place of its program or origin.
    pub name: Option<String>,
    /// They are taken out of errors, failed results and logs.
    pub secrets: Redactor,
    /// How many requests may run at once.
    pub call_limit: Option<usize>,
    /// Its lists from the last run.
    pub cache: Option<Cache>,
    /// Whether it starts at its first use if its list is cached, and stops when it is idle.
    pub is_lazy: bool,
}

pub(super) struct Source {
    /// Enough to tell servers apart, and no place for a secret.
    pub(super) label: String,
    pub(super) hub: Arc<Hub>,
    pub(super) dial: Arc<Dial>,
    opening: Mutex<Option<Opening>>,
    pub(super) state: Mutex<State>,
    /// Held while the tools are listed.
    pub(super) listing: tokio::sync::Mutex<()>,
    pub(super) connect_timeout: Duration,
    pub(super) timeout: Option<Duration>,
    pub(super) slots: Semaphore,
    pub(super) call_limit: Option<u32>,
    pub(super) cache: Option<Cache>,
    pub(super) is_lazy: bool,
    pub(super) stderr: Option<Tail>,
    pub(super) runtime: Handle,
    pub(super) closed: CancellationToken,
    #[cfg(feature = "http-client")]
    pub(super) headers: super::headers::Headers,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) listing: Option<Arc<Listing>>,
    /// Whether the listing is the running server's, and not only the cache's.
    pub(super) is_confirmed: bool,
    pub(super) expiry: Option<(Instant, Duration)>,
    /// What the list's result had beside its tools.
    pub(super) list_fields: Object,
    /// Why the last listing failed.
    pub(super) failure: Option<ClientError>,
    /// The lists other than tools, as a merging gateway last read them.
    pub(super) others: BTreeMap<Kind, Arc<[Raw]>>,
    /// Whether a client was given those while the server was not running.
    pub(super) owes_others: bool,
    /// How many listeners have subscribed to each resource. A new connection subscribes again.
    pub(super) subscribed: BTreeMap<String, usize>,
    /// The latest URIs in its results, by which a merging gateway routes those that no list holds.
    pub(super) links: std::collections::VecDeque<String>,
    /// What an older client has set.
    pub(super) log_level: Option<String>,
    pub(super) last_use: Option<Instant>,
    pub(super) last_doubt: Option<Instant>,
}

/// A task opens the connection, so that a slow server is not killed when someone stops waiting for it.
struct Opening {
    result: watch::Receiver<Option<Result<Connection, ClientError>>>,
    _task: AbortOnDropHandle<()>,
}

impl Source {
    pub(super) fn new(
        builder: ClientBuilder,
        settings: Settings,
        audience: Arc<Audience>,
    ) -> Result<Arc<Self>, ClientError> {
        let no_runtime = |_| {
            ClientError::new(
                ClientErrorKind::InvalidConfig,
                "an MCP client needs a Tokio runtime",
            )
        };
        let runtime = Handle::try_current().map_err(no_runtime)?;
        let stderr = builder.captures_stderr.then(Tail::default);
        #[cfg_attr(not(feature = "http-client"), expect(unused_mut))]
        let mut secrets = settings.secrets;
        let (label, dial) = match builder.endpoint {
            Endpoint::Command(command) => (
                format!("`{}`", command.as_std().get_program().display()),
                Dial::Command(Box::new(Mutex::new(*command)), stderr.clone()),
            ),
            #[cfg(feature = "http-client")]
            Endpoint::Url(url) => {
                builder.headers.add_credentials_to(&mut secrets);
                let remote = super::http::Remote::new(&url, &builder.headers)?;
                #[cfg(feature = "oauth")]
                let remote = remote.with_tokens(
                    builder
                        .oauth
                        .map(|oauth| crate::oauth::Tokens::new(oauth, &url))
                        .transpose()?,
                );
                (remote.origin(), Dial::Url(Arc::new(remote)))
            }
        };
        // In front of one server, its client's timeouts are the ones that count.
        let is_single = audience.role == Role::Single;
        Ok(Arc::new(Self {
            label: settings.name.map_or(label, |name| format!("`{name}`")),
            hub: Arc::new(Hub::new(audience, secrets)),
            dial: Arc::new(dial),
            opening: Mutex::default(),
            state: Mutex::new(
                settings
                    .cache
                    .as_ref()
                    .and_then(Cache::restore)
                    .unwrap_or_default(),
            ),
            listing: tokio::sync::Mutex::default(),
            connect_timeout: builder
                .connect_timeout
                .unwrap_or(Duration::from_secs(if is_single { 3600 } else { 30 })),
            timeout: builder
                .timeout
                .or((!is_single).then_some(Duration::from_secs(60))),
            slots: Semaphore::new(settings.call_limit.unwrap_or(Semaphore::MAX_PERMITS)),
            call_limit: settings.call_limit.and_then(|it| it.try_into().ok()),
            cache: settings.cache,
            is_lazy: settings.is_lazy,
            stderr,
            runtime,
            closed: CancellationToken::new(),
            #[cfg(feature = "http-client")]
            headers: builder.headers,
        }))
    }

    pub(super) fn role(&self) -> Role {
        self.hub.audience.role
    }

    pub(super) fn failure(&self) -> Option<ClientError> {
        lock(&self.state)
            .failure
            .clone()
            .map(|failure| failure.about(&self.label))
    }

    /// The last connection that was opened, which may be lost.
    pub(super) fn current(&self) -> Option<Arc<Link>> {
        let opening = lock(&self.opening);
        let result = opening.as_ref()?.result.borrow();
        Some(result.as_ref()?.as_ref().ok()?.0.clone())
    }

    /// The current connection, or a new one if there is none or `is_unusable` says so.
    pub(super) async fn link(
        self: &Arc<Self>,
        is_unusable: impl Fn(&Link) -> bool,
    ) -> Result<Arc<Link>, ClientError> {
        let mut result = {
            let mut opening = lock(&self.opening);
            opening.take_if(|it| match &*it.result.borrow() {
                Some(Ok(Connection(link))) if is_unusable(link) => {
                    if self.role() != Role::Once && !self.dial.is_remote() {
                        tracing::warn!("MCP server {} has ended, and is started again", self.label);
                    }
                    true
                }
                result => matches!(result, Some(Err(_))),
            });
            if self.closed.is_cancelled() {
                return Err(ClientError::shut_down());
            }
            opening.get_or_insert_with(|| self.open()).result.clone()
        };
        let opened = result.wait_for(Option::is_some).await;
        match opened.as_deref() {
            Ok(Some(Ok(Connection(link)))) => Ok(link.clone()),
            Ok(Some(Err(error))) => Err(error.clone()),
            _ => Err(ClientError::shut_down()),
        }
    }

    fn open(self: &Arc<Self>) -> Opening {
        let (opened, result) = watch::channel(None);
        let (dial, hub, hello, source) = (
            self.dial.clone(),
            self.hub.clone(),
            self.hello(),
            Arc::downgrade(self),
        );
        // A request to a URL may hang for good, and is harmless to give up.
        let patience = if dial.is_remote() {
            self.connect_timeout
        } else {
            Duration::MAX
        };
        let needs_roots = self.is_lazy && hello.capabilities.get("roots").is_some();
        let task = self.runtime.spawn(async move {
            let connection = within(patience, dial.open(&hub, &hello)).await;
            if let Ok(Connection(link)) = &connection {
                let setup = source
                    .upgrade()
                    .map(|source| source.restore_settings(link.clone()));
                if let Some(setup) = setup {
                    setup.await;
                }
                if needs_roots && link.version().is_older() {
                    wait_for_roots(link).await;
                }
                hub.mark_stale();
            }
            opened.send_replace(Some(connection));
        });
        Opening {
            result,
            _task: AbortOnDropHandle::new(task),
        }
    }

    /// A command that has died stays dead unless the client follows it, and then a request waits for the first
    /// restart. Once one has failed, the next is left to its time.
    pub(super) async fn link_for_request(self: &Arc<Self>) -> Result<Arc<Link>, ClientError> {
        let current = self.current();
        if let Some(link) = current.as_ref().filter(|link| !link.is_lost()) {
            return Ok(link.clone());
        }
        if self.closed.is_cancelled() {
            return Err(ClientError::shut_down());
        }
        let failure = lock(&self.state).failure.clone();
        if self.role() == Role::Once {
            if let Some(child) = current.as_ref().and_then(|link| link.child()) {
                return Err(child.explain(ClientError::closed()).await);
            } else if let Some(failure) = failure.filter(|_| !self.dial.is_remote()) {
                return Err(failure);
            }
        } else if let Some(failure) = failure.filter(|it| {
            !matches!(
                it.kind(),
                ClientErrorKind::TimedOut | ClientErrorKind::Denied
            )
        }) {
            return Err(failure.with_kind(ClientErrorKind::Unavailable));
        }
        within(self.connect_timeout, self.link(Link::is_lost)).await
    }

    /// Closes the connection. The next request opens another, unless the client is shut down.
    pub(super) async fn disconnect(&self) {
        let (link, _opening) = (self.current(), lock(&self.opening).take());
        if let Some(link) = link {
            link.close().await;
        }
    }

    pub(super) async fn shutdown(self: &Arc<Self>) {
        self.closed.cancel();
        let source = self.clone();
        _ = self
            .runtime
            .spawn(async move {
                source.disconnect().await;
                #[cfg(feature = "oauth")]
                if let Dial::Url(remote) = &*source.dial
                    && let Some(tokens) = &remote.tokens
                {
                    tokens.finish().await;
                }
            })
            .await;
    }
}

/// An older server asks for the roots after the handshake, and nothing says when it has applied them. One that is
/// started for a call would otherwise run that call against its default folders.
async fn wait_for_roots(link: &Link) {
    const PAUSE: Duration = Duration::from_millis(100);
    for _ in 0..50 {
        tokio::time::sleep(PAUSE).await;
        if !link.routes.has_question() {
            break;
        }
    }
    tokio::time::sleep(PAUSE).await;
}

pub(super) async fn within<T>(
    time: Duration,
    work: impl Future<Output = Result<T, ClientError>>,
) -> Result<T, ClientError> {
    let late = |_| {
        ClientError::new(
            ClientErrorKind::TimedOut,
            format!("not ready within {time:?}"),
        )
    };
    tokio::time::timeout(time, work).await.map_err(late)?
}

impl Drop for Source {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}
