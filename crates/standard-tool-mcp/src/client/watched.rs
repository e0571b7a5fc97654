//! What passes through any transport, as news for the client: a call's progress, a changed list, a lost connection.
//!
//! rmcp's own handlers each get a task, so they can run out of order, or after a call's result.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use rmcp::{
    RoleClient,
    model::{
        ClientJsonRpcMessage, GetMeta, ProgressNotificationParam, ProgressToken,
        ServerJsonRpcMessage, ServerNotification,
    },
    transport::Transport,
};
use standard_tool::Progress;
use tokio::sync::Notify;

use super::exchange::{Exchange, Waiting};

/// What a connection shares with its transport.
pub(super) struct News {
    pub(super) waiting: Waiting,
    /// Told whenever the list may be out of date.
    pub(super) stale: Arc<Notify>,
    pub(super) is_closed: AtomicBool,
    /// An HTTP server has forgotten our session.
    pub(super) is_expired: AtomicBool,
}

impl News {
    pub(super) fn new(stale: Arc<Notify>) -> Self {
        Self {
            waiting: Waiting::default(),
            stale,
            is_closed: AtomicBool::new(false),
            is_expired: AtomicBool::new(false),
        }
    }
}

/// Held for as long as a server's notifications are heard. After that, a change may go unnoticed.
pub(super) struct StaleOnDrop(pub(super) Arc<Notify>);

impl Drop for StaleOnDrop {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

pub(super) struct Watched<T> {
    transport: T,
    news: Arc<News>,
    listeners: HashMap<ProgressToken, Weak<Exchange>>,
}

impl<T> Watched<T> {
    pub(super) fn new(transport: T, news: Arc<News>) -> Self {
        Self {
            transport,
            news,
            listeners: HashMap::new(),
        }
    }

    fn report(&self, sent: &ProgressNotificationParam) {
        let exchange = self
            .listeners
            .get(&sent.progress_token)
            .and_then(Weak::upgrade);
        let Some(call) = exchange
            .as_ref()
            .and_then(|exchange| exchange.call.as_ref())
        else {
            return;
        };
        let mut report = Progress::new(sent.progress);
        if let Some(total) = sent.total {
            report = report.with_total(total);
        }
        if let Some(message) = &sent.message {
            report = report.with_message(message);
        }
        call.context.report_progress(report);
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Watched<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        if let ClientJsonRpcMessage::Request(sent) = &message
            && let Some(exchange) = Exchange::of(&sent.request)
        {
            self.news.waiting.add(sent.id.clone(), &exchange);
            if let Some(token) = sent.request.get_meta().get_progress_token() {
                self.listeners
                    .retain(|_, exchange| exchange.strong_count() > 0);
                self.listeners.insert(token, Arc::downgrade(&exchange));
            }
        }
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let Some(message) = self.transport.receive().await else {
            self.news.is_closed.store(true, Ordering::Relaxed);
            self.news.stale.notify_one();
            return None;
        };
        if let ServerJsonRpcMessage::Notification(received) = &message {
            match &received.notification {
                ServerNotification::ProgressNotification(progress) => self.report(&progress.params),
                ServerNotification::ToolListChangedNotification(_) => self.news.stale.notify_one(),
                _ => {}
            }
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.transport.close().await
    }
}
