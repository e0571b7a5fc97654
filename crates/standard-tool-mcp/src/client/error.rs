use std::fmt;

use standard_tool::{__private::Redactor, Error, ErrorKind};

/// Why a server's tools could not be listed. It names the program or the host, and no argument, path or header.
#[derive(Clone)]
pub struct ClientError {
    kind: ClientErrorKind,
    message: String,
    server: Option<String>,
    /// What to do. It is the program's own text, and so is not redacted.
    advice: Option<String>,
    stderr: Option<String>,
    /// The server answered, with something that can't be read.
    is_unreadable: bool,
    /// The server is known not to have acted on the request.
    is_harmless: bool,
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
    pub(crate) fn new(kind: ClientErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            server: None,
            advice: None,
            stderr: None,
            is_unreadable: false,
            is_harmless: false,
        }
    }

    pub(super) fn closed() -> Self {
        Self::new(ClientErrorKind::Unavailable, "the connection closed")
    }

    pub(super) fn shut_down() -> Self {
        Self::new(ClientErrorKind::Unavailable, "the client has shut down")
    }

    pub(super) fn protocol(message: impl Into<String>) -> Self {
        Self::new(ClientErrorKind::Protocol, message)
    }

    pub(super) fn unreadable(reason: impl Into<String>) -> Self {
        Self {
            is_unreadable: true,
            ..Self::protocol(reason)
        }
    }

    pub(super) fn empty_reply() -> Self {
        Self::unreadable("it has neither `result` nor `error`")
    }

    pub(super) fn with_message(self, message: String) -> Self {
        Self { message, ..self }
    }

    pub(crate) fn with_kind(self, kind: ClientErrorKind) -> Self {
        Self { kind, ..self }
    }

    #[cfg(feature = "oauth")]
    pub(crate) fn with_advice(self, advice: Option<String>) -> Self {
        Self { advice, ..self }
    }

    pub(super) fn redacted(self, secrets: &Redactor) -> Self {
        Self {
            message: secrets.text(&self.message),
            ..self
        }
    }

    /// The message, without the server's name.
    pub fn reason(&self) -> String {
        let start = if self.is_unreadable {
            "its answer can't be read: "
        } else {
            ""
        };
        let end = self
            .advice
            .as_ref()
            .map(|advice| format!("; {advice}"))
            .unwrap_or_default();
        format!("{start}{}{end}", self.message)
    }

    /// The class of the error.
    pub fn kind(&self) -> ClientErrorKind {
        self.kind
    }

    /// The last 4 KiB of the command's error output, if it was [captured](crate::ClientBuilder::capture_stderr).
    ///
    /// It is no part of the message, since a server may print its secrets, or anything else.
    pub fn stderr(&self) -> Option<&str> {
        self.stderr.as_deref()
    }

    pub(super) fn with_stderr(self, stderr: Option<String>) -> Self {
        Self { stderr, ..self }
    }

    pub(crate) fn harmless(self) -> Self {
        Self {
            is_harmless: true,
            ..self
        }
    }

    pub(super) fn about(self, server: &str) -> Self {
        Self {
            server: Some(server.to_owned()),
            ..self
        }
    }

    pub(super) fn into_call_error(self) -> Error {
        if self.is_unreadable && !self.is_harmless {
            return crate::wire::read::malformed(&self.message);
        }
        let kind = match self.kind {
            ClientErrorKind::InvalidConfig => ErrorKind::Internal,
            ClientErrorKind::Unavailable => ErrorKind::Unavailable,
            ClientErrorKind::TimedOut => ErrorKind::TimedOut,
            ClientErrorKind::Denied => ErrorKind::Denied,
            ClientErrorKind::Protocol => ErrorKind::Failed,
        };
        let effect = match self.is_harmless {
            true => "the call did not run",
            false => "the call may have taken effect",
        };
        Error::new(kind, format!("{self}; {effect}"))
    }

    pub(super) fn too_large(limit: usize) -> Self {
        Self::new(
            ClientErrorKind::Protocol,
            format!("its reply is larger than {limit} bytes"),
        )
    }
}

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(server) = &self.server {
            write!(f, "MCP server {server}: ")?;
        }
        f.write_str(&self.reason())
    }
}

impl std::error::Error for ClientError {}

/// Leaves out the error output.
impl fmt::Debug for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientError")
            .field("kind", &self.kind)
            .field("message", &self.to_string())
            .finish_non_exhaustive()
    }
}
