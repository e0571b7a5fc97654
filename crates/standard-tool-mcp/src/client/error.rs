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

    pub(super) fn too_large(limit: usize) -> Self {
        Self::new(
            ClientErrorKind::Protocol,
            format!("its reply is larger than {limit} bytes"),
        )
    }
}
