//! One connection to a server.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{
        CancelledNotificationParam, ClientCapabilities, ClientConfig, ClientRequest, ErrorCode,
        Implementation, ListToolsRequest, PaginatedRequestParams, ProtocolVersion, RequestId,
    },
    service::{
        ClientLifecycleMode, PeerRequestOptions, RunningService, serve_client_with_lifecycle,
    },
    transport::Transport,
};
use serde_json::Value;
use tokio::{runtime::Handle, sync::Mutex};

use super::{
    ClientError, ClientErrorKind, child::Child, failure, limits::MAX_PAGES, progress::Reporting,
};

/// What opens a connection, as often as needed.
pub(super) enum Dial {
    Command(Box<tokio::process::Command>),
    #[cfg(feature = "http-client")]
    Url(Box<super::http::Remote>),
}

impl Dial {
    pub(super) async fn open(&mut self) -> Result<Link, ClientError> {
        let newest = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        };
        match self.open_as(newest).await {
            // Some older servers quit or fail on any first request but `initialize`.
            Err(error) if error.kind() != ClientErrorKind::Denied => {
                self.open_as(ClientLifecycleMode::Initialize).await
            }
            opened => opened,
        }
    }

    async fn open_as(&mut self, mode: ClientLifecycleMode) -> Result<Link, ClientError> {
        let expired = Arc::new(AtomicBool::new(false));
        let (service, child) = match self {
            Self::Command(command) => {
                let (child, transport) = Child::spawn(command)?;
                match handshake(transport, mode).await {
                    Ok(service) => (service, Some(child)),
                    Err(error) => return Err(child.explain(error).await),
                }
            }
            #[cfg(feature = "http-client")]
            Self::Url(remote) => (
                handshake(remote.transport(expired.clone()), mode).await?,
                None,
            ),
        };
        Ok(Link {
            peer: service.peer().clone(),
            service: Mutex::new(service),
            child,
            expired,
        })
    }
}

async fn handshake(
    transport: impl Transport<RoleClient> + 'static,
    mode: ClientLifecycleMode,
) -> Result<RunningService<RoleClient, ClientConfig>, ClientError> {
    let us = Implementation::new("standard-tool", env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(ClientCapabilities::default(), us)
        .with_protocol_version(ProtocolVersion::V_2025_11_25);
    let started = serve_client_with_lifecycle(config, Reporting::new(transport), mode).await;
    started.map_err(|error| failure::of_handshake(&error))
}

pub(super) struct Link {
    peer: Peer<RoleClient>,
    service: Mutex<RunningService<RoleClient, ClientConfig>>,
    child: Option<Child>,
    /// An HTTP server has forgotten our session.
    expired: Arc<AtomicBool>,
}

impl Link {
    pub(super) fn is_expired(&self) -> bool {
        self.expired.load(Ordering::Relaxed)
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_expired()
            || self.peer.is_transport_closed()
            || self.child.as_ref().is_some_and(Child::has_exited)
    }

    pub(super) fn instructions(&self) -> Option<String> {
        self.peer.peer_info()?.instructions.clone()
    }

    fn is_before_2026(&self) -> bool {
        let server = self.peer.peer_info();
        server.is_none_or(|server| server.protocol_version.has_initialize())
    }

    /// Sends a request once, and gives its result as JSON. Dropping the future tells the server to stop.
    pub(super) async fn request(
        &self,
        request: ClientRequest,
        timeout: Option<Duration>,
    ) -> Result<Value, ServiceError> {
        let mut options = PeerRequestOptions::no_options();
        // rmcp adds this to the present, which a `Duration::MAX` would overflow.
        options.timeout = timeout.map(|timeout| timeout.min(Duration::from_secs(u32::MAX.into())));
        options.reset_timeout_on_progress = true;
        let handle = self.peer.send_request_with_option(request, options).await?;
        let mut pending = Pending {
            peer: &self.peer,
            id: Some(handle.id.clone()),
            runtime: Handle::current(),
        };
        let result = handle.await_response().await;
        pending.id = None;
        serde_json::to_value(result?).map_err(|_| ServiceError::UnexpectedResponse)
    }

    /// The entries of every page. They stay JSON, so that one that rmcp can't read doesn't hide the others.
    pub(super) async fn list(&self) -> Result<Vec<Value>, ClientError> {
        let protocol = |message: String| ClientError::new(ClientErrorKind::Protocol, message);
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        let mut cursor: Option<String> = None;
        loop {
            let page = PaginatedRequestParams::default().with_cursor(cursor.clone());
            let request = ListToolsRequest::with_param(page);
            let mut page = match self
                .request(ClientRequest::ListToolsRequest(request), None)
                .await
            {
                Ok(page) => page,
                Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => {
                    return Err(protocol("it offers no tools".into()));
                }
                Err(error) => return Err(self.explain(failure::of_request(&error)).await),
            };
            let Some(Value::Array(tools)) = page.get_mut("tools") else {
                return Err(protocol("its list has no `tools` array".into()));
            };
            // Such a server answers the empty cursor with its first page again.
            if cursor.as_deref() == Some("") && !tools.is_empty() && entries.starts_with(tools) {
                return Ok(entries);
            }
            entries.append(tools);
            let Some(next) = page["nextCursor"].as_str() else {
                return Ok(entries);
            };
            // Since 2026-07-28 an empty cursor is one like any other. Servers still write it for "none".
            if next.is_empty() && (self.is_before_2026() || seen.contains(next)) {
                return Ok(entries);
            }
            if !seen.insert(next.to_owned()) {
                return Err(protocol(format!(
                    "its list never ends: page {} repeats a cursor",
                    seen.len() + 1
                )));
            } else if seen.len() == MAX_PAGES {
                return Err(protocol(format!(
                    "its list has more than {MAX_PAGES} pages"
                )));
            }
            cursor = Some(next.to_owned());
        }
    }

    /// Adds how the server's process ended, if that is the cause.
    pub(super) async fn explain(&self, error: ClientError) -> ClientError {
        match &self.child {
            Some(child) => child.explain(error).await,
            None => error,
        }
    }

    pub(super) async fn close(&self) {
        let mut service = self.service.lock().await;
        // Closing ends an HTTP session, or closes the child's input. A server that has stopped reading can hold it up.
        let closing = service.close_with_timeout(Duration::from_secs(5));
        match &self.child {
            Some(child) => drop(tokio::join!(closing, child.stop())),
            None => drop(closing.await),
        }
    }
}

/// A request that the server is still working on.
struct Pending<'a> {
    peer: &'a Peer<RoleClient>,
    id: Option<RequestId>,
    runtime: Handle,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let peer = self.peer.clone();
            self.runtime.spawn(async move {
                peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None))
                    .await
            });
        }
    }
}
