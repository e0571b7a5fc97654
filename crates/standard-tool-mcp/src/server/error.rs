use std::fmt::Display;

/// Why a server could not start, or ended badly.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ServerError {
    kind: ServerErrorKind,
    message: String,
}

/// The class of a [`ServerError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ServerErrorKind {
    /// A setting is invalid, or a tool can't be described.
    InvalidConfig,
    /// The address is open to other machines, and nothing checks who is calling.
    Unprotected,
    /// The address, the standard streams or the signals can't be used.
    Io,
}

impl ServerError {
    pub(super) fn new(kind: ServerErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
        }
    }

    pub(super) fn io(action: &str, cause: impl Display) -> Self {
        Self::new(
            ServerErrorKind::Io,
            format_args!("cannot {action}: {cause}"),
        )
    }

    /// The class of the error.
    pub fn kind(&self) -> ServerErrorKind {
        self.kind
    }
}
