//! The settings of a connection that is not yet open.

use std::{fmt, time::Duration};

#[cfg(feature = "http-client")]
use standard_tool::{Context, Error};

/// How to reach a server, from [`Client::command`](crate::Client::command) or `Client::url`.
#[must_use = "nothing happens until it connects"]
pub struct ClientBuilder {
    pub(super) endpoint: Endpoint,
    pub(super) connect_timeout: Option<Duration>,
    pub(super) timeout: Option<Duration>,
    pub(super) captures_stderr: bool,
    #[cfg(feature = "http-client")]
    pub(super) headers: super::headers::Headers,
    #[cfg(feature = "oauth")]
    pub(super) oauth: Option<crate::oauth::OAuth>,
}

pub(super) enum Endpoint {
    Command(Box<tokio::process::Command>),
    #[cfg(feature = "http-client")]
    Url(String),
}

impl ClientBuilder {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        Self {
            endpoint,
            connect_timeout: None,
            timeout: None,
            captures_stderr: false,
            #[cfg(feature = "http-client")]
            headers: super::headers::Headers::default(),
            #[cfg(feature = "oauth")]
            oauth: None,
        }
    }

    /// Sets the time for connecting and listing every tool, and for each refresh: 30 seconds by default.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = Some(timeout);
        self
    }

    /// Sets how long a call may go without a result or a report of progress: 60 seconds by default.
    ///
    /// For a limit on the whole call, use [`ToolSet::timeout`](standard_tool::ToolSet::timeout).
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Keeps the end of a command's error output for [`ClientError::stderr`](crate::ClientError::stderr), in place
    /// of showing it. A URL has none.
    pub fn capture_stderr(mut self) -> Self {
        self.captures_stderr = true;
        self
    }
}

#[cfg(feature = "http-client")]
impl ClientBuilder {
    /// Sends a header with every request to a URL. A command has no use for one.
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.headers.add_fixed(name.as_ref(), value.as_ref());
        self
    }

    /// Sends the token of a [sign-in](crate::oauth), and refreshes it. A request that has its own
    /// `Authorization` header keeps that.
    #[cfg(feature = "oauth")]
    pub fn oauth(mut self, oauth: crate::oauth::OAuth) -> Self {
        self.oauth = Some(oauth);
        self
    }

    /// Sends a header that is computed from each call's context, such as the caller's own credential.
    ///
    /// It replaces a fixed [header](Self::header) of that name. Connecting and listing belong to no call, and have the
    /// fixed ones alone. If the function fails, so does the call, and nothing is sent.
    pub fn header_with(
        mut self,
        name: impl AsRef<str>,
        value: impl Fn(&Context) -> Result<String, Error> + Send + Sync + 'static,
    ) -> Self {
        self.headers.add_computed(name.as_ref(), Box::new(value));
        self
    }
}

/// Leaves out the command, the URL and the headers, which may hold secrets.
impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("connect_timeout", &self.connect_timeout)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}
