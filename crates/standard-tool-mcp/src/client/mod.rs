//! Importing a server's tools.

mod builder;
mod child;
mod error;
mod failure;
mod group;
#[cfg(feature = "http-client")]
mod headers;
#[cfg(feature = "http-client")]
mod http;
mod limits;
mod link;
mod progress;
mod source;

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub use builder::ClientBuilder;
pub use error::{ClientError, ClientErrorKind};
use standard_tool::{Tool, ToolSet};

use self::{builder::Endpoint, source::Source};
use crate::{Skipped, list};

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
    snapshot: Arc<Mutex<Snapshot>>,
}

#[derive(Default)]
struct Snapshot {
    tools: ToolSet,
    skipped: Vec<Skipped>,
    instructions: Option<String>,
}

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

    /// The server's tools, as of connecting or the last [`refresh`](Self::refresh).
    pub fn tools(&self) -> ToolSet {
        self.snapshot().tools.clone()
    }

    /// The entries of that list that did not become tools.
    pub fn skipped(&self) -> Vec<Skipped> {
        self.snapshot().skipped.clone()
    }

    /// The server's advice on using its tools.
    pub fn instructions(&self) -> Option<String> {
        self.snapshot().instructions.clone()
    }

    /// Lists the tools again, and gives them. If that fails, the old list stays.
    ///
    /// A connection that was lost is opened again first, which starts a command anew. Tools from earlier lists use
    /// the new connection too.
    pub async fn refresh(&self) -> Result<ToolSet, ClientError> {
        let (entries, instructions) = self.source.list().await?;
        let (tools, skipped) = list::read(entries, |definition| {
            let source = self.source.clone();
            let name: Arc<str> = definition.name().into();
            let has_output_schema = definition.output_schema().is_some();
            Tool::from_definition(definition, move |input, context| {
                source
                    .clone()
                    .call(name.clone(), has_output_schema, input, context)
            })
        });
        *self.snapshot() = Snapshot {
            tools: tools.clone(),
            skipped,
            instructions,
        };
        Ok(tools)
    }

    /// Closes the connection for good. Running and later calls fail as unavailable.
    ///
    /// A command has its input closed and two seconds to leave. Then its process group gets `SIGTERM`, and two
    /// seconds later `SIGKILL`.
    pub async fn shutdown(&self) {
        self.source.shutdown().await;
    }

    fn snapshot(&self) -> MutexGuard<'_, Snapshot> {
        self.snapshot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ClientBuilder {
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

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("server", &self.source.label)
            .finish_non_exhaustive()
    }
}
