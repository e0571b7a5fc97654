//! The standard: a tool is a function that describes itself.
//!
//! This crate holds three traits ([`StandardTool`], [`StandardSchema`], [`StandardJsonSchema`]) and the data that
//! crosses them. Depend on it to accept tools or to implement one by hand. To write tools with derived and enforced
//! schemas, use the `standard-tool` crate, which re-exports everything here.
//!
//! ```
//! use standard_tool_core::{BoxFuture, Context, Definition, Error, Json, Output, StandardTool};
//!
//! struct Echo(Definition);
//!
//! impl StandardTool for Echo {
//!     fn definition(&self) -> &Definition {
//!         &self.0
//!     }
//!
//!     fn execute(&self, input: Json, _: Context) -> BoxFuture<'_, Result<Output, Error>> {
//!         Box::pin(async move { Ok(Output::new(input.into_value()?)) })
//!     }
//! }
//!
//! let tool = Echo(Definition::new("echo", "Gives back its input."));
//! assert_eq!(tool.definition().name(), "echo");
//! ```

mod approval;
mod attachment;
mod boxed;
mod context;
mod definition;
mod error;
mod issue;
mod json;
mod meta;
mod metadata;
mod output;
mod schema;
mod tool;

pub use approval::ApprovalRequest;
pub use attachment::{Attachment, AttachmentKind};
pub use boxed::{BoxError, BoxFuture};
pub use context::{Context, MissingContext, Progress};
pub use definition::Definition;
pub use error::{Error, ErrorKind};
pub use issue::{Issue, PathSegment};
pub use json::Json;
pub use meta::Meta;
pub use output::Output;
pub use schema::{ConversionError, Schema, StandardJsonSchema, StandardSchema, Target};
pub use tool::StandardTool;
