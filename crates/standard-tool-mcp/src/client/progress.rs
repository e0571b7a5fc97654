//! A server's progress notifications, as reports to the call's context.

use std::{collections::HashMap, sync::Weak};

use rmcp::{
    RoleClient,
    model::{
        ClientJsonRpcMessage, GetExtensions, GetMeta, ProgressToken, ServerJsonRpcMessage,
        ServerNotification,
    },
    transport::Transport,
};
use standard_tool::{Context, Progress};

/// Travels with a request, and lapses when the call ends.
#[derive(Clone)]
pub(super) struct Listener(pub(super) Weak<Context>);

/// Reports from inside the transport. rmcp's own handlers each get a task, so they can run out of order, or after the
/// result.
pub(super) struct Reporting<T> {
    transport: T,
    listeners: HashMap<ProgressToken, Weak<Context>>,
}

impl<T> Reporting<T> {
    pub(super) fn new(transport: T) -> Self {
        Self {
            transport,
            listeners: HashMap::new(),
        }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Reporting<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        if let ClientJsonRpcMessage::Request(sent) = &message
            && let Some(Listener(context)) = sent.request.extensions().get()
            && let Some(token) = sent.request.get_meta().get_progress_token()
        {
            self.listeners
                .retain(|_, context| context.strong_count() > 0);
            self.listeners.insert(token, context.clone());
        }
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.transport.receive().await?;
        if let ServerJsonRpcMessage::Notification(received) = &message
            && let ServerNotification::ProgressNotification(notification) = &received.notification
            && let Some(context) = self
                .listeners
                .get(&notification.params.progress_token)
                .and_then(Weak::upgrade)
        {
            let params = &notification.params;
            let report = params
                .total
                .into_iter()
                .fold(Progress::new(params.progress), Progress::with_total);
            context.report_progress(params.message.iter().fold(report, Progress::with_message));
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.transport.close().await
    }
}
