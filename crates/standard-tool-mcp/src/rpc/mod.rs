//! JSON-RPC, for both directions and every transport.
//!
//! A message is parsed only as far as it must be routed. The rest stays text, so that it keeps its
//! digits and the fields that we don't know. An SDK's typed messages can hold neither.

#![cfg_attr(
    not(all(feature = "http-server", feature = "http-client")),
    allow(dead_code, reason = "each side uses its own part")
)]

#[cfg(any(feature = "http-server", feature = "http-client"))]
pub(crate) mod headers;
mod object;
pub(crate) mod protocol;
pub(crate) mod relay;

use std::{
    fmt::Display,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, json, value::RawValue};

pub(crate) use self::object::Object;
use crate::wire::text::even_null;

/// Any JSON value, as text.
pub(crate) type Raw = Box<RawValue>;

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;
pub(crate) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(crate) const HEADER_MISMATCH: i64 = -32020;
pub(crate) const MISSING_CAPABILITY: i64 = -32021;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;

pub(crate) fn raw(value: &(impl Serialize + ?Sized)) -> Raw {
    serde_json::value::to_raw_value(value).unwrap_or_default()
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A request, a notification or a reply.
#[derive(Deserialize)]
pub(crate) struct Message {
    /// A JSON log line may well have an `id` and an `error`, and lacks this.
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
    pub(crate) id: Option<Raw>,
    pub(crate) method: Option<String>,
    pub(crate) params: Option<Object>,
    #[serde(default, deserialize_with = "even_null")]
    result: Option<Raw>,
    error: Option<Raw>,
}

impl Message {
    /// Our ids are whole numbers, which some peers give back as `"3"` or `3.0`.
    pub(crate) fn answers(&self) -> Option<u64> {
        own_id(self.id.as_deref().filter(|_| self.method.is_none())?)
    }

    /// Some peers write both fields, the unused one as null.
    pub(crate) fn into_reply(self) -> Option<Reply> {
        self.error
            .map(Reply::Error)
            .or(self.result.map(Reply::Result))
    }
}

pub(crate) fn own_id(id: &RawValue) -> Option<u64> {
    let number: f64 = id.get().trim_matches('"').parse().ok()?;
    (number.fract() == 0.0 && number >= 0.0).then_some(number as u64)
}

#[derive(Clone)]
pub(crate) enum Reply {
    Result(Raw),
    Error(Raw),
}

impl Reply {
    pub(crate) fn result(value: &impl Serialize) -> Self {
        Self::Result(raw(value))
    }

    pub(crate) fn empty() -> Self {
        Self::result(&json!({}))
    }

    pub(crate) fn error(code: i64, message: impl Display) -> Self {
        Self::Error(raw(&json!({"code": code, "message": message.to_string()})))
    }

    pub(crate) fn error_with(code: i64, message: impl Display, data: Value) -> Self {
        Self::Error(raw(
            &json!({"code": code, "message": message.to_string(), "data": data}),
        ))
    }

    pub(crate) fn unknown_method(method: &str) -> Self {
        Self::error(METHOD_NOT_FOUND, format!("method not found: {method:.100}"))
    }

    pub(crate) fn code(&self) -> Option<i64> {
        match self {
            Self::Error(error) => Object::parse(error)?.read("code"),
            Self::Result(_) => None,
        }
    }

    /// The message that answers the request with this id.
    pub(crate) fn to(&self, id: &RawValue) -> String {
        let (key, body) = match self {
            Self::Result(result) => (r#","result":"#, result),
            Self::Error(error) => (r#","error":"#, error),
        };
        [r#"{"jsonrpc":"2.0","id":"#, id.get(), key, body.get(), "}"].concat()
    }
}

/// A request or, without an id, a notification.
pub(crate) fn request(id: Option<u64>, method: &str, params: &Object) -> String {
    #[derive(Serialize)]
    struct Request<'a> {
        jsonrpc: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<u64>,
        method: &'a str,
        #[serde(skip_serializing_if = "Object::is_empty")]
        params: &'a Object,
    }
    serde_json::to_string(&Request {
        jsonrpc: "2.0",
        id,
        method,
        params,
    })
    .unwrap_or_default()
}

pub(crate) fn cancellation(id: u64) -> String {
    request(
        None,
        "notifications/cancelled",
        &Object::default().with("requestId", &id),
    )
}
