//! One HTTP request: the guard, the body and the caller, and then the handler.

use std::{
    convert::Infallible,
    fmt,
    future::ready,
    sync::Arc,
    task::{self, Poll},
    time::Duration,
};

use bytes::{Buf, BufMut, Bytes};
use http::{
    HeaderValue, Response, StatusCode,
    header::{ALLOW, AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE, COOKIE, WWW_AUTHENTICATE},
    request::Parts,
};
use http_body::{Body, Frame};
use http_body_util::BodyExt;
use serde_json::{json, value::RawValue};
use standard_tool::{BoxFuture, Context};
use tokio_util::sync::CancellationToken;

use super::{
    body::{Events, HttpBody},
    checks,
    guard::Guard,
    protected::{Published, WELL_KNOWN},
};
use crate::{
    rpc::{
        HEADER_MISMATCH, METHOD_NOT_FOUND, MISSING_CAPABILITY, Message, Object, PARSE_ERROR, Reply,
        UNSUPPORTED_VERSION, headers, protocol::Hello, relay::Caller,
    },
    server::{
        Refusal, Request,
        handler::{self, Incoming},
        shared::Shared,
    },
};

/// How long a client has to send a request's head, and again its body. It also ends idle connections, and is longer
/// than the minute for which load balancers commonly keep theirs.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// How long the rest of an oversized body is read and thrown away. Many clients read no reply before they have sent
/// everything, and would see a reset connection in place of the refusal.
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);

/// An MCP server as a tower service, from [`Server::into_service`](crate::Server::into_service).
///
/// It keeps no session, so any replica can answer any request. Clones share the limit on calls.
///
/// ```
/// # let tools = standard_tool::ToolSet::new();
/// let service = standard_tool_mcp::Server::new(tools).allow_host("tools.example.com").into_service()?;
/// let app: axum::Router = axum::Router::new().route_service("/mcp", service);
/// # Ok::<(), standard_tool_mcp::ServerError>(())
/// ```
#[derive(Clone)]
pub struct HttpService(Arc<Inner>);

struct Inner {
    shared: Arc<Shared>,
    guard: Guard,
    published: Option<Published>,
}

impl HttpService {
    pub(super) fn new(shared: Arc<Shared>, guard: Guard, published: Option<Published>) -> Self {
        Self(Arc::new(Inner {
            shared,
            guard,
            published,
        }))
    }

    pub(super) fn stopping(&self) -> &CancellationToken {
        &self.0.shared.stopping
    }

    pub(super) async fn respond<B: Body + Send + 'static>(
        &self,
        request: http::Request<B>,
    ) -> Response<HttpBody> {
        let published = self.0.published.as_ref();
        if request.uri().path().starts_with(WELL_KNOWN) {
            return match published.filter(|_| request.method() == http::Method::GET) {
                Some(published) => json_response(StatusCode::OK, published.document.clone()),
                None => refuse(&Refusal::new(
                    StatusCode::NOT_FOUND,
                    "this server takes no OAuth tokens",
                )),
            };
        }
        let refusal = match self.try_respond(request).await {
            Ok(response) => return response,
            Err(refusal) => refusal,
        };
        refuse(
            &published
                .into_iter()
                .fold(refusal, |refusal, published| published.complete(refusal)),
        )
    }

    async fn try_respond<B: Body + Send + 'static>(
        &self,
        request: http::Request<B>,
    ) -> Result<Response<HttpBody>, Refusal> {
        let Inner { shared, guard, .. } = &*self.0;
        let (head, body) = request.into_parts();
        guard.check_site(&head.uri, &head.headers)?;
        guard.check_token(&head.headers)?;
        let body = tokio::time::timeout(READ_TIMEOUT, read(body, shared.request_limit))
            .await
            .map_err(|_| {
                Refusal::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "the request's body took too long to arrive",
                )
            })??;

        let mut message = serde_json::from_slice::<Message>(&body);
        drop(body);
        let params = message
            .as_mut()
            .ok()
            .and_then(|message| message.params.take());
        let mut params = params.unwrap_or_default();
        let meta = params
            .take("_meta")
            .and_then(|meta| Object::parse(&meta))
            .unwrap_or_default();
        let describe = || Request {
            headers: head.headers.clone(),
            extensions: head.extensions.clone(),
            ..Request::with_meta(&meta)
        };
        let context = shared.hooks.context(describe).await?;
        checks::method_and_types(&head)?;
        let (id, method) = match message {
            Ok(Message {
                id: Some(id),
                method: Some(method),
                ..
            }) => (id, method),
            // Without a session, a notification or a reply has nothing to concern.
            Ok(_) => {
                return Ok(respond_with(
                    StatusCode::ACCEPTED,
                    HttpBody::whole(String::new()),
                    None,
                ));
            }
            Err(error) => {
                let refusal = Reply::error(
                    PARSE_ERROR,
                    format!(
                        "this is not one JSON-RPC 2.0 message ({:?})",
                        error.classify()
                    ),
                );
                return Ok(json_response(
                    StatusCode::BAD_REQUEST,
                    refusal.to(RawValue::NULL),
                ));
            }
        };
        let hello = match self.check(&head, &method, &params, &meta, &context) {
            Ok(hello) => hello,
            Err(refusal) => return Ok(json_response(StatusCode::BAD_REQUEST, refusal.to(&id))),
        };
        let (events, notifications) = Events::new();
        #[cfg(feature = "tracing")]
        let meta = crate::trace::with_headers(meta, &head.headers);
        let caller = Caller::new(hello, meta, Arc::new(events));
        let credentials = [AUTHORIZATION, COOKIE]
            .iter()
            .filter_map(|name| head.headers.get(name))
            .flat_map(HeaderValue::as_bytes)
            .copied()
            .collect();
        let request = Incoming {
            id,
            method,
            params,
            caller,
            context: Some(context),
            credentials,
        };
        Ok(answer(shared.clone(), request, notifications).await)
    }

    fn check(
        &self,
        head: &Parts,
        method: &str,
        params: &Object,
        meta: &Object,
        context: &Context,
    ) -> Result<Hello, Reply> {
        let hello = checks::hello(&head.headers, method, params, meta)?;
        if hello.version.is_older() {
            return Ok(hello);
        }
        let mut mirrored = Vec::new();
        if let Some(name) = params.text("name").filter(|_| method == "tools/call") {
            let access = handler::access(&self.0.shared, context)?;
            let listing = access
                .tools
                .get(&name)
                .and_then(|tool| access.catalog.listing(tool).ok());
            mirrored.extend(listing.iter().flat_map(|listing| listing.mirrored.clone()));
        }
        checks::routing(&head.headers, headers::expected(method, params, &mirrored))?;
        Ok(hello)
    }
}

