use std::{fmt, sync::Arc, time::Duration};

use super::{Client, ClientError, source::Source};

/// How to reach a server, from [`Client::command`] or `Client::url`.
#[must_use = "nothing happens until it connects"]
pub struct ClientBuilder {
    pub(super) endpoint: Endpoint,
    pub(super) connect_timeout: Duration,
    pub(super) timeout: Duration,
    #[cfg(feature = "http-client")]
    pub(super) headers: super::headers::Headers,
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
            connect_timeout: Duration::from_secs(30),
            timeout: Duration::from_secs(60),
            #[cfg(feature = "http-client")]
            headers: super::headers::Headers::default(),
        }
    }

    /// Sets the time for connecting and listing every tool, and for each refresh: 30 seconds by default.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// Sets how long a call may go without a result or a report of progress: 60 seconds by default.
    ///
    /// For a limit on the whole call, use [`ToolSet::timeout`](standard_tool::ToolSet::timeout).
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Connects with the newest protocol that the server speaks, and lists its tools. It needs a Tokio runtime, on
    /// which the calls will run too, wherever they are awaited.
    pub async fn connect(self) -> Result<Client, ClientError> {
        let client = Client {
            source: Arc::new(Source::new(self)?),
            snapshot: Arc::default(),
        };
        client.refresh().await?;
        Ok(client)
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
