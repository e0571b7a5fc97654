//! What a server on standard input and output still owes its client.

use std::collections::HashSet;

use rmcp::{
    ErrorData,
    model::{
        ClientJsonRpcMessage, ClientNotification, ClientRequest, RequestId, ServerJsonRpcMessage,
    },
};
use tokio::sync::watch;

/// With this many messages waiting to be written, no further request is read.
const MOST_UNWRITTEN: usize = 256;

#[derive(Default)]
pub(super) struct Ledger {
    /// The calls that have no reply yet.
    running: HashSet<RequestId>,
    unwritten: watch::Sender<usize>,
}

/// Counts one message as unwritten, until it is dropped.
pub(super) struct Unwritten(watch::Sender<usize>);

impl Ledger {
    pub(super) fn received(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            ClientJsonRpcMessage::Request(sent) => {
                if let ClientRequest::CallToolRequest(_) = sent.request {
                    self.running.insert(sent.id.clone());
                }
            }
            ClientJsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancel) = &sent.notification
                    && let Some(id) = &cancel.params.request_id
                {
                    self.running.remove(id);
                }
            }
            _ => {}
        }
    }

    pub(super) fn sending(&mut self, message: &ServerJsonRpcMessage) -> Unwritten {
        let answered = match message {
            ServerJsonRpcMessage::Response(reply) => Some(&reply.id),
            ServerJsonRpcMessage::Error(reply) => reply.id.as_ref(),
            _ => None,
        };
        if let Some(id) = answered {
            self.running.remove(id);
        }
        self.unwritten.send_modify(|count| *count += 1);
        Unwritten(self.unwritten.clone())
    }

    /// Waits while the client is not reading its replies.
    pub(super) async fn room(&self) {
        let mut unwritten = self.unwritten.subscribe();
        // It fails only once the sender is gone, and that is ours.
        let _ = unwritten.wait_for(|count| *count < MOST_UNWRITTEN).await;
    }

    /// A reply for each call that will get no other.
    pub(super) fn abandon(&mut self) -> Vec<ServerJsonRpcMessage> {
        let message = "the server stopped before the call had finished; it may have taken effect";
        let reply =
            |id| ServerJsonRpcMessage::error(ErrorData::internal_error(message, None), Some(id));
        self.running.drain().map(reply).collect()
    }
}

impl Drop for Unwritten {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
