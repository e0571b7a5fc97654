//! One HTTP request: the guard, the body and the caller, and then rmcp.

use std::{
    convert::Infallible,
    fmt,
    pin::Pin,
    sync::Arc,
    task::{self, Poll},
    time::Duration,
};

use bytes::{Buf, BufMut, Bytes};
use http::{
    HeaderValue, Response, StatusCode,
    header::{CONTENT_TYPE, WWW_AUTHENTICATE},
};
use http_body::{Body, Frame, SizeHint};
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::{Value, json};
use standard_tool::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::guard::Guard;
use crate::server::{
    Refusal, Request, bypass::Bypass, handler::Handler, peek::Peek, shared::Shared,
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
    config: StreamableHttpServerConfig,
    sessions: Arc<NeverSessionManager>,
}

impl HttpService {
    pub(super) fn new(shared: Arc<Shared>, guard: Guard) -> Self {
        // The guard checks hosts and origins before the body is read, so rmcp need not.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(shared.request_limit);
        Self(Arc::new(Inner {
            shared,
            guard,
            config,
            sessions: Arc::default(),
        }))
    }

    pub(super) fn stopping(&self) -> &CancellationToken {
        &self.0.shared.stopping
    }

    pub(super) async fn respond<B: Body + Send + 'static>(
        &self,
        request: http::Request<B>,
    ) -> Response<HttpBody> {
        self.try_respond(request)
            .await
            .unwrap_or_else(|refusal| refuse(&refusal))
    }

    async fn try_respond<B: Body + Send + 'static>(
        &self,
        request: http::Request<B>,
    ) -> Result<Response<HttpBody>, Refusal> {
        let Inner {
            shared,
            guard,
            config,
            sessions,
        } = &*self.0;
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

        let peek = Peek::new(&body);
        let request = || Request {
            headers: head.headers.clone(),
            extensions: head.extensions.clone(),
            meta: peek.meta(),
        };
        let catalog = shared.current.catalog();
        let caller = shared.hooks.identify(&catalog.tools, request).await?;
        let tool = peek.tool().and_then(|name| caller.tools.get(name));
        let (arguments, body) = match tool.zip(peek.split(&body)) {
            Some((tool, (arguments, rest))) if catalog.takes_text(tool) => {
                (Some(arguments), rest.into())
            }
            // rmcp has to read them too.
            Some((_, (arguments, _))) => (Some(arguments), body),
            None => (None, body),
        };
        let bypass = Arc::new(Bypass::new(arguments, false));
        let handler = Handler {
            shared: shared.clone(),
            caller: Some(caller),
            bypass: Some(bypass.clone()),
            changes: shared.current.changes(),
        };
        // rmcp's service is three shared pointers and its settings, which it would clone for each request anyway.
        let service = StreamableHttpService::new(
            move || Ok(handler.clone()),
            sessions.clone(),
            config.clone(),
        );
        let (head, body) = service
            .handle(http::Request::from_parts(head, Full::new(body)))
            .await
            .into_parts();
        let body = match bypass.take_reply() {
            Some(reply) => Full::from(reply).boxed(),
            None if body.size_hint().exact().is_some() => body,
            None => body
                .map_frame(|frame| frame.map_data(restore_numbers))
                .boxed(),
        };
        Ok(Response::from_parts(head, HttpBody(body)))
    }
}

/// Each frame of rmcp's stream is one whole event, which may be a result with stand-ins.
fn restore_numbers(event: Bytes) -> Bytes {
    match str::from_utf8(&event) {
        Ok(text) => standard_tool_schema::digits::restore(text.to_owned()).into(),
        Err(_) => event,
    }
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
            &json!({"status": "stopping"}),
        ),
        false => json_response(StatusCode::OK, &json!({"status": "ok"})),
    }
}

fn json_response(status: StatusCode, body: &Value) -> Response<HttpBody> {
    let mut response = Response::new(HttpBody(Full::from(body.to_string()).boxed()));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub(super) fn refuse(refusal: &Refusal) -> Response<HttpBody> {
    tracing::info!(status = refusal.status.as_u16(), "refused a request");
    let body = json!({"jsonrpc": "2.0", "error": refusal.to_error()});
    let mut response = json_response(refusal.status, &body);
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
            .field("name", &self.0.shared.info.server_info.name)
            .finish_non_exhaustive()
    }
}

/// The body of an [`HttpService`]'s response. Dropping it cancels the call that it reports on.
#[derive(Debug)]
pub struct HttpBody(BoxBody<Bytes, Infallible>);

impl Body for HttpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Pin::new(&mut self.0).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}
