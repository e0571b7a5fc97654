//! Sends requests.

use std::sync::OnceLock;

use reqwest::redirect::{Attempt, Policy};
use standard_tool::{Context, Error, ErrorKind, Json, Output};

use super::{Endpoint, request, response};
use crate::{limits, settings::Settings};

/// The connections and settings that the tools of one import share.
pub(crate) struct Client {
    settings: Settings,
    /// Made by the first call, since it reads the system's certificates.
    http: OnceLock<reqwest::Client>,
}

impl Client {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            http: OnceLock::new(),
        }
    }

    pub(crate) async fn call(
        &self,
        endpoint: &Endpoint,
        input: Json,
        context: Context,
    ) -> Result<Output, Error> {
        let request = request::build(endpoint, &self.settings, input.into_value()?, &context)?;
        let origin = request.url.origin().ascii_serialization();
        let mut sending = self
            .http()?
            .request(endpoint.method.clone(), request.url)
            .headers(request.headers);
        if let Some(body) = request.body {
            sending = sending.body(body);
        }
        let failed = |error| self.transport_error(error, &origin);
        let response = sending
            .timeout(self.settings.timeout)
            .send()
            .await
            .map_err(failed)?;
        let received = response::receive(response, self.settings.response_limit)
            .await
            .map_err(failed)?;
        received.into_result(&endpoint.name, &request.secrets)
    }

    fn http(&self) -> Result<&reqwest::Client, Error> {
        if let Some(client) = self.http.get() {
            return Ok(client);
        }
        let builder = reqwest::Client::builder()
            .user_agent(concat!("standard-tool/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::custom(within_origin))
            .referer(false);
        let client = builder.build().map_err(|error| {
            Error::new(
                ErrorKind::Unavailable,
                "the HTTP client could not be set up",
            )
            .with_source(error)
        })?;
        Ok(self.http.get_or_init(|| client))
    }

    fn transport_error(&self, error: reqwest::Error, origin: &str) -> Error {
        // The URL may hold a key or a pinned value.
        let error = error.without_url();
        let (kind, message) = if error.is_timeout() {
            let limit = self.settings.timeout;
            (
                ErrorKind::TimedOut,
                format!(
                    "{origin} did not answer within {limit:?}; the request may have taken effect"
                ),
            )
        } else if error.is_connect() {
            (
                ErrorKind::Unavailable,
                format!("cannot connect to {origin}"),
            )
        } else if error.is_redirect() {
            (
                ErrorKind::Failed,
                format!(
                    "{origin} redirected the request more than {} times",
                    limits::REDIRECTS
                ),
            )
        } else if error.is_builder() {
            (
                ErrorKind::InvalidInput,
                "the arguments make a URL that is too long to send".to_owned(),
            )
        } else {
            (
                ErrorKind::Unavailable,
                format!("the connection to {origin} broke; the request may have taken effect"),
            )
        };
        Error::new(kind, message).with_source(error)
    }
}

/// Any header, the query and the body may all hold credentials, so a request never moves to another origin.
fn within_origin(attempt: Attempt<'_>) -> reqwest::redirect::Action {
    if attempt
        .previous()
        .first()
        .is_none_or(|first| first.origin() != attempt.url().origin())
    {
        attempt.stop()
    } else if attempt.previous().len() > limits::REDIRECTS {
        attempt.error("too many redirects")
    } else {
        attempt.follow()
    }
}
