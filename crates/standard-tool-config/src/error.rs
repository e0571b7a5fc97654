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
    is_without_servers: bool,
}

/// The class of a [`ConfigError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConfigErrorKind {
    /// The file or the entry has a mistake.
    Invalid,
    /// The file can't be opened, or the server can't be started or reached from here.
    Unavailable,
    /// The entry asks for something that only its own client can do, such as a sandbox.
    Unsupported,
}

impl ConfigError {
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self {
            kind: ConfigErrorKind::Invalid,
            server: None,
            message: message.to_string(),
            is_without_servers: false,
        }
    }

    pub(crate) fn unavailable(message: impl fmt::Display) -> Self {
        Self {
            kind: ConfigErrorKind::Unavailable,
            ..Self::invalid(message)
        }
    }

    pub(crate) fn unsupported(message: impl fmt::Display) -> Self {
        Self {
            kind: ConfigErrorKind::Unsupported,
            ..Self::invalid(message)
        }
    }

    /// For a key that we can't obey.
    pub(crate) fn needs_client(key: &str) -> Self {
        Self::unsupported(format!(
            "only its client can obey `{key}`; leave the server in the client's own file, and run `standard-tool install`"
        ))
    }

    pub(crate) fn without_servers(self) -> Self {
        Self {
            is_without_servers: true,
            ..self
        }
    }

    /// Whether the file is readable, and only has no servers, as many a client's settings don't.
    pub fn is_without_servers(&self) -> bool {
        self.is_without_servers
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

    /// The message, without the entry's name.
    pub fn reason(&self) -> &str {
        &self.message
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
