//! A server at a URL.

mod events;
mod sender;
mod status;

use std::{sync::Arc, time::Duration};

use http::StatusCode;
use reqwest::{Url, redirect::Policy};
use rmcp::{
    RoleClient,
    transport::{
        Transport,
        common::client_side_sse::FixedInterval,
        streamable_http_client::{
            StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
        },
    },
};

pub(super) use self::status::explain;
use self::{sender::Sender, status::root_cause};
use super::{
    ClientError, ClientErrorKind, headers::HeaderTable, limits::MAX_MESSAGE_BYTES, watched::News,
};

const MAX_REDIRECTS: usize = 5;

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

    pub(super) fn transport(&self, news: Arc<News>) -> impl Transport<RoleClient> + use<> {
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
                url: self.url.clone(),
                news,
            },
            config,
        )
    }
}
