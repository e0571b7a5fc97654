//! A server's message, from any transport. A reply goes to its [exchange](super::exchange), and rmcp gets what it
//! needs to end the request.

use rmcp::{
    ErrorData,
    model::{RequestId, ServerJsonRpcMessage, ServerResult},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{
    exchange::{Reply, Waiting},
    mend::{self, Skeleton},
};
use crate::wire::text::even_null;

#[derive(Deserialize)]
struct Envelope<'a> {
    jsonrpc: Option<IgnoredAny>,
    #[serde(default)]
    id: Value,
    method: Option<IgnoredAny>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

impl Envelope<'_> {
    /// Our ids are whole numbers, which some servers give back as `"3"` or `3.0`.
    fn answers(&self) -> Option<RequestId> {
        // A JSON log line may well have an `id` and an `error`.
        if self.jsonrpc.is_none() || self.method.is_some() {
            return None;
        }
        let number = match &self.id {
            Value::String(text) => text.parse().ok()?,
            id => id.as_f64().filter(|id| id.fract() == 0.0)? as i64,
        };
        Some(RequestId::Number(number))
    }

    /// Some servers write both fields, the unused one as null.
    fn reply(&self) -> Reply {
        match (self.error, self.result) {
            (Some(error), _) => match standard_tool_schema::digits::read(error.get()) {
                Ok(error) => Reply::Error(error),
                Err(error) => Reply::Unreadable(error.to_string()),
            },
            (None, Some(result)) => Reply::Result(result.get().to_owned()),
            (None, None) => Reply::Unreadable("it has neither `result` nor `error`".into()),
        }
    }
}

/// `asked` is the request that these bytes answer, where the transport tells. Bytes that are no message give none.
pub(super) fn read(
    bytes: &[u8],
    asked: Option<&RequestId>,
    waiting: &Waiting,
) -> Option<ServerJsonRpcMessage> {
    let text = mend::text(bytes);
    let parsed = || serde_json::from_str(&text).ok();
    let (id, reply) = match serde_json::from_str::<Envelope<'_>>(&text) {
        Ok(envelope) => match asked.cloned().or_else(|| envelope.answers()) {
            Some(id) => (id, envelope.reply()),
            None => return parsed(),
        },
        Err(error) => {
            let id = asked.cloned().or_else(|| answers(&Skeleton::of(bytes)))?;
            (id, Reply::Unreadable(error.to_string()))
        }
    };
    let Some(exchange) = waiting.remove(&id) else {
        return Some(parsed().unwrap_or_else(|| failed(id)));
    };
    let is_a_list = exchange.call.is_none() && matches!(reply, Reply::Result(_));
    exchange.set_reply(reply);
    // rmcp learns from a list which arguments to repeat in headers.
    let list = is_a_list.then(parsed).flatten();
    Some(list.unwrap_or_else(|| ended(id)))
}

/// Ends the request whose reply was too large to keep.
pub(super) fn too_large(skeleton: &Skeleton, waiting: &Waiting) -> Option<ServerJsonRpcMessage> {
    let id = answers(skeleton)?;
    let Some(exchange) = waiting.remove(&id) else {
        return Some(failed(id));
    };
    exchange.set_reply(Reply::TooLarge);
    Some(ended(id))
}

fn answers(skeleton: &Skeleton) -> Option<RequestId> {
    let text = skeleton.finish();
    serde_json::from_slice::<Envelope<'_>>(&text)
        .ok()?
        .answers()
}

fn ended(id: RequestId) -> ServerJsonRpcMessage {
    ServerJsonRpcMessage::response(ServerResult::empty(()), id)
}

fn failed(id: RequestId) -> ServerJsonRpcMessage {
    ServerJsonRpcMessage::error(
        ErrorData::parse_error("something that is not MCP", None),
        Some(id),
    )
}
