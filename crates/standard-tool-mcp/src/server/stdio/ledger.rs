//! What a server on standard input and output still owes its client.

use std::{collections::HashMap, sync::Arc};

use rmcp::{
    ErrorData,
    model::{
        ClientJsonRpcMessage, ClientNotification, ClientRequest, RequestId, ServerJsonRpcMessage,
    },
};

use crate::server::bypass::Bypass;

/// The calls that have no reply yet.
#[derive(Default)]
pub(super) struct Ledger(HashMap<RequestId, Option<Arc<Bypass>>>);

impl Ledger {
    pub(super) fn received(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            ClientJsonRpcMessage::Request(sent) => {
                if let ClientRequest::CallToolRequest(call) = &sent.request {
                    self.0
                        .insert(sent.id.clone(), call.extensions.get().cloned());
                }
            }
            ClientJsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancel) = &sent.notification
                    && let Some(id) = &cancel.params.request_id
                {
                    self.0.remove(id);
                }
            }
            _ => {}
        }
    }

    /// Notes a message that is going out. For a stand-in, it gives the real reply.
    pub(super) fn sending(&mut self, message: &ServerJsonRpcMessage) -> Option<Vec<u8>> {
        let answered = match message {
            ServerJsonRpcMessage::Response(reply) => &reply.id,
            ServerJsonRpcMessage::Error(reply) => reply.id.as_ref()?,
            _ => return None,
        };
        self.0.remove(answered).flatten()?.take_reply()
    }

    /// A reply for each call that will get no other.
    pub(super) fn abandon(&mut self) -> Vec<ServerJsonRpcMessage> {
        let message = "the server stopped before the call had finished; it may have taken effect";
        let reply = |(id, _)| {
            ServerJsonRpcMessage::error(ErrorData::internal_error(message, None), Some(id))
        };
        self.0.drain().map(reply).collect()
    }
}
