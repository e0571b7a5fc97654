use std::fmt;

/// Why a file, or one of its servers, can't be used.
///
/// It quotes no argument, header or variable's value. For a command that failed it ends with the
/// command's own error output, with the entry's secrets blanked. That text is the server's, so
/// escape it for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    kind: ConfigErrorKind,
    server: Option<String>,
    message: String,
}

/// The class of a [`ConfigError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConfigErrorKind {
    /// The file or the entry has a mistake.
    Invalid,
    /// The file can't be opened, or the server can't be started or reached from here.
    Unavailable,
}

impl ConfigError {
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self {
            kind: ConfigErrorKind::Invalid,
            server: None,
            message: message.to_string(),
        }
    }

    pub(crate) fn unavailable(message: impl fmt::Display) -> Self {
        Self {
            kind: ConfigErrorKind::Unavailable,
            ..Self::invalid(message)
        }
    }

    /// Says where the fault is: in which file, or under which key.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    pub(crate) fn about(mut self, server: &str) -> Self {
        self.server = Some(server.to_owned());
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ConfigErrorKind {
        self.kind
    }

    /// The name of the entry that failed, unless the whole file did.
    pub fn server(&self) -> Option<&str> {
        self.server.as_deref()
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(server) = &self.server {
            write!(f, "server `{server}`: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ConfigError {}
