//! A server at a URL.

#[cfg(feature = "oauth")]
mod bearer;
mod events;
mod session;
mod status;

use http::{HeaderMap, StatusCode};
use reqwest::{Url, redirect::Policy};

use self::status::root_cause;
pub(super) use self::{events::listen, session::Session};
use super::{ClientError, ClientErrorKind, headers::Headers};

const MAX_REDIRECTS: usize = 5;

pub(super) struct Remote {
    url: Url,
    headers: HeaderMap,
    client: reqwest::Client,
    #[cfg(feature = "oauth")]
    pub(super) tokens: Option<std::sync::Arc<crate::oauth::Tokens>>,
}

pub(crate) fn parse_url(url: &str) -> Result<Url, ClientError> {
    let url = Url::parse(url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        ClientError::new(
            ClientErrorKind::InvalidConfig,
            "an MCP server's URL must be a whole http:// or https:// URL",
        )
    })
}

impl Remote {
    pub(super) fn new(url: &str, headers: &Headers) -> Result<Self, ClientError> {
        let invalid = |message: String| ClientError::new(ClientErrorKind::InvalidConfig, message);
        let url = parse_url(url)?;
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
        let client = standard_tool_http::client()
            .redirect(redirects)
            // A load balancer's cookie keeps us with our session. Where callers differ, one might be another's sign-in.
            .cookie_store(!headers.differ_by_caller())
            .build()
            .map_err(|error| invalid(format!("cannot set up HTTP: {}", root_cause(&error))))?;
        Ok(Self {
            url,
            headers: headers.fixed()?,
            client,
            #[cfg(feature = "oauth")]
            tokens: None,
        })
    }

    async fn send(
        &self,
        method: http::Method,
        headers: HeaderMap,
        body: Option<bytes::Bytes>,
    ) -> Result<reqwest::Response, ClientError> {
        let mut request = self.client.request(method, self.url.clone());
        if let Some(body) = body {
            request = request
                .header(http::header::CONTENT_TYPE, "application/json")
                .body(body);
        }
        request
            .headers(headers)
            .send()
            .await
            .map_err(status::of_request)
    }

    pub(super) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}
