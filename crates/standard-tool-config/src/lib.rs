//! The servers of an MCP client's configuration file, as one set of tools.
//!
//! ```
//! use standard_tool_config::Config;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), standard_tool::BoxError> {
//! let config = Config::from_text(r#"{"mcpServers": {
//!     "shop": {"command": "no-such-program", "standard-tool": {"exclude": ["cancel_*"]}},
//! }}"#)?;
//! assert_eq!(config.servers()[0].prefix(), "shop_");
//!
//! let gateway = config.connect().await;
//! // The tools of every server that works, each named `SERVER_TOOL`. This one doesn't.
//! assert!(gateway.tools().is_empty());
//! assert_eq!(gateway.failures()[0].server(), Some("shop"));
//! gateway.shutdown().await;
//! # Ok(())
//! # }
//! ```
//!
//! It reads the files of Claude Desktop, Claude Code, Cursor, VS Code, Codex, Gemini CLI, Zed,
//! opencode, Cline and Copilot CLI. Connecting runs the programs that a file names, so use only
//! one that you trust.

mod app;
mod config;
mod entry;
mod error;
pub mod install;
mod limits;
mod plan;
mod program;
mod read;
mod run;
mod sign_in;
mod store;

pub use app::App;
pub use config::Config;
pub use entry::ServerEntry;
pub use error::{ConfigError, ConfigErrorKind};
pub use run::Gateway;
pub use sign_in::UserTokens;

/// Shared with `standard-tool-commands`. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        run::{ServerState, View},
        sign_in::SignIn,
    };
}
