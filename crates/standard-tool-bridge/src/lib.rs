//! `standard-tool-providers` as JSON text, for a *host*: a language whose tools Rust can't run.
//!
//! **This crate is internal, and promises nothing.** It declares, decodes and writes results. The
//! host runs the tools, so nothing here waits. A [`Set`] also runs Rust's stages around them, in a [`Session`].
//!
//! ```
//! use standard_tool_bridge::Bound;
//!
//! let tools = r#"[{"name": "tally", "description": "Adds up the votes.", "inputSchema": {
//!     "type": "object", "required": ["votes"],
//!     "properties": {"votes": {"type": "object", "additionalProperties": {"type": "integer"}}}
//! }}]"#;
//! let claude = Bound::new("anthropic", r#"{"strict": true}"#, tools)?;
//!
//! let call = claude.call(Some("1"), "tally", r#"{"votes": [{"key": "a", "value": 2}]}"#);
//! assert_eq!(call.arguments()?, r#"{"votes":{"a":2}}"#);
//!
//! // The host has run the tool.
//! let messages = claude.results([call.succeed("2", "{}")]);
//! assert!(messages.contains(r#""content":"2""#));
//! # Ok::<(), standard_tool_bridge::Failure>(())
//! ```
//!
//! # The JSON
//!
//! | | Shape |
//! |---|---|
//! | A tool | `{name, description, inputSchema?, unusable?, ui?}`. `ui` is that key of its `meta`. The schema may be a string of JSON text. `unusable` says why the host has no JSON Schema to give |
//! | Options | `{strict?, strictTools?, repair?, media?, toolLimit?, skipRefused?, defer?, localSearch?}`. `strictTools` and `defer` list names |
//! | An error, from the host | `{kind, message?, issues?}`. The issues are listed after the message, so leave them out of it. `invalid_input` and `invalid_output` need no message |
//! | An error, to the host | A [`Failure`] |
//!
//! # Who has the last word
//!
//! A host's validator may refuse what its JSON Schema allows: pass that refusal on, and its paths
//! become those that the model wrote. It may also allow what its JSON Schema refuses, such as a
//! time without a zone. So such a refusal comes with the `disputed` value, and the host may run
//! the call with it. An undeclared field is refused for good.

mod bound;
mod call;
mod failure;
mod fitted;
mod host_error;
mod media;
mod options;
mod outcome;
mod output;
mod schema;
mod session;
mod set;
mod stream;
mod tools;

pub use bound::Bound;
pub use call::{Call, Outcome};
pub use failure::Failure;
pub use fitted::Fitted;
pub use host_error::describe_error;
pub use outcome::read as read_outcome;
pub use output::StructuredOutput;
pub use schema::Schema;
pub use session::{Host, Session};
pub use set::{Set, leave_formats_to_host};
pub use stream::Stream;
