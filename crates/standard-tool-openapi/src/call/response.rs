//! Turns a response into a result.

use encoding_rs::{Encoding, UTF_8};
use http::{
    HeaderName, StatusCode,
    header::{CONTENT_TYPE, LOCATION, RETRY_AFTER},
};
use mime::Mime;
use reqwest::Response;
use serde_json::{Value, json};
use standard_tool::{__private::Redactor, Attachment, Error, ErrorKind, Output};
use standard_tool_http::BodyError;
use standard_tool_schema::digits;

use super::style::plain;
use crate::{error::printable, limits, media_type::Format};

#[derive(Clone)]
pub(super) struct Received {
    status: StatusCode,
    content_type: Option<Mime>,
    location: Option<String>,
    retry_after: Option<String>,
    /// Why this redirect was the end.
    not_followed: Option<&'static str>,
    body: Vec<u8>,
    /// Why the body is not all there.
    flaw: Option<String>,
}

impl Received {
    /// A response without its body.
    pub(super) fn head(response: &Response) -> Self {
        let header = |name: HeaderName| {
            let value = response.headers().get(name)?;
            Some(String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let status = response.status();
        let says_to_wait = matches!(
            status,
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE
        );
        Self {
            status,
            content_type: header(CONTENT_TYPE).and_then(|value| value.parse().ok()),
            location: header(LOCATION),
            retry_after: header(RETRY_AFTER).filter(|_| says_to_wait),
            not_followed: None,
            body: Vec::new(),
            flaw: None,
        }
    }

    pub(super) fn not_followed(mut self, why: &'static str) -> Self {
        self.not_followed = Some(why);
        self
    }

    pub(super) async fn read(&mut self, response: Response, limit: usize) -> reqwest::Result<()> {
        let limit = if self.succeeded() {
            limit
        } else {
            limit.min(limits::FAILURE_BYTES)
        };
        match standard_tool_http::read(response, limit).await {
            Ok(body) => {
                self.body = body.bytes;
                self.flaw = body.is_cut.then(|| {
                    format!("its response is larger than the limit of {limit} bytes; ask for less")
                });
            }
            Err(BodyError::Transport(error)) => return Err(error),
            Err(undecodable) => self.flaw = Some(undecodable.to_string()),
        }
        Ok(())
    }

    /// A 303 says that the request was carried out, and a 304 that there was no need.
    pub(super) fn succeeded(&self) -> bool {
        self.status.is_success()
            || matches!(
                self.status,
                StatusCode::SEE_OTHER | StatusCode::NOT_MODIFIED
            )
    }

    pub(super) fn is_whole_success(&self) -> bool {
        self.succeeded() && self.flaw.is_none()
    }

    fn status_line(&self) -> String {
        let code = self.status.as_u16();
        match self.status.canonical_reason() {
            Some(reason) => format!("HTTP {code} {reason}"),
            None => format!("HTTP {code}"),
        }
    }

    /// The result of a request that [succeeded](Self::succeeded).
    pub(super) fn into_output(self, tool: &str, secrets: &Redactor) -> Result<Output, Error> {
        let mut status = self.status_line();
        if let Some(flaw) = &self.flaw {
            let message = format!("the request succeeded ({status}), but {flaw}");
            return Err(Error::new(ErrorKind::Failed, message)
                .with_data(json!({"status": self.status.as_u16()})));
        }
        let blank = self.format().is_some_and(Format::is_json) && self.body.trim_ascii().is_empty();
        if self.body.is_empty() || blank || self.status.is_redirection() {
            status.extend(
                self.location
                    .map(|location| format!("\nLocation: {}", secrets.text(&location))),
            );
            return Ok(Output::from(Value::Null).with_text(status));
        }
        if let Some(text) = self.text() {
            return Ok(Output::new(digits::release(self.value(text))));
        }

        let mime = self.content_type.unwrap_or(mime::APPLICATION_OCTET_STREAM);
        let attachment = match mime.type_() {
            mime::IMAGE => Attachment::image(self.body, mime.essence_str()),
            mime::AUDIO => Attachment::audio(self.body, mime.essence_str()),
            // Not the request's URL, which may hold a key or a pinned value.
            _ => Attachment::resource(format!("response:{tool}"), self.body)
                .with_mime_type(mime.essence_str()),
        };
        Ok(Output::from(Value::Null).with_media(attachment))
    }

    /// The error of a request that did not [succeed](Self::succeeded).
    pub(super) fn into_error(self, secrets: &Redactor, is_write: bool) -> Error {
        let mut message = self.status_line();
        // A proxy gave up on the API, which may have had the request. 520 and 524 are Cloudflare's.
        if is_write && matches!(self.status.as_u16(), 502 | 504 | 520 | 524) {
            message.push_str(" (the request may have taken effect)");
        }
        let mut data = json!({"status": self.status.as_u16()});
        if let Some(wait) = &self.retry_after {
            let wait = printable(wait.trim());
            let seconds = wait.parse::<u64>().ok();
            let unit = if seconds.is_some() { " seconds" } else { "" };
            message.push_str(&format!(" (Retry-After: {wait}{unit})"));
            data["retry_after"] = seconds.map_or(wait.into(), Value::from);
        }
        if let (Some(location), Some(why)) = (&self.location, self.not_followed) {
            let location = secrets.text(location);
            message.push_str(&format!(": the redirect to {location} {why}"));
            data["location"] = location.into();
        } else if let Some(text) = self.text().filter(|text| !text.trim().is_empty()) {
            // JSON is written out again first, so that an escape such as `\/` can't hide a secret.
            let body = self.value(text);
            let text = secrets.text(plain(&body).trim());
            let cut = text.chars().nth(limits::FAILURE_CHARS).map_or("", |_| "…");
            message.push_str(&format!(": {text:.*}{cut}", limits::FAILURE_CHARS));
            data["body"] = body;
        }
        secrets.error(
            Error::new(ErrorKind::Failed, message).with_data_json(Some(digits::release(data))),
        )
    }

    fn format(&self) -> Option<Format> {
        self.content_type
            .as_ref()
            .map(|mime| Format::of(mime.essence_str()))
    }

    /// The body, if its type says that it is text.
    fn text(&self) -> Option<String> {
        let Some(mime) = &self.content_type else {
            return String::from_utf8(self.body.clone()).ok();
        };
        let charset = mime
            .get_param(mime::CHARSET)
            .and_then(|label| Encoding::for_label(label.as_str().as_bytes()));
        let is_text = !matches!(
            self.format(),
            Some(Format::Bytes | Format::Multipart | Format::Any)
        );
        is_text.then(|| charset.unwrap_or(UTF_8).decode(&self.body).0.into_owned())
    }

    /// Text that is labelled as JSON and is none stays text: the request took effect all the same.
    /// A long number is a [stand-in](digits).
    fn value(&self, text: String) -> Value {
        match self.format().is_none_or(Format::is_json) {
            true => digits::read(&text).unwrap_or(Value::String(text)),
            false => text.into(),
        }
    }
}
