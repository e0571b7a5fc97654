//! A call or a listing on its way, whose JSON goes around rmcp as text.
//!
//! rmcp still matches ids, keeps time and cancels. But it would round long numbers, drop fields that it doesn't know,
//! and skip a reply that it can't parse, which leaves the caller waiting for a call that has ended.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, GetMeta, RequestId, RequestMetaObject,
};
use serde::Serialize;
use serde_json::{Value, value::RawValue};
use standard_tool::Context;

#[derive(Default)]
pub(super) struct Exchange {
    /// A listing has none.
    pub(super) call: Option<Call>,
    reply: Mutex<Option<Reply>>,
}

pub(super) struct Call {
    pub(super) arguments: Box<RawValue>,
    pub(super) context: Context,
}

pub(super) enum Reply {
    /// The text of `result`.
    Result(String),
    Error(Value),
    /// With the reason.
    Unreadable(String),
    TooLarge,
}

impl Exchange {
    pub(super) fn for_call(call: Call) -> Self {
        Self {
            call: Some(call),
            reply: Mutex::default(),
        }
    }

    pub(super) fn of(request: &ClientRequest) -> Option<Arc<Self>> {
        request.extensions().get::<Weak<Self>>()?.upgrade()
    }

    pub(super) fn set_reply(&self, reply: Reply) {
        *lock(&self.reply) = Some(reply);
    }

    pub(super) fn take_reply(&self) -> Option<Reply> {
        lock(&self.reply).take()
    }
}

/// The exchanges of one connection that have no reply yet.
#[derive(Default)]
pub(super) struct Waiting(Mutex<HashMap<RequestId, Weak<Exchange>>>);

impl Waiting {
    pub(super) fn add(&self, id: RequestId, exchange: &Arc<Exchange>) {
        let mut waiting = lock(&self.0);
        waiting.retain(|_, exchange| exchange.strong_count() > 0);
        waiting.insert(id, Arc::downgrade(exchange));
    }

    pub(super) fn remove(&self, id: &RequestId) -> Option<Arc<Exchange>> {
        lock(&self.0).remove(id)?.upgrade()
    }
}

/// A message as JSON text. A call whose caller has left gives none, since its arguments have left too.
pub(super) fn write(message: &ClientJsonRpcMessage) -> Option<Vec<u8>> {
    #[derive(Serialize)]
    struct Request<'a> {
        jsonrpc: &'a str,
        id: &'a RequestId,
        method: &'a str,
        params: Params<'a>,
    }
    #[derive(Serialize)]
    struct Params<'a> {
        name: &'a str,
        arguments: &'a RawValue,
        _meta: &'a RequestMetaObject,
    }

    let ClientJsonRpcMessage::Request(sent) = message else {
        return serde_json::to_vec(message).ok();
    };
    let ClientRequest::CallToolRequest(call) = &sent.request else {
        return serde_json::to_vec(message).ok();
    };
    let exchange = Exchange::of(&sent.request)?;
    let request = Request {
        jsonrpc: "2.0",
        id: &sent.id,
        method: "tools/call",
        params: Params {
            name: &call.params.name,
            arguments: &exchange.call.as_ref()?.arguments,
            _meta: sent.request.get_meta(),
        },
    };
    serde_json::to_vec(&request).ok()
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
