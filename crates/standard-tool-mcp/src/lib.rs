//! Standard tools and the Model Context Protocol, in both directions.
//!
//! - `Server` serves a tool set on standard input and output, or over Streamable HTTP.
//! - `Client` turns the tools of any MCP server into standard tools.
//! - [`list`] reads and writes a `tools/list` result, with no connection.
//!
//! ```
//! use standard_tool::{tool, tool_set};
//!
//! /// Adds two numbers.
//! #[tool(meta(read_only))]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! let tools = tool_set![add_tool()]?;
//! let listed = standard_tool_mcp::list::to_json(&tools)?;
//! assert_eq!(listed["tools"][0]["annotations"]["readOnlyHint"], true);
//!
//! # #[cfg(feature = "server")]
//! let serving = standard_tool_mcp::Server::new(tools).serve_stdio(); // Await it to serve.
//! # Ok::<(), standard_tool::BoxError>(())
//! ```
//!
//! # Features
//!
//! The first four are on by default, and need a Tokio runtime.
//!
//! | Feature | Adds |
//! |---|---|
//! | `server` | `Server`, on standard input and output |
//! | `http-server` | `Server` over HTTP, and `HttpService` |
//! | `client` | `Client`, for a child process |
//! | `http-client` | `Client`, for a URL |
//! | `oauth` | `oauth`, by which a `Client` signs in |
//! | `tracing` | An `execute_tool` span for each call, and a request's `traceparent` passed on upstream |
//! | `opentelemetry-0_33` | That, and the `traceparent` as the parent of exported spans |

#[cfg(feature = "client")]
mod client;
mod entry;
pub mod list;
#[cfg(feature = "oauth")]
pub mod oauth;
mod output_schema;
#[cfg(any(feature = "server", feature = "client"))]
mod rpc;
#[cfg(feature = "server")]
mod server;
mod snapshot;
#[cfg(all(feature = "tracing", any(feature = "server", feature = "client")))]
mod trace;
#[cfg(any(feature = "server", feature = "client"))]
mod wire;

#[cfg(feature = "client")]
pub use client::{Client, ClientBuilder, ClientError, ClientErrorKind};
#[cfg(any(feature = "server", feature = "client"))]
pub use rpc::relay::Proxy;
#[cfg(feature = "http-server")]
pub use server::http::{HttpBody, HttpServer, HttpService, ProtectedResource};
#[cfg(feature = "server")]
pub use server::{Refusal, Request, Server, ServerError, ServerErrorKind, Updater};
#[cfg(feature = "client")]
use snapshot::{RawList, Snapshot};

/// Shared with our other crates. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "client")]
    pub use crate::client::{Cache, Front, Member, Role, Settings};
    #[cfg(feature = "http-server")]
    pub use crate::server::http::guard::Guard;
    #[cfg(feature = "server")]
    pub use crate::server::{hosted::Hosted, stop::signal};
    pub use crate::snapshot::{RawList, Snapshot};

    /// The key of an error's metadata which says that the call goes on, as `input_required` or as a `task`.
    pub const UNFINISHED: &str = "standard-tool/unfinished";
}
