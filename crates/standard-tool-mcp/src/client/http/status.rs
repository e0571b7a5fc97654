//! What a failure over HTTP means. rmcp logs these, so none has the URL, or a body that could echo a header.

use http::StatusCode;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use standard_tool_http::BodyError;

use crate::client::{ClientError, ClientErrorKind};

pub(super) type Failure = StreamableHttpError<ClientError>;

pub(super) fn of_status(status: StatusCode) -> Failure {
    let kind = match status.as_u16() {
        401 | 403 => ClientErrorKind::Denied,
        429 | 500.. => ClientErrorKind::Unavailable,
        _ => ClientErrorKind::Protocol,
    };
    let error = ClientError::new(kind, format!("it answered HTTP {status}"));
    // A gateway's 502 or 504 says nothing of what the server behind it did.
    Failure::Client(match status.is_client_error() {
        true => error.harmless(),
        false => error,
    })
}

pub(super) fn of_request(error: reqwest::Error) -> Failure {
    let was_not_sent = error.is_connect();
    let message = format!("the request failed: {}", root_cause(&error.without_url()));
    let error = ClientError::new(ClientErrorKind::Unavailable, message);
    Failure::Client(if was_not_sent {
        error.harmless()
    } else {
        error
    })
}

pub(super) fn of_body(error: BodyError) -> Failure {
    match error {
        BodyError::Transport(error) => of_request(error),
        other => not_mcp(other.to_string()),
    }
}

pub(super) fn not_mcp(message: String) -> Failure {
    Failure::Client(ClientError::new(ClientErrorKind::Protocol, message))
}

pub(in crate::client) fn explain(failure: &Failure) -> ClientError {
    match failure {
        Failure::Client(error) => error.clone(),
        Failure::SessionExpired => {
            let message = "it has ended the session, and the next call opens a new one";
            ClientError::new(ClientErrorKind::Unavailable, message).harmless()
        }
        _ => ClientError::closed(),
    }
}

pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}
