//! Importing a server's tools.

mod builder;
mod cache;
mod call;
mod child;
mod dial;
mod error;
mod forward;
mod front;
mod group;
#[cfg(feature = "http-client")]
mod headers;
#[cfg(feature = "http-client")]
mod http;
mod hub;
mod limits;
mod link;
mod listing;
mod mend;
mod pages;
mod pipes;
mod replies;
mod router;
mod source;
mod stderr;
mod subscription;
mod tools;

use std::{
    fmt,
    sync::{Arc, Mutex},
};

pub use builder::ClientBuilder;
pub use cache::Cache;
pub use error::{ClientError, ClientErrorKind};
pub use front::{Front, Member};
#[cfg(feature = "oauth")]
pub(crate) use http::parse_url;
pub use hub::Role;
pub use source::Settings;
use standard_tool::{Skipped, ToolSet};
use tokio::sync::watch;

use self::{builder::Endpoint, hub::Audience, listing::Listing, source::Source};
use crate::{Snapshot, rpc::lock};

/// A connection to an MCP server, whose tools it gives as standard tools.
///
/// ```no_run
/// use std::process::Command;
///
/// use standard_tool::{Context, serde_json::json};
/// use standard_tool_mcp::Client;
///
/// # async fn run() -> Result<(), standard_tool::BoxError> {
/// let mut command = Command::new("npx");
/// command.args(["-y", "@modelcontextprotocol/server-filesystem", "."]);
/// let client = Client::command(command).connect().await?;
///
/// let listing = client.tools().execute("list_directory", json!({"path": "."}).into(), Context::new()).await?;
/// println!("{}", listing.json());
/// client.shutdown().await;
/// # Ok(())
/// # }
/// ```
///
/// Clones share the connection, and so do the tools. It closes on [`shutdown`](Self::shutdown), or when the last of
/// them is dropped.
#[derive(Clone)]
pub struct Client {
    source: Arc<Source>,
    /// The tools hold the source, so they are kept here, with the listing that they were made from.
    made: Arc<Mutex<Option<Made>>>,
    /// Marks the change that this handle knows of.
    seen: watch::Receiver<()>,
}

type Made = (Arc<Listing>, Arc<Snapshot>);

impl Client {
    /// A server that this command starts, on its standard input and output.
    ///
    /// The command keeps its environment and its standard error, which are this program's unless it says otherwise.
    /// The process, and every process that it starts, ends with the connection.
    pub fn command(command: std::process::Command) -> ClientBuilder {
        ClientBuilder::new(Endpoint::Command(Box::new(command.into())))
    }

    /// A server at an `http` or `https` URL, over Streamable HTTP.
    #[cfg(feature = "http-client")]
    pub fn url(url: impl Into<String>) -> ClientBuilder {
        ClientBuilder::new(Endpoint::Url(url.into()))
    }

    /// The server's tools, as of connecting or the last [`refresh`](Self::refresh), or its latest if the client
    /// [follows](ClientBuilder::follow) it.
    pub fn tools(&self) -> ToolSet {
        self.snapshot().unwrap_or_default().tools.clone()
    }

    /// The entries of that list that did not become tools.
    pub fn skipped(&self) -> Vec<Skipped> {
        self.snapshot().unwrap_or_default().skipped.clone()
    }

    /// The tools, unless they were never listed. It is the same `Arc` until they change. Not part of the public API.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        let mut made = lock(&self.made);
        let (listing, is_confirmed) = {
            let state = lock(&self.source.state);
            (state.listing.clone()?, state.is_confirmed)
        };
        made.take_if(|(from, _)| !Arc::ptr_eq(from, &listing));
        let make = || {
            (
                listing.clone(),
                Arc::new(tools::snapshot(&self.source, &listing, !is_confirmed)),
            )
        };
        Some(made.get_or_insert_with(make).1.clone())
    }

    /// Whether the server itself has given its list, and not only a cache. Not part of the public API.
    #[doc(hidden)]
    pub fn is_listed(&self) -> bool {
        lock(&self.source.state).is_confirmed
    }

    /// The server's advice on using its tools.
    pub fn instructions(&self) -> Option<String> {
        lock(&self.source.state)
            .listing
            .as_ref()?
            .introduction
            .fields
            .text("instructions")
    }

    /// Lists the tools again, and gives them. If that fails, the old list stays.
    ///
    /// A connection that was lost is opened again first, which starts a command anew. Tools from earlier lists use
    /// the new connection too.
    pub async fn refresh(&self) -> Result<ToolSet, ClientError> {
        self.source.hub.mark_stale();
        self.source.update().await?;
        Ok(self.tools())
    }

    /// Why the last try at listing the tools failed, if it did. A client that [follows](ClientBuilder::follow) keeps
    /// trying.
    pub fn failure(&self) -> Option<ClientError> {
        self.source.failure()
    }

    /// Waits until the list or the [`failure`](Self::failure) has changed since this handle last waited. It gives
    /// `false` once the client is shut down. Dropping the future loses no change.
    pub async fn changed(&mut self) -> bool {
        let changed = self.source.closed.run_until_cancelled(self.seen.changed());
        matches!(changed.await, Some(Ok(()))) && !self.source.closed.is_cancelled()
    }

    /// Closes the connection for good. Running and later calls fail as unavailable.
    ///
    /// A command has its input closed and two seconds to leave. Then its process group gets `SIGTERM`, and two
    /// seconds later `SIGKILL`.
    pub async fn shutdown(&self) {
        self.source.shutdown().await;
    }

    /// Shuts down once the running calls have ended, or have had a minute. Not part of the public API.
    #[doc(hidden)]
    pub async fn retire(&self) {
        if let Some(all) = self.source.call_limit {
            _ = tokio::time::timeout(
                std::time::Duration::from_secs(60),
                self.source.slots.acquire_many(all),
            )
            .await;
        }
        self.shutdown().await;
    }

    fn new(source: Arc<Source>) -> Self {
        let seen = source.hub.audience.changes.subscribe();
        Self {
            source,
            made: Arc::default(),
            seen,
        }
    }
}

impl ClientBuilder {
    /// Connects with the newest protocol that the server speaks, and lists its tools. It needs a Tokio runtime, on
    /// which the calls will run too, wherever they are awaited.
    pub async fn connect(self) -> Result<Client, ClientError> {
        let mut client = Client::new(Source::new(
            self,
            Settings::default(),
            Audience::new(Role::Once),
        )?);
        _ = client.refresh().await?;
        client.seen.mark_unchanged();
        Ok(client)
    }

    /// Like [`connect`](Self::connect), and from then on keeps the connection open and the list current.
    ///
    /// A command that ends is started again, and a URL that is lost is tried again, after pauses that grow from 0.1 to
    /// 30 seconds. Meanwhile the last tools stay listed, and their calls fail as unavailable. No call is sent twice.
    ///
    /// Only invalid settings are an error. A server that is down gives a client with a [`failure`](Client::failure) and
    /// no tools yet.
    ///
    /// ```no_run
    /// # async fn run(command: std::process::Command) -> Result<(), standard_tool::BoxError> {
    /// let mut client = standard_tool_mcp::Client::command(command).follow().await?;
    /// while client.changed().await {
    ///     println!("{} tools", client.tools().len());
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn follow(self) -> Result<Client, ClientError> {
        let mut client = Client::new(Source::new(
            self,
            Settings::default(),
            Audience::new(Role::Following),
        )?);
        // It is kept as the client's failure.
        let _ = client.refresh().await;
        client.seen.mark_unchanged();
        client.source.follow();
        Ok(client)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("server", &self.source.label)
            .finish_non_exhaustive()
    }
}
