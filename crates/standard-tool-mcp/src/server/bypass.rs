//! A call's JSON, carried around rmcp as text, on every transport.
//!
//! rmcp builds three trees of the arguments and wants one of the result. A tool needs none, and a tree rounds long
//! numbers. So the transport [takes the arguments out](super::peek) of the request, and the handler leaves the whole
//! reply here. rmcp sees a call without arguments, and a stand-in for its result.

use std::sync::{Mutex, PoisonError};

use rmcp::model::{CallToolResult, ContentBlock, JsonRpcResponse, JsonRpcVersion2_0, RequestId};
use standard_tool::Json;
use standard_tool_schema::digits;

use crate::wire::write::CallResult;

/// Belongs to one request.
pub(super) struct Bypass {
    arguments: Slot<String>,
    reply: Slot<Vec<u8>>,
    /// Over HTTP, a reply that follows progress is an event in rmcp's stream, and can't be swapped.
    pub(super) outlasts_progress: bool,
}

struct Slot<T>(Mutex<Option<T>>);

impl<T> Slot<T> {
    fn replace(&self, value: Option<T>) -> Option<T> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut held, value)
    }
}

impl Bypass {
    pub(super) fn new(arguments: Option<String>, outlasts_progress: bool) -> Self {
        Self {
            arguments: Slot(Mutex::new(arguments)),
            reply: Slot(Mutex::default()),
            outlasts_progress,
        }
    }

    /// The arguments, if they were taken out of the message.
    pub(super) fn take_arguments(&self) -> Option<Json> {
        self.arguments.replace(None).map(Json::from_text)
    }

    /// Keeps the reply, and gives the stand-in. A client sees that only if it gave two calls one id.
    pub(super) fn keep(&self, id: RequestId, result: CallResult) -> CallToolResult {
        let reply = JsonRpcResponse {
            jsonrpc: JsonRpcVersion2_0,
            id,
            result,
        };
        self.reply.replace(
            serde_json::to_string(&reply)
                .ok()
                .map(|text| digits::restore(text).into_bytes()),
        );
        let lost = "the call ran, but its result was lost, since another request had the same id";
        CallToolResult::error(vec![ContentBlock::text(lost)])
    }

    /// The message to send in place of the stand-in.
    pub(super) fn take_reply(&self) -> Option<Vec<u8>> {
        self.reply.replace(None)
    }
}
