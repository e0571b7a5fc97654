use rmcp::{ServiceError, service::ClientInitializeError, transport::DynamicTransportError};
use standard_tool::{Error, ErrorKind};

/// Why a server's tools could not be listed. It names the program or the host, and no argument, path or header.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ClientError {
    kind: ClientErrorKind,
    message: String,
}

/// The class of a [`ClientError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClientErrorKind {
    /// The URL or a header is invalid.
    InvalidConfig,
    /// The server can't be started or reached, or the connection has closed.
    Unavailable,
    /// The server did not answer in time.
    TimedOut,
    /// The server refused the credentials.
    Denied,
    /// The server answered with an error, or with something that is not MCP.
    Protocol,
}

impl ClientError {
    pub(super) fn new(kind: ClientErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub(super) fn closed() -> Self {
        Self::new(ClientErrorKind::Unavailable, "the connection closed")
    }

    /// The class of the error.
    pub fn kind(&self) -> ClientErrorKind {
        self.kind
    }

    pub(super) fn about(self, server: &str) -> Self {
        Self {
            message: format!("MCP server {server}: {}", self.message),
            ..self
        }
    }

    pub(super) fn into_call_error(self) -> Error {
        let kind = match self.kind {
            ClientErrorKind::InvalidConfig => ErrorKind::Internal,
            ClientErrorKind::Unavailable => ErrorKind::Unavailable,
            ClientErrorKind::TimedOut => ErrorKind::TimedOut,
            ClientErrorKind::Denied => ErrorKind::Denied,
            ClientErrorKind::Protocol => ErrorKind::Failed,
        };
        Error::new(kind, self.message)
    }

    pub(super) fn of_request(error: &ServiceError) -> Self {
        match error {
            ServiceError::TransportSend(error) => Self::of_transport(error),
            ServiceError::TransportClosed | ServiceError::Cancelled { .. } => Self::closed(),
            ServiceError::Timeout { timeout } => Self::new(
                ClientErrorKind::TimedOut,
                format!("no answer or progress within {timeout:?}"),
            ),
            ServiceError::ResponseTooLarge { max_line_length } => Self::too_large(*max_line_length),
            ServiceError::McpError(error) => Self::new(
                ClientErrorKind::Protocol,
                format!("it answered: {}", error.message),
            ),
            other => Self::new(ClientErrorKind::Protocol, other.to_string()),
        }
    }

    pub(super) fn of_handshake(error: &ClientInitializeError) -> Self {
        let protocol = |message: String| Self::new(ClientErrorKind::Protocol, message);
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
                Self::of_handshake(fallback)
            }
            ClientInitializeError::TransportError { error, .. } => Self::of_transport(error),
            ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::Cancelled => {
                Self::closed()
            }
            ClientInitializeError::JsonRpcError(error) => {
                protocol(format!("it answered: {}", error.message))
            }
            ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
                protocol(error.to_string())
            }
            _ => protocol("its answer to the handshake is not MCP".into()),
        }
    }

    pub(super) fn too_large(limit: usize) -> Self {
        Self::new(
            ClientErrorKind::Protocol,
            format!("its reply is larger than {limit} bytes"),
        )
    }

    fn of_transport(error: &DynamicTransportError) -> Self {
        #[cfg(feature = "http-client")]
        if let Some(error) = error.error.downcast_ref() {
            return super::http::explain(error);
        }
        tracing::debug!(%error, "cannot write to the server");
        Self::closed()
    }
}
