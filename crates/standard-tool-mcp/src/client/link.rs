//! One connection to a server.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{
        CancelledNotificationParam, ClientConfig, ClientRequest, GetExtensions, RequestId,
        ServerResult, SubscriptionFilter,
    },
    service::{PeerRequestOptions, RunningService},
};
use tokio::{runtime::Handle, sync::Mutex, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{
    ClientError,
    child::Child,
    exchange::{Exchange, Reply},
    failure,
    watched::{News, StaleOnDrop},
};

/// How long a listing waits to be sure that it will hear of the next change.
const ACKNOWLEDGEMENT: Duration = Duration::from_secs(2);

pub(super) struct Link {
    peer: Peer<RoleClient>,
    service: Mutex<RunningService<RoleClient, ClientConfig>>,
    child: Option<Child>,
    news: Arc<News>,
    subscription: Mutex<Option<AbortOnDropHandle<()>>>,
}

impl Link {
    pub(super) fn new(
        service: RunningService<RoleClient, ClientConfig>,
        child: Option<Child>,
        news: Arc<News>,
    ) -> Self {
        Self {
            peer: service.peer().clone(),
            service: Mutex::new(service),
            child,
            news,
            subscription: Mutex::default(),
        }
    }

    pub(super) fn is_remote(&self) -> bool {
        self.child.is_none()
    }

    pub(super) fn is_expired(&self) -> bool {
        self.news.is_expired.load(Ordering::Relaxed)
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_expired()
            || self.news.is_closed.load(Ordering::Relaxed)
            || self.peer.is_transport_closed()
            || self.child.as_ref().is_some_and(Child::has_exited)
    }

    pub(super) fn instructions(&self) -> Option<String> {
        self.peer.peer_info()?.instructions.clone()
    }

    pub(super) fn is_before_2026(&self) -> bool {
        let server = self.peer.peer_info();
        server.is_none_or(|server| server.protocol_version.has_initialize())
    }

    /// Sends a request once, and gives its reply with what rmcp made of it. Dropping the future tells the server to
    /// stop.
    pub(super) async fn request(
        &self,
        mut request: ClientRequest,
        exchange: Exchange,
        timeout: Option<Duration>,
    ) -> Result<(Reply, ServerResult), ClientError> {
        let exchange = Arc::new(exchange);
        request.extensions_mut().insert(Arc::downgrade(&exchange));
        match self.send(request, timeout).await {
            Ok(result) => Ok((
                exchange.take_reply().ok_or_else(ClientError::closed)?,
                result,
            )),
            Err(error) => Err(self.explain(failure::of_request(&error)).await),
        }
    }

    async fn send(
        &self,
        request: ClientRequest,
        timeout: Option<Duration>,
    ) -> Result<ServerResult, ServiceError> {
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
        result
    }

    /// Asks to hear of changes to the list, unless that is done. An older server tells of them unasked.
    pub(super) async fn subscribe(&self) {
        let server = self.peer.peer_info();
        let tools = server
            .as_ref()
            .and_then(|server| server.capabilities.tools.as_ref());
        let is_offered = tools.is_some_and(|tools| tools.list_changed == Some(true));
        let mut current = self.subscription.lock().await;
        let is_subscribed = current.as_ref().is_some_and(|task| !task.is_finished());
        if self.is_before_2026() || !is_offered || is_subscribed {
            return;
        }
        // If the server doesn't agree, its list is read again from time to time.
        let stale = StaleOnDrop(self.news.stale.clone());
        let filter = SubscriptionFilter::builder().tools_list_changed().build();
        if let Ok(Ok(mut subscription)) = timeout(ACKNOWLEDGEMENT, self.peer.listen(filter)).await {
            *current = Some(AbortOnDropHandle::new(tokio::spawn(async move {
                let _stale = stale;
                // The transport has seen each notification already.
                while let Ok(Some(_)) = subscription.next().await {}
            })));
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
        self.subscription.lock().await.take();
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
