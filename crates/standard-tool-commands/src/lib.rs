//! A command line for any [`ToolSet`](standard_tool::ToolSet): list, show, call, export, check, answer, docs, serve
//! and ui.
//!
//! ```
//! use std::process::ExitCode;
//! use standard_tool::{tool, tool_set};
//! use standard_tool_commands::Commands;
//!
//! /// Adds two numbers.
//! #[tool]
//! fn add(a: f64, b: f64) -> f64 {
//!     a + b
//! }
//!
//! let status = Commands::new("calc").args(["call", "add", "a=1", "b=2"]).run(tool_set![add_tool()]?);
//! assert_eq!(status, ExitCode::SUCCESS);
//! # Ok::<(), standard_tool::ToolSetError>(())
//! ```
//!
//! In a real `main`, leave out [`args`](Commands::args) and return the status.

mod app;
mod approval;
mod call;
mod call_log;
mod check;
mod diff;
mod example;
mod exposure;
mod failure;
mod files;
mod fitting;
mod flags;
mod follow;
mod grammar;
mod identity;
#[cfg(feature = "import")]
mod import;
mod lint;
mod logging;
mod pairs;
mod pin;
mod providers;
mod read;
mod reshape;
mod search;
mod select;
mod serve;
mod source;
mod terminal;
mod ui;
mod unmatched;
mod variables;

pub use app::Commands;
pub use failure::Failure;
pub use flags::{Flag, Flags};
pub use source::Source;
