//! Tools, written out for people and for prompts.
//!
//! ```
//! use standard_tool::{docs, tool, tool_set};
//!
//! /// Counts the words of a text.
//! #[tool]
//! fn count(text: String, at_least: Option<u8>) -> usize {
//!     text.split_whitespace().filter(|word| word.len() >= at_least.unwrap_or(0).into()).count()
//! }
//!
//! let tools = tool_set![count_tool()]?;
//! assert!(docs::markdown(&tools).contains("| `text` | `string` | yes |"));
//! assert!(docs::prompt(&tools).contains("at_least?: integer"));
//! # Ok::<(), standard_tool::ToolSetError>(())
//! ```

pub(crate) mod field;
pub(crate) mod markdown;
mod notation;
pub(crate) mod outline;
pub(crate) mod prompt;
mod table;

pub use markdown::markdown;
pub use prompt::prompt;
