//! What Streamable HTTP asks of a request's headers.

use http::{
    HeaderMap, Method, StatusCode,
    header::{ACCEPT, CONTENT_TYPE, HeaderName},
    request::Parts,
};

use crate::{
    rpc::{
        HEADER_MISMATCH, INVALID_REQUEST, Object, Reply, headers,
        protocol::{Hello, VERSION, Version},
    },
    server::{Refusal, handler},
};

pub(super) fn method_and_types(head: &Parts) -> Result<(), Refusal> {
    let has = |header: HeaderName, wanted: &str| {
        let values = head
            .headers
            .get_all(header)
            .into_iter()
            .filter_map(|it| it.to_str().ok());
        let mut types = values
            .flat_map(|list| list.split(','))
            .filter_map(|it| it.split(';').next());
        types.any(|it| it.trim().eq_ignore_ascii_case(wanted))
    };
    let (status, message) = if head.method != Method::POST {
        (
            StatusCode::METHOD_NOT_ALLOWED,
            "send a POST: this server keeps no session",
        )
    } else if !has(ACCEPT, "application/json") || !has(ACCEPT, "text/event-stream") {
        (
            StatusCode::NOT_ACCEPTABLE,
            "`Accept` must name both application/json and text/event-stream",
        )
    } else if !has(CONTENT_TYPE, "application/json") {
        (
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "`Content-Type` must be application/json",
        )
    } else {
        return Ok(());
    };
    Err(Refusal::new(status, message))
}

/// The client, whose version the header and the body must agree on.
pub(super) fn hello(
    sent: &HeaderMap,
    method: &str,
    params: &Object,
    meta: &Object,
) -> Result<Hello, Reply> {
    let in_header = only(sent, &HeaderName::from_static(headers::VERSION))?;
    if method == "initialize" && !meta.has(VERSION) {
        if in_header.is_some() && in_header != params.text("protocolVersion") {
            return Err(Reply::error(
                INVALID_REQUEST,
                "`MCP-Protocol-Version` differs from `protocolVersion`",
            ));
        }
    } else if meta
        .text(VERSION)
        .is_some_and(|in_body| Some(in_body) != in_header)
    {
        return Err(mismatch(headers::VERSION));
    }
    if let Some(hello) = handler::hello(method, params, meta)? {
        return Ok(hello);
    }
    match in_header.map(|text| Version::known(&text).ok_or(text)) {
        None => Ok(Hello::anonymous(Version::ASSUMED)),
        Some(Ok(version)) if version.is_older() => Ok(Hello::anonymous(version)),
        Some(Ok(_)) => Err(handler::lacks(VERSION)),
        Some(Err(unknown)) => Err(handler::unsupported(&unknown)),
    }
}

/// A proxy may have routed the request by these, so they must say what the body says.
pub(super) fn routing(
    sent: &HeaderMap,
    expected: Vec<(HeaderName, Option<String>)>,
) -> Result<(), Reply> {
    // An integer may be written `42.0`.
    fn whole(text: &str) -> &str {
        match text.split_once('.') {
            Some((whole, zeros))
                if whole.parse::<i64>().is_ok() && zeros.bytes().all(|it| it == b'0') =>
            {
                whole
            }
            _ => text,
        }
    }
    for (name, text) in expected {
        if only(sent, &name)?.as_deref().map(whole) != text.as_deref().map(whole) {
            return Err(mismatch(name.as_str()));
        }
    }
    Ok(())
}

fn only(sent: &HeaderMap, name: &HeaderName) -> Result<Option<String>, Reply> {
    let mut values = sent.get_all(name).iter().map(headers::decode);
    match (values.next(), values.next()) {
        (None, _) => Ok(None),
        (Some(Some(text)), None) => Ok(Some(text)),
        _ => Err(mismatch(name.as_str())),
    }
}

fn mismatch(header: &str) -> Reply {
    Reply::error(
        HEADER_MISMATCH,
        format!("the header `{header}` is missing, repeated, or differs from the body"),
    )
}
