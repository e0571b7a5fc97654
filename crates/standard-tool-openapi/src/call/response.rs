//! Turns a response into a result.

use encoding_rs::{Encoding, UTF_8};
use http::{
    StatusCode,
    header::{CONTENT_TYPE, LOCATION},
};
use mime::Mime;
use serde_json::{Value, json};
use standard_tool::{Attachment, Error, ErrorKind, Output};

use super::secrets::Secrets;
use crate::{limits, media_type::Format};

pub(super) struct Received {
    status: StatusCode,
    content_type: Option<Mime>,
    location: Option<String>,
    body: Vec<u8>,
    /// The body went on past this many bytes.
    cut_at: Option<usize>,
}

/// A 303 says that the request was carried out, and a 304 that there was no need.
fn succeeded(status: StatusCode) -> bool {
    status.is_success() || matches!(status, StatusCode::SEE_OTHER | StatusCode::NOT_MODIFIED)
}

pub(super) async fn receive(
    mut response: reqwest::Response,
    limit: usize,
) -> reqwest::Result<Received> {
    let status = response.status();
    let header = |name| {
        response
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
    };
    let content_type = header(CONTENT_TYPE).and_then(|value| value.parse().ok());
    let location = header(LOCATION).map(str::to_owned);
    let limit = if succeeded(status) {
        limit
    } else {
        limit.min(limits::FAILURE_BYTES)
    };

    let (mut body, mut cut_at) = (Vec::new(), None);
    while cut_at.is_none()
        && let Some(chunk) = response.chunk().await?
    {
        let room = limit - body.len();
        cut_at = (chunk.len() > room).then_some(limit);
        body.extend_from_slice(&chunk[..chunk.len().min(room)]);
    }
    Ok(Received {
        status,
        content_type,
        location,
        body,
        cut_at,
    })
}

impl Received {
    pub(super) fn into_result(self, tool: &str, secrets: &Secrets) -> Result<Output, Error> {
        let mut status = format!("HTTP {}", self.status.as_u16());
        status.extend(
            self.status
                .canonical_reason()
                .map(|reason| format!(" {reason}")),
        );
        if !succeeded(self.status) {
            return Err(self.failure(status, secrets));
        }
        if let Some(limit) = self.cut_at {
            let message = format!(
                "the request succeeded ({status}), but its response is larger than the limit of {limit} bytes; ask for less"
            );
            return Err(Error::new(ErrorKind::Failed, message)
                .with_data(json!({"status": self.status.as_u16()})));
        }
        let blank = self.format().is_some_and(Format::is_json) && self.body.trim_ascii().is_empty();
        if self.body.is_empty() || blank || self.status.is_redirection() {
            status.extend(
                self.location
                    .map(|location| format!("\nLocation: {}", secrets.redact(&location))),
            );
            return Ok(Output::from(Value::Null).with_text(status));
        }
        if let Some(text) = self.text() {
            return Ok(self.value(text).into());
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

    fn failure(&self, mut message: String, secrets: &Secrets) -> Error {
        let mut data = json!({"status": self.status.as_u16()});
        if let Some(location) = self
            .location
            .as_deref()
            .filter(|_| self.status.is_redirection())
        {
            let location = secrets.redact(location);
            message.push_str(&format!(
                ": the redirect to {location} leaves the API's origin, so it was not followed"
            ));
            data["location"] = location.into();
        } else if let Some(text) = self.text().filter(|text| !text.trim().is_empty()) {
            // JSON is written out again first, so that an escape such as `\/` can't hide a secret.
            let text = secrets.redact(super::style::plain(&self.value(text)).trim());
            let cut = text.chars().nth(limits::FAILURE_CHARS).map_or("", |_| "…");
            message.push_str(&format!(": {text:.*}{cut}", limits::FAILURE_CHARS));
            data["body"] = self.value(text);
        }
        Error::new(ErrorKind::Failed, message).with_data(data)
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
    fn value(&self, text: String) -> Value {
        match self.format().is_none_or(Format::is_json) {
            true => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            false => text.into(),
        }
    }
}