/// The reply as JSON, unless a notification comes before it.
async fn answer(
    shared: Arc<Shared>,
    request: Incoming,
    mut events: tokio::sync::mpsc::Receiver<Bytes>,
) -> Response<HttpBody> {
    let (id, version) = (request.id.clone(), request.caller.hello.version);
    let mut reply: BoxFuture<'static, Reply> =
        Box::pin(async move { handler::handle(&shared, request).await });
    let first = tokio::select! {
        biased;
        ended = &mut reply => {
            let Ok(first) = events.try_recv() else {
                let status = match ended.code().filter(|_| !version.is_older()) {
                    Some(UNSUPPORTED_VERSION | MISSING_CAPABILITY | HEADER_MISMATCH) => StatusCode::BAD_REQUEST,
                    Some(METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
                    _ => StatusCode::OK,
                };
                return json_response(status, ended.to(&id));
            };
            reply = Box::pin(ready(ended));
            first
        }
        Some(first) = events.recv() => first,
    };
    let body = HttpBody::stream(first, events, Box::pin(async move { reply.await.to(&id) }));
    let mut response = respond_with(StatusCode::OK, body, Some("text/event-stream"));
    response
        .headers_mut()
        .insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
        .headers_mut()
        .insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

async fn read<B: Body + Send + 'static>(body: B, limit: usize) -> Result<Bytes, Refusal> {
    let (mut body, mut bytes) = (Box::pin(body), Vec::new());
    let mut fits = body.size_hint().lower() <= limit as u64;
    while fits {
        match body.frame().await.map(|frame| frame.map(Frame::into_data)) {
            None | Some(Ok(Err(_))) => return Ok(bytes.into()),
            Some(Ok(Ok(data))) if data.remaining() > limit - bytes.len() => fits = false,
            Some(Ok(Ok(data))) => bytes.put(data),
            Some(Err(_)) => {
                return Err(Refusal::new(
                    StatusCode::BAD_REQUEST,
                    "the request's body broke off",
                ));
            }
        }
    }
    tokio::spawn(tokio::time::timeout(DISCARD_TIMEOUT, async move {
        while let Some(Ok(_)) = body.frame().await {}
    }));
    Err(Refusal::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("the request is larger than {limit} bytes"),
    ))
}

/// It is open to anyone, so it tells nothing else.
pub(super) fn health(is_stopping: bool) -> Response<HttpBody> {
    match is_stopping {
        true => json_response(
            StatusCode::SERVICE_UNAVAILABLE,
            json!({"status": "stopping"}).to_string(),
        ),
        false => json_response(StatusCode::OK, json!({"status": "ok"}).to_string()),
    }
}

pub(super) fn json_response(status: StatusCode, body: String) -> Response<HttpBody> {
    respond_with(status, HttpBody::whole(body), Some("application/json"))
}

fn respond_with(
    status: StatusCode,
    body: HttpBody,
    media_type: Option<&'static str>,
) -> Response<HttpBody> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .extend(media_type.map(|it| (CONTENT_TYPE, HeaderValue::from_static(it))));
    response
}

pub(super) fn refuse(refusal: &Refusal) -> Response<HttpBody> {
    tracing::info!(status = refusal.status.as_u16(), "refused a request");
    let mut response = json_response(refusal.status, refusal.to_reply().to(RawValue::NULL));
    if refusal.status == StatusCode::METHOD_NOT_ALLOWED {
        response
            .headers_mut()
            .insert(ALLOW, HeaderValue::from_static("POST"));
    }
    if let Some(challenge) = &refusal.challenge {
        let challenge =
            HeaderValue::from_str(challenge).unwrap_or(HeaderValue::from_static("Bearer"));
        response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    }
    response
}

impl<B: Body + Send + 'static> tower_service::Service<http::Request<B>> for HttpService {
    type Response = Response<HttpBody>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<B>) -> Self::Future {
        let service = self.clone();
        Box::pin(async move { Ok(service.respond(request).await) })
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService")
            .field("name", &self.0.shared.info.name)
            .finish_non_exhaustive()
    }
}
