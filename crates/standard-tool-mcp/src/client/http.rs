//! A server at a URL: how requests are sent, and what its failures mean.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::stream::BoxStream;
use http::StatusCode;
use reqwest::{Url, redirect::Policy};
use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, GetExtensions},
    transport::{
        Transport,
        common::client_side_sse::FixedInterval,
        streamable_http_client::{
            SseError, StreamableHttpClient, StreamableHttpClientTransport,
            StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse,
            StreamableHttpResponseLimits,
        },
    },
};
use sse_stream::Sse;

use super::{ClientError, ClientErrorKind, headers::HeaderTable, limits::MAX_MESSAGE_BYTES};

const MAX_REDIRECTS: usize = 5;

type Failure = StreamableHttpError<reqwest::Error>;

pub(super) struct Remote {
    url: Url,
    headers: HeaderTable,
    client: reqwest::Client,
}

impl Remote {
    pub(super) fn new(url: &str, headers: HeaderTable) -> Result<Self, ClientError> {
        let invalid = |message: String| ClientError::new(ClientErrorKind::InvalidConfig, message);
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            invalid("an MCP server's URL must be a whole http:// or https:// URL".into())
        })?;
        // Only these two keep a POST whole, and only within the origin do the headers stay where they were meant for.
        let redirects = Policy::custom(|attempt| {
            let is_safe = matches!(
                attempt.status(),
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
            ) && attempt.previous().len() <= MAX_REDIRECTS
                && attempt
                    .previous()
                    .iter()
                    .all(|earlier| earlier.origin() == attempt.url().origin());
            if is_safe {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let client = reqwest::Client::builder()
            .user_agent(concat!("standard-tool/", env!("CARGO_PKG_VERSION")))
            .redirect(redirects)
            .retry(reqwest::retry::never())
            // Node and uvicorn close an idle connection after five seconds, and a call sent into that close is lost.
            .pool_idle_timeout(Duration::from_secs(4))
            .build()
            .map_err(|error| invalid(format!("cannot set up HTTP: {}", root_cause(&error))))?;
        Ok(Self {
            url,
            headers,
            client,
        })
    }

    pub(super) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub(super) fn transport(&self, expired: Arc<AtomicBool>) -> impl Transport<RoleClient> + use<> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .custom_headers(self.headers.clone())
            // rmcp would otherwise send the call again.
            .reinit_on_expired_session(false)
            .max_concurrent_requests(1024)
            .max_json_response_size(MAX_MESSAGE_BYTES)
            .max_sse_event_size(MAX_MESSAGE_BYTES);
        // This resumes reading a stream that broke, and repeats no call. By default it would try for ever.
        let mut resumption = FixedInterval::default();
        resumption.max_times = Some(2);
        config.retry_config = Arc::new(resumption);
        StreamableHttpClientTransport::with_client(
            Sender {
                client: self.client.clone(),
                expired,
            },
            config,
        )
    }
}

/// reqwest, with each call's own headers added.
#[derive(Clone)]
struct Sender {
    client: reqwest::Client,
    expired: Arc<AtomicBool>,
}

impl Sender {
    /// rmcp logs these errors, so what may hold a secret goes here: the URL, and a body that could echo a header.
    fn note(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Client(error) => Failure::Client(error.without_url()),
            Failure::UnexpectedServerResponse(text) => {
                let status = text
                    .split_once(':')
                    .map(|(status, _)| status)
                    .filter(|_| text.starts_with("HTTP "));
                Failure::UnexpectedServerResponse(
                    status
                        .unwrap_or("something that is not MCP")
                        .to_owned()
                        .into(),
                )
            }
            Failure::SessionExpired => {
                self.expired.store(true, Ordering::Relaxed);
                failure
            }
            other => other,
        }
    }
}

impl StreamableHttpClient for Sender {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        mut headers: HeaderTable,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        if let ClientJsonRpcMessage::Request(sent) = &message
            && let Some(computed) = sent.request.extensions().get()
        {
            headers.extend(HeaderTable::clone(computed));
        }
        let mut limits = StreamableHttpResponseLimits::default();
        (limits.max_json_response_size, limits.max_sse_event_size) =
            (MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES);
        let posting = self
            .client
            .post_message_with_response_limits(uri, message, session, token, headers, limits);
        posting.await.map_err(|failure| self.note(failure))
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: HeaderTable,
    ) -> Result<(), Failure> {
        self.client
            .delete_session(uri, session, token, headers)
            .await
            .map_err(|failure| self.note(failure))
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: HeaderTable,
    ) -> Result<BoxStream<'static, Result<Sse, SseError>>, Failure> {
        let getting = self.client.get_stream_with_max_sse_event_size(
            uri,
            session,
            last_event,
            token,
            headers,
            MAX_MESSAGE_BYTES,
        );
        // Servers without this optional stream answer 404 too, so only a POST shows that the session is gone.
        getting.await.map_err(|failure| match failure {
            Failure::SessionExpired => failure,
            other => self.note(other),
        })
    }
}

pub(super) fn explain(failure: &Failure) -> ClientError {
    use ClientErrorKind::{Denied, InvalidConfig, Protocol, Unavailable};

    let (kind, message) = match failure {
        Failure::Client(error) => (
            Unavailable,
            format!("the request failed: {}", root_cause(error)),
        ),
        Failure::HttpStatus(status) => (Unavailable, format!("it answered {status}")),
        Failure::AuthRequired(_) => (Denied, "it answered HTTP 401 Unauthorized".into()),
        Failure::InsufficientScope(_) => (Denied, "it answered HTTP 403 Forbidden".into()),
        Failure::UnexpectedServerResponse(status) => {
            let is_denied = status.starts_with("HTTP 401") || status.starts_with("HTTP 403");
            (
                if is_denied { Denied } else { Protocol },
                format!("it answered {status}"),
            )
        }
        Failure::UnexpectedContentType(kind) => (
            Protocol,
            format!(
                "it answered with {}, which is not MCP",
                kind.as_deref().unwrap_or("no content type")
            ),
        ),
        Failure::SessionExpired => (
            Unavailable,
            "it has ended the session; the next call opens a new one".into(),
        ),
        Failure::ReservedHeaderConflict(name) => (
            InvalidConfig,
            format!("the header `{name}` is MCP's own to set"),
        ),
        Failure::ResponseBodyTooLarge { max_size } => return ClientError::too_large(*max_size),
        _ => return ClientError::closed(),
    };
    ClientError::new(kind, message)
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}
