//! What a failure over HTTP means. No message has the URL, or a body that could echo a header.

use http::StatusCode;
use standard_tool_http::BodyError;

use crate::client::{ClientError, ClientErrorKind};

pub(super) fn of_status(status: StatusCode) -> ClientError {
    let kind = match status.as_u16() {
        401 | 403 => ClientErrorKind::Denied,
        429 | 500.. => ClientErrorKind::Unavailable,
        _ => ClientErrorKind::Protocol,
    };
    let error = ClientError::new(kind, format!("it answered HTTP {status}"));
    // A gateway's 502 or 504 says nothing of what the server behind it did.
    if status.is_client_error() {
        error.harmless()
    } else {
        error
    }
}

pub(super) fn of_request(error: reqwest::Error) -> ClientError {
    let was_not_sent = error.is_connect();
    let message = format!("the request failed: {}", root_cause(&error.without_url()));
    let error = ClientError::new(ClientErrorKind::Unavailable, message);
    if was_not_sent {
        error.harmless()
    } else {
        error
    }
}

pub(super) fn of_body(error: BodyError) -> ClientError {
    match error {
        BodyError::Transport(error) => of_request(error),
        other => ClientError::protocol(other.to_string()),
    }
}

pub(super) fn session_ended() -> ClientError {
    ClientError::new(
        ClientErrorKind::Unavailable,
        "it has ended the session, and the next call opens a new one",
    )
    .harmless()
}

pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}
