//! Sends requests.

use std::{sync::OnceLock, time::Instant};

use http::StatusCode;
use reqwest::Request;
use standard_tool::{Context, Error, ErrorKind, Json, Output};
use standard_tool_schema::digits;

use super::{
    Endpoint,
    redirect::{self, Step},
    request,
    response::Received,
};
use crate::{limits, schema::LazySchema, settings::Settings};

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
        schema: &LazySchema,
        input: Json,
        context: Context,
    ) -> Result<Output, Error> {
        let arguments = digits::read_input(input)?;
        let written = request::build(endpoint, &self.settings, arguments.clone(), &context)?;
        let origin = written.url.origin().ascii_serialization();
        let mut request = self
            .http()?
            .request(endpoint.method.clone(), written.url)
            .headers(written.headers);
        if let Some(body) = written.body {
            request = request.body(body);
        }
        let request = request
            .build()
            .map_err(|error| self.transport_error(error, &origin))?;

        let received = self.exchange(request, &origin).await?;
        if received.succeeded() {
            return received.into_output(&endpoint.name, &written.secrets);
        }
        let mut secrets = written.secrets;
        for marked in schema.document().secrets_in(&arguments) {
            secrets.add(marked);
        }
        Err(received.into_error(&secrets, !redirect::is_read(&endpoint.method)))
    }

    /// Sends a request and follows its redirects, to the response that decides the call.
    async fn exchange(&self, request: Request, origin: &str) -> Result<Received, Error> {
        let is_write = !redirect::is_read(request.method());
        let mut carried_out = None;
        let last = self.follow(request, origin, &mut carried_out).await;
        match (last, carried_out) {
            (Ok(last), _) if last.is_whole_success() => Ok(last),
            // The write took effect, whatever became of fetching its result.
            (_, Some(see_other)) if is_write => Ok(see_other),
            (last, _) => last,
        }
    }

    /// The last response. The first 303 on the way is left in `carried_out`.
    async fn follow(
        &self,
        mut request: Request,
        origin: &str,
        carried_out: &mut Option<Received>,
    ) -> Result<Received, Error> {
        let started = Instant::now();
        let failed = |error| self.transport_error(error, origin);
        for _ in 0..=limits::REDIRECTS {
            *request.timeout_mut() = Some(self.settings.timeout.saturating_sub(started.elapsed()));
            let copy = request.try_clone();
            let response = self.http()?.execute(request).await.map_err(failed)?;
            let mut received = Received::head(&response);
            if response.status() == StatusCode::SEE_OTHER {
                carried_out.get_or_insert_with(|| received.clone());
            }
            match copy.map_or(Step::End, |copy| redirect::next(copy, &response)) {
                Step::Follow(next) => request = *next,
                Step::Refuse(why) => return Ok(received.not_followed(why)),
                Step::End => {
                    let limit = self.settings.response_limit;
                    received.read(response, limit).await.map_err(failed)?;
                    return Ok(received);
                }
            }
        }
        let limit = limits::REDIRECTS;
        Err(Error::new(
            ErrorKind::Failed,
            format!("{origin} redirected the request more than {limit} times"),
        ))
    }

    fn http(&self) -> Result<&reqwest::Client, Error> {
        if let Some(client) = self.http.get() {
            return Ok(client);
        }
        let client = standard_tool_http::client().build().map_err(|error| {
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
